// SPDX-License-Identifier: GPL-3.0-or-later
// The key of a track, and its Key-Strength and Majorness, from the distribution of its pitch classes.
#pragma once

#include "tagging/harmony/chroma.h"

/// The distributions of the treble, of the bass, and of the roots of major and of minor triads.
constexpr int KEY_DISTRIBUTION_COUNT = 4;

/// Zero-initialise before use.
typedef struct {
    float treble[PITCH_CLASSES], bass[PITCH_CLASSES]; ///< Sums over the audible frames.
    size_t triad_counts[2 * PITCH_CLASSES];           ///< How many audible frames fit each triad best.
    float window[PITCH_CLASSES];                      ///< The part of `treble` from the current window.
    size_t frame_count, audible_count, window_audible_count;
    double strength_sum, majorness_sum; ///< Weighted by each window's audible frames.
} KeyEstimator;

/// The profiles of `frame` must be standardised. `triad` is its best fit: the major triads from C, then the minor ones.
void key_estimator_add_frame(KeyEstimator *estimator, const ChromaFrame *frame, size_t triad);
/// Writes the inputs of the key model.
void key_estimator_get_inputs(const KeyEstimator *estimator, float inputs[KEY_DISTRIBUTION_COUNT][PITCH_CLASSES]);
/// Sets `features->key` and the two features.
void key_estimator_finish(KeyEstimator *estimator, VoxlimeFeatures *features);
