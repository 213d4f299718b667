// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// Cuts a stream into overlapping frames. It lives inside its owner.
typedef struct {
    size_t size, hop;
    void (*sink)(void *user, const float *frame);
    void *user;
    float *buffer;
    size_t start, end; ///< Of the samples that wait in the buffer.
} Framer;

/// `hop` is at most `size`. The first frame starts at the first sample; to centre it there, feed size / 2 of silence.
[[nodiscard]] bool framer_init(Framer *framer, size_t size, size_t hop, void (*sink)(void *user, const float *frame),
                               void *user, VoxlimeError *error);
void framer_release(Framer *framer);
void framer_reset(Framer *framer);

/// Null `samples` stand for silence.
void framer_feed(Framer *framer, const float *samples, size_t count);
