// SPDX-License-Identifier: GPL-3.0-or-later
// Onset strength in three frequency bands: how much their sub-bands have risen since the previous frame.
#pragma once

#include "tagging/stft.h"

constexpr size_t ONSET_SUB_BANDS = 32;
/// The mean rise of each band in dB, then its rise in amplitude, which weights loud onsets more.
constexpr size_t ONSET_CHANNEL_COUNT = 2 * BAND_COUNT;
/// An additional channel: the mean rise in dB of all sub-bands, between two pairs of frames. The pairs average out the
/// fast beating between the partials of a sustained chord.
constexpr size_t BROADBAND_CHANNEL = ONSET_CHANNEL_COUNT;

/// Zero-initialise before use.
typedef struct {
    float previous_powers[3][ONSET_SUB_BANDS]; ///< The latest frame first.
    float recent_peak_power;
} OnsetStrength;

/// `magnitudes` is the spectrum of a short frame.
void onset_strength_compute(OnsetStrength *state, const float *magnitudes,
                            float strengths[static BROADBAND_CHANNEL + 1]);
