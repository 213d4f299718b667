// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/texture.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "tagging/signal/statistics.h"

/// In bins: 43, 400, 800, 1600, 3200 and 7500 Hz.
static const uint16_t CONTRAST_EDGES[CONTRAST_BAND_COUNT + 1] = {2, 19, 37, 74, 149, 348};
constexpr size_t SUB_BASS_END = 4; // 75 Hz
constexpr size_t BASS_END = 12;    // 250 Hz
/// The contrast ignores detail that lies more than 70 dB below the frame's power.
constexpr float RELATIVE_FLOOR = 1e-7F;

/// The median across frequency takes every second bin, so that it spans more than the window's main lobe.
constexpr size_t BIN_STRIDE = 2;
constexpr size_t BIN_MARGIN = MEDIAN_LENGTH / 2 * BIN_STRIDE;

[[gnu::always_inline]] static inline float find_min_of_three(float a, float b, float c)
{
    const float lower = MIN(a, b);
    return MIN(lower, c);
}

[[gnu::always_inline]] static inline float find_max_of_three(float a, float b, float c)
{
    const float upper = MAX(a, b);
    return MAX(upper, c);
}

[[gnu::always_inline]] static inline float find_median_of_three(float a, float b, float c)
{
    const float lower = MIN(a, b);
    const float upper = MAX(a, b);
    const float middle = MIN(upper, c);
    return MAX(lower, middle);
}

/// The exact median of MEDIAN_LENGTH values that lie `stride` apart. It has no branches, so a loop over it vectorises.
[[gnu::always_inline]] static inline float find_median(const float *values, size_t stride)
{
    float minima[3];
    float medians[3];
    float maxima[3];
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; ++i) {
        const float *triple = values + 3 * i * stride;
        minima[i] = find_min_of_three(triple[0], triple[stride], triple[2 * stride]);
        medians[i] = find_median_of_three(triple[0], triple[stride], triple[2 * stride]);
        maxima[i] = find_max_of_three(triple[0], triple[stride], triple[2 * stride]);
    }
    return find_median_of_three(find_max_of_three(minima[0], minima[1], minima[2]),
                                find_median_of_three(medians[0], medians[1], medians[2]),
                                find_min_of_three(maxima[0], maxima[1], maxima[2]));
}

/// Separates the middle frame of the ring buffer by median filtering (FitzGerald, 2010).
VECTORISED static void add_percussive_part(Texture *texture)
{
    const float *magnitudes = texture->recent_magnitudes[(texture->frame_count + MEDIAN_LENGTH / 2) % MEDIAN_LENGTH];
    float padded[TEXTURE_BINS + 2 * BIN_MARGIN] = {};
    memcpy(padded + BIN_MARGIN, magnitudes, TEXTURE_BINS * sizeof *padded);
    for (size_t bin = 1; bin <= BIN_MARGIN; ++bin)
        padded[BIN_MARGIN - bin] = magnitudes[bin];
    float percussive[TEXTURE_BINS];
    for (size_t bin = 0; bin < TEXTURE_BINS; ++bin) {
        const float across_time = find_median((const float *)texture->recent_magnitudes + bin, TEXTURE_BINS);
        const float across_frequency = find_median(padded + bin, BIN_STRIDE);
        const float power = across_frequency * across_frequency;
        percussive[bin] = magnitudes[bin] * (power / (power + across_time * across_time + SILENT_POWER));
    }
    for (size_t band = 0; band < BAND_COUNT; ++band) {
        const size_t width = BAND_EDGES[band + 1] - BAND_EDGES[band];
        texture->percussive_sums[band] += compute_mean(percussive + BAND_EDGES[band], width);
        texture->magnitude_sums[band] += compute_mean(magnitudes + BAND_EDGES[band], width);
    }
}

/// The mean of the `levels` above their mean, minus the mean of the others.
static double compute_contrast(const float *levels, size_t count)
{
    const float mean = (float)compute_mean(levels, count);
    float excess = 0;
    size_t upper_count = 0;
    for (size_t i = 0; i < count; ++i) {
        excess += fabsf(levels[i] - mean) / 2;
        upper_count += levels[i] > mean;
    }
    if (upper_count == 0 || upper_count == count)
        return 0;
    return excess / (double)upper_count + excess / (double)(count - upper_count);
}

VECTORISED static void add_spectral_shape(Texture *texture, const float *magnitudes)
{
    const float total_power = dot_product(magnitudes, magnitudes, TEXTURE_BINS);
    if (total_power < SILENT_POWER)
        return;
    float shares[TEXTURE_BINS];
    float levels[TEXTURE_BINS];
    for (size_t bin = 0; bin < TEXTURE_BINS; ++bin) {
        shares[bin] = magnitudes[bin] * magnitudes[bin] / total_power;
        levels[bin] = DB_PER_DOUBLING * approximate_log2(shares[bin] + RELATIVE_FLOOR);
    }
    ++texture->sounding_frame_count;
    for (size_t bin = 1; bin < BASS_END; ++bin)
        *(bin < SUB_BASS_END ? &texture->sub_bass_sum : &texture->bass_sum) += shares[bin];
    for (size_t band = 0; band < CONTRAST_BAND_COUNT; ++band)
        texture->contrast_sums[band] +=
            compute_contrast(levels + CONTRAST_EDGES[band], CONTRAST_EDGES[band + 1] - CONTRAST_EDGES[band]);
}

void texture_add_frame(Texture *texture, const Frame *frame)
{
    memcpy(texture->recent_magnitudes[texture->frame_count++ % MEDIAN_LENGTH], frame->magnitudes,
           sizeof texture->recent_magnitudes[0]);
    add_percussive_part(texture);
    add_spectral_shape(texture, frame->magnitudes);
}

void texture_finish(const Texture *texture, double *values)
{
    const double frame_count = fmax(1, (double)texture->sounding_frame_count);
    for (size_t band = 0; band < BAND_COUNT; ++band)
        values[VOXLIME_PERCUSSIVE_SHARE_LOW + band] =
            texture->percussive_sums[band] / (texture->magnitude_sums[band] + SILENT_POWER);
    for (size_t band = 0; band < CONTRAST_BAND_COUNT; ++band)
        values[VOXLIME_SPECTRAL_CONTRAST_BASS + band] = texture->contrast_sums[band] / frame_count;
    values[VOXLIME_SUB_BASS_SHARE] = texture->sub_bass_sum / frame_count;
    values[VOXLIME_BASS_SHARE] = texture->bass_sum / frame_count;
}
