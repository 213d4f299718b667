// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// Writes a musician's description of `value`, without a number, to `words`: "fast tempo".
void describe_feature_value(VoxlimeFeature feature, double value, char *words, size_t size);
