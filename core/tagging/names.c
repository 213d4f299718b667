// SPDX-License-Identifier: GPL-3.0-or-later
#include "base/memory.h"

// clang-format off
const char *const voxlime_feature_names[] = {
    "Melody", "Articulation", "Rhythm Complexity", "Rhythm Stability", "Dissonance", "Atonality", "Mode",

    "Dominants", "Subdominants", "sub-sub", "sub-dom", "dom-sub", "dom-tonic", "glob-sub", "glob-dom", "sub-sub-dom",
    "sub-dom-sub", "dom-sub-dom", "sub-dom-tonic", "dom-tonic-sub", "dom-sub-sub", "sub-sub-sub", "glob-sub-glob",
    "glob-dom-tonic", "glob-sub-sub", "dom-dom", "glob-glob", "dom-dom-sub", "glob-glob-dom", "glob-dom-glob",
    "glob-glob-sub", "dom-dom-tonic", "glob-sub-dom", "dom-tonic-dom", "glob-dom-sub", "sub-dom-dom", "dom-dom-dom",
    "glob-dom-dom", "glob-glob-glob",

    "Danceability", "Loudness", "Chords-Changes-Rate", "Dynamic-Complexity", "Zerocrossingrate", "Chords-Number-Rate",
    "Pitch-Salience", "Spectral-Centroid", "Spectral-Complexity", "Spectral-Decrease", "Spectral-Energyband-High",
    "Spectral-Energyband-Low", "Spectral-Energyband-Middle-High", "Spectral-Energyband-Middle-Low", "Spectral-Entropy",
    "Spectral-Flux", "Spectral-Rolloff", "Spectral-Spread", "Onset-Rate", "Length", "BPM", "Beats-Loud",
    "Vocal-Instrumental",

    "Beat-Regularity-Low", "Beat-Regularity-Middle", "Beat-Regularity-High", "Bar-Repetition-Low",
    "Bar-Repetition-Middle", "Bar-Repetition-High", "Attack-Strength-Low", "Attack-Strength-Middle",
    "Attack-Strength-High", "Percussive-Share-Low", "Percussive-Share-Middle", "Percussive-Share-High",
    "Spectral-Contrast-Bass", "Spectral-Contrast-Low", "Spectral-Contrast-Middle", "Spectral-Contrast-Upper",
    "Spectral-Contrast-High", "Sub-Bass-Share", "Bass-Share", "Key-Strength", "Majorness", "Tuning-Strength",

    nullptr,
};
// clang-format on

static_assert(COUNT_OF(voxlime_feature_names) == VOXLIME_TOTAL_FEATURE_COUNT + 1);
