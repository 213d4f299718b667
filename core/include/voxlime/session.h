// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: predictions and explanations on feature arrays of any shape, for any output of a model.
#pragma once

/// Polled during long computations. `is_cancelled` may be null; when it returns true, the call fails with
/// VOXLIME_CANCELLED.
typedef struct {
    void *user;
    bool (*is_cancelled)(void *user);
} VoxlimeCancel;

/// A model with one set of settings. It keeps the masks, the fit and the evaluation plan for any number of inputs.
typedef struct VoxlimeSession VoxlimeSession;

/// `model` must outlive the session.
VOXLIME_NODISCARD VoxlimeSession *voxlime_session_new(const VoxlimeModel *model, const VoxlimeSettings *settings,
                                                      VoxlimeCancel cancel, VoxlimeError *error);
void voxlime_session_free(VoxlimeSession *session);

/// The grid of the current input, with every edge given, in the model's frames and bands.
const VoxlimeGrid *voxlime_session_get_grid(const VoxlimeSession *session);

/// Makes `features` the current input: frame_count frames of band_count finite values, as in the model's descriptor.
/// They must stay valid until the next input. An array has no earlier frames, so the trailing mean is the window mean.
/// Fails for trees, which take audio.
VOXLIME_NODISCARD bool voxlime_session_set_input(VoxlimeSession *session, const float *features, VoxlimeError *error);

/// Writes the model's output_count outputs for the current input.
VOXLIME_NODISCARD bool voxlime_session_predict(VoxlimeSession *session, float *outputs, VoxlimeError *error);

/// Writes output number `output_index` for each of `mask_count` masks over the current input. A mask has one byte for
/// each component: 1 present, 0 absent.
VOXLIME_NODISCARD bool voxlime_session_score(VoxlimeSession *session, uint32_t output_index, const uint8_t *masks,
                                             size_t mask_count, float *scores, VoxlimeError *error);

/// Explains output number `output_index` for the current input. The N_s masks are evaluated once for all outputs.
VOXLIME_NODISCARD bool voxlime_session_explain(VoxlimeSession *session, uint32_t output_index,
                                               VoxlimeExplanation *explanation, VoxlimeError *error);
