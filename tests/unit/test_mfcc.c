// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "backend/backend.h"
#include "base/memory.h"
#include "base/random.h"
#include "features/mfcc.h"
#include "tests/support/check.h"
#include "tests/support/forest.h"

constexpr int BANDS = VOXLIME_MFCC_BANDS;
constexpr int FEATURES = VOXLIME_MFCC_FEATURES;

typedef struct {
    float samples[VOXLIME_RATE];
} Second;

typedef struct {
    float features[FEATURES];
    float levels[MFCC_CELLS];
} Description;

/// A sweep over noise that swells, as in train/shallow/fixture.py.
static Second sweep(double rate, double gain)
{
    Second second;
    for (int i = 0; i < VOXLIME_RATE; ++i) {
        const double square = (double)i * i;
        second.samples[i] = (float)(gain * (0.3 * sin(rate * square) + 0.02 * sin(square) * (1.2 + sin(i / 900.0))));
    }
    return second;
}

static void silence_slots(Second *second, int first, int end)
{
    memset(second->samples + first * MFCC_SLOT, 0, sizeof(float) * MFCC_SLOT * (end - first));
}

static Description describe(const Second *second)
{
    Description description;
    assert_true(voxlime_mfcc_features(second->samples, 1, description.features, description.levels, nullptr));
    return description;
}

TEST(features_agree_with_librosa)
{
    ModelFile file = peer_answers();
    float *want = model_file_floats(&file, "mfcc", 2 * FEATURES, nullptr);
    assert_non_null(want);
    Second second = sweep(2e-5, 1);
    Description got = describe(&second);
    assert_all_near(got.features, want, FEATURES, 1e-3);
    silence_slots(&second, 1, 4);
    silence_slots(&second, 8, 9);
    got = describe(&second);
    assert_all_near(got.features, want + FEATURES, FEATURES, 1e-3);
    free(want);
    model_file_close(&file);
}

TEST(gain_moves_only_the_first_feature)
{
    const Second loud = sweep(2e-5, 1);
    const Second quiet = sweep(2e-5, 0.1);
    Description want = describe(&loud);
    const Description got = describe(&quiet);
    want.features[0] -= 20 * sqrtf(BANDS);
    assert_all_near(got.features, want.features, FEATURES, 1e-3);
}

static VoxlimeAxis random_axis(uint64_t *random, int cells, uint32_t odds)
{
    VoxlimeAxis axis = {};
    for (int edge = 1; edge <= cells; ++edge)
        if (edge == cells || random_below(random, odds) == 0)
            axis.edges[++axis.blocks] = edge;
    return axis;
}

static float fill_level(VoxlimeFill fill, const float *levels, int band)
{
    double sum = 0;
    float minimum = levels[0];
    for (int cell = 0; cell < MFCC_CELLS; ++cell) {
        sum += levels[cell];
        minimum = fminf(minimum, levels[cell]);
    }
    const float by_fill[] = {(float)(sum / MFCC_CELLS), (float)-band, minimum, -100};
    return by_fill[fill];
}

/// The plain way: removes the absent components, then runs the whole detector.
static float score_plainly(Mfcc *mfcc, const Trees *trees, const MaskTask *task, Second second, const uint8_t *mask)
{
    const uint16_t *times = task->grid.time.edges;
    const uint16_t *bands = task->grid.band.edges;
    for (int block = 0; task->kind == VOXLIME_TEMPORAL && block < task->grid.time.blocks; ++block)
        if (!mask[block])
            silence_slots(&second, times[block], times[block + 1]);
    Description masked;
    float fills[BANDS];
    mfcc_levels(mfcc, second.samples, masked.levels);
    for (int band = 0; band < BANDS; ++band)
        fills[band] = fill_level(task->fill, masked.levels, band);
    for (int time = 0; task->kind != VOXLIME_TEMPORAL && time < task->grid.time.blocks; ++time)
        for (int block = 0; block < task->grid.band.blocks; ++block, ++mask)
            for (int frame = times[time]; !*mask && frame < times[time + 1]; ++frame)
                memcpy(masked.levels + frame * BANDS + bands[block], fills + bands[block],
                       sizeof(float) * (bands[block + 1] - bands[block]));
    float probability = 0;
    mfcc_summarise_one(mfcc, masked.levels, masked.features);
    trees_predict(trees, masked.features, &probability);
    return probability;
}

static void check_task(const ModelFile *file, const MaskTask *task, const Second *seconds, size_t second_count)
{
    Trees *trees = trees_load(file, "trees", FEATURES, nullptr);
    Mfcc *mfcc = mfcc_new(nullptr);
    VoxlimeModel model = {};
    assert_true(trees_backend.load(&model, file, nullptr));
    void *state = trees_backend.create_state(&model, task, nullptr);
    float *scores = allocate(task->mask_count, sizeof *scores, nullptr);
    assert_true(trees && mfcc && state && scores && trees_backend.prepare_masks(state, nullptr));
    const int components = task->grid.time.blocks * task->grid.band.blocks;
    for (size_t i = 0; i < second_count; ++i) {
        const ModelInput input = {.center_sample = seconds[i].samples + VOXLIME_RATE / 2};
        float probability = NAN;
        assert_true(trees_backend.predict(state, &input, &probability, nullptr));
        assert_true(trees_backend.score_masks(state, &input, task->masks, task->mask_count, scores, nullptr));
        assert_near(scores[0], probability, 0);
        for (size_t mask = 0; mask < task->mask_count; ++mask)
            assert_near(scores[mask], score_plainly(mfcc, trees, task, seconds[i], task->masks + mask * components), 0);
    }
    free(scores);
    trees_backend.free_state(state);
    trees_backend.free_parameters(model.parameters);
    free(model.outputs);
    mfcc_free(mfcc);
    trees_free(trees);
}

TEST(tabulated_scores_equal_the_plain_loop)
{
    constexpr uint32_t most_masks = 300;
    static uint8_t masks[most_masks * MFCC_CELLS];
    const Second seconds[] = {sweep(2e-5, 1), sweep(3e-5, 0.7)};
    for (uint64_t seed = 0; seed < 2UL * VOXLIME_KIND_COUNT * VOXLIME_FILL_COUNT; ++seed) {
        uint64_t random = seed;
        MaskTask task = {.kind = seed % VOXLIME_KIND_COUNT, .fill = seed % VOXLIME_FILL_COUNT, .masks = masks};
        const CellLayout cells = trees_backend.front_end->get_layout(nullptr, task.kind, task.fill);
        task.fill = cells.fill;
        const uint32_t odds = 1 + random_below(&random, 4);
        task.grid =
            (VoxlimeGrid){random_axis(&random, cells.frame_count, odds), random_axis(&random, cells.band_count, odds)};
        task.mask_count = seed < VOXLIME_KIND_COUNT ? most_masks : 1 + random_below(&random, 40);
        const size_t components = (size_t)task.grid.time.blocks * task.grid.band.blocks;
        for (size_t i = 0; i < task.mask_count * components; ++i)
            masks[i] = i < components || random_below(&random, 3) != 0;
        const Description typical = describe(&seconds[0]);
        const Forest forest = random_forest(&random, typical.features, FEATURES, 1);
        ModelFile file = forest_file(&forest);
        check_task(&file, &task, seconds, COUNT_OF(seconds));
        model_file_close(&file);
    }
}

TEST(trees_that_give_no_probability_are_refused)
{
    constexpr float zeros[FEATURES] = {};
    for (uint64_t outputs = 1; outputs <= 2; ++outputs) {
        uint64_t random = 0;
        Forest forest = random_forest(&random, zeros, FEATURES, outputs);
        forest.base[0] = outputs == 1 ? 0.9F : 0;
        ModelFile file = forest_file(&forest);
        VoxlimeError error = {};
        VoxlimeModel model = {};
        assert_false(trees_backend.load(&model, &file, &error));
        trees_backend.free_parameters(model.parameters);
        assert_non_null(strstr(error.message, "probability"));
        model_file_close(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(features_agree_with_librosa),
        cmocka_unit_test(gain_moves_only_the_first_feature),
        cmocka_unit_test(tabulated_scores_equal_the_plain_loop),
        cmocka_unit_test(trees_that_give_no_probability_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
