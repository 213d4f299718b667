// SPDX-License-Identifier: GPL-3.0-or-later
// A vector holds a group of consecutive outputs. Each input is broadcast and multiplied by that group's taps for it, so
// no load is unaligned and no vector is summed across its lanes. An output adds its terms in the order of its inputs,
// whichever lane it is in.
#include "samples/polyphase.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/vector.h"

// A Kaiser-windowed sinc, fitted to the measured impulse response of SRC_SINC_MEDIUM_QUALITY.
// Lengths are in samples of the lower rate, and the cutoff is a share of its Nyquist frequency.
constexpr double HALF_LENGTH = 45.702888;
constexpr double CUTOFF = 0.919063;
constexpr double KAISER_BETA = 12.252941;

constexpr size_t MAX_TAPS = 1 << 18;
constexpr int GROUP = POLYPHASE_GROUP;
constexpr int BATCH = 6; ///< Periods that share each load of taps. Their sums fit in AVX2's registers.

struct Polyphase {
    size_t period_outputs, period_inputs; ///< After these, the phases repeat.
    size_t width;                         ///< Taps of one output.
    size_t group_count;                   ///< In a period. The last may be partial.
    size_t span;                          ///< Inputs that a group reads.
    float (*taps)[GROUP];                 ///< By group and input.
    float *pending;                       ///< Input from the first tap of the current period on.
    size_t pending_count;
    size_t next_group; ///< Of the current period.
};

static double get_stretch(size_t up, size_t down)
{
    return fmax(1, (double)down / (double)up);
}

static size_t get_width(size_t up, size_t down)
{
    return 2 * (size_t)ceil(HALF_LENGTH * get_stretch(up, down));
}

bool polyphase_supports(uint32_t up, uint32_t down)
{
    return up * get_width(up, down) <= MAX_TAPS;
}

/// The Bessel function I0, from the square of its argument. The fixed count of terms lets its callers vectorise.
[[gnu::always_inline]] static inline double evaluate_bessel(double square)
{
    double sum = 1;
#pragma GCC unroll 24
    for (int k = 24; k > 0; --k)
        sum = 1 + sum * square * (0.25 / (k * k));
    return sum;
}

/// Writes one output's taps, GROUP apart.
VECTORISED static void design_taps(float *taps, int width, double first_offset, double stretch)
{
    constexpr double beta_squared = KAISER_BETA * KAISER_BETA;
    for (int i = 0; i < width; ++i) {
        const double offset = (first_offset + i) / stretch / HALF_LENGTH;
        const double height = 1 - offset * offset;
        taps[i * GROUP] =
            (float)((height > 0) * evaluate_bessel(beta_squared * height) / evaluate_bessel(beta_squared));
    }
    for (int i = 0; i < width; ++i) {
        const double angle = M_PI * CUTOFF * (first_offset + i) / stretch;
        taps[i * GROUP] *= (float)(CUTOFF / stretch * (angle == 0 ? 1 : sin(angle) / angle));
    }
}

/// How many of an output's taps come before the input that it follows or coincides with.
static size_t get_lead(const Polyphase *filter)
{
    return filter->width / 2 - 1;
}

/// The first input that an output of a period reads.
static size_t get_first_input(const Polyphase *filter, size_t output)
{
    return output * filter->period_inputs / filter->period_outputs;
}

Polyphase *polyphase_new(uint32_t up, uint32_t down, VoxlimeError *error)
{
    Polyphase *filter = nullptr;
    if (!ALLOCATE(filter, 1, error))
        return nullptr;
    const size_t repeat_count = MAX(1, GROUP / up);
    *filter = (Polyphase){repeat_count * up, repeat_count * down, .width = get_width(up, down)};
    filter->group_count = ceil_div((int64_t)filter->period_outputs, GROUP);
    filter->span = filter->width + get_first_input(filter, GROUP - 1) + 1;
    if (!ALLOCATE(filter->taps, filter->group_count * filter->span, error) ||
        !ALLOCATE(filter->pending, filter->period_inputs + filter->span + POLYPHASE_BLOCK, error)) {
        polyphase_free(filter);
        return nullptr;
    }
    for (size_t output = 0; output < filter->period_outputs; ++output) {
        const size_t delay = get_first_input(filter, output) - get_first_input(filter, output - output % GROUP);
        design_taps(&filter->taps[output / GROUP * filter->span + delay][output % GROUP], (int)filter->width,
                    -(double)get_lead(filter) - (double)(output * down % up) / up, get_stretch(up, down));
    }
    polyphase_reset(filter);
    return filter;
}

void polyphase_free(Polyphase *filter)
{
    if (!filter)
        return;
    free(filter->taps);
    free(filter->pending);
    free(filter);
}

void polyphase_reset(Polyphase *filter)
{
    filter->next_group = 0;
    filter->pending_count = get_lead(filter);
    memset(filter->pending, 0, filter->pending_count * sizeof(float));
}

/// Computes one group in each of `period_count` periods. `inputs` and `outputs` are those of the first.
VECTORISED static void convolve_group(const Polyphase *filter, size_t group, const float *inputs, size_t period_count,
                                      float *restrict outputs)
{
    const float *taps = __builtin_assume_aligned(filter->taps + group * filter->span, 64);
    const size_t lane_count = MIN(GROUP, filter->period_outputs - group * GROUP);
    for (size_t first = 0; first < period_count; first += BATCH) {
        const float *sources[BATCH];
        for (size_t k = 0; k < BATCH; ++k)
            sources[k] = inputs + MIN(first + k, period_count - 1) * filter->period_inputs;
        float sums[BATCH][GROUP] = {};
        for (size_t i = 0; i < filter->span; ++i)
#pragma GCC unroll 1
            for (int lane = 0; lane < GROUP; ++lane)
#pragma GCC unroll 6
                for (int k = 0; k < BATCH; ++k)
                    sums[k][lane] += taps[i * GROUP + lane] * sources[k][i];
        for (size_t k = 0; k < BATCH && first + k < period_count; ++k)
            memcpy(outputs + (first + k) * filter->period_outputs, sums[k], lane_count * sizeof(float));
    }
}

size_t polyphase_run(Polyphase *filter, const float *samples, size_t count, float *out)
{
    memcpy(filter->pending + filter->pending_count, samples, count * sizeof(float));
    filter->pending_count += count;
    const size_t first_output = filter->next_group * GROUP;
    size_t complete_group_count = 0; // From the start of the current period.
    for (size_t group = 0; group < filter->group_count; ++group) {
        const size_t first_input = get_first_input(filter, group * GROUP);
        const size_t end_input = first_input + filter->span;
        const size_t first_period = group < filter->next_group;
        const size_t end_period =
            end_input <= filter->pending_count ? (filter->pending_count - end_input) / filter->period_inputs + 1 : 0;
        complete_group_count += end_period;
        if (first_period < end_period)
            convolve_group(filter, group, filter->pending + first_period * filter->period_inputs + first_input,
                           end_period - first_period,
                           out + (first_period * filter->period_outputs + group * GROUP - first_output));
    }
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a period has at least one group.
    const size_t period_count = complete_group_count / filter->group_count;
    filter->next_group = complete_group_count % filter->group_count;
    filter->pending_count -= period_count * filter->period_inputs;
    memmove(filter->pending, filter->pending + period_count * filter->period_inputs,
            filter->pending_count * sizeof(float));
    return period_count * filter->period_outputs + filter->next_group * GROUP - first_output;
}
