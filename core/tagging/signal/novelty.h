// SPDX-License-Identifier: GPL-3.0-or-later
// The complex-domain detection function (Bello, Duxbury, Davies and Sandler, 2004): how far each bin lies from where
// a steady partial would have put it.
#pragma once

#include "tagging/stft.h"

/// Zero-initialise before use. It serves frames up to SHORT_FRAME.
typedef struct {
    float expected_real[SHORT_FRAME / 2], expected_imaginary[SHORT_FRAME / 2];
    float last_cosine[SHORT_FRAME / 2], last_sine[SHORT_FRAME / 2];
    float distances[SHORT_FRAME / 2];
} Novelty;

/// Returns the novelty of a frame of `size` samples, excluding the Nyquist bin.
float novelty_compute(Novelty *novelty, const Frame *frame, size_t size);
