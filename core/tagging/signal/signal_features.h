// SPDX-License-Identifier: GPL-3.0-or-later
// The signal features, except Length and Vocal-Instrumental, in one pass.
//
// The paper first brings a track to a standard level, which takes a pass of its own. Here the gain is applied to the
// results instead, which is the same but for the clipping of the rare samples that the gain takes beyond full scale.
#pragma once

#include "tagging/stft.h"

typedef struct SignalFeatures SignalFeatures;

/// The features that require the long frames.
constexpr VoxlimeFeatureSet CHORD_RATE_FEATURES =
    VOXLIME_FEATURE(VOXLIME_CHORDS_CHANGES_RATE) | VOXLIME_FEATURE(VOXLIME_CHORDS_NUMBER_RATE);

[[nodiscard]] SignalFeatures *signal_features_new(VoxlimeFeatureSet requested, VoxlimeError *error);
void signal_features_free(SignalFeatures *signal);
void signal_features_reset(SignalFeatures *signal);

// It takes the samples at FEATURE_RATE, three times over, and their frames. These may run at once on different threads,
// except that the beats and the short frames need the same one.
void signal_features_feed_levels(SignalFeatures *signal, const float *samples, size_t count);
void signal_features_feed_onsets(SignalFeatures *signal, const float *samples, size_t count);
void signal_features_feed_beats(SignalFeatures *signal, const float *samples, size_t count);
void signal_features_add_short_frame(SignalFeatures *signal, const Frame *frame);
void signal_features_add_long_frame(SignalFeatures *signal, const Frame *frame);

/// Sets at least the requested features among `values`. It requires VOXLIME_MIN_FEATURE_SECONDS, and fails for silence.
/// The BPM is the beat tracker's, as in the paper's tables, and is only set together with Beats-Loud.
[[nodiscard]] bool signal_features_finish(SignalFeatures *signal, double *values, VoxlimeError *error);
/// Call after `signal_features_finish`. Returns zeros unless the BPM, the chords or the extended features are
/// requested.
VoxlimeTempo signal_features_estimate_tempo(const SignalFeatures *signal);
