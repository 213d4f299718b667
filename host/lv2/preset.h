// SPDX-License-Identifier: GPL-3.0-or-later
// The plugin's presets, as options.
#pragma once

#include <lilv/lilv.h>
#include <limits.h>

#include "host/options/options.h"

/// What the options point to once a preset has set them.
typedef struct {
    char model_path[PATH_MAX], grid[PATH_MAX];
} PresetTexts;

/// Looks for the label, in any case, among the bundle's presets and then among those that the user saved in a host.
/// Reports the error and returns false on failure.
bool preset_apply(LilvWorld *bundle, const char *label, Options *options, PresetTexts *texts);
