// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/schedule.h"

#include "base/integers.h"
#include "base/memory.h"

constexpr int TILE_BYTES = 128 << 10;

bool schedule_init(Schedule *schedule, const Layer *layer, uint32_t first, uint32_t count, VoxlimeError *error)
{
    *schedule = (Schedule){.layer = layer, .run = {.first = first, .count = count, .fan_in = count_taps(layer)}};
    return (schedule->run.sources = schedule->sources =
                allocate((size_t)count * count_taps(layer), sizeof(uint32_t), error));
}

static bool multiplies_rows(const Layer *layer)
{
    return layer->weights && layer->in.width > 1;
}

static uint32_t count_tile_rows(const Layer *layer)
{
    return TILE_BYTES / sizeof(float) / layer->out.width;
}

/// Groups a tile's rows by their source under one tap, as a counting sort does. `slots` is zero before and after.
static ProductList group_by_source(RowRun tile, int tap, uint32_t *slots, Product *products, uint32_t *targets)
{
    size_t count = 0;
    for (size_t i = 0; i < tile.count; ++i) {
        const uint32_t source = tile.sources[i * tile.fan_in + tap];
        if (source != NO_ROW && slots[source]++ == 0)
            products[count++].source = source;
    }
    for (uint32_t k = 0, next = 0; k < count; next += products[k++].target_count) {
        products[k].target_count = slots[products[k].source];
        slots[products[k].source] = next;
    }
    for (size_t i = 0; i < tile.count; ++i) {
        const uint32_t source = tile.sources[i * tile.fan_in + tap];
        if (source != NO_ROW)
            targets[slots[source]++] = tile.first + i;
    }
    for (size_t k = 0; k < count; ++k)
        slots[products[k].source] = 0;
    return (ProductList){.products = products, .count = count, .targets = targets};
}

bool schedule_group_products(Schedule *schedule, uint32_t source_count, VoxlimeError *error)
{
    if (!multiplies_rows(schedule->layer))
        return true;
    const RowRun *run = &schedule->run;
    const size_t uses = (size_t)run->count * run->fan_in;
    uint32_t *slots = nullptr;
    if (!ALLOCATE(schedule->lists, ceil_div(run->count, count_tile_rows(schedule->layer)) * run->fan_in, error) ||
        !ALLOCATE(schedule->products, uses, error) || !ALLOCATE(schedule->targets, uses, error) ||
        !ALLOCATE(slots, source_count, error))
        return false;
    ProductList *list = schedule->lists;
    Product *products = schedule->products;
    uint32_t *targets = schedule->targets;
    for (uint32_t offset = 0; offset < run->count; offset += count_tile_rows(schedule->layer)) {
        const RowRun tile = slice_run(*run, offset, count_tile_rows(schedule->layer));
        for (int tap = 0; tap < run->fan_in; ++tap, ++list) {
            *list = group_by_source(tile, tap, slots, products, targets);
            products += list->count;
            targets += tile.count;
        }
    }
    free(slots);
    return true;
}

void schedule_release(Schedule *schedule)
{
    free(schedule->sources);
    free(schedule->lists);
    free(schedule->products);
    free(schedule->targets);
    *schedule = (Schedule){};
}

void schedule_run(const Schedule *schedule, const Kernels *kernels, const Rows *in, const Rows *out)
{
    const Layer *layer = schedule->layer;
    const ProductList *list = schedule->lists;
    for (uint32_t offset = 0; offset < schedule->run.count; offset += count_tile_rows(layer)) {
        const RowRun tile = slice_run(schedule->run, offset, count_tile_rows(layer));
        if (multiplies_rows(layer)) {
            kernels->sum_rows((RowSum){.bias = layer->bias}, in, out, (RowRun){tile.first, tile.count, 0, nullptr});
            for (int tap = 0; tap < tile.fan_in; ++tap)
                kernels->multiply_tap(layer, tap, in, out, *list++);
            kernels->activate_rows(layer->slope, out, tile);
        } else if (layer->type == LAYER_CONV) {
            kernels->convolve_input(layer, in, out, tile);
        } else if (layer->type == LAYER_MAX_POOL) {
            kernels->pool_maximum(layer->slope, in, out, tile);
        } else {
            kernels->sum_rows((RowSum){nullptr, 1.0F / (float)tile.fan_in, true, layer->slope}, in, out, tile);
        }
    }
}
