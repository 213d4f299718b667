// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// The absolute weight that gets the full colour, in the figure and the report. Opacity grows with the square root of
/// the weight, so that the small weights of a fine grid stay visible on the same scale.
constexpr double FULL_SCALE_WEIGHT = 0.5;

/// Draws the SoundLIME paper's Figure 5 as a PNG: the window under its grid, the explanation and, if `model` is a
/// network, its saliency by `rule` and how the two agree.
[[nodiscard]] bool figure_write(FILE *stream, const VoxlimeMoment *moment, const VoxlimeModel *model,
                                VoxlimeSaliencyRule rule, VoxlimeError *error);
