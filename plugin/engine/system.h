// SPDX-License-Identifier: GPL-3.0-or-later
// The clock and the floating-point mode. All are real-time safe.
#pragma once

#include <stdint.h>
#include <time.h>

static inline double get_monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#if defined(__x86_64__)
constexpr uint64_t FLUSH_TO_ZERO = 0x8040; // Results and operands.

static inline uint64_t get_float_mode(void)
{
    return __builtin_ia32_stmxcsr();
}

static inline void set_float_mode(uint64_t mode)
{
    __builtin_ia32_ldmxcsr((unsigned)mode);
}
#else
constexpr uint64_t FLUSH_TO_ZERO = 1 << 24;

static inline uint64_t get_float_mode(void)
{
    return __builtin_aarch64_get_fpcr64();
}

static inline void set_float_mode(uint64_t mode)
{
    __builtin_aarch64_set_fpcr64(mode);
}
#endif
