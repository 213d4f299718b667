// SPDX-License-Identifier: GPL-3.0-or-later
// What a session requires of each type of model.
#pragma once

#include <voxlime.h>

#include "model/model_file.h"

/// Samples on each side of a decision that its window covers, at VOXLIME_RATE.
constexpr int WINDOW_REACH = VOXLIME_WINDOW_FRAMES / 2 * VOXLIME_HOP + VOXLIME_FRAME / 2;

/// One input of a model.
typedef struct {
    uint64_t serial;       ///< Differs from that of every earlier input of the session.
    const float *features; ///< The model's frames. In a stream, as many earlier frames, less one, precede them.
    // In a stream only:
    int64_t decision;
    const float *center_sample; ///< The decision's own, with WINDOW_REACH valid samples on each side.
} ModelInput;

/// What a session's explanations have in common.
typedef struct {
    bool is_stream; ///< Whether the inputs are windows of one signal, so that they may share work.
    int batch_size; ///< In a stream, each input's features extend over this many consecutive windows.
    VoxlimeKind kind;
    VoxlimeFill fill;
    /// With every edge given. Its time edges may depend on the current input's decision, modulo their period.
    VoxlimeGrid grid;
    const uint8_t *masks; ///< The explainer's.
    size_t mask_count;
    VoxlimeCancel cancel;
} MaskTask;

/// The cells that a grid divides, and the kind's own grid over them.
typedef struct {
    int frame_count, band_count;
    VoxlimeGrid grid; ///< As counts of blocks.
    VoxlimeFill fill; ///< The one that replaces the requested fill.
} CellLayout;

typedef struct {
    CellLayout (*get_layout)(const VoxlimeModel *model, VoxlimeKind kind, VoxlimeFill requested_fill);
    /// Where a grid's edges lie: in seconds from the window's centre, and in hertz.
    double (*get_edge_seconds)(const VoxlimeModel *model, VoxlimeKind kind, int frame);
    double (*get_edge_hertz)(VoxlimeKind kind, int band);
} FrontEnd;

typedef struct {
    const char *type; ///< In a model file's metadata.
    const FrontEnd *front_end;

    /// Sets the model's parameters, detector, activation and descriptor. On failure `free_parameters` is still called.
    bool (*load)(VoxlimeModel *model, const ModelFile *file, VoxlimeError *error);
    void (*free_parameters)(void *parameters);

    /// `task` outlives the state.
    void *(*create_state)(const VoxlimeModel *model, const MaskTask *task, VoxlimeError *error);
    void (*free_state)(void *state);
    /// Optional. The next input belongs to another signal.
    void (*reset_state)(void *state);
    /// Writes all outputs, before the model's activation.
    bool (*predict)(void *state, const ModelInput *input, float *outputs, VoxlimeError *error);

    /// Does the work that all explanations share, once the task has its masks.
    bool (*prepare_masks)(void *state, VoxlimeError *error);
    /// Writes all outputs for each mask, before the model's activation. The task's own masks are recognised by their
    /// address. In a stream, `predict` has just been called with the same input.
    bool (*score_masks)(void *state, const ModelInput *input, const uint8_t *masks, size_t mask_count, float *outputs,
                        VoxlimeError *error);
} ModelBackend;

extern const ModelBackend network_backend, trees_backend;

typedef enum { ACTIVATION_NONE, ACTIVATION_SIGMOID, ACTIVATION_SOFTMAX } Activation;

struct VoxlimeModel {
    const ModelBackend *backend;
    void *parameters;
    VoxlimeDetector detector;
    Activation activation;
    VoxlimeModelIdentity identity;
    VoxlimeModelDescriptor descriptor;
    VoxlimeModelOutput *outputs; ///< The storage of `descriptor.outputs`.
};

/// Gives the model `output_count` outputs. The first of a detector is named "voice", and the others have no name.
[[nodiscard]] bool model_allocate_outputs(VoxlimeModel *model, uint32_t output_count, VoxlimeError *error);

static inline bool model_is_detector(const VoxlimeModel *model)
{
    return model->descriptor.hop_seconds > 0;
}
