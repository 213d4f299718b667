// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/tempo.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "tagging/signal/statistics.h"

constexpr double MIN_BPM = 45;
constexpr double MAX_BPM = 225;
constexpr double CENTRE_BPM = 110;
constexpr size_t GRID_SIZE = 400;
constexpr int COMB_TEETH = 4;
constexpr size_t MIN_PATTERN_LAG = 10;

// A pulse needs attacks, and a salience above that of noise, which falls with the square root of the frame count.
constexpr float MIN_ATTACK_DB = 1.6F;
constexpr double NOISE_SALIENCE = 1.6;
constexpr double MIN_SALIENCE = 0.04;

static const float PERIOD_MULTIPLES[PERIOD_MULTIPLE_COUNT] = {1.0F / 4, 1.0F / 3, 1.0F / 2, 2.0F / 3, 1, 1.5F, 2, 3, 4};

static const float WEIGHTS[TEMPO_INPUT_COUNT] = {
#include "models/tempo-weights.inc"
};

static float interpolate_correlation(const float *correlation, float lag)
{
    const size_t index = MIN((size_t)lag, TEMPO_LAG_COUNT - 2);
    return correlation[index] + (lag - (float)index) * (correlation[index + 1] - correlation[index]);
}

static void average_channels(const Periodicity *periodicity, float *mean)
{
    for (size_t lag = 0; lag < TEMPO_LAG_COUNT; ++lag) {
        mean[lag] = 0;
        for (size_t channel = 0; channel < ONSET_CHANNEL_COUNT; ++channel)
            mean[lag] += periodicity->correlations[channel][lag] / ONSET_CHANNEL_COUNT;
    }
}

/// Converts a period in short frames to BPM, or BPM to a period.
static double invert_period(double value)
{
    return 60 * SHORT_FRAMES_PER_SECOND / value;
}

static float get_grid_period(size_t index)
{
    return (float)invert_period(MIN_BPM * pow(MAX_BPM / MIN_BPM, (double)index / (GRID_SIZE - 1)));
}

static void compute_inputs(const Periodicity *periodicity, TempoCandidate *candidate)
{
    const float octaves = (float)log2(invert_period(candidate->period) / CENTRE_BPM);
    float means[PERIOD_MULTIPLE_COUNT] = {};
    float *input = candidate->inputs;
    for (size_t channel = 0; channel < ONSET_CHANNEL_COUNT; ++channel) {
        const float *correlation = periodicity->correlations[channel];
        const float *patterns = correlation + MIN_PATTERN_LAG;
        const float scale = 0.1F + fmaxf(patterns[find_max_index(patterns, TEMPO_LAG_COUNT - MIN_PATTERN_LAG)], 0);
        for (size_t i = 0; i < PERIOD_MULTIPLE_COUNT; ++i) {
            *input = interpolate_correlation(correlation, PERIOD_MULTIPLES[i] * candidate->period) / scale;
            means[i] += *input++ / ONSET_CHANNEL_COUNT;
        }
    }
    for (size_t i = 0; i < PERIOD_MULTIPLE_COUNT; ++i) {
        input[i] = means[i] * means[i];
        input[PERIOD_MULTIPLE_COUNT + i] = means[i] * octaves;
    }
    input[2 * PERIOD_MULTIPLE_COUNT] = 3 * octaves;
    input[2 * PERIOD_MULTIPLE_COUNT + 1] = 3 * octaves * octaves;
}

size_t find_tempo_candidates(const Periodicity *periodicity, TempoCandidate candidates[static MAX_TEMPO_CANDIDATES])
{
    float mean[TEMPO_LAG_COUNT];
    average_channels(periodicity, mean);
    float saliences[GRID_SIZE] = {};
    for (size_t i = 0; i < GRID_SIZE; ++i)
        for (int tooth = 1; tooth <= COMB_TEETH; ++tooth)
            saliences[i] += interpolate_correlation(mean, (float)tooth * get_grid_period(i)) / COMB_TEETH;
    float peaks[GRID_SIZE];
    for (size_t i = 0; i < GRID_SIZE; ++i) {
        const bool is_peak =
            i > 0 && i + 1 < GRID_SIZE && saliences[i] > saliences[i - 1] && saliences[i] >= saliences[i + 1];
        peaks[i] = is_peak ? saliences[i] : -INFINITY;
    }
    size_t count = 0;
    for (; count < MAX_TEMPO_CANDIDATES; ++count) {
        const size_t index = find_max_index(peaks, GRID_SIZE);
        if (count > 0 && isinf(peaks[index]))
            break;
        peaks[index] = -INFINITY;
        candidates[count] = (TempoCandidate){.period = get_grid_period(index), .salience = saliences[index]};
        compute_inputs(periodicity, &candidates[count]);
    }
    return count;
}

/// Fits `period` by weighted least squares to the interpolated autocorrelation peaks at its multiples.
static double refine_period(const Periodicity *periodicity, double period)
{
    float mean[TEMPO_LAG_COUNT];
    average_channels(periodicity, mean);
    double numerator = 0.05 * period;
    double denominator = 0.05;
    for (int multiple = 1; multiple * period < TEMPO_LAG_COUNT - 3; ++multiple) {
        const float *first = mean + lround(multiple * period) - 1;
        const float *peak = first + find_max_index(first, 3);
        if (peak[0] <= 0 || peak[0] <= peak[-1] || peak[0] < peak[1])
            continue;
        const double lag =
            (double)(peak - mean) + 0.5 * (peak[1] - peak[-1]) / ((peak[0] - peak[-1]) + (peak[0] - peak[1]));
        numerator += (double)peak[0] * multiple * lag;
        denominator += (double)peak[0] * multiple * multiple;
        period = numerator / denominator;
    }
    return period;
}

VoxlimeTempo estimate_tempo(const Periodicity *periodicity)
{
    TempoCandidate candidates[MAX_TEMPO_CANDIDATES];
    const size_t count = find_tempo_candidates(periodicity, candidates);
    float probabilities[MAX_TEMPO_CANDIDATES] = {};
    for (size_t i = 0; i < count; ++i)
        for (size_t input = 0; input < TEMPO_INPUT_COUNT; ++input)
            probabilities[i] += WEIGHTS[input] * candidates[i].inputs[input];
    apply_softmax(probabilities, count);
    const size_t best = find_max_index(probabilities, count);
    const double threshold = fmax(MIN_SALIENCE, NOISE_SALIENCE / sqrt((double)periodicity->frame_count));
    const bool has_pulse = periodicity->attack_strength >= MIN_ATTACK_DB && candidates[0].salience > threshold;
    // The confidence is reduced until the salience reaches twice the threshold.
    const double clarity = has_pulse ? fmin(candidates[0].salience / (2 * threshold), 1) : 0;
    return (VoxlimeTempo){.bpm = (float)invert_period(refine_period(periodicity, candidates[best].period)),
                          .confidence = (float)(clarity * probabilities[best])};
}

VoxlimeTempo voxlime_tempo_fold(VoxlimeTempo tempo, float min_bpm, float max_bpm)
{
    if (!(tempo.bpm > 0 && min_bpm > 0 && max_bpm >= min_bpm) || (tempo.bpm >= min_bpm && tempo.bpm <= max_bpm))
        return tempo;
    // The octaves on either side of the nearer limit. The inner one may overshoot a narrow range.
    const bool is_slow = tempo.bpm < min_bpm;
    const double octaves = log2((double)(is_slow ? min_bpm : max_bpm) / tempo.bpm);
    const double inner = tempo.bpm * exp2(is_slow ? ceil(octaves) : floor(octaves));
    const double outer = is_slow ? inner / 2 : inner * 2;
    const double inner_error = fmax(inner / max_bpm, min_bpm / inner);
    const double outer_error = fmax(outer / max_bpm, min_bpm / outer);
    tempo.bpm = (float)(inner_error <= outer_error ? inner : outer);
    return tempo;
}
