// SPDX-License-Identifier: GPL-3.0-or-later
// Masks, grids and the fit.
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "explain/fit.h"
#include "explain/grid.h"
#include "model/model_file.h"
#include "tests/support/check.h"

static Masks draw(VoxlimeSampler sampler, uint32_t samples, uint32_t components, uint32_t seed)
{
    Masks masks = {};
    assert_true(masks_draw(&masks, &(VoxlimeSettings){.sampler = sampler, .samples = samples, .seed = seed}, components,
                           nullptr));
    return masks;
}

TEST(coded_masks_balance_every_three_components)
{
    const Masks masks = draw(VOXLIME_SAMPLER_CODED, 1024, 24, 7);
    for (int a = 0; a < 24; ++a)
        for (int b = 0; b < a; ++b)
            for (int c = 0; c < b; ++c) {
                int seen[8] = {};
                for (const uint8_t *mask = masks.present; mask < masks.present + 1024 * 24; mask += 24)
                    ++seen[4 * mask[a] + 2 * mask[b] + mask[c]];
                for (int pattern = 0; pattern < 8; ++pattern)
                    assert_int_equal(seen[pattern], 128);
            }
    free(masks.present);
}

static bool seed_matters(VoxlimeSampler sampler, uint32_t samples, uint32_t components)
{
    const Masks first = draw(sampler, samples, components, 1);
    const Masks again = draw(sampler, samples, components, 1);
    const Masks other = draw(sampler, samples, components, 2);
    const size_t size = (size_t)first.count * components;
    assert_memory_equal(first.present, again.present, size);
    const bool differs = memcmp(first.present, other.present, size) != 0;
    free(first.present);
    free(again.present);
    free(other.present);
    return differs;
}

TEST(the_seed_changes_the_masks_unless_all_are_listed)
{
    for (VoxlimeSampler sampler = 0; sampler < VOXLIME_SAMPLER_COUNT; ++sampler) {
        assert_true(seed_matters(sampler, 1000, 24));
        assert_true(seed_matters(sampler, 32, 80));
        assert_int_equal(seed_matters(sampler, 1024, 10), sampler != VOXLIME_SAMPLER_CODED);
    }
}

TEST(the_uniform_sampler_removes_each_number_equally_often)
{
    const Masks masks = draw(VOXLIME_SAMPLER_UNIFORM, 20000, 10, 3);
    int by_count[11] = {};
    int by_component[10] = {};
    for (size_t i = 0; i < masks.count; ++i) {
        int absent = 0;
        for (int component = 0; component < 10; ++component) {
            absent += !masks.present[10 * i + component];
            by_component[component] += !masks.present[10 * i + component];
        }
        ++by_count[absent];
    }
    assert_int_equal(by_count[0], 1);
    for (int i = 0; i < 10; ++i) {
        assert_near(by_count[i + 1], 2000, 200);
        assert_near(by_component[i], 11000, 300);
    }
    free(masks.present);
}

static void check_against_lime(const ModelFile *file, const char *name, VoxlimeSelection selection)
{
    Tensor present = {};
    assert_true(model_file_tensor(file, "masks", TENSOR_U8, 2, &present, nullptr));
    const Masks masks = {
        .count = present.shape[0], .components = present.shape[1], .present = present.values, .multiplicity = 1};
    float *scores = model_file_floats(file, "scores", masks.count, nullptr);
    float *answer = model_file_floats(file, name, masks.components + 2, nullptr);
    Fit *fit = fit_new(&masks, selection, 3, nullptr);
    VoxlimeExplanation explanation = {};
    fit_solve(fit, scores, &explanation);
    assert_all_near(explanation.weights, answer, masks.components, 1e-6);
    assert_near(explanation.intercept, answer[masks.components], 1e-6);
    assert_near(explanation.r2, answer[masks.components + 1], 1e-6);
    fit_free(fit);
    free(answer);
    free(scores);
    free(present.values);
}

TEST(the_fit_is_that_of_the_lime_package)
{
    ModelFile file = {}; // Written by `python -m train.baselines.lime_fixture`.
    assert_true(model_file_read(&file, "tests/data/lime.safetensors", nullptr));
    check_against_lime(&file, "none", VOXLIME_SELECT_HIGHEST);
    check_against_lime(&file, "forward_selection", VOXLIME_SELECT_FORWARD);
    model_file_close(&file);
}

typedef struct {
    uint32_t components;
    float weights[VOXLIME_MAX_COMPONENTS];
} Linear;

static bool score_linearly(void *user, const uint8_t *masks, size_t count, float *scores)
{
    const Linear *model = user;
    for (size_t i = 0; i < count; ++i) {
        scores[i] = 0.5F;
        for (size_t component = 0; component < model->components; ++component)
            scores[i] += model->weights[component] * masks[i * model->components + component];
    }
    return true;
}

static bool explain_linear(Linear *model, VoxlimeSettings settings, VoxlimeExplanation *explanation)
{
    VoxlimeExplainer *explainer = voxlime_explainer_new(&settings, model->components, nullptr);
    const bool explained = explainer && voxlime_explain(explainer, score_linearly, model, explanation, nullptr);
    voxlime_explainer_free(explainer);
    return explained;
}

TEST(a_linear_model_is_recovered_with_any_settings)
{
    uint64_t random = 0;
    for (int trial = 0; trial < 24; ++trial) {
        Linear model = {.components = 4 + random_below(&random, trial % 4 ? 12 : 100),
                        .weights = {0.1F, -0.2F, 0, 0.3F}};
        VoxlimeSettings settings = voxlime_default_settings();
        settings.sampler = trial % VOXLIME_SAMPLER_COUNT;
        settings.selection = trial % VOXLIME_SELECTION_COUNT;
        settings.samples = 2000 + random_below(&random, 3000);
        VoxlimeExplanation actual = {};
        assert_true(explain_linear(&model, settings, &actual));
        assert_all_near(actual.weights, model.weights, model.components, 0.003);
        assert_near(actual.r2, 1, 1e-3);
        assert_near(actual.probability, 0.7, 1e-6);
        assert_int_equal(actual.supporting.components[0], 3);
        assert_int_equal(actual.supporting.components[1], 0);
        assert_near(actual.supporting.drop, 0.4, 1e-6);
        assert_int_equal(actual.opposing.components[0], 1);
        assert_near(actual.opposing.drop, -0.2, 1e-6);
    }
}

TEST(a_constant_model_names_no_component)
{
    VoxlimeExplanation actual = {};
    assert_true(explain_linear(&(Linear){.components = 24}, voxlime_default_settings(), &actual));
    assert_int_equal(actual.supporting.count + actual.opposing.count, 0);
    assert_near(actual.intercept, 0.5, 1e-6);
}

TEST(bad_settings_and_scores_are_refused)
{
    VoxlimeExplanation actual = {};
    VoxlimeSettings settings = voxlime_default_settings();
    assert_false(explain_linear(&(Linear){.components = 0}, settings, &actual));
    assert_false(explain_linear(&(Linear){.components = VOXLIME_MAX_COMPONENTS + 1}, settings, &actual));
    assert_false(explain_linear(&(Linear){.components = 3, .weights = {NAN}}, settings, &actual));
    settings.samples = VOXLIME_MAX_SAMPLES + 1;
    assert_false(explain_linear(&(Linear){.components = 3}, settings, &actual));
}

static bool fits(const char *text, VoxlimeGrid *grid)
{
    return voxlime_grid_parse(text, grid, nullptr) && grid_fit(grid, VOXLIME_WINDOW_FRAMES, VOXLIME_BANDS, nullptr);
}

TEST(grids_are_read_and_checked)
{
    VoxlimeGrid grid = {};
    assert_true(fits("6x0,5,80", &grid));
    assert_memory_equal(grid.time.edges, ((uint16_t[]){0, 19, 38, 57, 76, 95, 115}), 7 * sizeof(uint16_t));
    assert_memory_equal(grid.band.edges, ((uint16_t[]){0, 5, 80}), 3 * sizeof(uint16_t));
    assert_true(fits("1x80", &grid));
    const char *bad[] = {"",     "6",      "6x",     "x4",      "0x4",         "6x4x", "-1x4",
                         "6x81", "115x80", "0,50x4", "5,115x4", "0,9,9,115x4", "262x4"};
    for (size_t i = 0; i < COUNT_OF(bad); ++i)
        assert_false(fits(bad[i], &grid));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coded_masks_balance_every_three_components),
        cmocka_unit_test(the_seed_changes_the_masks_unless_all_are_listed),
        cmocka_unit_test(the_uniform_sampler_removes_each_number_equally_often),
        cmocka_unit_test(the_fit_is_that_of_the_lime_package),
        cmocka_unit_test(a_linear_model_is_recovered_with_any_settings),
        cmocka_unit_test(a_constant_model_names_no_component),
        cmocka_unit_test(bad_settings_and_scores_are_refused),
        cmocka_unit_test(grids_are_read_and_checked),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
