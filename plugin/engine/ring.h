// SPDX-License-Identifier: GPL-3.0-or-later
// A queue of bytes between one writer and one reader. All but init and release are real-time safe.
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    unsigned char *bytes;
    size_t capacity;
    _Atomic uint64_t written, read; ///< Bytes since the start.
} Ring;

bool ring_init(Ring *ring, size_t capacity);
void ring_release(Ring *ring);

size_t ring_get_read_space(const Ring *ring);
size_t ring_get_write_space(const Ring *ring);

/// Writes both parts, or nothing if they do not fit.
bool ring_push_pair(Ring *ring, const void *first, size_t first_size, const void *second, size_t second_size);
bool ring_push(Ring *ring, const void *data, size_t size);

/// Copies the oldest `size` bytes, or returns false if there are fewer.
bool ring_peek(const Ring *ring, void *data, size_t size);
void ring_skip(Ring *ring, size_t size);
bool ring_pop(Ring *ring, void *data, size_t size);
