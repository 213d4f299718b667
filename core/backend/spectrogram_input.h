// SPDX-License-Identifier: GPL-3.0-or-later
// What networks and callbacks share: an input of frames by bands, which for a detector is the log-mel window.
#pragma once

#include "backend/backend.h"

extern const FrontEnd spectrogram_front_end;

/// Sets the descriptor's shape and, for a detector, its timing. The model reads the frames from `first_frame` on.
/// Fails if a detector's shape does not fit the log-mel window.
[[nodiscard]] bool describe_spectrogram_input(VoxlimeModel *model, int frame_count, int band_count, int first_frame,
                                              bool is_detector, VoxlimeError *error);

/// Writes the value of an absent cell for each frame of `values`, for any fill but silence. The training mean is 0.
/// For the trailing mean, `frame_count` is at most VOXLIME_WINDOW_FRAMES, and `frame_count` - 1 frames precede
/// `values`.
void compute_frame_fills(VoxlimeFill fill, const float *values, int frame_count, int band_count, float *frame_fills);
