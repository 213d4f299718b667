// SPDX-License-Identifier: GPL-3.0-or-later
// The chord recogniser: the best path through 24 triads and "no chord", by how well each frame fits their templates.
#pragma once

#include "tagging/harmony/key.h"

typedef struct Chords Chords;

[[nodiscard]] Chords *chords_new(VoxlimeError *error);
void chords_free(Chords *chords);
void chords_reset(Chords *chords);

/// Takes samples at FEATURE_RATE.
void chords_feed(Chords *chords, const float *samples, size_t count);
/// Sets the chords, the key and the features that derive from them.
[[nodiscard]] bool chords_finish(Chords *chords, VoxlimeFeatures *features, VoxlimeError *error);
const KeyEstimator *chords_get_key_estimator(const Chords *chords);
