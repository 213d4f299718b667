// SPDX-License-Identifier: GPL-3.0-or-later
// Synthetic tracks whose features are known, and a short way to extract them.
#pragma once

#include <voxlime.h>

typedef struct {
    uint32_t rate;
    size_t count;
    float *samples;
} Track;

/// Returns a silent track. The caller frees its samples.
Track track_new(uint32_t rate, double seconds);
void track_add_sine(Track track, double hertz, double amplitude, double start, double end);
/// `root` is in semitones above A 220.
void track_add_triad(Track track, double root, bool minor, double start, double end);
void track_add_noise(Track track, double amplitude);
/// A burst of noise on every beat, the first at 0.25 s.
void track_add_drum(Track track, double bpm);

/// Feeds it whole, and fails the test if that fails. The result has no chords.
VoxlimeFeatures track_extract_features(Track track, VoxlimeFeatureSet requested);
