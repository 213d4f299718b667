// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/float_array.h"

constexpr size_t DECIMATED_BUFFER_CAPACITY = 1 << 17;

/// Evenly spaced values of a stream of any length: all of them until there are DECIMATED_BUFFER_CAPACITY, then every
/// second one, and so on. Zero-initialise before use.
typedef struct {
    FloatArray kept;
    size_t seen;
    unsigned stride_log2;
} DecimatedBuffer;

void decimated_buffer_push(DecimatedBuffer *buffer, float value);
/// Empties the buffer and retains its allocation.
void decimated_buffer_clear(DecimatedBuffer *buffer);
