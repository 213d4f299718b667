// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// Receives samples in blocks of any size.
typedef void (*SampleSink)(void *user, const float *samples, size_t count);

/// Converts a mono stream's rate without delaying it: output n lies at the time of input n * from / to.
/// Non-finite samples count as silence. Only `resampler_new` allocates.
typedef struct Resampler Resampler;

[[nodiscard]] Resampler *resampler_new(uint32_t from_rate, uint32_t to_rate, SampleSink sink, void *user,
                                       VoxlimeError *error);
void resampler_free(Resampler *resampler);

/// Starts again at input `position`, with silence before it. A new resampler has begun at 0.
void resampler_begin(Resampler *resampler, int64_t position);
/// The position of the first output after such a start: the last one, up to that time, that coincides with an input.
/// Streams begun anywhere thus share one grid.
int64_t resampler_start_of(const Resampler *resampler, int64_t position);
void resampler_feed(Resampler *resampler, const float *samples, size_t count);
void resampler_feed_silence(Resampler *resampler, size_t count);
/// Gives the outputs up to the time of the last input. Begin again before feeding more.
void resampler_finish(Resampler *resampler);
