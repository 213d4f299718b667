// SPDX-License-Identifier: GPL-3.0-or-later
// Statistics of the onset strengths, averaged over windows: Beat-Regularity, Bar-Repetition, Attack-Strength, and the
// autocorrelation from which the tempo is estimated.
#pragma once

#include "tagging/signal/tempo.h"

constexpr size_t PULSE_WINDOW = 384; // Frames: 8.9 s.

/// Zero-initialise before use.
typedef struct {
    OnsetStrength onset_strength;
    float strengths[BROADBAND_CHANNEL + 1][PULSE_WINDOW];
    size_t skipped_count, frame_count, window_count; ///< `frame_count` counts those in `strengths`.
    double regularity[BAND_COUNT], repetition[BAND_COUNT], attack[BAND_COUNT];
    Periodicity periodicity; ///< Holds sums until `pulse_finish`.
} Pulse;

void pulse_add_frame(Pulse *pulse, const Frame *frame);
void pulse_finish(Pulse *pulse, double *values);
