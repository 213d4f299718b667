// SPDX-License-Identifier: GPL-3.0-or-later
// The recent input by timeline position, so that a past moment can be explained again and played.
#pragma once

#include <stddef.h>
#include <stdint.h>

/// Audio that is contiguous on the timeline.
typedef struct {
    int64_t position;     ///< Of its first sample.
    int64_t start, count; ///< `start` counts all samples appended before it.
} HistorySegment;

typedef struct {
    float *samples; ///< Circular.
    int64_t capacity, appended_count;
    HistorySegment segments[64]; ///< Circular.
    size_t segment_count;
} AudioHistory;

bool audio_history_init(AudioHistory *history, size_t capacity);
void audio_history_release(AudioHistory *history);
void audio_history_append(AudioHistory *history, int64_t position, const float *mono, size_t count);

/// Copies `count` samples from `first_position` of the newest segment that contains `position`, with zeros outside
/// that segment. Returns false if no segment contains it.
bool audio_history_read(const AudioHistory *history, int64_t position, int64_t first_position, float *mono,
                        size_t count);
