// SPDX-License-Identifier: GPL-3.0-or-later
// A histogram of the heights of spectral peaks. The threshold that they must pass depends on the gain, which is known
// only at the end.
#pragma once

#include <stdint.h>
#include <string.h>

/// A height's class is the top of its bits: the exponent, and 32 steps to the octave.
constexpr int HEIGHT_SHIFT = 18;
constexpr size_t HEIGHT_CLASSES = 1U << (31 - HEIGHT_SHIFT);

typedef struct {
    uint32_t counts[HEIGHT_CLASSES];
} PeakHeights;

static inline uint32_t get_magnitude_bits(float height)
{
    uint32_t bits = 0;
    memcpy(&bits, &height, sizeof bits);
    return bits & INT32_MAX;
}

/// Adds the local maxima among the bins from `first` to `last`.
static inline void peak_heights_add(PeakHeights *heights, const float *magnitudes, size_t first, size_t last)
{
    for (size_t bin = first; bin <= last; ++bin)
        heights->counts[get_magnitude_bits(magnitudes[bin]) >> HEIGHT_SHIFT] +=
            (magnitudes[bin] > magnitudes[bin - 1]) & (magnitudes[bin] >= magnitudes[bin + 1]);
}

static inline double peak_heights_count_above(const PeakHeights *heights, float threshold)
{
    const double position = (double)get_magnitude_bits(threshold) / (1 << HEIGHT_SHIFT);
    const size_t shared = (size_t)position;
    double count = heights->counts[shared] * ((double)shared + 1 - position);
    for (size_t i = shared + 1; i < HEIGHT_CLASSES; ++i)
        count += heights->counts[i];
    return count;
}
