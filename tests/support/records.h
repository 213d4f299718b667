// SPDX-License-Identifier: GPL-3.0-or-later
// Records made by hand, for tests of what takes them.
#pragma once

#include <voxlime.h>

VoxlimeRecord header_record(double time);
VoxlimeRecord decision_record(double time, float probability, bool voice);

/// Voice at 94% on the 6 x 4 grid, whose time blocks last 0.25 s. All weights are 0 and nothing is ranked.
VoxlimeRecord explanation_record(double time);
/// Appends a component to the ranking that the sign of its weight selects.
void rank_component(VoxlimeRecord *record, uint16_t component, float weight);

/// A valid record with every field drawn at random.
VoxlimeRecord random_record(VoxlimeRecordType type, uint64_t *random);
