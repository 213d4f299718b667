// SPDX-License-Identifier: GPL-3.0-or-later
// Included once for each vector width, with LANES set to the number of floats in a vector. GET_NONZERO_BITS(vector)
// may name an instruction that returns a bit for each lane that is not zero.
#pragma once

#include "model/kernels.h"

typedef float Vector [[gnu::vector_size(LANES * sizeof(float)), gnu::may_alias]];

// A strip is the part of a row that is summed in registers. Its length is a constant wherever it is used.
#define LONG_STRIP (LANES == 4 ? ROW_QUANTUM : PANEL)
#define INLINE [[gnu::always_inline]] static inline
// NOLINTNEXTLINE(bugprone-macro-parentheses): `v` is declared here.
#define EACH_VECTOR(v, length) _Pragma("GCC unroll 8") for (int v = 0; (v) < (length) / LANES; ++(v))
// NOLINTNEXTLINE(bugprone-macro-parentheses): likewise.
#define EACH_INDEX(k, count) _Pragma("GCC unroll 8") for (int k = 0; (k) < (count); ++(k))
#define EACH_STRIP(width, function, ...)                         \
    for (int offset = 0; offset < (width); offset += LONG_STRIP) \
        if ((width) - offset >= LONG_STRIP)                      \
            function(offset, LONG_STRIP, __VA_ARGS__);           \
        else                                                     \
            function(offset, ROW_QUANTUM, __VA_ARGS__)

typedef struct {
    Vector part[LONG_STRIP / LANES];
} Strip;

INLINE Strip load_strip(const float *values, int length)
{
    Strip strip = {};
    EACH_VECTOR (v, length)
        strip.part[v] = ((const Vector *)values)[v];
    return strip;
}

INLINE void store_strip(float *values, int length, const Strip *strip)
{
    EACH_VECTOR (v, length)
        ((Vector *)values)[v] = strip->part[v];
}

INLINE void add_scaled(Strip *strip, int length, const float *values, float scale)
{
    EACH_VECTOR (v, length)
        strip->part[v] += scale * ((const Vector *)values)[v];
}

/// Compilers make one instruction of this loop.
INLINE Vector get_maximum(Vector a, Vector b)
{
    Vector result = {};
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; ++lane)
        result[lane] = a[lane] > b[lane] ? a[lane] : b[lane];
    return result;
}

INLINE uint32_t get_nonzero_bits(Vector vector)
{
#ifdef GET_NONZERO_BITS
    return GET_NONZERO_BITS(vector);
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < LANES; ++lane)
        bits |= (1U << lane) & -(uint32_t)(vector[lane] != 0);
    return bits;
#endif
}

/// Applies the leaky ReLU, and stores the strip and its non-zero bits in row `index`.
INLINE void store_activated(Rows rows, size_t index, int offset, int length, Strip strip, float slope)
{
    uint64_t bits = 0;
    EACH_VECTOR (v, length) {
        strip.part[v] = get_maximum(strip.part[v], slope * strip.part[v]);
        bits |= (uint64_t)get_nonzero_bits(strip.part[v]) << (v * LANES);
    }
    store_strip(rows_get(&rows, index) + offset, length, &strip);
    uint64_t *word = rows.nonzero + index * rows.word_count + offset / 64;
    if (offset % 64 == 0 || LONG_STRIP == 64)
        *word = bits;
    else
        *word |= bits << ROW_QUANTUM;
}

INLINE void convolve_rows(int offset, int length, const Layer *layer, Rows in, Rows out, RowRun run, int tap_count)
{
    const float *restrict weights = get_weight(layer, 0, 0, offset);
    const Strip bias = load_strip(layer->bias + offset, length);
    const float slope = layer->slope;
    for (size_t i = 0; i < run.count; ++i) {
        const uint32_t *sources = run.sources + i * tap_count;
        Strip strip = bias;
#pragma GCC unroll 9
        for (int tap = 0; tap < tap_count; ++tap)
            if (sources[tap] != NO_ROW)
                add_scaled(&strip, length, weights + (size_t)tap * out.width, in.values[sources[tap]]);
        store_activated(out, run.first + i, offset, length, strip, slope);
    }
}

INLINE void convolve_strip(int offset, int length, const Layer *layer, Rows in, Rows out, RowRun run)
{
    if (run.fan_in == 9) // A constant count unrolls the common 3 x 3 kernel.
        convolve_rows(offset, length, layer, in, out, run, 9);
    else
        convolve_rows(offset, length, layer, in, out, run, run.fan_in);
}

static void convolve_input(const Layer *layer, const Rows *in, const Rows *out, RowRun run)
{
    EACH_STRIP(out->width, convolve_strip, layer, *in, *out, run);
}

/// The strips that multiply_block sums in registers: those of several products, or several strips of one.
typedef struct {
    int product_count, strip_count, strip_length;
} BlockShape;

constexpr int MAX_BLOCK_STRIPS = 4;

/// Multiplies the first products of `list` by one tap's weights from output `offset` on, and advances the list. The
/// products share each load of weights, and visit the channels that are non-zero in any of them. A zero adds nothing,
/// so the result does not depend on `shape`.
INLINE void multiply_block(int offset, BlockShape shape, const float *weights, size_t panel_size, Rows in, Rows out,
                           ProductList *list)
{
    const int length = shape.strip_length;
    const size_t stride = LONG_STRIP == PANEL ? length : get_panel_width(out.width, offset - offset % PANEL);
    Strip sums[MAX_BLOCK_STRIPS] = {};
    for (size_t word = 0; word < (size_t)in.word_count; ++word, weights += 64 * stride) {
        const float *values[MAX_BLOCK_STRIPS] = {};
        uint64_t bits = 0;
        EACH_INDEX (k, shape.product_count) {
            values[k] = rows_get(&in, list->products[k].source) + 64 * word;
            bits |= in.nonzero[(size_t)list->products[k].source * in.word_count + word];
            __asm__("" : "+r"(values[k]), "+r"(weights)); // Otherwise GCC sums the addresses' parts for each channel.
        }
        for (; bits; bits &= bits - 1) {
            const size_t channel = (unsigned)__builtin_ctzll(bits);
            EACH_INDEX (k, shape.product_count)
                EACH_INDEX (s, shape.strip_count)
                    add_scaled(&sums[k * shape.strip_count + s], length, weights + channel * stride + s * panel_size,
                               values[k][channel]);
        }
    }
    EACH_INDEX (k, shape.product_count)
        for (const uint32_t *end = list->targets + list->products[k].target_count; list->targets < end;
             ++list->targets) {
            Vector *target = (Vector *)(rows_get(&out, *list->targets) + offset);
            EACH_INDEX (s, shape.strip_count)
                EACH_VECTOR (v, length)
                    *target++ += sums[k * shape.strip_count + s].part[v];
        }
    list->products += shape.product_count;
    list->count -= shape.product_count;
}

INLINE void multiply_list(int offset, BlockShape shape, const Layer *layer, int tap, Rows in, Rows out,
                          ProductList list)
{
    const float *weights = get_weight(layer, tap, 0, offset);
    const size_t panel_size = (size_t)layer->in.channels * PANEL;
    while (list.count >= (size_t)shape.product_count)
        multiply_block(offset, shape, weights, panel_size, in, out, &list);
    while (list.count > 0)
        multiply_block(offset, (BlockShape){1, shape.strip_count, shape.strip_length}, weights, panel_size, in, out,
                       &list);
}

INLINE void multiply_strips(int offset, BlockShape shape, const Layer *layer, int tap, Rows in, Rows out,
                            ProductList list)
{
    // A product takes only some tens of cycles, so it pays to let the compiler drop the loop over words.
    if (in.word_count == 1)
        multiply_list(offset, shape, layer, tap, (Rows){in.width, 1, in.values, in.nonzero}, out, list);
    else
        multiply_list(offset, shape, layer, tap, in, out, list);
}

/// Eight or more independent sums hide the latency of a multiply-add. A long strip has eight, except in AVX-512.
static void multiply_tap(const Layer *layer, int tap, const Rows *in, const Rows *out, ProductList list)
{
    constexpr int product_count = LANES == 16 ? MAX_BLOCK_STRIPS : 1;
    int offset = 0;
    for (; LANES == 16 && offset + 2 * PANEL <= out->width; offset += 2 * PANEL)
        multiply_strips(offset, (BlockShape){1, 2, LONG_STRIP}, layer, tap, *in, *out, list);
    for (; offset + LONG_STRIP <= out->width; offset += LONG_STRIP)
        multiply_strips(offset, (BlockShape){product_count, 1, LONG_STRIP}, layer, tap, *in, *out, list);
    if (offset < out->width)
        multiply_strips(offset, (BlockShape){product_count, 1, ROW_QUANTUM}, layer, tap, *in, *out, list);
}

INLINE void sum_strip(int offset, int length, RowSum sum, Rows in, Rows out, RowRun run)
{
    const Strip bias = sum.bias ? load_strip(sum.bias + offset, length) : (Strip){};
    for (size_t i = 0; i < run.count; ++i) {
        Strip strip = bias;
        for (int k = 0; k < run.fan_in; ++k)
            add_scaled(&strip, length, rows_get(&in, run.sources[i * run.fan_in + k]) + offset, sum.scale);
        if (sum.is_activated)
            store_activated(out, run.first + i, offset, length, strip, sum.slope);
        else
            store_strip(rows_get(&out, run.first + i) + offset, length, &strip);
    }
}

static void sum_rows(RowSum sum, const Rows *in, const Rows *out, RowRun run)
{
    EACH_STRIP(out->width, sum_strip, sum, *in, *out, run);
}

INLINE void pool_strip(int offset, int length, float slope, Rows in, Rows out, RowRun run)
{
    for (size_t i = 0; i < run.count; ++i) {
        const uint32_t *sources = run.sources + i * run.fan_in;
        Strip strip = load_strip(rows_get(&in, sources[0]) + offset, length);
        for (int k = 1; k < run.fan_in; ++k) {
            const Vector *values = (const Vector *)(rows_get(&in, sources[k]) + offset);
            EACH_VECTOR (v, length)
                strip.part[v] = get_maximum(strip.part[v], values[v]);
        }
        store_activated(out, run.first + i, offset, length, strip, slope);
    }
}

static void pool_maximum(float slope, const Rows *in, const Rows *out, RowRun run)
{
    EACH_STRIP(out->width, pool_strip, slope, *in, *out, run);
}

INLINE void activate_strip(int offset, int length, float slope, Rows rows, RowRun run)
{
    for (size_t i = run.first; i < run.first + run.count; ++i)
        store_activated(rows, i, offset, length, load_strip(rows_get(&rows, i) + offset, length), slope);
}

static void activate_rows(float slope, const Rows *rows, RowRun run)
{
    EACH_STRIP(rows->width, activate_strip, slope, *rows, run);
}

#define KERNELS(name) {name, convolve_input, multiply_tap, sum_rows, pool_maximum, activate_rows}
