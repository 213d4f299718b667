// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// A list of floats that grows. Zeroed, it is empty. A value that finds no memory is lost and sets `failed`, so
/// code that is called for every frame need not pass errors up.
typedef struct {
    float *values;
    size_t count, capacity;
    bool failed;
} FloatArray;

void float_array_push(FloatArray *series, float value);
void float_array_append(FloatArray *series, const float *values, size_t count);
/// Keeps the memory.
void float_array_clear(FloatArray *series);
/// Removes the first `count` values, or all if there are fewer.
void float_array_drop(FloatArray *series, size_t count);
void float_array_release(FloatArray *series);

/// False, with the cause, if a value was lost.
[[nodiscard]] bool float_array_check(const FloatArray *series, VoxlimeError *error);
