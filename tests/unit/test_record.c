// SPDX-License-Identifier: GPL-3.0-or-later
#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tests/support/check.h"
#include "tests/support/records.h"

// As the first release wrote it. Every later one must read it.
static const char version_1_explanation[] =
    "{\"type\":\"explanation\",\"time\":12.85714,\"position\":567000,\"probability\":0.94,\"voice\":true,"
    "\"samples\":4,\"weights\":[0.5,-0.25],\"intercept\":0.1,\"r2\":0.9,\"mask\":[0],\"drop\":0.4,\"opposing\":[1],"
    "\"opposing_drop\":-0.05,\"edges_seconds\":[12.03571,13.67857],\"edges_hertz\":[27.5,1800.0,8000.0],"
    "\"model\":{\"name\":\"voice\",\"checksum\":\"0123456789abcdef\"},\"settings\":{\"detector\":\"cnn\","
    "\"kind\":\"spectral\",\"fill\":\"trailing-mean\",\"sampler\":\"coded\",\"selection\":\"highest\",\"samples\":1024,"
    "\"top\":3,\"seed\":1,\"explain_every\":2,\"threshold\":0.5,\"grid\":\"1x2\"}}";

static void assert_same_ranking(const VoxlimeRanking *got, const VoxlimeRanking *want)
{
    assert_int_equal(got->count, want->count);
    assert_memory_equal(got->components, want->components, sizeof got->components);
    assert_near(got->drop, want->drop, 1e-6);
}

static void assert_same_explanation(const VoxlimeRecord *got, const VoxlimeRecord *want)
{
    const VoxlimeExplanation *fit = &want->explanation.fit;
    const VoxlimeEdges *edges = &want->explanation.edges;
    assert_int_equal(got->explanation.fit.components, fit->components);
    assert_all_near(got->explanation.fit.weights, fit->weights, fit->components, 1e-6);
    assert_near(got->explanation.fit.probability, fit->probability, 1e-6);
    assert_near(got->explanation.fit.intercept, fit->intercept, 1e-6);
    assert_near(got->explanation.fit.r2, fit->r2, 1e-6);
    assert_same_ranking(&got->explanation.fit.supporting, &fit->supporting);
    assert_same_ranking(&got->explanation.fit.opposing, &fit->opposing);
    assert_all_near(got->explanation.edges.seconds, edges->seconds, edges->time_blocks + 1, 1e-5);
    assert_all_near(got->explanation.edges.hertz, edges->hertz, edges->band_blocks + 1, 0.01);
    assert_true(voxlime_settings_equal(&got->settings, &want->settings));
    assert_int_equal(got->detector, want->detector);
    assert_string_equal(got->model.name, want->model.name);
}

TEST(any_record_survives_its_line)
{
    uint64_t random = 1;
    for (int i = 0; i < 1000; ++i) {
        const VoxlimeRecord want = random_record(i % (VOXLIME_RECORD_END + 1), &random);
        VoxlimeRecord got = {};
        VoxlimeError error;
        char line[VOXLIME_MAX_RECORD_BYTES];
        char again[VOXLIME_MAX_RECORD_BYTES];
        const size_t length = voxlime_record_format(&want, line, &error);
        if (!length || !voxlime_record_parse(line, length, &got, &error))
            fail_msg("%s: %s", error.message, line);
        assert_int_equal(voxlime_record_format(&got, again, nullptr), length);
        assert_string_equal(again, line);
        assert_near(got.time, want.time, 1e-5);
        assert_int_equal(got.position, want.position);
        if (want.type == VOXLIME_RECORD_EXPLANATION)
            assert_same_explanation(&got, &want);
        for (int frame = 0; want.type == VOXLIME_RECORD_MEL && frame < VOXLIME_DECISION_FRAMES; ++frame)
            assert_all_near(got.mel[frame], want.mel[frame], VOXLIME_BANDS, 0.0501);
    }
}

TEST(version_1_still_opens)
{
    VoxlimeRecord record;
    assert_true(voxlime_record_parse(version_1_explanation, strlen(version_1_explanation), &record, nullptr));
    assert_int_equal(record.settings.kind, VOXLIME_SPECTRAL);
    assert_near(record.explanation.fit.weights[1], -0.25, 0);
    char line[VOXLIME_MAX_RECORD_BYTES];
    voxlime_record_format(&record, line, nullptr);
    assert_string_equal(line, version_1_explanation);
}

TEST(a_bad_field_is_refused_by_name)
{
    static const struct {
        const char *good, *bad, *cause;
    } cases[] = {
        {"explanation", "guess", "\"type\""},
        {"12.85714", "1e300", "\"time\""},
        {"567000", "0.5", "\"position\""},
        {"0.94", "1.01", "\"probability\""},
        {"0.94", "NaN", "JSON"},
        {"true", "1", "\"voice\""},
        {"[0.5,-0.25]", "[0.5]", "\"weights\""},
        {"[0.5,-0.25]", "[0.5,\"x\"]", "\"weights\""},
        {"[0],", "[2],", "\"mask\""},
        {"[1],", "[-1],", "\"opposing\""},
        {"13.67857", "12.03571", "\"edges_seconds\""},
        {"1800.0", "9000", "\"edges_hertz\""},
        {"0123456789abcdef", "0123456789abcdef0", "\"checksum\""},
        {"cnn", "svm", "\"detector\""},
        {"1x2", "1x", "\"grid\""},
        {"\"explanation\"", "\"header\",\"version\":2", "newer"},
        {"\"explanation\"", "\"mel\",\"frames\":\"AAAA\"", "\"frames\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        const char *match = strstr(version_1_explanation, cases[i].good);
        char line[VOXLIME_MAX_RECORD_BYTES];
        const int length = sprintf(line, "%.*s%s%s", (int)(match - version_1_explanation), version_1_explanation,
                                   cases[i].bad, match + strlen(cases[i].good));
        VoxlimeError error = {};
        if (voxlime_record_parse(line, length, &(VoxlimeRecord){}, &error) || !strstr(error.message, cases[i].cause))
            fail_msg("%s gave \"%s\"", cases[i].bad, error.message);
    }
}

TEST(a_number_that_json_lacks_is_an_error)
{
    char line[VOXLIME_MAX_RECORD_BYTES];
    VoxlimeRecord record = explanation_record(1);
    record.explanation.fit.weights[5] = NAN;
    assert_int_equal(voxlime_record_format(&record, line, nullptr), 0);
}

TEST(a_released_log_is_read_without_loss)
{
    FILE *log = fopen("tests/data/log-v1.jsonl", "r");
    if (!log)
        abort();
    int counts[VOXLIME_RECORD_END + 1] = {};
    static char line[VOXLIME_MAX_RECORD_BYTES];
    static char rewritten[VOXLIME_MAX_RECORD_BYTES];
    while (fgets(line, sizeof line, log)) {
        VoxlimeRecord record;
        line[strcspn(line, "\n")] = '\0';
        assert_true(voxlime_record_parse(line, strlen(line), &record, nullptr));
        assert_true(voxlime_record_format(&record, rewritten, nullptr) > 0);
        // A header names the release that writes it.
        const char *start = record.type == VOXLIME_RECORD_HEADER ? "\"rate\"" : "{";
        assert_string_equal(strstr(rewritten, start), strstr(line, start));
        ++counts[record.type];
    }
    assert_int_equal(fclose(log), 0);
    assert_memory_equal(counts, ((int[]){1, 39, 39, 20, 1}), sizeof counts);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C library's, which core/base/json_locale.c wraps.
struct lconv *__real_localeconv(void);

static void *call_localeconv(void *is_done)
{
    while (!atomic_load((atomic_bool *)is_done))
        (void)*(char *volatile *)&__real_localeconv()->decimal_point;
    const bool has_comma = *__real_localeconv()->decimal_point == ',';
    return has_comma ? is_done : nullptr;
}

TEST(another_threads_decimal_comma_does_not_reach_json)
{
    atomic_bool is_done = false;
    pthread_t thread;
    assert_non_null(setlocale(LC_ALL, "de_DE.UTF-8"));
    VoxlimeModel *model = voxlime_model_builtin(VOXLIME_CNN, nullptr);
    assert_non_null(model);
    voxlime_model_free(model);
    assert_int_equal(pthread_create(&thread, nullptr, call_localeconv, &is_done), 0);
    for (int i = 0; i < 3000; ++i) {
        VoxlimeRecord record;
        assert_true(voxlime_record_parse(version_1_explanation, strlen(version_1_explanation), &record, nullptr));
    }
    is_done = true;
    void *result = nullptr;
    pthread_join(thread, &result);
    assert_non_null(result);
    assert_non_null(setlocale(LC_ALL, "C"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_released_log_is_read_without_loss),
        cmocka_unit_test(another_threads_decimal_comma_does_not_reach_json),
        cmocka_unit_test(any_record_survives_its_line),
        cmocka_unit_test(version_1_still_opens),
        cmocka_unit_test(a_bad_field_is_refused_by_name),
        cmocka_unit_test(a_number_that_json_lacks_is_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
