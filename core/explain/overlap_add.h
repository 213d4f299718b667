// SPDX-License-Identifier: GPL-3.0-or-later
// The invertible STFT through which sound is masked: periodic Hann windows for analysis and for synthesis.
#pragma once

#include <math.h>

#include "features/spectrum.h"

constexpr int OVERLAP = 4;
constexpr float OVERLAP_GAIN = 1.5F; // The sum of OVERLAP squared Hann windows.

/// The first power of two that lasts at least 32 ms.
static inline int64_t get_overlap_frame_size(uint32_t rate)
{
    int64_t size = OVERLAP;
    while ((double)size < rate * 0.032)
        size *= 2;
    return size;
}

[[nodiscard]] static inline Spectrum *overlap_spectrum_new(int64_t size, VoxlimeError *error)
{
    Spectrum *spectrum = spectrum_new(size, HANN, error);
    // Only the periodic window overlaps to an exact constant.
    for (int64_t i = 0; spectrum && i < size; ++i)
        spectrum_window(spectrum)[i] = (float)(0.5 - 0.5 * cos(2 * M_PI * (double)i / (double)size));
    return spectrum;
}
