// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <stddef.h>
#include <sys/param.h>

/// Compiles a function of plain loops for each vector width; the loader picks the widest that the CPU has.
/// The sanitizers' run-time is not ready when the loader picks, so their builds use the baseline.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define VECTORISED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define VECTORISED
#endif

/// Sums that keep this many partial totals vectorise without reordering, so no fast-math is needed.
constexpr int SUM_LANES = 16;

static inline bool are_all_finite(const float *values, size_t count)
{
    int fault_count = 0;
    for (size_t i = 0; i < count; ++i)
        fault_count |= !__builtin_isfinite(values[i]);
    return !fault_count;
}

/// `count` is at least 1.
[[gnu::always_inline]] static inline float find_maximum(const float *values, int count)
{
    float lanes[SUM_LANES];
    for (int lane = 0; lane < SUM_LANES; ++lane)
        lanes[lane] = values[0];
    int i = 0;
    for (; i + SUM_LANES <= count; i += SUM_LANES)
#pragma GCC unroll 1
        for (int lane = 0; lane < SUM_LANES; ++lane)
            lanes[lane] = MAX(values[i + lane], lanes[lane]);
    for (; i < count; ++i)
        lanes[0] = MAX(values[i], lanes[0]);
#pragma GCC unroll 4
    for (int half = SUM_LANES / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; ++lane)
            lanes[lane] = MAX(lanes[lane + half], lanes[lane]);
    return lanes[0];
}

/// `count` is a multiple of SUM_LANES. Inlined, so that it takes the vector width of its caller.
[[gnu::always_inline]] static inline float dot_product(const float *a, const float *b, size_t count)
{
    float lanes[SUM_LANES] = {};
    for (size_t i = 0; i < count; i += SUM_LANES)
#pragma GCC unroll 1
        for (int lane = 0; lane < SUM_LANES; ++lane)
            lanes[lane] += a[i + lane] * b[i + lane];
    for (int lane = 0; lane < 8; ++lane)
        lanes[lane] += lanes[lane + 8];
    for (int lane = 0; lane < 4; ++lane)
        lanes[lane] += lanes[lane + 4];
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}
