// SPDX-License-Identifier: GPL-3.0-or-later
// Stands between the plugin and the C library: counts what a real-time thread must not do, and fails allocations.
#pragma once

#include <stddef.h>

/// The sanitizers replace the same functions, so their builds count nothing.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define HAS_INTERPOSER 0
#else
#define HAS_INTERPOSER 1
#endif

typedef struct {
    size_t allocations; ///< And releases.
    size_t locks;
    size_t waits; ///< And wake-ups, which are system calls.
} CallCounts;

/// Adds what this thread does to `counts`, until called with null.
void interposer_count_calls(CallCounts *counts);

/// Makes the allocation fail that comes after `count` more, on any thread. Negative for none.
void interposer_fail_allocation_after(long count);
bool interposer_has_failed_allocation(void);
