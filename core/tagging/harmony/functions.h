// SPDX-License-Identifier: GPL-3.0-or-later
// Harmonic functions by the rules of the Functional Harmony Ontology, which need no key.
#pragma once

#include <voxlime.h>

constexpr int HARMONIC_FEATURES = VOXLIME_FIRST_SIGNAL - VOXLIME_FIRST_HARMONIC;

typedef enum {
    FUNCTION_NONE,
    FUNCTION_SUB,
    FUNCTION_DOM,  ///< Any dominant but the next kind.
    FUNCTION_GLOB, ///< A major chord that falls by a fifth.
    FUNCTION_TONIC,
    FUNCTION_COUNT,
} HarmonicFunction;

/// Never FUNCTION_TONIC: that is a chord with no other function, straight after a dominant.
HarmonicFunction classify_harmonic_function(VoxlimeChord chord, VoxlimeChord next);

/// For each of the HARMONIC_FEATURES patterns of functions, the share of the possible positions at which it occurs.
void compute_harmonic_features(const VoxlimeChord *chords, size_t count, double *values);
