// SPDX-License-Identifier: GPL-3.0-or-later
// Saves and restores an engine's state through the LV2 state extension.
#pragma once

#include <lv2/state/state.h>

#include "plugin/engine/engine.h"
#include "plugin/lv2/protocol.h"

/// Returns the data of a feature, or null. Some hosts pass no list, or an entry without a URI.
void *find_feature(const LV2_Feature *const *features, const char *uri);

LV2_State_Status state_save(Engine *engine, const Protocol *protocol, LV2_State_Store_Function store,
                            LV2_State_Handle handle, const LV2_Feature *const *features);
/// A state with vx:stateVersion replaces every parameter. One without, such as a factory preset, changes only those
/// that it has, and clears a grid equal to its vx:replacedGrid.
LV2_State_Status state_restore(Engine *engine, const Protocol *protocol, LV2_State_Retrieve_Function retrieve,
                               LV2_State_Handle handle, const LV2_Feature *const *features);
