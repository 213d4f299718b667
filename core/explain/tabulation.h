// SPDX-License-Identifier: GPL-3.0-or-later
// Runs a network on many masked copies of a window at once. A unit sees only the blocks under its receptive field, so
// it is computed once for each pattern of those blocks, and every mask looks its value up.
#pragma once

#include "model/evaluator.h"

typedef struct Tabulation Tabulation;

typedef struct {
    const Network *network;
    const Kernels *kernels;
    const VoxlimeGrid *grid; ///< With every edge given.
    bool is_fill_uniform;    ///< Whether all bands of a frame have the same fill.
    /// The period of the grid's inner time edges, if a frame's fill is the same in every window that contains it and
    /// the tabulation should stream; otherwise 0. One that cannot hold every pattern computes whole windows anyway.
    int step_frames;
    size_t max_bytes;
} TabulationConfig;

/// Plans for as many of the masks, from the first on, as fit in `max_bytes`, and sets `*mask_count` to that number.
/// The masks must outlive it.
[[nodiscard]] Tabulation *tabulation_new(const TabulationConfig *config, const uint8_t *masks, size_t *mask_count,
                                         VoxlimeError *error);
void tabulation_free(Tabulation *tabulation);

/// Whether it holds every pattern, and so can look up masks other than the planned ones.
bool tabulation_is_complete(const Tabulation *tabulation);

/// Computes the tables for a window. See evaluator_run.
bool tabulation_run(Tabulation *tabulation, EvaluatorInput input, int64_t step_count, VoxlimeCancel cancel);

/// Writes all of the network's outputs for each mask. The planned masks are recognised by their address.
void tabulation_look_up(Tabulation *tabulation, const uint8_t *masks, size_t mask_count, float *outputs);
