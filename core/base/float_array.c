// SPDX-License-Identifier: GPL-3.0-or-later
#include "base/float_array.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

constexpr size_t FIRST_CAPACITY = 1024;

static bool make_room(FloatArray *series, size_t count)
{
    if (count <= series->capacity - series->count)
        return true;
    const size_t capacity = MAX(MAX(2 * series->capacity, series->count + count), FIRST_CAPACITY);
    float *values = series->failed ? nullptr : reallocarray(series->values, capacity, sizeof *values);
    series->failed = !values;
    if (values) {
        series->values = values;
        series->capacity = capacity;
    }
    return !series->failed;
}

void float_array_push(FloatArray *series, float value)
{
    if (make_room(series, 1))
        series->values[series->count++] = value;
}

void float_array_append(FloatArray *series, const float *values, size_t count)
{
    if (count && make_room(series, count)) {
        memcpy(series->values + series->count, values, count * sizeof *values);
        series->count += count;
    }
}

void float_array_clear(FloatArray *series)
{
    series->count = 0;
    series->failed = false;
}

void float_array_drop(FloatArray *series, size_t count)
{
    series->count -= count < series->count ? count : series->count;
    if (series->count)
        memmove(series->values, series->values + count, series->count * sizeof *series->values);
}

void float_array_release(FloatArray *series)
{
    free(series->values);
    *series = (FloatArray){};
}

bool float_array_check(const FloatArray *series, VoxlimeError *error)
{
    return !series->failed || voxlime_fail_memory(error);
}
