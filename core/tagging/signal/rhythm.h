// SPDX-License-Identifier: GPL-3.0-or-later
// Beats-Loud, and the paper's BPM, on which the mid-level network was trained.
#pragma once

#include "tagging/stft.h"

typedef struct Rhythm Rhythm;

[[nodiscard]] Rhythm *rhythm_new(VoxlimeError *error);
void rhythm_free(Rhythm *rhythm);
void rhythm_reset(Rhythm *rhythm);

// It takes both the samples and their short frames.
void rhythm_feed(Rhythm *rhythm, const float *samples, size_t count);
void rhythm_add_frame(Rhythm *rhythm, const Frame *frame);

/// Sets its features among `values`, as they are once the signal is multiplied by `gain`.
[[nodiscard]] bool rhythm_finish(Rhythm *rhythm, double gain, double *values, VoxlimeError *error);
