// SPDX-License-Identifier: GPL-3.0-or-later
// The tabulated evaluation against one whole forward pass for each mask, over random networks, grids and masks.
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/random.h"
#include "explain/grid.h"
#include "explain/tabulation.h"
#include "tests/support/check.h"
#include "tests/support/kernels.h"
#include "tests/support/network.h"

constexpr int MASK_COUNT = 70; // More than one tile.
constexpr int MAX_FRAMES = 2 * VOXLIME_WINDOW_FRAMES;
constexpr int MAX_CELLS = MAX_FRAMES * VOXLIME_BANDS;

typedef struct {
    PlainNetwork plain;
    Network *network;
    VoxlimeGrid grid;
    TabulationConfig config;
    int window_start; ///< The window's first frame in `input` and `frame_fills`.
    float input[MAX_CELLS], frame_fills[MAX_FRAMES], band_fills[VOXLIME_BANDS];
    uint8_t masks[MASK_COUNT * VOXLIME_MAX_COMPONENTS];
} Trial;

static VoxlimeAxis draw_axis(uint64_t *random, int cell_count, int max_block_count)
{
    VoxlimeAxis axis = {};
    uint32_t remaining_edge_count = random_below(random, MIN(max_block_count, cell_count));
    for (int cell = 1; cell < cell_count; ++cell)
        if (random_below(random, cell_count - cell) < remaining_edge_count) {
            axis.edges[++axis.blocks] = cell;
            --remaining_edge_count;
        }
    axis.edges[++axis.blocks] = cell_count;
    return axis;
}

static void draw_masks(const Trial *trial, uint64_t *random, uint8_t *masks)
{
    const size_t component_count = grid_count_components(&trial->grid);
    for (size_t i = 0; i < MASK_COUNT; ++i) {
        const uint32_t share = random_below(random, 9); // From all absent to all present.
        for (size_t component = 0; component < component_count; ++component)
            masks[i * component_count + component] = random_below(random, 8) < share;
    }
}

static Trial *create_trial(int seed, uint64_t *random, int frame_count, int band_count, int max_block_count)
{
    Trial *trial = allocate(1, sizeof *trial, nullptr);
    trial->plain = random_network(random, frame_count, band_count);
    trial->network = plain_network_load(&trial->plain);
    trial->grid.time = draw_axis(random, frame_count, max_block_count);
    trial->grid.band = draw_axis(random, band_count, max_block_count);
    trial->config =
        (TabulationConfig){trial->network, kernels_for_trial(seed), &trial->grid, random_below(random, 2), 0, SIZE_MAX};
    for (int cell = 0; cell < MAX_FRAMES * band_count; ++cell)
        trial->input[cell] = 3 * random_signed(random);
    for (int frame = 0; frame < MAX_FRAMES; ++frame)
        trial->frame_fills[frame] = random_signed(random);
    for (int band = 0; band < band_count; ++band)
        trial->band_fills[band] = random_signed(random);
    draw_masks(trial, random, trial->masks);
    return trial;
}

static void free_trial(Trial *trial)
{
    network_free(trial->network);
    plain_network_release(&trial->plain);
    free(trial);
}

static EvaluatorInput get_window(const Trial *trial)
{
    return (EvaluatorInput){trial->input + trial->window_start * trial->plain.bands,
                            trial->frame_fills + trial->window_start, trial->band_fills};
}

/// Checks the first masks, and ever fewer of the later ones; with a larger `sparsity`, fewer still.
static void check_look_up(const Trial *trial, Tabulation *tabulation, const uint8_t *masks, size_t mask_count,
                          size_t sparsity)
{
    static double unmasked[MAX_CELLS];
    static double masked[MAX_CELLS];
    const int band_count = trial->plain.bands;
    const EvaluatorInput window = get_window(trial);
    float outputs[MASK_COUNT];
    tabulation_look_up(tabulation, masks, mask_count, outputs);
    plain_normalise(&trial->plain, window.features, unmasked);
    for (size_t i = 0; i < mask_count; i += sparsity + i / 4) {
        const uint8_t *mask = masks + i * grid_count_components(&trial->grid);
        for (int cell = 0; cell < trial->plain.frames * band_count; ++cell) {
            const int frame = cell / band_count;
            const int band = cell % band_count;
            const int component = axis_find_block(&trial->grid.time, frame) * trial->grid.band.blocks +
                                  axis_find_block(&trial->grid.band, band);
            const float fill = trial->config.is_fill_uniform ? window.frame_fills[frame] : window.band_fills[band];
            masked[cell] = mask[component] ? unmasked[cell] : fill;
        }
        assert_near(outputs[i], plain_forward(&trial->plain, masked), 1e-4);
    }
}

/// Returns the number of batches that it took.
static int check_all_masks(const Trial *trial)
{
    int batch_count = 0;
    for (size_t first = 0, count = 0; first < MASK_COUNT; first += count, ++batch_count) {
        const uint8_t *masks = trial->masks + first * grid_count_components(&trial->grid);
        count = MASK_COUNT - first;
        Tabulation *tabulation = tabulation_new(&trial->config, masks, &count, nullptr);
        assert_true(tabulation_run(tabulation, get_window(trial), 0, (VoxlimeCancel){}));
        check_look_up(trial, tabulation, masks, count, 1);
        tabulation_free(tabulation);
    }
    return batch_count;
}

TEST(equals_the_plain_loop_on_coarse_and_fine_grids)
{
    for (int seed = 0; seed < 120; ++seed) {
        uint64_t random = seed;
        const int frame_count = 4 + (int)random_below(&random, 20);
        Trial *trial = create_trial(seed, &random, frame_count, 3 + (int)random_below(&random, 14), seed % 2 ? 5 : 20);
        assert_int_equal(check_all_masks(trial), 1);
        free_trial(trial);
    }
}

TEST(equals_the_plain_loop_on_whole_windows)
{
    for (int seed = 0; seed < 6; ++seed) {
        uint64_t random = 1000 + seed;
        Trial *trial = create_trial(seed, &random, VOXLIME_WINDOW_FRAMES, VOXLIME_BANDS, 8);
        check_all_masks(trial);
        free_trial(trial);
    }
}

TEST(little_memory_means_more_batches_and_the_same_scores)
{
    int batch_count = 0;
    for (int seed = 0; seed < 10; ++seed) {
        uint64_t random = 2000 + seed;
        Trial *trial = create_trial(seed, &random, 12, 10, 12);
        trial->config.max_bytes = 200'000;
        batch_count += check_all_masks(trial);
        free_trial(trial);
    }
    assert_true(batch_count > 20);
}

TEST(complete_tables_answer_for_masks_that_were_not_planned)
{
    static uint8_t other_masks[MASK_COUNT * VOXLIME_MAX_COMPONENTS];
    for (int seed = 0; seed < 20; ++seed) {
        uint64_t random = 3000 + seed;
        Trial *trial = create_trial(seed, &random, 15, 12, 3);
        Tabulation *tabulation = tabulation_new(&trial->config, trial->masks, &(size_t){MASK_COUNT}, nullptr);
        assert_true(tabulation_is_complete(tabulation));
        assert_true(tabulation_run(tabulation, get_window(trial), 0, (VoxlimeCancel){}));
        draw_masks(trial, &random, other_masks);
        check_look_up(trial, tabulation, other_masks, MASK_COUNT, 1);
        tabulation_free(tabulation);
        free_trial(trial);
    }
}

/// Inner edges `period` apart, and outer blocks that may be longer than that.
static VoxlimeAxis draw_periodic_axis(uint64_t *random, int frame_count, int period)
{
    VoxlimeAxis axis = {};
    const int last_edge = frame_count - 1 - (int)random_below(random, period);
    for (int edge = 1 + (int)random_below(random, 2 * period); edge <= last_edge; edge += period)
        axis.edges[++axis.blocks] = edge;
    axis.edges[++axis.blocks] = frame_count;
    return axis;
}

static bool cancel_second_call(void *call_count)
{
    return ++*(int *)call_count == 2;
}

TEST(a_stream_equals_the_plain_loop_after_steps_jumps_and_cancellation)
{
    int cancelled_count = 0;
    for (int seed = 0; seed < 100; ++seed) {
        uint64_t random = 4000 + seed;
        Trial *trial = create_trial(seed, &random, 26 + (int)random_below(&random, 8), 6, 3);
        const int period = trial->config.step_frames = (int[]){4, 6, 6, 9, 12}[seed % 5];
        trial->grid.time = draw_periodic_axis(&random, trial->plain.frames, period);
        draw_masks(trial, &random, trial->masks);
        Tabulation *tabulation = tabulation_new(&trial->config, trial->masks, &(size_t){MASK_COUNT}, nullptr);
        int step_count = 0;
        for (int window = 0; window < 5; ++window) {
            if (window == 3) {
                cancelled_count += !tabulation_run(tabulation, get_window(trial), step_count,
                                                   (VoxlimeCancel){&(int){0}, cancel_second_call});
                step_count = 0;
            }
            assert_true(tabulation_run(tabulation, get_window(trial), step_count, (VoxlimeCancel){}));
            check_look_up(trial, tabulation, trial->masks, MASK_COUNT, 16);
            step_count = window == 1 ? 2 + (int)random_below(&random, 8) : 1;
            trial->window_start += step_count * period;
        }
        tabulation_free(tabulation);
        free_trial(trial);
    }
    assert_true(cancelled_count > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equals_the_plain_loop_on_coarse_and_fine_grids),
        cmocka_unit_test(equals_the_plain_loop_on_whole_windows),
        cmocka_unit_test(little_memory_means_more_batches_and_the_same_scores),
        cmocka_unit_test(complete_tables_answer_for_masks_that_were_not_planned),
        cmocka_unit_test(a_stream_equals_the_plain_loop_after_steps_jumps_and_cancellation),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
