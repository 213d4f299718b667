// SPDX-License-Identifier: GPL-3.0-or-later
// Chunked analysis against a single pass.
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "base/random.h"
#include "tests/support/check.h"
#include <voxlime.h>

enum { RATE = 8000, MAX_FRAMES = 32 * RATE };

static float samples[MAX_FRAMES];
static VoxlimeModel *model;
static VoxlimeSettings settings;

static void write_record(void *stream, const VoxlimeRecord *record)
{
    (void)voxlime_record_write(record, stream, nullptr);
}

static bool write_and_continue(void *stream, const VoxlimeRecord *record)
{
    return voxlime_record_write(record, stream, nullptr);
}

static char *analyse_single_pass(size_t count)
{
    char *log = nullptr;
    size_t size;
    FILE *stream = open_memstream(&log, &size);
    VoxlimeAnalyser *analyser =
        voxlime_analyser_new(RATE, model, &settings, (VoxlimeListener){stream, .record = write_record}, nullptr);
    voxlime_analyser_begin(analyser, 0);
    assert_true(voxlime_analyser_feed(analyser, samples, count, nullptr) && voxlime_analyser_finish(analyser, nullptr));
    voxlime_analyser_free(analyser);
    assert_int_equal(fclose(stream), 0);
    return log;
}

typedef struct {
    size_t position, count;
} Cursor;

static size_t read_samples(void *user, float *mono, size_t count)
{
    Cursor *cursor = user;
    count = MIN(count, cursor->count - cursor->position);
    memcpy(mono, samples + cursor->position, count * sizeof *mono);
    cursor->position += count;
    return count;
}

/// An `estimated_frames` of `count` goes through voxlime_analyse_samples().
static void assert_same_as_single_pass(size_t count, size_t estimated_frames, unsigned threads)
{
    char *expected = analyse_single_pass(count);
    char *actual = nullptr;
    size_t size;
    FILE *stream = open_memstream(&actual, &size);
    const VoxlimeAnalysis analysis = {model, &settings, threads, .user = stream, .record = write_and_continue};
    const VoxlimeAudioSource source = {RATE, (int64_t)estimated_frames, &(Cursor){0, count}, .read = read_samples};
    assert_true(estimated_frames == count ? voxlime_analyse_samples(samples, count, RATE, &analysis, nullptr)
                                          : voxlime_analyse_source(&source, &analysis, nullptr));
    assert_int_equal(fclose(stream), 0);
    assert_true(strcmp(actual, expected) == 0);
    free(actual);
    free(expected);
}

TEST(records_are_independent_of_the_thread_count)
{
    assert_same_as_single_pass(MAX_FRAMES, MAX_FRAMES, 3);
    assert_same_as_single_pass(RATE, RATE, 0);
    assert_same_as_single_pass(0, 0, 2);
}

TEST(records_are_independent_of_the_estimated_length)
{
    // The first chunk owns 79 decisions, to 10.16 s, and reads beyond them. These end around both boundaries.
    for (size_t count = 10 * RATE; count < 12 * RATE; count += RATE * 3 / 4)
        assert_same_as_single_pass(count, 20 * RATE, 2);
    assert_same_as_single_pass(MAX_FRAMES, 20 * RATE, 2);
    assert_same_as_single_pass(RATE, 0, 4);
}

static bool cancel_at_once(void *call_count, const VoxlimeRecord *)
{
    return ++*(int *)call_count < 0;
}

TEST(cancellation_and_invalid_arguments_have_a_status)
{
    int call_count = 0;
    VoxlimeAnalysis analysis = {model, &settings, 2, .user = &call_count, .record = cancel_at_once};
    VoxlimeError error;
    assert_false(voxlime_analyse_samples(samples, 20 * RATE, RATE, &analysis, &error));
    assert_int_equal(error.status, VOXLIME_CANCELLED);
    assert_int_equal(call_count, 1);
    assert_false(voxlime_analyse_samples(samples, RATE, 0, &analysis, &error));
    assert_int_equal(error.status, VOXLIME_INVALID_INPUT);
    analysis.model = nullptr;
    assert_false(voxlime_analyse_samples(samples, RATE, RATE, &analysis, &error));
    assert_int_equal(error.status, VOXLIME_INVALID_ARGUMENT);
}

int main(void)
{
    uint64_t random = 1;
    for (int i = 0; i < MAX_FRAMES; ++i)
        samples[i] = random_signed(&random) * sinf((float)i / RATE);
    model = voxlime_model_builtin(VOXLIME_CNN, nullptr);
    settings = voxlime_default_settings();
    settings.explain_every = 39;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_are_independent_of_the_thread_count),
        cmocka_unit_test(records_are_independent_of_the_estimated_length),
        cmocka_unit_test(cancellation_and_invalid_arguments_have_a_status),
    };
    const int failure_count = cmocka_run_group_tests(tests, nullptr, nullptr);
    voxlime_model_free(model);
    return failure_count;
}
