// SPDX-License-Identifier: GPL-3.0-or-later
// The beat period over time: a comb filterbank on the autocorrelation (Davies and Plumbley, 2007), and the likeliest
// path through its outputs.
#pragma once

#include "tagging/stft.h"

// The beat tracker counts time in steps of 11.6 ms.
constexpr size_t BEAT_STEP = SHORT_HOP / 2;
constexpr double BEAT_STEPS_PER_SECOND = (double)FEATURE_RATE / BEAT_STEP;

// A period, which is less than PERIODS, is estimated every 1.5 s from 6 s of novelty.
constexpr size_t PERIODS = 128;
constexpr size_t PERIOD_HOP = 128;
constexpr size_t PERIOD_WINDOW = 512;

/// How many periods `steps` values of novelty give: at least 1.
size_t count_beat_periods(size_t steps);
/// The caller frees the result.
[[nodiscard]] uint8_t *estimate_beat_periods(const float *novelty, size_t steps, VoxlimeError *error);
