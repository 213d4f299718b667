// SPDX-License-Identifier: GPL-3.0-or-later
// The analyser's promises, with the built-in detectors.
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/random.h"
#include "tests/support/check.h"

constexpr uint32_t RATE = 48000;
constexpr int64_t LENGTH = 5 * RATE;
constexpr int DECISIONS = 39;

typedef struct {
    int counts[VOXLIME_RECORD_END + 1];
    int previews;
    bool hurry;
    uint64_t skipped;
    /// By decision, for those that lie within the sound.
    char lines[DECISIONS][VOXLIME_RECORD_END][1400];
} Log;

static float sound[LENGTH];
static VoxlimeModel *cnn;

static int set_up([[maybe_unused]] void **state)
{
    uint64_t random = 0;
    for (int64_t i = 0; i < LENGTH; ++i) {
        const double time = (double)i / RATE;
        const double phase = 220 * time + sin(2 * M_PI * 5 * time) * 0.4;
        sound[i] = (float)(0.3 * (phase - round(phase)) * fmax(0, sin(2 * time)) + 0.02 * random_signed(&random));
    }
    return !(cnn = voxlime_model_builtin(VOXLIME_CNN, nullptr));
}

static int tear_down([[maybe_unused]] void **state)
{
    voxlime_model_free(cnn);
    return 0;
}

static void keep(void *user, const VoxlimeRecord *record)
{
    Log *log = user;
    const long decision = lround(record->time / VOXLIME_DECISION_SECONDS);
    char line[VOXLIME_MAX_RECORD_BYTES];
    ++log->counts[record->type];
    const size_t length = voxlime_record_format(record, line, nullptr);
    assert_true(length > 0);
    if (record->type == VOXLIME_RECORD_END)
        log->skipped = record->end.skipped;
    else if (record->type != VOXLIME_RECORD_HEADER && decision >= 0 && decision < DECISIONS)
        memcpy(log->lines[decision][record->type], line, MIN((int64_t)length, sizeof **log->lines - 1));
}

static bool hurry(void *user)
{
    return ((Log *)user)->hurry;
}

static void count_preview(void *user, const VoxlimeRecord *record)
{
    assert_near(record->time, ((Log *)user)->previews++ * VOXLIME_DECISION_SECONDS, 1e-9);
}

static VoxlimeSettings sparing_settings(void)
{
    VoxlimeSettings settings = voxlime_default_settings();
    settings.explain_every = 10;
    return settings;
}

static VoxlimeAnalyser *analyser_for(Log *log, const VoxlimeModel *model, VoxlimeSettings settings)
{
    *log = (Log){};
    VoxlimeAnalyser *analyser = voxlime_analyser_new(
        RATE, model, &settings, (VoxlimeListener){.user = log, .record = keep, .skip = hurry}, nullptr);
    assert_non_null(analyser);
    return analyser;
}

static void run(Log *log, const VoxlimeModel *model, const float *samples, int64_t from, int64_t to,
                uint32_t most_at_once)
{
    VoxlimeAnalyser *analyser = analyser_for(log, model, sparing_settings());
    uint64_t random = most_at_once;
    voxlime_analyser_begin(analyser, from);
    for (int64_t count = 0; from < to; from += count, samples += count) {
        count = random_below(&random, most_at_once + 1);
        count = MIN(to - from, count);
        assert_true(voxlime_analyser_feed(analyser, samples, count, nullptr));
    }
    assert_true(voxlime_analyser_finish(analyser, nullptr));
    voxlime_analyser_free(analyser);
}

static Log first, second;

TEST(records_cover_the_input_whatever_the_block_sizes)
{
    for (VoxlimeDetector detector = 0; detector < VOXLIME_DETECTOR_COUNT; ++detector) {
        VoxlimeModel *model = voxlime_model_builtin(detector, nullptr);
        run(&first, model, sound, 0, LENGTH, 1 << 20);
        run(&second, model, sound, 0, LENGTH, 100);
        assert_memory_equal(first.counts, ((int[]){1, DECISIONS, DECISIONS, 4, 1}), sizeof first.counts);
        assert_memory_equal(first.lines, second.lines, sizeof first.lines);
        voxlime_model_free(model);
    }
}

TEST(silence_around_a_pass_and_bad_samples_change_nothing)
{
    constexpr int64_t before = 2 * RATE + 17;
    static float padded[before + LENGTH + RATE];
    memcpy(padded + before, sound, sizeof sound);
    padded[before - 5] = NAN;
    padded[before + LENGTH + 5] = INFINITY;
    run(&first, cnn, sound, 0, LENGTH, 5000);
    run(&second, cnn, padded, -before, LENGTH + RATE, 5000);
    assert_memory_equal(first.lines, second.lines, sizeof first.lines);
}

TEST(a_pass_begun_later_agrees_once_it_has_its_context)
{
    constexpr int64_t start = 12345;
    const int64_t end = llround((27 * VOXLIME_DECISION_SECONDS + VOXLIME_SECONDS_AFTER) * RATE);
    run(&first, cnn, sound, 0, LENGTH, 5000);
    run(&second, cnn, sound + start, start, end, 5000);
    for (int decision = 22; decision <= 27; ++decision)
        assert_memory_equal(first.lines[decision], second.lines[decision], sizeof *first.lines);
}

TEST(in_a_hurry_decisions_go_on_and_skips_are_counted)
{
    first = (Log){.hurry = true};
    const VoxlimeSettings settings = voxlime_default_settings();
    VoxlimeAnalyser *analyser = voxlime_analyser_new(
        RATE, cnn, &settings,
        (VoxlimeListener){.user = &first, .record = keep, .skip = hurry, .preview = count_preview}, nullptr);
    voxlime_analyser_begin(analyser, 0);
    assert_true(voxlime_analyser_feed(analyser, sound, LENGTH, nullptr));
    assert_true(first.counts[VOXLIME_RECORD_DECISION] > (5 - VOXLIME_SECONDS_AFTER) / VOXLIME_DECISION_SECONDS);
    assert_true(voxlime_analyser_finish(analyser, nullptr));
    assert_memory_equal(first.counts, ((int[]){1, DECISIONS, DECISIONS, 0, 1}), sizeof first.counts);
    assert_int_equal(first.skipped, 20);
    assert_int_equal(first.previews, DECISIONS);
    voxlime_analyser_free(analyser);
}

TEST(settings_change_in_mid_pass_and_bad_ones_are_refused)
{
    VoxlimeSettings settings = sparing_settings();
    VoxlimeAnalyser *analyser = analyser_for(&first, cnn, settings);
    voxlime_analyser_begin(analyser, 0);
    assert_true(voxlime_analyser_feed(analyser, sound, LENGTH / 2, nullptr));
    settings.kind = VOXLIME_SPECTRAL;
    assert_true(voxlime_analyser_configure(analyser, cnn, &settings, nullptr));
    assert_true(voxlime_grid_parse("1x81", &settings.grid, nullptr));
    assert_false(voxlime_analyser_configure(analyser, cnn, &settings, nullptr));
    assert_true(voxlime_analyser_feed(analyser, sound + LENGTH / 2, LENGTH / 2, nullptr));
    assert_true(voxlime_analyser_finish(analyser, nullptr));
    voxlime_analyser_free(analyser);
    assert_non_null(strstr(first.lines[10][VOXLIME_RECORD_EXPLANATION], "time-frequency"));
    assert_non_null(strstr(first.lines[30][VOXLIME_RECORD_EXPLANATION], "spectral"));
    run(&second, cnn, sound, 0, LENGTH, 5000);
    for (int decision = 0; decision < DECISIONS; ++decision)
        assert_string_equal(first.lines[decision][VOXLIME_RECORD_DECISION],
                            second.lines[decision][VOXLIME_RECORD_DECISION]);
}

static VoxlimeMoment *moment_of(Log *log, VoxlimeSettings settings, int64_t decision)
{
    static VoxlimeMoment moment;
    VoxlimeAnalyser *analyser = analyser_for(log, cnn, settings);
    assert_true(voxlime_analyser_moment(analyser, sound, LENGTH, 0, decision, &moment, nullptr));
    voxlime_analyser_free(analyser);
    return &moment;
}

TEST(a_moment_is_the_record_that_a_whole_pass_gives)
{
    run(&first, cnn, sound, 0, LENGTH, 5000);
    for (int decision = 0; decision < DECISIONS; decision += 30) {
        keep(&second, &moment_of(&second, sparing_settings(), decision)->record);
        assert_string_equal(first.lines[decision][VOXLIME_RECORD_EXPLANATION],
                            second.lines[decision][VOXLIME_RECORD_EXPLANATION]);
    }
}

TEST(misuse_is_an_error)
{
    const VoxlimeSettings settings = voxlime_default_settings();
    VoxlimeError errors[6] = {};
    assert_null(voxlime_analyser_new(RATE, nullptr, &settings, (VoxlimeListener){}, &errors[0]));
    assert_null(voxlime_analyser_new(RATE, cnn, nullptr, (VoxlimeListener){}, &errors[1]));
    VoxlimeAnalyser *analyser = voxlime_analyser_new(RATE, cnn, &settings, (VoxlimeListener){}, nullptr);
    voxlime_analyser_begin(analyser, 0);
    assert_false(voxlime_analyser_feed(analyser, sound, LENGTH, &errors[2]));
    voxlime_analyser_free(analyser);
    analyser = analyser_for(&first, cnn, settings);
    assert_false(voxlime_analyser_feed(analyser, sound, LENGTH, &errors[3]));
    voxlime_analyser_begin(analyser, 0);
    assert_false(voxlime_analyser_feed(analyser, nullptr, 1, &errors[4]));
    assert_true(voxlime_analyser_finish(analyser, nullptr));
    assert_false(voxlime_analyser_finish(analyser, &errors[5]));
    voxlime_analyser_free(analyser);
    for (size_t i = 0; i < COUNT_OF(errors); ++i)
        assert_int_equal(errors[i].status, VOXLIME_INVALID_ARGUMENT);
    assert_memory_equal(first.counts, ((int[]){1, 0, 0, 0, 1}), sizeof first.counts);
}

TEST(silence_after_sound_names_no_component)
{
    const VoxlimeExplanation *fit =
        &moment_of(&first, voxlime_default_settings(), DECISIONS + 8)->record.explanation.fit;
    assert_int_equal(fit->supporting.count + fit->opposing.count, 0);
    assert_all_near(fit->weights, (float[24]){}, 24, 0);
    assert_near(fit->r2, 1, 0);
}

TEST(agreement_is_the_share_of_salient_cells_in_supporting_blocks)
{
    VoxlimeSettings settings = voxlime_default_settings();
    settings.fill = VOXLIME_FILL_WINDOW_MEAN;
    VoxlimeMoment *moment = moment_of(&first, settings, 10);
    moment->record.explanation.fit.supporting = (VoxlimeRanking){.count = 1, .components = {5}};
    static float saliency[VOXLIME_WINDOW_FRAMES][VOXLIME_BANDS] = {
        [0][0] = -9, [18][20] = 1, [19][20] = 2, [20][25] = 0.9F, [37][39] = 1, [37][40] = 1.5F, [38][39] = 1};
    assert_near(voxlime_agreement(moment, (float *)saliency), 2.0 / 5, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_cover_the_input_whatever_the_block_sizes),
        cmocka_unit_test(silence_around_a_pass_and_bad_samples_change_nothing),
        cmocka_unit_test(a_pass_begun_later_agrees_once_it_has_its_context),
        cmocka_unit_test(in_a_hurry_decisions_go_on_and_skips_are_counted),
        cmocka_unit_test(settings_change_in_mid_pass_and_bad_ones_are_refused),
        cmocka_unit_test(a_moment_is_the_record_that_a_whole_pass_gives),
        cmocka_unit_test(misuse_is_an_error),
        cmocka_unit_test(silence_after_sound_names_no_component),
        cmocka_unit_test(agreement_is_the_share_of_salient_cells_in_supporting_blocks),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
