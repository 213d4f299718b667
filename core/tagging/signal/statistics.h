// SPDX-License-Identifier: GPL-3.0-or-later
// Reductions over float arrays, shared by the feature stages.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/vector.h"

/// Returns 0 if `count` is 0.
double compute_mean(const float *values, size_t count);
/// The largest absolute value, or 0.
float find_peak(const float *values, size_t count);
/// The first index of the largest value. `count` is at least 1.
size_t find_max_index(const float *values, size_t count);
/// Scales the values so that their peak is 1, unless they are all 0.
void normalise_peak(float *values, size_t count);
/// Converts `count` scores, at least 1, to probabilities.
void apply_softmax(float *scores, size_t count);
void sort_ascending(float *values, size_t count);

/// Converts the base 2 logarithm of a power ratio to dB.
constexpr float DB_PER_DOUBLING = 3.0103F;

/// Within 1e-5, by the series of atanh; unlike log2f, it vectorises. Of 0 it is finite.
[[gnu::always_inline]] static inline float approximate_log2(float value)
{
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const int32_t exponent = (bits - 0x3f3504f3) >> 23; // Leaves a mantissa between sqrt(1/2) and sqrt(2).
    bits -= exponent * (1 << 23);
    memcpy(&value, &bits, sizeof value);
    const float t = (value - 1) / (value + 1);
    return (float)exponent + (float)(2 / M_LN2) * t * (1 + t * t * (1.0F / 3 + t * t / 5));
}

/// `count` is a multiple of SUM_LANES. Inlined, so that it takes the vector width of its caller.
[[gnu::always_inline]] static inline float vector_sum(const float *values, size_t count)
{
    float lanes[SUM_LANES] = {};
    for (size_t i = 0; i < count; i += SUM_LANES)
#pragma GCC unroll 1
        for (int lane = 0; lane < SUM_LANES; ++lane)
            lanes[lane] += values[i + lane];
    float sum = 0;
    for (int lane = 0; lane < SUM_LANES; ++lane)
        sum += lanes[lane];
    return sum;
}
