// SPDX-License-Identifier: GPL-3.0-or-later
// One instance of the mono plugin, freewheeling: nothing is skipped, and every record is collected.
#pragma once

#include <lilv/lilv.h>

#include "host/analysis/chunks.h"
#include "host/options/options.h"

typedef struct Instance Instance;

// These two use the plugin's world, which serves one thread at a time.
Instance *instance_new(const LilvPlugin *plugin, uint32_t rate, const Options *options, VoxlimeError *error);
void instance_free(Instance *instance);

/// Runs the chunk through the plugin as one pass, and writes its records to `out`, a line each.
bool instance_analyse(Instance *instance, VoxlimeChunk *chunk, FILE *out, VoxlimeError *error);
