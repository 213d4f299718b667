// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

/// Gives even blocks their edges, and checks that the grid covers exactly these cells.
[[nodiscard]] bool grid_fit(VoxlimeGrid *grid, int frames, int bands, VoxlimeError *error);

static inline uint32_t grid_count_components(const VoxlimeGrid *grid)
{
    return (uint32_t)grid->time.blocks * grid->band.blocks;
}

/// The block of a fitted axis that holds this cell.
int axis_find_block(const VoxlimeAxis *axis, int cell);

/// Whether an unfitted time axis is a count of blocks that divides the whole decisions in `frame_count` frames.
bool axis_can_anchor(const VoxlimeAxis *axis, int frame_count);
/// Moves the inner edges of such an axis, once fitted, to fixed frames of the timeline as the window of `decision` sees
/// them. The outer blocks take the remaining frames.
void axis_anchor(VoxlimeAxis *axis, int frame_count, int64_t decision);

/// The number of decisions after which a fitted time axis's inner edges repeat, or 0 if they do not.
int axis_get_period(const VoxlimeAxis *axis);
