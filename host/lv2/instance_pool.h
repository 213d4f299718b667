// SPDX-License-Identifier: GPL-3.0-or-later
// As many instances of the plugin as there are threads. They are kept from one chunk and file to the next.
#pragma once

#include <lilv/lilv.h>

#include "host/analysis/chunks.h"
#include "host/options/options.h"

typedef struct InstancePool InstancePool;

/// Both arguments must outlive it. Reports the error and returns null on failure.
InstancePool *instance_pool_new(LilvWorld *bundle, const Options *options);
void instance_pool_free(InstancePool *pool);

/// Waits for an instance, and writes the chunk's records to `out`, a line each. Thread safe.
bool instance_pool_analyse(InstancePool *pool, VoxlimeChunk *chunk, FILE *out, VoxlimeError *error);
