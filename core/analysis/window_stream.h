// SPDX-License-Identifier: GPL-3.0-or-later
// From samples at the input's rate to the window of each decision, on a grid that is anchored to the timeline.
#pragma once

#include "backend/session.h"

constexpr int DECISION_SAMPLES = VOXLIME_DECISION_FRAMES * VOXLIME_HOP;

constexpr int MAX_BATCH_SIZE = 8;

typedef struct InputWindowStream InputWindowStream;

/// Each window is followed by the frames of the next `batch_size` - 1. `batch_size` is at most MAX_BATCH_SIZE.
[[nodiscard]] InputWindowStream *window_stream_new(uint32_t rate, int batch_size,
                                                   void (*sink)(void *user, const Window *window), void *user,
                                                   VoxlimeError *error);
void window_stream_free(InputWindowStream *windows);

/// The next sample lies at `position`, with silence before it, and the first window is that of `decision`.
void window_stream_begin(InputWindowStream *windows, int64_t position, int64_t decision);
/// Null `samples` stand for silence.
void window_stream_feed(InputWindowStream *windows, const float *samples, size_t count);
