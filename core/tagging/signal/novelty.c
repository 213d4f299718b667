// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/novelty.h"

#include <math.h>

#include "tagging/signal/statistics.h"

// Keeps the phase of an empty bin finite.
constexpr float EPSILON = 1e-18F;

/// Phases are kept as unit vectors, so advancing one is a product and needs no trigonometry.
VECTORISED static float update_prediction(Novelty *restrict novelty, const float *pairs, const float *magnitudes,
                                          size_t bins)
{
    for (size_t bin = 0; bin < bins; ++bin) {
        const float real = pairs[2 * bin];
        const float imaginary = pairs[2 * bin + 1];
        const float error_real = real - novelty->expected_real[bin];
        const float error_imaginary = imaginary - novelty->expected_imaginary[bin];
        novelty->distances[bin] = sqrtf(error_real * error_real + error_imaginary * error_imaginary);
        const float scale = 1 / (magnitudes[bin] + EPSILON);
        const float cosine = real * scale;
        const float sine = imaginary * scale;
        const float turn_cosine = cosine * novelty->last_cosine[bin] + sine * novelty->last_sine[bin];
        const float turn_sine = sine * novelty->last_cosine[bin] - cosine * novelty->last_sine[bin];
        novelty->expected_real[bin] = real * turn_cosine - imaginary * turn_sine;
        novelty->expected_imaginary[bin] = real * turn_sine + imaginary * turn_cosine;
        novelty->last_cosine[bin] = cosine;
        novelty->last_sine[bin] = sine;
    }
    return vector_sum(novelty->distances, bins);
}

float novelty_compute(Novelty *novelty, const Frame *frame, size_t size)
{
    return update_prediction(novelty, frame->pairs, frame->magnitudes, size / 2);
}
