// SPDX-License-Identifier: GPL-3.0-or-later
// The representation that all kinds of components share: a masked input is a sum of spans.
#pragma once

#include <voxlime.h>

constexpr int NEVER_MASKED = -1;

typedef struct {
    int component;         ///< Or NEVER_MASKED.
    size_t offset, length; ///< In the input.
    float *present;
    float *absent; ///< Null for zeros.
} Span;

struct VoxlimeComponents {
    uint32_t count;
    size_t input_size;
    Span *spans;
    size_t span_count;
    float *values; ///< The storage that the spans point into.
};

/// Allocates `max_span_count` spans and `value_count` zeros.
[[nodiscard]] VoxlimeComponents *components_new(size_t count, size_t input_size, size_t max_span_count,
                                                size_t value_count, VoxlimeError *error);

/// Fails, naming the argument, if a value is NaN or infinite.
[[nodiscard]] bool check_finite(const char *name, const float *values, size_t count, VoxlimeError *error);
