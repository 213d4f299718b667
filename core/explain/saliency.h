// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/network.h"

/// The slope of the sigmoid of one output against each cell of the normalised input.
[[nodiscard]] bool network_saliency(const Network *network, const float *input, int output_index,
                                    VoxlimeSaliencyRule rule, float *saliency, VoxlimeError *error);
