// SPDX-License-Identifier: GPL-3.0-or-later
// The arithmetic of every network: written once in kernel_body.h, and built for each vector width.
#pragma once

#include "base/integers.h"
#include "model/rows.h"

/// An input row, and how many output rows need its product with one tap's weights.
typedef struct {
    uint32_t source, target_count;
} Product;

/// The products of one tap. `targets` lists the output rows of each in turn.
typedef struct {
    const Product *products;
    size_t count;
    const uint32_t *targets;
} ProductList;

/// Consecutive output rows, each made from `fan_in` input rows.
typedef struct {
    uint32_t first, count;
    int fan_in;
    const uint32_t *sources;
} RowRun;

/// At most `max_count` of a run's rows, from its row `offset` on.
static inline RowRun slice_run(RowRun run, uint32_t offset, uint32_t max_count)
{
    return (RowRun){.first = run.first + offset,
                    .count = MIN(run.count - offset, max_count),
                    .fan_in = run.fan_in,
                    .sources = run.sources + (size_t)offset * run.fan_in};
}

/// `bias` (null for none) plus `scale` times the sum of a row's sources.
typedef struct {
    const float *bias;
    float scale;
    bool is_activated;
    float slope;
} RowSum;

/// To activate a row is to apply the leaky ReLU, and to record which channels are not zero.
typedef struct {
    const char *name;
    /// Sets each row to the layer's bias plus its taps' weights times their inputs, which are single values; activates.
    void (*convolve_input)(const Layer *layer, const Rows *in, const Rows *out, RowRun run);
    /// Adds each product to its targets. Channels that are zero cost nothing.
    void (*multiply_tap)(const Layer *layer, int tap, const Rows *in, const Rows *out, ProductList list);
    void (*sum_rows)(RowSum sum, const Rows *in, const Rows *out, RowRun run);
    /// Sets each row to the maximum of its sources; activates.
    void (*pool_maximum)(float slope, const Rows *in, const Rows *out, RowRun run);
    void (*activate_rows)(float slope, const Rows *rows, RowRun run);
} Kernels;

/// Those that this CPU can run, widest first, up to a null.
const Kernels *const *kernels_list_available(void);

/// The widest, unless the environment variable VOXLIME_KERNELS names another that is available.
const Kernels *kernels_choose(void);

extern const Kernels kernels_avx512, kernels_avx2, kernels_baseline;
