// SPDX-License-Identifier: GPL-3.0-or-later
// Collects and reports the damaged parts of an input.
#pragma once

#include <voxlime.h>

/// Adds a span in seconds. One that a previous pass over the file added is ignored.
void damage_add_span(VoxlimeDamage *damage, double start, double end);

/// Prints a warning about the damaged spans and one about truncation at `end_seconds`, where they apply.
void damage_report(const VoxlimeDamage *damage, const char *name, double end_seconds);
