// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/pattern_map.h"

#include "base/integers.h"
#include "base/memory.h"

static void find_input_fields(PatternMap *map, int first_frame, const Masking *masking)
{
    for (int axis = 0; masking->cache && axis < AXES; ++axis)
        for (int cell = 0; cell < map->shape->length[axis]; ++cell) {
            const uint8_t block = masking->cell_blocks[axis][cell + (axis == TIME ? first_frame : 0)];
            map->fields[axis][cell] = (AxisReceptiveField){block, block, .is_uniform = masking->is_fill_uniform};
        }
}

static void find_layer_fields(PatternMap *map, const Layer *layer, const PatternMap *below)
{
    for (int axis = 0; axis < AXES; ++axis)
        for (int i = 0; i < layer->out.length[axis]; ++i) {
            const int start = i * layer->stride[axis] - layer->padding[axis];
            const int first = MAX(start, 0);
            const int end = MIN(start + layer->size[axis], layer->in.length[axis]);
            AxisReceptiveField *field = &map->fields[axis][i];
            field->first_block = below->fields[axis][first].first_block;
            field->last_block = below->fields[axis][end - 1].last_block;
            field->is_uniform = end - first == layer->size[axis];
            for (int under = first; under < end; ++under)
                field->is_uniform &= below->fields[axis][under].is_uniform;
        }
}

static int assign_absent_slots(AxisReceptiveField *fields, int band_count)
{
    int slot_count = 0;
    int shared_slot = -1;
    for (AxisReceptiveField *field = fields; field < fields + band_count; ++field) {
        field->absent_slot = field->is_uniform && shared_slot >= 0 ? shared_slot : slot_count++;
        shared_slot = field->is_uniform ? field->absent_slot : shared_slot;
    }
    return slot_count;
}

static bool number_column(PatternMap *map, int column, PatternCache *cache, VoxlimeError *error)
{
    static const Patterns unmasked = {.count = 1};
    const int band_count = map->shape->length[BAND];
    const AxisReceptiveField *time = &map->fields[TIME][column];
    const Patterns *patterns = cache ? nullptr : &unmasked;
    map->row_count += band_count + map->absent_slot_count;
    for (int band = 0; band < band_count; ++band) {
        const AxisReceptiveField *field = &map->fields[BAND][band];
        const Blocks blocks = {{time->first_block, field->first_block}, {time->last_block, field->last_block}};
        if (cache && !(patterns && blocks_equal(blocks, patterns->blocks)) &&
            !(patterns = pattern_cache_get(cache, blocks, error)))
            return false;
        map->patterns[column * band_count + band] = patterns;
        map->first_mixed_row[column * band_count + band] = map->row_count;
        map->row_count += cache ? patterns->count - FIRST_MIXED : 0;
    }
    map->column_rows[column + 1] = map->row_count;
    return true;
}

bool pattern_map_init(PatternMap *map, const Network *network, int index, const PatternMap *below, ColumnRange columns,
                      const Masking *masking, VoxlimeError *error)
{
    const MapShape *shape = get_map_shape(network, index);
    *map = (PatternMap){.shape = shape, .columns = columns};
    if (!ALLOCATE(map->fields[TIME], shape->length[TIME], error) ||
        !ALLOCATE(map->fields[BAND], shape->length[BAND], error) ||
        !ALLOCATE(map->patterns, count_positions(shape), error) ||
        !ALLOCATE(map->first_mixed_row, count_positions(shape), error) ||
        !ALLOCATE(map->column_rows, shape->length[TIME] + 1, error))
        return false;
    if (index > 0)
        find_layer_fields(map, &network->layers[index - 1], below);
    else
        find_input_fields(map, network->first_frame, masking);
    map->absent_slot_count = masking->cache ? assign_absent_slots(map->fields[BAND], shape->length[BAND]) : 0;
    for (int column = columns.first; column < columns.end; ++column)
        if (!number_column(map, column, masking->cache, error))
            return false;
    return true;
}

/// Records the input row under each tap, for all rows of one position. A shared all-absent row gets equal sources from
/// each of its positions.
static void find_sources(PatternMap *map, const PatternMap *below, const PatternCache *cache, int position,
                         uint32_t *projection)
{
    const Schedule *schedule = &map->schedule;
    const Patterns *patterns = map->patterns[position];
    for (int tap = 0; tap < schedule->run.fan_in; ++tap) {
        const int under = get_input_position(schedule->layer, position, tap);
        if (under >= 0 && cache)
            patterns_project(cache, patterns, below->patterns[under], projection);
        for (uint32_t pattern = 0; pattern < patterns->count; ++pattern) {
            const size_t row = pattern_map_get_row(map, position, pattern) - schedule->run.first;
            schedule->sources[row * schedule->run.fan_in + tap] =
                under < 0 ? NO_ROW : pattern_map_get_row(below, under, projection[pattern]);
        }
    }
}

bool pattern_map_schedule(PatternMap *map, const Layer *layer, const PatternMap *below, const PatternCache *cache,
                          VoxlimeError *error)
{
    const uint32_t first_row = map->column_rows[map->columns.first_new];
    const int band_count = map->shape->length[BAND];
    uint32_t *projection = nullptr;
    if (!schedule_init(&map->schedule, layer, first_row, map->row_count - first_row, error) ||
        !ALLOCATE(projection, cache ? pattern_cache_get_max_count(cache) : 1, error))
        return false;
    for (int position = map->columns.first_new * band_count; position < map->columns.end * band_count; ++position)
        find_sources(map, below, cache, position, projection);
    free(projection);
    return schedule_group_products(&map->schedule, below->row_count, error);
}

void pattern_map_release(PatternMap *map)
{
    free(map->fields[TIME]);
    free(map->fields[BAND]);
    free(map->patterns);
    free(map->first_mixed_row);
    free(map->column_rows);
    rows_release(&map->rows);
    schedule_release(&map->schedule);
    *map = (PatternMap){};
}
