// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// As voxlime_analyser_new, with the same records. With `batch_size` above 1 they come up to that many decisions
/// later, so that a network can predict several windows with one pass over its weights.
[[nodiscard]] VoxlimeAnalyser *analyser_new_batched(uint32_t rate, const VoxlimeModel *model,
                                                    const VoxlimeSettings *settings, VoxlimeListener listener,
                                                    int batch_size, VoxlimeError *error);
