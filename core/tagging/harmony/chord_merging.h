// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// Merges chords that are shorter than `beat_seconds` into their neighbours, in place, and returns the new count.
/// A short chord without a neighbour is removed.
size_t merge_short_chords(VoxlimeChord *chords, size_t count, double beat_seconds);
