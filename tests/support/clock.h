// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <time.h>

/// The CPU time that this thread has used. For benchmarks only: no test may depend on time.
static inline double thread_seconds(void)
{
    struct timespec now = {};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
