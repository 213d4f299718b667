// SPDX-License-Identifier: GPL-3.0-or-later
// The surrogate: ridge regression of scores on masks, weighted by the paper's kernel.
#pragma once

#include "explain/masks.h"

/// Holds what depends on the masks alone, so that each fit is one pass over the scores.
typedef struct Fit Fit;

/// `masks` must outlive it.
[[nodiscard]] Fit *fit_new(const Masks *masks, VoxlimeSelection selection, uint32_t top, VoxlimeError *error);
void fit_free(Fit *fit);

/// Sets the weights, the intercept and R². Components that forward selection leaves out weigh 0.
void fit_solve(Fit *fit, const float *scores, VoxlimeExplanation *explanation);

/// Writes the standard error of each weight of `explanation`, which the last fit_solve() made from `scores`.
[[nodiscard]] bool fit_estimate_errors(const Fit *fit, const float *scores, const VoxlimeExplanation *explanation,
                                       float *standard_errors, VoxlimeError *error);
