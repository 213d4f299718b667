// SPDX-License-Identifier: GPL-3.0-or-later
// Beat times by the hidden Markov model of Degara et al. (2012), whose state is the time since the last beat.
#pragma once

#include "base/float_array.h"
#include "tagging/signal/beat_period.h"

/// Beats lie at most this many steps apart.
constexpr size_t MAX_BEAT_GAP = PERIODS + 13;

/// Appends the steps that are beats, last first. `novelty` has a peak of 1.
[[nodiscard]] bool track_beats(const float *novelty, size_t steps, FloatArray *beats, VoxlimeError *error);
