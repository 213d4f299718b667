// SPDX-License-Identifier: GPL-3.0-or-later
// The seven mid-level features, approximated from the signal features by a small network.
#pragma once

#include <voxlime.h>

typedef struct MidLevel MidLevel;

[[nodiscard]] MidLevel *mid_level_new(VoxlimeError *error);
void mid_level_free(MidLevel *mid_level);

/// Returns the features that are inputs of the network.
VoxlimeFeatureSet mid_level_get_required_features(const MidLevel *mid_level);
/// Sets the first seven of the 62 `values` from the others.
[[nodiscard]] bool mid_level_predict(const MidLevel *mid_level, double *values, VoxlimeError *error);
