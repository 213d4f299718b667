// SPDX-License-Identifier: GPL-3.0-or-later
#include "explain/grid.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/integers.h"

/// Reads a count or a list of edges, and returns what follows it, or null.
static const char *parse_axis(const char *text, VoxlimeAxis *axis)
{
    *axis = (VoxlimeAxis){};
    int count = 0;
    for (bool more = true; more; text += more) {
        char *end = nullptr;
        const unsigned long number = strtoul(text, &end, 10);
        if (!isdigit((unsigned char)*text) || number > VOXLIME_MAX_AXIS_LENGTH || count > VOXLIME_MAX_AXIS_BLOCKS ||
            (count && number <= axis->edges[count - 1]))
            return nullptr;
        axis->edges[count++] = number;
        text = end;
        more = *text == ',';
    }
    if (count == 1)
        *axis = (VoxlimeAxis){.blocks = axis->edges[0]};
    else
        axis->blocks = count - 1;
    return axis->blocks && axis->blocks <= VOXLIME_MAX_AXIS_BLOCKS ? text : nullptr;
}

static bool check_components(const VoxlimeGrid *grid, VoxlimeError *error)
{
    return grid_count_components(grid) <= VOXLIME_MAX_COMPONENTS ||
           voxlime_fail(error, "the grid has %u components, and the limit is %d", grid_count_components(grid),
                        VOXLIME_MAX_COMPONENTS);
}

bool voxlime_grid_parse(const char *text, VoxlimeGrid *grid, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(text, error) || !VOXLIME_REQUIRE(grid, error))
        return false;
    VoxlimeGrid parsed = {};
    const char *rest = parse_axis(text, &parsed.time);
    rest = rest && *rest == 'x' ? parse_axis(rest + 1, &parsed.band) : nullptr;
    if (!rest || *rest)
        return voxlime_fail(error,
                            "a grid is TIMExBANDS, each 1 to %d blocks as a count or as rising edges: 8x8, 0,40,115x4",
                            VOXLIME_MAX_AXIS_BLOCKS);
    if (!check_components(&parsed, error))
        return false;
    *grid = parsed;
    return true;
}

static bool fit_axis(VoxlimeAxis *axis, int cells, const char *unit, VoxlimeError *error)
{
    const int max_block_count = MIN(cells, VOXLIME_MAX_AXIS_BLOCKS);
    if (axis->blocks < 1 || axis->blocks > max_block_count)
        return voxlime_fail(error, "the grid must cut this model's %d %s into 1 to %d blocks, got %d", cells, unit,
                            max_block_count, axis->blocks);
    if (axis->edges[axis->blocks] == 0)
        for (int edge = 0; edge <= axis->blocks; ++edge)
            axis->edges[edge] = edge * cells / axis->blocks;
    bool covers = axis->edges[0] == 0 && axis->edges[axis->blocks] == cells;
    for (int block = 0; block < axis->blocks; ++block)
        covers &= axis->edges[block] < axis->edges[block + 1];
    return covers || voxlime_fail(error, "the grid's edges must rise from 0 to this model's %d %s", cells, unit);
}

bool grid_fit(VoxlimeGrid *grid, int frames, int bands, VoxlimeError *error)
{
    return fit_axis(&grid->time, frames, "frames", error) && fit_axis(&grid->band, bands, "bands", error) &&
           check_components(grid, error);
}

int axis_find_block(const VoxlimeAxis *axis, int cell)
{
    int block = 0;
    while (axis->edges[block + 1] <= cell)
        ++block;
    return block;
}

bool axis_can_anchor(const VoxlimeAxis *axis, int frame_count)
{
    return axis->blocks > 2 && axis->edges[axis->blocks] == 0 && frame_count >= VOXLIME_DECISION_FRAMES &&
           frame_count / VOXLIME_DECISION_FRAMES % axis->blocks == 0;
}

void axis_anchor(VoxlimeAxis *axis, int frame_count, int64_t decision)
{
    const int period = frame_count / VOXLIME_DECISION_FRAMES / axis->blocks;
    int phase = (int)floor_mod(decision, period);
    phase -= 2 * phase > period ? period : 0; // Keeps the outer blocks within half a block of the others' length.
    for (int edge = 1; edge < axis->blocks; ++edge)
        axis->edges[edge] = frame_count + 1 - ((axis->blocks - edge) * period + phase) * VOXLIME_DECISION_FRAMES;
}

int axis_get_period(const VoxlimeAxis *axis)
{
    if (axis->blocks < 3)
        return axis->blocks == 1 ? 1 : 0;
    const int length = axis->edges[2] - axis->edges[1];
    for (int block = 2; block < axis->blocks - 1; ++block)
        if (axis->edges[block + 1] - axis->edges[block] != length)
            return 0;
    return length % VOXLIME_DECISION_FRAMES ? 0 : length / VOXLIME_DECISION_FRAMES;
}
