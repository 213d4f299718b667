// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/beat_period.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "tagging/signal/statistics.h"

constexpr size_t MIN_PERIOD = 24; // 215 BPM.
constexpr double PRIOR_MODE = 44; // 117 BPM.
constexpr double PERIOD_DRIFT = 4;
constexpr int COMB_TEETH = 4;
constexpr int64_t MEAN_RADIUS = 8;
constexpr float MIN_LIKELIHOOD = 5e-5F;

typedef struct {
    float prior[PERIODS];
    float drift[2 * PERIODS]; ///< The probability of a change of period, with no change in the middle.
    float scores[PERIODS];
} PeriodPath;

/// Writes `output_count` values from index `first`: the positive excess over the local mean, or 0 past `count`.
static void subtract_local_mean(const float *values, int64_t count, int64_t first, int64_t output_count, float *peaks)
{
    for (int64_t i = first; i < first + output_count; ++i) {
        float sum = 0;
        for (int64_t neighbour = i - MEAN_RADIUS; neighbour <= i + MEAN_RADIUS; ++neighbour)
            sum += values[MIN(MAX(neighbour, 0), count - 1)];
        const float excess = i < count ? values[i] - sum / (2 * MEAN_RADIUS + 1) : 0;
        peaks[i - first] = excess > 0 ? excess : 0;
    }
}

/// `peaks` is followed by SUM_LANES zeros.
VECTORISED static void compute_autocorrelation(const float *peaks, float *correlation)
{
    for (size_t lag = 0; lag < PERIOD_WINDOW; ++lag) {
        const size_t overlap = PERIOD_WINDOW - lag;
        correlation[lag] = dot_product(peaks, peaks + lag, round_up((int64_t)overlap, SUM_LANES)) / (float)overlap;
    }
}

static void compute_period_likelihoods(const PeriodPath *path, const float *peaks, float *likelihoods)
{
    float correlation[PERIOD_WINDOW];
    compute_autocorrelation(peaks, correlation);
    float combs[PERIODS] = {};
    for (int period = 2; period < (int)PERIODS - 1; ++period)
        for (int tooth = 1; tooth <= COMB_TEETH; ++tooth)
            combs[period] +=
                path->prior[period] * (float)compute_mean(correlation + tooth * period - (tooth - 1), 2 * tooth - 1);
    memset(likelihoods, 0, MIN_PERIOD * sizeof(float));
    subtract_local_mean(combs, PERIODS, MIN_PERIOD, PERIODS - MIN_PERIOD, likelihoods + MIN_PERIOD);
    const float total = vector_sum(likelihoods, PERIODS);
    for (size_t period = MIN_PERIOD; period < PERIODS; ++period)
        likelihoods[period] = (total > 0 ? likelihoods[period] / total : 0) + MIN_LIKELIHOOD;
}

/// One step of Viterbi's algorithm.
VECTORISED static void extend_path(PeriodPath *path, const float *likelihoods, uint8_t *origins)
{
    float best[PERIODS] = {};
    int32_t from[PERIODS] = {};
    for (int32_t old = MIN_PERIOD; old < (int32_t)PERIODS; ++old)
        for (size_t period = 0; period < PERIODS; ++period) {
            const float score = path->scores[old] * path->drift[PERIODS + period - old];
            from[period] = score > best[period] ? old : from[period];
            best[period] = score > best[period] ? score : best[period];
        }
    for (size_t period = 0; period < PERIODS; ++period) {
        origins[period] = (uint8_t)from[period];
        path->scores[period] = best[period] * likelihoods[period];
    }
    normalise_peak(path->scores, PERIODS);
}

static void init_path(PeriodPath *path)
{
    for (size_t period = 0; period < PERIODS; ++period) {
        const double ratio = (double)period / PRIOR_MODE;
        path->scores[period] = path->prior[period] = (float)(ratio * exp(-ratio * ratio / 2));
    }
    for (size_t i = 0; i < 2 * PERIODS; ++i) {
        const double change = ((double)i - PERIODS) / PERIOD_DRIFT;
        path->drift[i] = fabs(change) <= 4 ? (float)exp(-change * change / 2) : 0;
    }
}

size_t count_beat_periods(size_t steps)
{
    return 1 + ceil_div(MAX((int64_t)steps - (int64_t)PERIOD_WINDOW, 0), PERIOD_HOP);
}

uint8_t *estimate_beat_periods(const float *novelty, size_t steps, VoxlimeError *error)
{
    const size_t count = count_beat_periods(steps);
    uint8_t *periods = nullptr;
    uint8_t (*origins)[PERIODS] = nullptr;
    if (!ALLOCATE(periods, count, error) || !ALLOCATE(origins, count, error)) {
        free(periods);
        return nullptr;
    }
    PeriodPath path;
    init_path(&path);
    constexpr size_t overlap = PERIOD_WINDOW - PERIOD_HOP;
    float peaks[PERIOD_WINDOW + SUM_LANES] = {};
    subtract_local_mean(novelty, (int64_t)steps, 0, overlap, peaks + PERIOD_HOP);
    for (size_t i = 0; i < count; ++i) {
        memmove(peaks, peaks + PERIOD_HOP, overlap * sizeof(float));
        subtract_local_mean(novelty, (int64_t)steps, (int64_t)(i * PERIOD_HOP + overlap), PERIOD_HOP, peaks + overlap);
        float likelihoods[PERIODS];
        compute_period_likelihoods(&path, peaks, likelihoods);
        extend_path(&path, likelihoods, origins[i]);
    }
    periods[count - 1] = (uint8_t)find_max_index(path.scores, PERIODS);
    for (size_t i = count - 1; i > 0; --i)
        periods[i - 1] = origins[i][periods[i]];
    free(origins);
    return periods;
}
