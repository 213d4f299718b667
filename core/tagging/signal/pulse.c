// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/pulse.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "tagging/signal/statistics.h"

// In short frames of 23 ms.
constexpr size_t WINDOW_HOP = 64;
constexpr size_t EDGE_FRAMES = 2;
constexpr size_t MIN_BEAT_LAG = 11; // 235 BPM
constexpr size_t MIN_BAR_LAG = 52;  // 1.2 s
constexpr size_t TREND_RADIUS = 10;
/// The attack strength is the mean of this share of a window's largest onset strengths.
constexpr double ATTACK_SHARE = 0.1;
/// In dB squared. Fluctuations of the onset strength that are well below this do not count as a pattern.
constexpr float MIN_VARIANCE = 1e-3F;

/// Smooths `strengths`, so that a lag between two frames correlates too, and subtracts the local mean.
static void detrend_strengths(const float *strengths, size_t count, float *detrended)
{
    for (size_t i = 0; i < count; ++i) {
        const size_t first = i - MIN(i, TREND_RADIUS);
        const size_t end = MIN(i + TREND_RADIUS + 1, count);
        detrended[i] = (strengths[i ? i - 1 : 0] + 2 * strengths[i] + strengths[MIN(i + 1, count - 1)]) / 4 -
                       (float)compute_mean(strengths + first, end - first);
    }
}

/// Writes the normalised autocorrelation for lags below two thirds of `count`. `values` is followed by SUM_LANES zeros.
VECTORISED static void compute_autocorrelation(const float *values, size_t count, float *correlation)
{
    for (size_t lag = 0; lag < 2 * count / 3; ++lag)
        correlation[lag] =
            dot_product(values, values + lag, round_up((int64_t)(count - lag), SUM_LANES)) / (float)(count - lag);
    const float variance = correlation[0] + MIN_VARIANCE;
    for (size_t lag = 0; lag < 2 * count / 3; ++lag)
        correlation[lag] /= variance;
}

static double find_max_correlation(const float *correlation, size_t first_lag, size_t end_lag)
{
    return fmin(fmax(correlation[first_lag + find_max_index(correlation + first_lag, end_lag - first_lag)], 0), 1);
}

static double compute_attack_strength(const float *strengths, size_t count)
{
    float sorted[PULSE_WINDOW];
    memcpy(sorted, strengths, count * sizeof *sorted);
    sort_ascending(sorted, count);
    const size_t attack_count = (size_t)(ATTACK_SHARE * (double)count);
    return compute_mean(sorted + count - attack_count, attack_count);
}

static void analyse_window(Pulse *pulse)
{
    const size_t count = pulse->frame_count;
    static_assert(TEMPO_LAG_COUNT == 2 * PULSE_WINDOW / 3);
    for (size_t channel = 0; channel < ONSET_CHANNEL_COUNT; ++channel) {
        float values[PULSE_WINDOW + SUM_LANES] = {};
        float correlation[TEMPO_LAG_COUNT] = {};
        detrend_strengths(pulse->strengths[channel], count, values);
        compute_autocorrelation(values, count, correlation);
        for (size_t lag = 0; lag < TEMPO_LAG_COUNT; ++lag)
            pulse->periodicity.correlations[channel][lag] += correlation[lag];
        if (channel >= BAND_COUNT)
            continue;
        const size_t band = channel;
        pulse->regularity[band] += find_max_correlation(correlation, MIN_BEAT_LAG, MIN_BAR_LAG);
        pulse->repetition[band] += find_max_correlation(correlation, MIN_BAR_LAG, count / 2);
        pulse->attack[band] += compute_attack_strength(pulse->strengths[band], count);
    }
    pulse->periodicity.attack_strength += (float)compute_attack_strength(pulse->strengths[BROADBAND_CHANNEL], count);
    ++pulse->window_count;
}

void pulse_add_frame(Pulse *pulse, const Frame *frame)
{
    // The first frames measure the step from silence to the start of an excerpt.
    float strengths[BROADBAND_CHANNEL + 1];
    onset_strength_compute(&pulse->onset_strength, frame->magnitudes, strengths);
    if (pulse->skipped_count < EDGE_FRAMES) {
        ++pulse->skipped_count;
        return;
    }
    if (pulse->frame_count == PULSE_WINDOW) {
        analyse_window(pulse);
        pulse->frame_count -= WINDOW_HOP;
        for (size_t i = 0; i <= BROADBAND_CHANNEL; ++i)
            memmove(pulse->strengths[i], pulse->strengths[i] + WINDOW_HOP, pulse->frame_count * sizeof(float));
    }
    for (size_t i = 0; i <= BROADBAND_CHANNEL; ++i)
        pulse->strengths[i][pulse->frame_count] = strengths[i];
    ++pulse->periodicity.frame_count;
    ++pulse->frame_count;
}

void pulse_finish(Pulse *pulse, double *values)
{
    // The last frames measure the step at the end of an excerpt.
    pulse->frame_count -= EDGE_FRAMES + 1;
    analyse_window(pulse);
    Periodicity *periodicity = &pulse->periodicity;
    periodicity->attack_strength /= (float)pulse->window_count;
    for (size_t channel = 0; channel < ONSET_CHANNEL_COUNT; ++channel)
        for (size_t lag = 0; lag < TEMPO_LAG_COUNT; ++lag)
            periodicity->correlations[channel][lag] /= (float)pulse->window_count;
    for (size_t band = 0; band < BAND_COUNT; ++band) {
        values[VOXLIME_BEAT_REGULARITY_LOW + band] = pulse->regularity[band] / (double)pulse->window_count;
        values[VOXLIME_BAR_REPETITION_LOW + band] = pulse->repetition[band] / (double)pulse->window_count;
        values[VOXLIME_ATTACK_STRENGTH_LOW + band] = pulse->attack[band] / (double)pulse->window_count;
    }
}
