// SPDX-License-Identifier: GPL-3.0-or-later
// Builders of JSON values. Each returns null on failure, and accepts the null of an earlier failure.
#pragma once

#include <jansson.h>
#include <math.h>
#include <voxlime.h>

// Rounding to these steps keeps lines short: 15 digits then print each value without a tail.
constexpr double STEPS_PER_UNIT = 1e6;
constexpr double STEPS_PER_SECOND = 1e5;
constexpr double STEPS_PER_HERTZ = 100;

static inline json_t *make_rounded_json(double value, double steps)
{
    return json_real(round(value * steps) / steps + 0.0); // Adding zero turns -0 into 0.
}

static inline json_t *make_number_json(double value)
{
    return make_rounded_json(value, STEPS_PER_UNIT);
}

// The next three take ownership of their JSON arguments, and release them on failure.

static inline json_t *append_json(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return nullptr;
}

static inline json_t *set_json_field(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(object, key, value) == 0)
        return object;
    json_decref(object);
    return nullptr;
}

static inline json_t *merge_json(json_t *object, json_t *fields)
{
    if (json_object_update_new(object, fields) == 0)
        return object;
    json_decref(object);
    return nullptr;
}

static inline json_t *make_array_json(const float *values, size_t count, double steps)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; ++i)
        array = append_json(array, make_rounded_json(values[i], steps));
    return array;
}

json_t *make_record_json(const VoxlimeRecord *record);
