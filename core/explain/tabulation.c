// SPDX-License-Identifier: GPL-3.0-or-later
#include "explain/tabulation.h"

#include "base/integers.h"
#include "base/memory.h"
#include "explain/dense_tables.h"
#include "explain/grid.h"

// The layers after the tables take this many masks at a time.
constexpr uint32_t MASK_TILE = 32;
// With all patterns numbered, the drops need no second plan and the tabulation can stream. Three blocks by three, as
// the paper's network sees of the paper's grid, are worth that at any N_s.
constexpr int MAX_EXHAUSTIVE_BLOCK_COUNT = 9;

struct Tabulation {
    TabulationConfig config;
    uint8_t *cell_blocks[AXES];
    uint8_t *grid_time_blocks; ///< See PatternCache.
    PatternCache cache;
    Evaluator evaluator; ///< Up to the first dense layer's input.
    DenseTables dense;
    uint32_t *planned_rows; ///< The table rows of each planned mask.
    uint32_t *tile_rows;    ///< The same for a tile of other masks.
    // By layer, from the first dense one on.
    Rows tail[MAX_LAYERS + 1];
    Schedule tail_schedules[MAX_LAYERS + 1];
};

/// A stream needs blocks that repeat up to the window's ends, so it cuts the grid's outer time blocks at the period.
/// The parts of such a block follow the same component.
static void assign_blocks(Tabulation *self, int step_frames)
{
    const VoxlimeGrid *grid = self->config.grid;
    const NetworkShape shape = self->config.network->shape;
    for (int frame = 0, block = -1; frame < shape.frames; ++frame) {
        const int grid_block = axis_find_block(&grid->time, frame);
        const bool is_cut = step_frames && grid->time.blocks > 1 && (frame - grid->time.edges[1]) % step_frames == 0;
        if (is_cut || frame == grid->time.edges[grid_block])
            self->grid_time_blocks[++block] = grid_block;
        self->cell_blocks[TIME][frame] = block;
    }
    for (int band = 0; band < shape.bands; ++band)
        self->cell_blocks[BAND][band] = axis_find_block(&grid->band, band);
}

static bool plan_rows(Tabulation *self, int step_frames, VoxlimeError *error)
{
    const Network *network = self->config.network;
    const Masking masking = {
        &self->cache, {self->cell_blocks[TIME], self->cell_blocks[BAND]}, self->config.is_fill_uniform};
    assign_blocks(self, step_frames);
    return evaluator_plan(&self->evaluator,
                          (EvaluatorConfig){network, self->config.kernels, network->first_dense, step_frames, masking},
                          error) &&
           dense_tables_plan(&self->dense, &network->layers[network->first_dense],
                             evaluator_get_last_map(&self->evaluator), error);
}

static void release_plan(Tabulation *self)
{
    dense_tables_release(&self->dense);
    evaluator_release(&self->evaluator);
    pattern_cache_release(&self->cache);
}

static size_t count_bytes(const Tabulation *self)
{
    return evaluator_count_bytes(&self->evaluator) +
           self->dense.row_count * self->dense.layer->out.width * sizeof(float) +
           self->cache.mask_count * self->dense.root_count * sizeof(uint32_t);
}

/// Plans a stream if possible, and otherwise a whole window for ever fewer masks, until the plan fits in memory.
static bool fit_plan(Tabulation *self, VoxlimeError *error)
{
    PatternCache *cache = &self->cache;
    for (int step_frames = self->config.step_frames; plan_rows(self, step_frames, error); step_frames = 0) {
        const double excess = (double)count_bytes(self) / (double)self->config.max_bytes;
        const bool is_minimal = cache->mask_count == 1 && cache->max_exhaustive_block_count == 1;
        if (step_frames ? excess <= 1 && tabulation_is_complete(self) : excess <= 1 || is_minimal)
            return true;
        release_plan(self);
        if (step_frames)
            continue;
        // Rows grow more slowly than masks do, so dividing by the excess never cuts deeper than it must.
        const int mask_bit_count = MAX(1, 63 - __builtin_clzll(cache->mask_count));
        if (cache->max_exhaustive_block_count > mask_bit_count)
            cache->max_exhaustive_block_count = mask_bit_count;
        else
            cache->mask_count = MAX(1, (size_t)((double)cache->mask_count / (excess * 1.2)));
    }
    return false;
}

static bool allocate_tail_layer(Tabulation *self, int index, VoxlimeError *error)
{
    const Network *network = self->config.network;
    if (!rows_init(&self->tail[index], network->layers[index].out.width, MASK_TILE, error))
        return false;
    if (index == network->first_dense) // Its rows come from the tables.
        return true;
    Schedule *schedule = &self->tail_schedules[index];
    if (!schedule_init(schedule, &network->layers[index], 0, MASK_TILE, error))
        return false;
    for (uint32_t row = 0; row < MASK_TILE; ++row)
        schedule->sources[row] = row;
    return schedule_group_products(schedule, MASK_TILE, error);
}

static bool allocate_plan(Tabulation *self, VoxlimeError *error)
{
    const Network *network = self->config.network;
    const PatternCache *cache = &self->cache;
    if (!evaluator_allocate(&self->evaluator, error) || !dense_tables_allocate(&self->dense, cache, error) ||
        !ALLOCATE(self->planned_rows, cache->mask_count * self->dense.root_count, error) ||
        !ALLOCATE(self->tile_rows, (size_t)MASK_TILE * self->dense.root_count, error))
        return false;
    dense_tables_find_rows(&self->dense, cache, cache->masks, cache->mask_count, self->planned_rows);
    for (int i = network->first_dense; i < network->layer_count; ++i)
        if (!allocate_tail_layer(self, i, error))
            return false;
    return true;
}

Tabulation *tabulation_new(const TabulationConfig *config, const uint8_t *masks, size_t *mask_count,
                           VoxlimeError *error)
{
    const NetworkShape shape = config->network->shape;
    Tabulation *self = nullptr;
    if (!ALLOCATE(self, 1, error) || !ALLOCATE(self->cell_blocks[TIME], shape.frames, error) ||
        !ALLOCATE(self->cell_blocks[BAND], shape.bands, error) ||
        !ALLOCATE(self->grid_time_blocks, shape.frames, error)) {
        tabulation_free(self);
        return nullptr;
    }
    self->config = *config;
    self->cache = (PatternCache){.masks = masks,
                                 .mask_count = *mask_count,
                                 .component_count = (int)grid_count_components(config->grid),
                                 .band_block_count = config->grid->band.blocks,
                                 .grid_time_blocks = self->grid_time_blocks,
                                 .max_exhaustive_block_count =
                                     *mask_count >= VOXLIME_MIN_SAMPLES ? MAX_EXHAUSTIVE_BLOCK_COUNT : 1};
    if (!fit_plan(self, error) || !allocate_plan(self, error)) {
        tabulation_free(self);
        return nullptr;
    }
    *mask_count = self->cache.mask_count;
    return self;
}

void tabulation_free(Tabulation *tabulation)
{
    if (!tabulation)
        return;
    release_plan(tabulation);
    for (size_t i = 0; i < COUNT_OF(tabulation->tail); ++i) {
        rows_release(&tabulation->tail[i]);
        schedule_release(&tabulation->tail_schedules[i]);
    }
    free(tabulation->cell_blocks[TIME]);
    free(tabulation->cell_blocks[BAND]);
    free(tabulation->grid_time_blocks);
    free(tabulation->planned_rows);
    free(tabulation->tile_rows);
    free(tabulation);
}

bool tabulation_is_complete(const Tabulation *tabulation)
{
    for (const Patterns *patterns = tabulation->cache.entries; patterns; patterns = patterns->next)
        if (patterns->of_mask)
            return false;
    return true;
}

bool tabulation_run(Tabulation *tabulation, EvaluatorInput input, int64_t step_count, VoxlimeCancel cancel)
{
    if (!evaluator_run(&tabulation->evaluator, input, step_count, cancel))
        return false;
    dense_tables_fill(&tabulation->dense, tabulation->config.kernels);
    return true;
}

void tabulation_look_up(Tabulation *tabulation, const uint8_t *masks, size_t mask_count, float *outputs)
{
    const Network *network = tabulation->config.network;
    const Kernels *kernels = tabulation->config.kernels;
    const PatternCache *cache = &tabulation->cache;
    const DenseTables *dense = &tabulation->dense;
    const RowSum sum = {.bias = dense->layer->bias, .scale = 1, .is_activated = true, .slope = dense->layer->slope};
    const Rows *tail = tabulation->tail;
    for (size_t first = 0; first < mask_count; first += MASK_TILE) {
        RowRun tile = {
            .count = MIN(MASK_TILE, mask_count - first), .fan_in = dense->root_count, .sources = tabulation->tile_rows};
        if (masks == cache->masks)
            tile.sources = tabulation->planned_rows + first * dense->root_count;
        else
            dense_tables_find_rows(dense, cache, masks + first * cache->component_count, tile.count,
                                   tabulation->tile_rows);
        kernels->sum_rows(sum, &dense->rows, &tail[network->first_dense], tile);
        for (int i = network->first_dense + 1; i < network->layer_count; ++i)
            schedule_run(&tabulation->tail_schedules[i], kernels, &tail[i - 1], &tail[i]);
        for (size_t i = 0; i < tile.count; ++i)
            for (int output = 0; output < network->shape.outputs; ++output)
                *outputs++ = rows_get(&tail[network->layer_count - 1], i)[output];
    }
}
