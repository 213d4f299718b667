// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/evaluator.h"

#include <string.h>

#include "base/cancel.h"
#include "base/integers.h"
#include "base/memory.h"

/// Fills `ranges` for each map, from the last back to the input, and returns the number of steps of a restart.
static int find_column_ranges(const EvaluatorConfig *config, ColumnRange *ranges)
{
    const Layer *layers = config->network->layers;
    int shift = ranges[0].shift = config->step_frames;
    for (int i = 0; i < config->layer_count; ++i) {
        // Padding ties values to their index in the window, so they cannot be retained.
        shift = layers[i].padding[TIME] || shift % layers[i].stride[TIME] ? 0 : shift / layers[i].stride[TIME];
        ranges[i + 1].shift = shift;
    }
    int restart_step_count = 1;
    for (int map = config->layer_count; map >= 0; --map) {
        ColumnRange *range = &ranges[map];
        range->first = 0;
        range->end = get_map_shape(config->network, map)->length[TIME];
        if (map < config->layer_count && range[1].shift) {
            range->first = range[1].first_new * layers[map].stride[TIME];
            range->end = (range[1].end - 1) * layers[map].stride[TIME] + layers[map].size[TIME];
        }
        const bool retains = map > 0 && range->shift; // The input is loaded again in each step.
        range->first_new = retains ? MAX(range->first, range->end - range->shift) : range->first;
        if (retains)
            restart_step_count = MAX(restart_step_count, 1 + (int)ceil_div(range->first_new, range->shift));
    }
    return restart_step_count;
}

bool evaluator_plan(Evaluator *evaluator, EvaluatorConfig config, VoxlimeError *error)
{
    ColumnRange ranges[MAX_LAYERS + 2] = {};
    *evaluator = (Evaluator){.config = config, .restart_step_count = find_column_ranges(&config, ranges)};
    for (int map = 0; map <= config.layer_count; ++map)
        if (!pattern_map_init(&evaluator->maps[map], config.network, map, map ? &evaluator->maps[map - 1] : nullptr,
                              ranges[map], &config.masking, error))
            return false;
    return true;
}

size_t evaluator_count_bytes(const Evaluator *evaluator)
{
    constexpr size_t bytes_per_tap = sizeof(Product) + 2 * sizeof(uint32_t);
    size_t byte_count = 0;
    for (int i = 0; i < evaluator->config.layer_count; ++i) {
        const Layer *layer = &evaluator->config.network->layers[i];
        byte_count +=
            evaluator->maps[i + 1].row_count * (layer->out.width * sizeof(float) + count_taps(layer) * bytes_per_tap);
    }
    return byte_count;
}

bool evaluator_allocate(Evaluator *evaluator, VoxlimeError *error)
{
    const EvaluatorConfig *config = &evaluator->config;
    for (int index = 0; index <= config->layer_count; ++index) {
        PatternMap *map = &evaluator->maps[index];
        if (!rows_init(&map->rows, map->shape->width, map->row_count, error) ||
            (index > 0 &&
             !pattern_map_schedule(map, &config->network->layers[index - 1], map - 1, config->masking.cache, error)))
            return false;
    }
    return true;
}

void evaluator_release(Evaluator *evaluator)
{
    for (size_t map = 0; map < COUNT_OF(evaluator->maps); ++map)
        pattern_map_release(&evaluator->maps[map]);
}

bool evaluator_init_unmasked(Evaluator *evaluator, const Network *network, const Kernels *kernels, int step_frames,
                             VoxlimeError *error)
{
    return evaluator_plan(evaluator, (EvaluatorConfig){network, kernels, network->layer_count, step_frames, {}},
                          error) &&
           evaluator_allocate(evaluator, error);
}

/// Loads the input of the step that lies `frames_back` before the window. Frames before the window are left as they
/// are: they reach only columns that lie before it too.
static void load_input(const Evaluator *evaluator, EvaluatorInput input, int frames_back)
{
    const Network *network = evaluator->config.network;
    const PatternMap *map = &evaluator->maps[0];
    const int band_count = network->shape.bands;
    for (int column = MAX(map->columns.first, frames_back); column < map->columns.end; ++column) {
        const size_t frame = network->first_frame + column - frames_back;
        float *values = rows_get(&map->rows, map->column_rows[column]);
        network_normalise(network, input.features + frame * band_count, 1, values);
        const bool is_fill_uniform = evaluator->config.masking.is_fill_uniform;
        const float *fills = is_fill_uniform ? input.frame_fills : input.band_fills;
        if (fills)
            memcpy(values + band_count, fills + (is_fill_uniform ? frame : 0), map->absent_slot_count * sizeof(float));
    }
}

bool evaluator_run(Evaluator *evaluator, EvaluatorInput input, int64_t step_count, VoxlimeCancel cancel)
{
    const EvaluatorConfig *config = &evaluator->config;
    if (step_count < 1 || step_count > evaluator->restart_step_count)
        step_count = evaluator->restart_step_count;
    for (int steps_back = (int)step_count - 1; steps_back >= 0; --steps_back) {
        load_input(evaluator, input, steps_back * config->step_frames);
        for (const PatternMap *map = evaluator->maps + 1; map <= evaluator_get_last_map(evaluator); ++map) {
            const ColumnRange columns = map->columns;
            if (steps_back && !columns.shift)
                break;
            if (is_cancelled(cancel))
                return false;
            if (columns.first < columns.first_new)
                rows_move_to_front(&map->rows, map->column_rows[columns.first + columns.shift],
                                   map->column_rows[columns.first_new]);
            schedule_run(&map->schedule, config->kernels, &map[-1].rows, &map->rows);
        }
    }
    return true;
}

const float *evaluator_predict(Evaluator *evaluator, const float *features, int64_t step_count)
{
    evaluator_run(evaluator, (EvaluatorInput){.features = features}, step_count, (VoxlimeCancel){});
    return evaluator_get_last_map(evaluator)->rows.values;
}

bool network_forward(const Network *network, const float *input, float *outputs, VoxlimeError *error)
{
    Evaluator evaluator;
    const bool is_ready = evaluator_init_unmasked(&evaluator, network, kernels_choose(), 0, error);
    if (is_ready)
        memcpy(outputs, evaluator_predict(&evaluator, input, 0), network->shape.outputs * sizeof(float));
    evaluator_release(&evaluator);
    return is_ready;
}
