// SPDX-License-Identifier: GPL-3.0-or-later
// Chords-Changes-Rate and Chords-Number-Rate. Their chords are the paper's rough ones, a triad for every frame, and
// not those of the chord recogniser.
#pragma once

#include "tagging/signal/pitch_profile.h"

constexpr size_t TRIADS = 24;
constexpr size_t CHORD_WINDOW = 42; // Frames: 2 s.

/// Zero-initialise before use.
typedef struct {
    float recent[CHORD_WINDOW][PROFILE_BINS];
    size_t profiles, decided, changes;
    size_t triad; ///< The most recent triad.
    size_t frames_of[TRIADS];
} ChordRates;

/// A ProfileSink.
void chord_rates_add(void *rates, const float *profile);
void chord_rates_finish(ChordRates *rates, double *values);
