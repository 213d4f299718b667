// SPDX-License-Identifier: GPL-3.0-or-later
// One of a network's maps, with a row for each pattern of the blocks that each position sees.
#pragma once

#include "model/patterns.h"
#include "model/schedule.h"

/// What the positions at one index along an axis see.
typedef struct {
    uint8_t first_block, last_block;
    /// On the band axis: whether they see no padding and a fill that is the same in all bands. With every block absent,
    /// such positions of one column have the same value and share a row.
    bool is_uniform;
    int absent_slot;
} AxisReceptiveField;

/// The columns (indices along time) of a map that one step of a stream holds, in the coordinates of the window.
/// [first, first_new) are retained from the previous step, where they lay `shift` columns later. [first_new, end) are
/// computed. With a shift of 0, the map retains nothing.
typedef struct {
    int first, first_new, end, shift;
} ColumnRange;

/// How masks cover the input.
typedef struct {
    PatternCache *cache;              ///< Null when only the unmasked input is evaluated.
    const uint8_t *cell_blocks[AXES]; ///< The block of each frame and of each band.
    bool is_fill_uniform;             ///< Whether all bands of a frame have the same fill.
} Masking;

/// The rows are numbered column by column. Within a column: all blocks present, by band; all absent; the mixed
/// patterns.
typedef struct {
    const MapShape *shape;
    ColumnRange columns;
    AxisReceptiveField *fields[AXES];
    int absent_slot_count;
    const Patterns **patterns; ///< By position.
    uint32_t *first_mixed_row; ///< By position.
    uint32_t *column_rows;     ///< The first row of each column, up to `columns.end`.
    size_t row_count;
    Rows rows;
    Schedule schedule; ///< For the new columns.
} PatternMap;

/// Numbers the rows of map `index` without allocating them. `below` is the map before it, or null for the input.
/// Release the map whether or not this succeeds.
[[nodiscard]] bool pattern_map_init(PatternMap *map, const Network *network, int index, const PatternMap *below,
                                    ColumnRange columns, const Masking *masking, VoxlimeError *error);
/// Builds the schedule of the layer that computes `map` from `below`.
[[nodiscard]] bool pattern_map_schedule(PatternMap *map, const Layer *layer, const PatternMap *below,
                                        const PatternCache *cache, VoxlimeError *error);
void pattern_map_release(PatternMap *map);

static inline uint32_t pattern_map_get_row(const PatternMap *map, int position, uint32_t pattern)
{
    if (pattern >= FIRST_MIXED)
        return map->first_mixed_row[position] + pattern - FIRST_MIXED;
    const int band_count = map->shape->length[BAND];
    const int band = position % band_count;
    return map->column_rows[position / band_count] +
           (pattern == ALL_PRESENT ? band : band_count + map->fields[BAND][band].absent_slot);
}
