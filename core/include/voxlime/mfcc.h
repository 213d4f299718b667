// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: what the tree and the forest see, for training and comparison.
#pragma once

enum {
    VOXLIME_MFCC_FRAMES = 11, ///< Of 200 ms each, 100 ms apart, over one second.
    VOXLIME_MFCC_BANDS = 30,  ///< Mel bands, and also coefficients.
    /// The medians of the coefficients, the medians of their deltas, then the deviations in the same order.
    VOXLIME_MFCC_FEATURES = 4 * VOXLIME_MFCC_BANDS,
};

/// From `count` windows of VOXLIME_RATE samples each. Writes VOXLIME_MFCC_FEATURES values per window, and the levels
/// that they come from: VOXLIME_MFCC_FRAMES frames of VOXLIME_MFCC_BANDS values in decibels.
bool voxlime_mfcc_features(const float *windows, size_t count, float *features, float *levels, VoxlimeError *error);
