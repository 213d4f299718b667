// SPDX-License-Identifier: GPL-3.0-or-later
// Synthetic records with known decisions and weights.
#pragma once

#include <voxlime.h>

/// The first half of every stretch of this many decisions has voice.
constexpr int PHRASE_DECISIONS = 32;
/// The blocks that every explanation ranks.
constexpr uint16_t SUPPORTING_BLOCK = 9;
constexpr uint16_t OPPOSING_BLOCK = 18;

/// Generates a pass of the decisions from `first` up to `end`, and explains the even ones.
void generate_records(int64_t first, int64_t end, void (*consume_record)(void *user, const VoxlimeRecord *record),
                      void *user);
