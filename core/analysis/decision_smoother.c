// SPDX-License-Identifier: GPL-3.0-or-later
#include "analysis/decision_smoother.h"

#include <math.h>
#include <string.h>

#include "base/vector.h"

constexpr int SPAN = 2 * SMOOTHER_DELAY + 1;
// The detectors ignore level, so without a gate they would report a voice that nobody can hear.
constexpr float GATE_POWER = 1e-8F; // -80 dBFS.
// The dead band on each side of the threshold, as a share of its distance from 0 or 1.
constexpr float HYSTERESIS = 0.1F;
constexpr int MAX_HOLD = 8;

bool is_decision_audible(const float *centre)
{
    constexpr int count = VOXLIME_DECISION_FRAMES * VOXLIME_HOP / SUM_LANES * SUM_LANES;
    const float *first = centre - count / 2;
    return dot_product(first, first, count) > GATE_POWER * count;
}

/// The median of the audible decisions. Excluding silent ones keeps the filter from shortening a region.
static float compute_audible_median(const DecisionSmoother *smoother)
{
    float sorted[SPAN] = {};
    int count = 0;
    for (int i = 0; i < SPAN; ++i) {
        if (!smoother->audible[i])
            continue;
        int index = count++;
        for (; index > 0 && sorted[index - 1] > smoother->probabilities[i]; --index)
            sorted[index] = sorted[index - 1];
        sorted[index] = smoother->probabilities[i];
    }
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

bool smooth_decision(DecisionSmoother *smoother, float probability, bool audible, float threshold)
{
    memmove(smoother->probabilities, smoother->probabilities + 1, (SPAN - 1) * sizeof *smoother->probabilities);
    memmove(smoother->audible, smoother->audible + 1, (SPAN - 1) * sizeof *smoother->audible);
    smoother->probabilities[SPAN - 1] = probability;
    smoother->audible[SPAN - 1] = audible;
    if (!smoother->audible[SMOOTHER_DELAY]) {
        smoother->hold = 0;
        return false;
    }
    const float smoothed = compute_audible_median(smoother);
    const bool decisive = fabsf(smoothed - threshold) > HYSTERESIS * fminf(threshold, 1 - threshold);
    if (decisive || smoother->hold == 0)
        smoother->voice = smoothed > threshold;
    smoother->hold = decisive ? MAX_HOLD : smoother->hold - (smoother->hold > 0);
    return smoother->voice;
}
