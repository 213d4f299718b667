// SPDX-License-Identifier: GPL-3.0-or-later
// An analyser's explanations against one forward pass for each mask, on windows whose cells are really replaced.
#include <string.h>

#include "backend/backend.h"
#include "base/integers.h"
#include "base/memory.h"
#include "base/random.h"
#include "model/evaluator.h"
#include "tests/support/check.h"
#include "tests/support/network.h"

constexpr int FRAMES = VOXLIME_WINDOW_FRAMES;
constexpr int BANDS = VOXLIME_BANDS;
constexpr int PADDING_FRAMES = 2 * FRAMES; ///< Of silence, on each side of the pass.
constexpr int PASS_FRAMES = 20 * VOXLIME_DECISION_FRAMES;
constexpr int TOTAL_FRAMES = PASS_FRAMES + 2 * PADDING_FRAMES;
constexpr size_t PASS_SAMPLES = (size_t)PASS_FRAMES * VOXLIME_HOP;

static float padded_signal[TOTAL_FRAMES * VOXLIME_HOP];
static float *const pass_signal = padded_signal + PADDING_FRAMES * VOXLIME_HOP;
static float log_mel[TOTAL_FRAMES * BANDS];

typedef struct {
    Network bare_network; ///< Without the input stage, which comes before masking.
    Evaluator evaluator;
    float normalised[TOTAL_FRAMES][BANDS], silence[BANDS];
    uint64_t random;
    uint32_t skip_odds; ///< One call of `skip` in this many returns true; 0 for none.
    const VoxlimeRecord *record;
    int checked_count;
    int anchor_period, anchor_offset; ///< In frames; a period of 0 leaves the edges unchecked.
} Checker;

static int set_up(void **)
{
    uint64_t random = 0;
    for (size_t i = 0; i < PASS_SAMPLES; ++i) {
        const double time = (double)i / VOXLIME_RATE;
        const double phase = 220 * time + sin(2 * M_PI * 5 * time) * 0.4;
        pass_signal[i] = (float)(0.3 * (phase - round(phase)) * fmax(0, sin(4 * time)) + 0.02 * random_signed(&random));
    }
    return !voxlime_log_mel(padded_signal, COUNT_OF(padded_signal), log_mel, nullptr);
}

/// The index in `log_mel` of the frame that starts at `seconds`.
static int get_edge_frame(double seconds)
{
    return PADDING_FRAMES + (int)lround(seconds * VOXLIME_RATE / VOXLIME_HOP + 0.5);
}

static float compute_fill(const Checker *checker, int window_start, int frame, int band)
{
    const VoxlimeFill fill = checker->record->settings.fill;
    const int start = fill == VOXLIME_FILL_TRAILING_MEAN ? frame - FRAMES + 1 : window_start;
    double sum = 0;
    float minimum = INFINITY;
    for (int row = start; row < start + FRAMES; ++row)
        for (int column = 0; column < BANDS; ++column) {
            sum += checker->normalised[row][column];
            minimum = MIN(minimum, checker->normalised[row][column]);
        }
    const float mean = (float)(sum / (FRAMES * BANDS));
    return (float[]){mean, 0, minimum, checker->silence[band], mean}[fill];
}

static bool score_plainly(void *user, const uint8_t *masks, size_t mask_count, float *scores)
{
    static float fills[FRAMES][BANDS];
    static float masked[FRAMES][BANDS];
    static int components[FRAMES][BANDS];
    Checker *checker = user;
    const VoxlimeEdges *edges = &checker->record->explanation.edges;
    const int start = get_edge_frame(edges->seconds[0]);
    const bool varies_by_band = checker->record->settings.fill == VOXLIME_FILL_SILENCE;
    for (int frame = 0, time = 0; frame < FRAMES; ++frame) {
        time += start + frame == get_edge_frame(edges->seconds[time + 1]);
        for (int band = 0, block = 0; band < BANDS; ++band) {
            block += band == lround(voxlime_band_at_hz(edges->hertz[block + 1]));
            components[frame][band] = time * (int)edges->band_blocks + block;
            fills[frame][band] = varies_by_band ? checker->silence[band]
                                 : band         ? fills[frame][0]
                                                : compute_fill(checker, start, start + frame, band);
        }
    }
    for (size_t i = 0; i < mask_count; ++i, masks += checker->record->explanation.fit.components) {
        for (int frame = 0; frame < FRAMES; ++frame)
            for (int band = 0; band < BANDS; ++band)
                masked[frame][band] =
                    masks[components[frame][band]] ? checker->normalised[start + frame][band] : fills[frame][band];
        scores[i] = sigmoid(*evaluator_predict(&checker->evaluator, (float *)masked, 0));
    }
    return true;
}

static void check_record(void *user, const VoxlimeRecord *record)
{
    Checker *checker = user;
    if (record->type != VOXLIME_RECORD_EXPLANATION)
        return;
    const VoxlimeExplanation *actual = &record->explanation.fit;
    VoxlimeExplanation expected = {};
    VoxlimeExplainer *explainer = voxlime_explainer_new(&record->settings, actual->components, nullptr);
    checker->record = record;
    assert_true(voxlime_explain(explainer, score_plainly, checker, &expected, nullptr));
    voxlime_explainer_free(explainer);
    assert_all_near(actual->weights, expected.weights, actual->components, 1e-5);
    assert_near(actual->probability, expected.probability, 1e-5);
    assert_near(actual->supporting.drop, expected.supporting.drop, 1e-5);
    assert_true(expected.r2 < 1); // Constant scores would make the comparison vacuous.
    for (uint32_t edge = 1; checker->anchor_period && edge < record->explanation.edges.time_blocks; ++edge) {
        const int offset = get_edge_frame(record->explanation.edges.seconds[edge]) % checker->anchor_period;
        checker->anchor_offset = checker->checked_count ? checker->anchor_offset : offset;
        assert_int_equal(offset, checker->anchor_offset);
    }
    ++checker->checked_count;
}

static bool skip_at_random(void *user)
{
    Checker *checker = user;
    return checker->skip_odds && random_below(&checker->random, checker->skip_odds) == 0;
}

typedef struct {
    const char *grid;
    VoxlimeFill fill;
    uint32_t explain_every, skip_odds;
    int anchor_period;
} Scenario;

static void check_scenario(const VoxlimeModel *model, Scenario scenario)
{
    static float zeros[BANDS];
    static float ones[BANDS];
    static Checker checker;
    const Network *network = model->parameters;
    checker =
        (Checker){.bare_network = *network, .skip_odds = scenario.skip_odds, .anchor_period = scenario.anchor_period};
    for (int band = 0; band < BANDS; ++band)
        ones[band] = 1;
    checker.bare_network.range = INFINITY;
    checker.bare_network.mean = zeros;
    checker.bare_network.deviation = ones;
    network_normalise(network, log_mel, TOTAL_FRAMES, (float *)checker.normalised);
    memcpy(checker.silence, checker.normalised[0], sizeof checker.silence);
    assert_true(evaluator_init_unmasked(&checker.evaluator, &checker.bare_network, kernels_choose(), 0, nullptr));

    VoxlimeSettings settings = {
        .fill = scenario.fill, .samples = 32, .top = 3, .explain_every = scenario.explain_every};
    assert_true(!scenario.grid || voxlime_grid_parse(scenario.grid, &settings.grid, nullptr));
    const VoxlimeListener listener = {.user = &checker, .record = check_record, .skip = skip_at_random};
    VoxlimeAnalyser *analyser = voxlime_analyser_new(VOXLIME_RATE, model, &settings, listener, nullptr);
    // An abandoned pass over other audio must leave no trace.
    voxlime_analyser_begin(analyser, -VOXLIME_RATE);
    assert_true(voxlime_analyser_feed(analyser, pass_signal + 999, VOXLIME_RATE, nullptr));
    voxlime_analyser_begin(analyser, 0);
    assert_true(voxlime_analyser_feed(analyser, pass_signal, PASS_SAMPLES, nullptr));
    assert_true(voxlime_analyser_finish(analyser, nullptr));
    const uint64_t skipped_count = voxlime_analyser_skipped(analyser);
    assert_int_equal(checker.checked_count + skipped_count, ceil_div(20, scenario.explain_every));
    assert_true(checker.checked_count > 0 && (skipped_count > 0) == (scenario.skip_odds > 0));
    voxlime_analyser_free(analyser);
    evaluator_release(&checker.evaluator);
}

TEST(streams_and_whole_windows_equal_the_plain_loop)
{
    static const Scenario scenarios[] = {
        {nullptr, VOXLIME_FILL_TRAILING_MEAN, 2, 0, 18},
        {nullptr, VOXLIME_FILL_TRAILING_MEAN, 1, 20, 18},
        {nullptr, VOXLIME_FILL_TRAILING_MEAN, 3, 0, 18},
        {nullptr, VOXLIME_FILL_TRAILING_MEAN, 16, 0, 18},
        {"12x9", VOXLIME_FILL_TRAILING_MEAN, 3, 0, 9},
        {"4x2", VOXLIME_FILL_TRAILING_MEAN, 4, 0, 27},
        {"0,5,23,41,115x3", VOXLIME_FILL_TRAINING_MEAN, 5, 0, 0},
        {"1x10", VOXLIME_FILL_SILENCE, 7, 0, 0},
        {"10x1", VOXLIME_FILL_TRAILING_MEAN, 11, 0, 0},
        {"6x4", VOXLIME_FILL_WINDOW_MEAN, 11, 0, 0},
        {"1x80", VOXLIME_FILL_WINDOW_MINIMUM, 11, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(scenarios); ++i) {
        uint64_t random = i;
        PlainNetwork plain = make_narrow_detector(&random, i % 2);
        ModelBytes bytes = plain_network_bytes(&plain);
        VoxlimeModel *model = model_bytes_load(&bytes, nullptr);
        check_scenario(model, scenarios[i]);
        voxlime_model_free(model);
        plain_network_release(&plain);
    }
}

TEST(the_built_in_network_is_explained_as_by_the_plain_loop)
{
    VoxlimeModel *model = voxlime_model_builtin(VOXLIME_CNN, nullptr);
    check_scenario(model, (Scenario){nullptr, VOXLIME_FILL_TRAILING_MEAN, 6, 0, 18});
    voxlime_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_and_whole_windows_equal_the_plain_loop),
        cmocka_unit_test(the_built_in_network_is_explained_as_by_the_plain_loop),
    };
    return cmocka_run_group_tests(tests, set_up, nullptr);
}
