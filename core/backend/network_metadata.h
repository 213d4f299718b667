// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "backend/backend.h"

/// Loads a network into `model`, with the descriptor and the activation that its file's metadata gives.
[[nodiscard]] bool load_network_model(VoxlimeModel *model, const ModelFile *file, VoxlimeError *error);
