// SPDX-License-Identifier: GPL-3.0-or-later
// Computes a network's maps for a window that slides through time. A step computes only the columns that are new, and
// retains only those that the next step reads. Detection evaluates the unmasked input; a tabulation evaluates every
// pattern of blocks with the same code.
#pragma once

#include "model/pattern_map.h"

typedef struct {
    const Network *network;
    const Kernels *kernels;
    int layer_count; ///< The layers to evaluate. The last one's map is complete after each run.
    /// Frames from one step to the next, or 0 to compute the whole window each time. The time blocks of `masking` must
    /// repeat with this period, and all of their patterns must be numbered.
    int step_frames;
    Masking masking;
} EvaluatorConfig;

typedef struct {
    EvaluatorConfig config;
    int restart_step_count;          ///< The steps that compute a window from nothing.
    PatternMap maps[MAX_LAYERS + 2]; ///< See get_map_shape.
} Evaluator;

typedef struct {
    const float *features;    ///< The window, before the input stage.
    const float *frame_fills; ///< With masking: the normalised value of an absent cell, for each frame of the window.
    const float *band_fills;  ///< Replaces `frame_fills` unless the fill is uniform: a value for each band.
} EvaluatorInput;

/// Numbers the rows without allocating them. Release the evaluator whether or not this succeeds.
[[nodiscard]] bool evaluator_plan(Evaluator *evaluator, EvaluatorConfig config, VoxlimeError *error);
/// The approximate memory that evaluator_allocate would take.
size_t evaluator_count_bytes(const Evaluator *evaluator);
[[nodiscard]] bool evaluator_allocate(Evaluator *evaluator, VoxlimeError *error);
void evaluator_release(Evaluator *evaluator);

/// Plans and allocates an evaluator of all layers for the unmasked input.
[[nodiscard]] bool evaluator_init_unmasked(Evaluator *evaluator, const Network *network, const Kernels *kernels,
                                           int step_frames, VoxlimeError *error);

/// Evaluates a window that lies `step_count` steps after the previous one; 0 means an unrelated window. The result does
/// not depend on `step_count`. Returns false if it was cancelled, after which the next window must be unrelated.
bool evaluator_run(Evaluator *evaluator, EvaluatorInput input, int64_t step_count, VoxlimeCancel cancel);

static inline const PatternMap *evaluator_get_last_map(const Evaluator *evaluator)
{
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a network has at most MAX_LAYERS + 1 layers.
    return &evaluator->maps[evaluator->config.layer_count];
}

/// Runs an unmasked evaluator, and returns the last layer's outputs.
const float *evaluator_predict(Evaluator *evaluator, const float *features, int64_t step_count);
