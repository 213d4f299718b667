// SPDX-License-Identifier: GPL-3.0-or-later
// Turns raw probabilities into a steady flag. It forgets within a fixed number of decisions, so that a pass begun
// anywhere soon agrees with one begun earlier.
#pragma once

#include <voxlime.h>

/// A flag is known this many decisions after its own.
constexpr int SMOOTHER_DELAY = 3;

typedef struct {
    float probabilities[2 * SMOOTHER_DELAY + 1];
    bool audible[2 * SMOOTHER_DELAY + 1];
    bool voice;
    int hold; ///< For how many more undecided steps `voice` stands.
} DecisionSmoother;

/// The silence gate, on the samples that a decision stands for. `centre` is the middle one.
bool is_decision_audible(const float *centre);

/// Takes the next decision and returns the flag of the one SMOOTHER_DELAY before it. A zeroed DecisionSmoother follows
/// silence.
bool smooth_decision(DecisionSmoother *smoother, float probability, bool audible, float threshold);
