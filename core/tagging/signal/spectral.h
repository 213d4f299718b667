// SPDX-License-Identifier: GPL-3.0-or-later
// The features that are means over the short frames.
#pragma once

#include "tagging/stft.h"

typedef struct Spectral Spectral;

[[nodiscard]] Spectral *spectral_new(VoxlimeError *error);
void spectral_free(Spectral *spectral);
void spectral_reset(Spectral *spectral);

void spectral_add_frame(Spectral *spectral, const Frame *frame);
/// Takes the frames of the signal after the equal-loudness filter.
void spectral_add_weighted_frame(Spectral *spectral, const Frame *frame);

/// Sets its features among `values`, as they are once the signal is multiplied by `gain`.
void spectral_finish(const Spectral *spectral, double gain, double *values);
