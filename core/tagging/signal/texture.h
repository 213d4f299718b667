// SPDX-License-Identifier: GPL-3.0-or-later
// Percussive-Share, Spectral-Contrast, Sub-Bass-Share and Bass-Share.
#pragma once

#include "tagging/stft.h"

constexpr size_t TEXTURE_BINS = 352;
constexpr size_t MEDIAN_LENGTH = 9;
constexpr size_t CONTRAST_BAND_COUNT = VOXLIME_SUB_BASS_SHARE - VOXLIME_SPECTRAL_CONTRAST_BASS;

/// Zero-initialise before use.
typedef struct {
    float recent_magnitudes[MEDIAN_LENGTH][TEXTURE_BINS]; ///< A ring buffer of frames.
    size_t frame_count, sounding_frame_count;
    double percussive_sums[BAND_COUNT], magnitude_sums[BAND_COUNT];
    double contrast_sums[CONTRAST_BAND_COUNT];
    double sub_bass_sum, bass_sum;
} Texture;

void texture_add_frame(Texture *texture, const Frame *frame);
void texture_finish(const Texture *texture, double *values);
