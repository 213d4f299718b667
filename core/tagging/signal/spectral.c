// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/spectral.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/vector.h"
#include "tagging/signal/peak_heights.h"
#include "tagging/signal/statistics.h"

constexpr size_t PADDED_BINS = SHORT_FRAME / 2 + SUM_LANES;
constexpr double BIN_HZ = (double)FEATURE_RATE / SHORT_FRAME;
constexpr double ROLLOFF_SHARE = 0.85;
constexpr double MIN_PITCH_HZ = 100;
constexpr double MAX_PITCH_HZ = 5000;
constexpr double MIN_PEAK = 0.005;

// The bins and the longest lag fit in this, so the circular autocorrelation equals the plain one.
constexpr size_t CORRELATION_SIZE = 1280;

static const struct {
    VoxlimeFeature feature;
    double low_hz, high_hz;
} BANDS[] = {
    {VOXLIME_ENERGY_LOW, 20, 150},
    {VOXLIME_ENERGY_MIDDLE_LOW, 150, 800},
    {VOXLIME_ENERGY_MIDDLE_HIGH, 800, 4000},
    {VOXLIME_ENERGY_HIGH, 4000, 20000},
};

struct Spectral {
    float bin_numbers[PADDED_BINS];
    Spectrum *correlator;
    struct {
        float previous[CORRELATION_SIZE]; ///< The last frame's magnitudes, then zeros.
        double powers[PADDED_BINS];
        double crossings, flux, rolloff, salience, centroid, spread, entropy;
        size_t frames, sounding_frames, sounding_weighted_frames;
        PeakHeights peaks;
    } sums;
};

Spectral *spectral_new(VoxlimeError *error)
{
    Spectral *spectral = nullptr;
    if (!ALLOCATE(spectral, 1, error) || !(spectral->correlator = spectrum_new(CORRELATION_SIZE, RECTANGULAR, error))) {
        free(spectral);
        return nullptr;
    }
    for (size_t bin = 0; bin < SHORT_BINS; ++bin) {
        spectral->bin_numbers[bin] = (float)bin;
    }
    return spectral;
}

void spectral_free(Spectral *spectral)
{
    if (spectral)
        spectrum_free(spectral->correlator);
    free(spectral);
}

void spectral_reset(Spectral *spectral)
{
    memset(&spectral->sums, 0, sizeof spectral->sums);
}

static size_t get_nearest_bin(double hertz)
{
    return (size_t)lround(hertz / BIN_HZ);
}

VECTORISED static int count_crossings(const float *samples)
{
    int crossings = 0;
    for (size_t i = 1; i < SHORT_FRAME; ++i)
        crossings += (samples[i] > 0) != (samples[i - 1] > 0);
    return crossings;
}

static size_t find_rolloff_bin(const float *powers, float energy)
{
    size_t bin = 0;
    for (float remaining = (float)ROLLOFF_SHARE * energy; bin + 1 < SHORT_BINS && (remaining -= powers[bin]) > 0;)
        ++bin;
    return bin;
}

VECTORISED static float compute_pitch_salience(Spectrum *correlator, const float *magnitudes)
{
    float *pairs = spectrum_transform(correlator, magnitudes);
    for (size_t i = 0; i <= CORRELATION_SIZE / 2; ++i) {
        pairs[2 * i] = pairs[2 * i] * pairs[2 * i] + pairs[2 * i + 1] * pairs[2 * i + 1];
        pairs[2 * i + 1] = 0;
    }
    const float *correlation = spectrum_invert(correlator);
    const size_t min_lag = (size_t)(MIN_PITCH_HZ / BIN_HZ);
    const size_t max_lag = (size_t)(MAX_PITCH_HZ / BIN_HZ);
    return find_peak(correlation + min_lag, max_lag - min_lag + 1) / correlation[0];
}

VECTORISED static void add_magnitudes(Spectral *spectral, const float *restrict magnitudes)
{
    auto const sums = &spectral->sums;
    float changes[PADDED_BINS];
    float powers[PADDED_BINS];
    for (size_t bin = 0; bin < PADDED_BINS; ++bin) {
        changes[bin] = magnitudes[bin] - sums->previous[bin];
        sums->previous[bin] = magnitudes[bin];
        powers[bin] = magnitudes[bin] * magnitudes[bin];
        sums->powers[bin] += powers[bin];
    }
    sums->flux += sqrtf(dot_product(changes, changes, PADDED_BINS));
    const float energy = dot_product(magnitudes, magnitudes, PADDED_BINS);
    if (energy < SILENT_POWER)
        return;
    ++sums->sounding_frames;
    sums->rolloff += (double)find_rolloff_bin(powers, energy);
    sums->salience += compute_pitch_salience(spectral->correlator, sums->previous);
}

void spectral_add_frame(Spectral *spectral, const Frame *frame)
{
    ++spectral->sums.frames;
    spectral->sums.crossings += count_crossings(frame->samples);
    add_magnitudes(spectral, frame->magnitudes);
    peak_heights_add(&spectral->sums.peaks, frame->magnitudes, (size_t)(MIN_PITCH_HZ / BIN_HZ),
                     get_nearest_bin(MAX_PITCH_HZ));
}

VECTORISED static void add_weighted(Spectral *spectral, const float *restrict magnitudes)
{
    const float energy = dot_product(magnitudes, magnitudes, PADDED_BINS);
    if (energy < SILENT_POWER)
        return;
    float moments[PADDED_BINS];
    float logarithms[PADDED_BINS];
    for (size_t bin = 0; bin < PADDED_BINS; ++bin) {
        moments[bin] = magnitudes[bin] * spectral->bin_numbers[bin];
        logarithms[bin] = approximate_log2(magnitudes[bin]);
    }
    const double total = vector_sum(magnitudes, PADDED_BINS);
    const double mean = vector_sum(moments, PADDED_BINS) / total;
    auto const sums = &spectral->sums;
    ++sums->sounding_weighted_frames;
    sums->centroid += dot_product(moments, magnitudes, PADDED_BINS) / energy;
    sums->spread += fmax(0, dot_product(moments, spectral->bin_numbers, PADDED_BINS) / total - mean * mean);
    sums->entropy += log2(total) - dot_product(magnitudes, logarithms, PADDED_BINS) / total;
}

void spectral_add_weighted_frame(Spectral *spectral, const Frame *frame)
{
    add_weighted(spectral, frame->magnitudes);
}

/// The least-squares slope against frequency.
static double compute_slope(const double *powers)
{
    double covariance = 0;
    double variance = 0;
    for (size_t bin = 0; bin < SHORT_BINS; ++bin) {
        const double offset = (double)bin * BIN_HZ - FEATURE_RATE / 4.0;
        covariance += offset * powers[bin];
        variance += offset * offset;
    }
    return covariance / variance;
}

void spectral_finish(const Spectral *spectral, double gain, double *values)
{
    auto const sums = &spectral->sums;
    const double frames = (double)sums->frames;
    const double sounding = fmax(1, (double)sums->sounding_frames);
    const double weighted = fmax(1, (double)sums->sounding_weighted_frames);
    for (size_t band = 0; band < COUNT_OF(BANDS); ++band) {
        double energy = 0;
        for (size_t bin = get_nearest_bin(BANDS[band].low_hz); bin <= get_nearest_bin(BANDS[band].high_hz); ++bin)
            energy += sums->powers[bin];
        values[BANDS[band].feature] = energy * gain * gain / frames;
    }
    values[VOXLIME_SPECTRAL_DECREASE] = compute_slope(sums->powers) * gain * gain / frames;
    values[VOXLIME_SPECTRAL_FLUX] = sums->flux * gain / frames;
    values[VOXLIME_SPECTRAL_COMPLEXITY] = peak_heights_count_above(&sums->peaks, (float)(MIN_PEAK / gain)) / frames;
    values[VOXLIME_ZERO_CROSSING_RATE] = sums->crossings / SHORT_FRAME / frames;
    values[VOXLIME_SPECTRAL_ROLLOFF] = sums->rolloff * BIN_HZ / sounding;
    values[VOXLIME_PITCH_SALIENCE] = sums->salience / sounding;
    values[VOXLIME_SPECTRAL_CENTROID] = sums->centroid * BIN_HZ / weighted;
    values[VOXLIME_SPECTRAL_SPREAD] = sums->spread * BIN_HZ * BIN_HZ / weighted;
    values[VOXLIME_SPECTRAL_ENTROPY] = sums->entropy / weighted;
}
