// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// The FFT of real frames, and its inverse, under a window.
typedef struct Spectrum Spectrum;

/// A symmetric window a0 - a1 cos(x) + a2 cos(2x), with x from 0 to 2 pi.
typedef struct {
    double a0, a1, a2;
} WindowShape;

constexpr WindowShape RECTANGULAR = {1, 0, 0};
constexpr WindowShape HANN = {0.5, 0.5, 0};

void window_fill(float *window, size_t size, WindowShape shape);
/// Scales it to sum to 2, so that a sine's magnitude is its amplitude.
void window_normalise(float *window, size_t size);

[[nodiscard]] Spectrum *spectrum_new(size_t size, WindowShape shape, VoxlimeError *error);
void spectrum_free(Spectrum *spectrum);

/// `size` values, which the caller may scale or replace.
float *spectrum_window(Spectrum *spectrum);

/// The unscaled transform of `size` samples: size / 2 + 1 pairs of real and imaginary parts, valid until the next call.
float *spectrum_transform(Spectrum *spectrum, const float *samples);
/// The same, also written as size / 2 + 1 magnitudes.
const float *spectrum_magnitudes(Spectrum *spectrum, const float *samples, float *magnitudes);
/// Turns the last transform, as the caller left it, back into samples that are `size` times too large.
const float *spectrum_invert(Spectrum *spectrum);
