// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// The detector's front end, one frame at a time.
typedef struct Mel Mel;

[[nodiscard]] Mel *mel_new(VoxlimeError *error);
void mel_free(Mel *mel);

/// From VOXLIME_FRAME samples to VOXLIME_BANDS log-mel values.
void mel_frame(Mel *mel, const float *samples, float *log_mel);
