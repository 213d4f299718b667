// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

typedef struct {
    uint32_t count, components;
    uint8_t *present; ///< A byte per component, mask after mask. The owner frees it.
    /// How many of the N_s samples each mask stands for: more than one when all masks are listed.
    double multiplicity;
    uint32_t code_bits; ///< The dimension of the linear code, or 0 if the masks are not its words.
    bool is_exhaustive;
} Masks;

[[nodiscard]] bool masks_draw(Masks *masks, const VoxlimeSettings *settings, uint32_t components, VoxlimeError *error);

/// Estimates the variance of a component's sum of products with `residuals`, one for each mask, relative to its
/// variance with independent masks. Overwrites `residuals`.
[[nodiscard]] bool masks_estimate_variance_ratio(const Masks *masks, double *residuals, double *ratio,
                                                 VoxlimeError *error);

[[nodiscard]] bool check_component_count(size_t component_count, VoxlimeError *error);

/// Calls `scorer`, and fails if it does or if a score is not finite.
[[nodiscard]] bool run_scorer(VoxlimeScorer scorer, void *user, const uint8_t *masks, size_t mask_count, float *scores,
                              VoxlimeError *error);

void shuffle_values(uint32_t *values, uint32_t count, uint64_t *random);
