// SPDX-License-Identifier: GPL-3.0-or-later
// Harmonic pitch class profiles (Gómez, 2006) of the long frames, around the track's own tuning.
#pragma once

#include "tagging/stft.h"

constexpr size_t BINS_PER_SEMITONE = 3;
constexpr size_t PROFILE_BINS = 12 * BINS_PER_SEMITONE;

typedef void (*ProfileSink)(void *user, const float *profile);

/// Gives a profile for each frame, in order but late: frames wait until the tuning is known well enough.
typedef struct PitchProfiler PitchProfiler;

[[nodiscard]] PitchProfiler *pitch_profiler_new(ProfileSink sink, void *user, VoxlimeError *error);
void pitch_profiler_free(PitchProfiler *profiler);
void pitch_profiler_reset(PitchProfiler *profiler);
void pitch_profiler_add_frame(PitchProfiler *profiler, const float *magnitudes);
[[nodiscard]] bool pitch_profiler_finish(PitchProfiler *profiler, VoxlimeError *error);
