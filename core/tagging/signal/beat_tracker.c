// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/beat_tracker.h"

#include <math.h>

#include "base/integers.h"
#include "base/memory.h"
#include "tagging/signal/statistics.h"

constexpr double GAP_DEVIATION = 0.04 * BEAT_STEPS_PER_SECOND;
constexpr size_t STATES = MAX_BEAT_GAP;
constexpr size_t MAX_GAP_DEVIATION = STATES - PERIODS; // Nearly four deviations.
constexpr float OBSERVATION_WEIGHT = 0.5F;
// The log-probability of what the model forbids. It is finite, so a path survives any change of period.
constexpr float MIN_LOG_PROBABILITY = -70;

/// Log-probabilities, for each time since the last beat, that the next step is a beat and that it is not.
typedef struct {
    size_t period;
    float beat[STATES], wait[STATES];
} Transitions;

static void set_period(Transitions *transitions, size_t period)
{
    transitions->period = period;
    double tail_density = 0;
    for (size_t gap = STATES; gap > 0; --gap) {
        const double deviation = (double)gap - (double)period;
        const double density = fabs(deviation) <= MAX_GAP_DEVIATION
                                   ? exp(-deviation * deviation / (2 * GAP_DEVIATION * GAP_DEVIATION))
                                   : 0;
        const bool overdue = tail_density == 0;
        transitions->beat[gap - 1] = overdue       ? 0
                                     : density > 0 ? (float)log(density / (density + tail_density))
                                                   : MIN_LOG_PROBABILITY;
        transitions->wait[gap - 1] = overdue       ? MIN_LOG_PROBABILITY
                                     : density > 0 ? (float)log(tail_density / (density + tail_density))
                                                   : 0;
        tail_density += density;
    }
}

/// One step of Viterbi's algorithm. Only a beat has a choice of origins; this returns the best.
VECTORISED static uint8_t extend_path(const Transitions *transitions, const float *scores, float novelty,
                                      float *restrict next)
{
    const size_t earliest = transitions->period - MAX_GAP_DEVIATION - 1;
    size_t origin = earliest;
    float best = -INFINITY;
    for (size_t state = earliest; state < STATES; ++state) {
        const float score = scores[state] + transitions->beat[state];
        origin = score > best ? state : origin;
        best = score > best ? score : best;
    }
    // Scores are kept relative to this one, so that they stay small.
    const float probability = 0.99F * novelty + 1e-9F;
    next[0] = OBSERVATION_WEIGHT * logf(probability / (1 - probability));
    for (size_t state = 1; state < STATES; ++state)
        next[state] = scores[state - 1] + transitions->wait[state - 1] - best;
    return (uint8_t)origin;
}

bool track_beats(const float *novelty, size_t steps, FloatArray *beats, VoxlimeError *error)
{
    uint8_t *periods = estimate_beat_periods(novelty, steps, error);
    uint8_t *origins = nullptr;
    if (!periods || !ALLOCATE(origins, steps, error)) {
        free(periods);
        return false;
    }
    const int64_t last_period = (int64_t)count_beat_periods(steps) - 1;
    Transitions transitions = {};
    float scores[2][STATES] = {};
    for (size_t step = 0; step < steps; ++step) {
        const size_t period = periods[MIN((int64_t)(step / PERIOD_HOP), last_period)];
        if (period != transitions.period)
            set_period(&transitions, period);
        origins[step] = extend_path(&transitions, scores[step % 2], novelty[step], scores[1 - step % 2]);
    }
    const int64_t since_last = (int64_t)find_max_index(scores[steps % 2], STATES);
    for (int64_t step = (int64_t)steps - 1 - since_last; step >= 0; step -= origins[step] + 1)
        float_array_push(beats, (float)step);
    free(periods);
    free(origins);
    return float_array_check(beats, error);
}
