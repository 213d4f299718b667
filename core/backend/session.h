// SPDX-License-Identifier: GPL-3.0-or-later
// The part of a session that only an analyser uses: its inputs are the windows of one signal.
#pragma once

#include "backend/backend.h"

/// The audio around one decision.
typedef struct {
    int64_t decision;
    /// VOXLIME_WINDOW_FRAMES frames, of which the middle one is the decision's. As many, less one, precede them.
    const float *log_mel;
    const float *centre; ///< The decision's sample at VOXLIME_RATE, with WINDOW_REACH valid samples on each side.
} Window;

/// Fails unless `model` is a detector. Each window is followed by the frames of the next `batch_size` - 1.
[[nodiscard]] VoxlimeSession *session_new_stream(const VoxlimeModel *model, const VoxlimeSettings *settings,
                                                 int batch_size, VoxlimeCancel cancel, VoxlimeError *error);

/// Draws the masks and factors the fit, unless that has been done. Detection alone needs neither.
[[nodiscard]] bool session_prepare_masks(VoxlimeSession *session, VoxlimeError *error);

/// The next window belongs to another signal.
void session_reset(VoxlimeSession *session);
/// Makes `window` the current input. Call voxlime_session_predict before explaining it.
void session_set_window(VoxlimeSession *session, const Window *window);

/// Writes the current window's edges and the fill in use into an explanation record that has its time.
void session_describe_components(const VoxlimeSession *session, VoxlimeRecord *record);
