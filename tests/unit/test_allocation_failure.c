// SPDX-License-Identifier: GPL-3.0-or-later
// Runs each job of the public interface again and again, failing its first allocation, then its second, and so on.
// The linker routes the library's allocations through here (see mk/robustness.mk).
#include <errno.h>
#include <jansson.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/random.h"
#include "tests/support/check.h"
#include "tests/support/records.h"

constexpr uint32_t RATE = 16000;

static _Atomic long allocations, failing_allocation, live;
static float noise[4 * RATE];
static VoxlimeModel *models[VOXLIME_DETECTOR_COUNT];
static VoxlimeTags tags;

static bool should_fail(void)
{
    if (++allocations != failing_allocation)
        return false;
    errno = ENOMEM;
    return true;
}

static void *count_allocation(void *memory)
{
    live += memory != nullptr;
    return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
#define WRAP(result, name, parameters) \
    result __real_##name parameters;   \
    result __wrap_##name parameters;   \
    result __wrap_##name parameters

WRAP(void *, malloc, (size_t size))
{
    return should_fail() ? nullptr : count_allocation(__real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return should_fail() ? nullptr : count_allocation(__real_calloc(count, size));
}

WRAP(void *, realloc, (void *memory, size_t size))
{
    return should_fail() ? nullptr : memory ? __real_realloc(memory, size) : count_allocation(__real_malloc(size));
}

WRAP(void *, reallocarray, (void *memory, size_t count, size_t size))
{
    return __wrap_realloc(memory, count * size);
}

WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t size))
{
    return should_fail() || __real_posix_memalign(memory, alignment, size) != 0 || !count_allocation(*memory) ? ENOMEM
                                                                                                              : 0;
}

WRAP(char *, strdup, (const char *text))
{
    return should_fail() ? nullptr : count_allocation(__real_strdup(text));
}

/// Only FFTW calls this, and it aborts when memory runs out.
WRAP(void *, memalign, (size_t alignment, size_t size))
{
    return count_allocation(__real_memalign(alignment, size));
}

WRAP(void, free, (void *memory))
{
    live -= memory != nullptr;
    __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier)

/// Jansson's lexer drops a character when its buffer cannot grow, and notices only if its next allocation fails too.
/// So for Jansson, memory that has run out stays out.
static void *allocate_json(size_t size)
{
    return failing_allocation && allocations >= failing_allocation ? nullptr : __wrap_malloc(size);
}

/// `job` must succeed, or fail with a cause; either way it must free all that it took.
static void fail_each_allocation(bool (*job)(int variant, VoxlimeError *error), int variant)
{
    failing_allocation = 0;
    assert_true(job(variant, nullptr)); // FFTW's planner keeps what it learns on a first run.
    for (long nth = 1;; ++nth) {
        VoxlimeError error = {};
        allocations = live = 0;
        failing_allocation = nth;
        const bool succeeded = job(variant, &error);
        failing_allocation = 0;
        if (live != 0 || (!succeeded && !error.message[0]))
            fail_msg("variant %d, allocation %ld: %ld blocks leaked, cause \"%s\"", variant, nth, live, error.message);
        if (allocations < nth) {
            assert_true(succeeded && nth > 1);
            return;
        }
    }
}

static bool load_model(int detector, VoxlimeError *error)
{
    VoxlimeModel *model = voxlime_model_builtin(detector, error);
    const bool loaded = model;
    voxlime_model_free(model);
    return loaded;
}

static void ignore_record(void *, const VoxlimeRecord *)
{
}

static bool analyse(int detector, VoxlimeError *error)
{
    VoxlimeSettings settings = voxlime_default_settings();
    settings.samples = VOXLIME_MIN_SAMPLES;
    settings.kind = VOXLIME_SPECTRAL;
    VoxlimeAnalyser *analyser =
        voxlime_analyser_new(RATE, models[detector], &settings, (VoxlimeListener){.record = ignore_record}, error);
    if (!analyser)
        return false;
    // After a change of settings fails, the analyser must still work as it did.
    settings.kind = VOXLIME_TEMPORAL;
    settings.selection = VOXLIME_SELECT_FORWARD;
    const bool configured = voxlime_analyser_configure(analyser, models[VOXLIME_TREE], &settings, error);
    voxlime_analyser_begin(analyser, 0);
    const bool fed = voxlime_analyser_feed(analyser, noise, RATE / 10, error);
    const bool finished = voxlime_analyser_finish(analyser, error);
    voxlime_analyser_free(analyser);
    assert_true(configured || (fed && finished));
    return configured && fed && finished;
}

static bool use_buffers(int, VoxlimeError *error)
{
    static float out[COUNT_OF(noise)];
    const VoxlimeRecord record = explanation_record(0);
    return voxlime_resample(noise, 1000, 44100, VOXLIME_RATE, out, error) &&
           voxlime_resample(noise, 1000, 44101, VOXLIME_RATE, out, error) &&
           voxlime_spectrogram(noise, 1000, out, error) && voxlime_log_mel(noise, 1000, out, error) &&
           voxlime_audition_render(&record, VOXLIME_PART_REST, RATE, 2, 0, out, 500, error) &&
           voxlime_saliency(models[VOXLIME_CNN], noise, VOXLIME_SALIENCY_GRADIENT, out, error);
}

static bool pass_record(int type, VoxlimeError *error)
{
    VoxlimeRecord record =
        type == VOXLIME_RECORD_EXPLANATION ? explanation_record(1) : random_record(type, &(uint64_t){1});
    char line[VOXLIME_MAX_RECORD_BYTES];
    char again[VOXLIME_MAX_RECORD_BYTES];
    const size_t length = voxlime_record_format(&record, line, error);
    if (!length || !voxlime_record_parse(line, length, &record, error) || !voxlime_record_format(&record, again, error))
        return false;
    assert_string_equal(again, line);
    return true;
}

static bool write_regions(int, VoxlimeError *error)
{
    VoxlimeRegions regions = {};
    bool added = true;
    for (int i = 0; added && i < 200; ++i) {
        const VoxlimeRecord record = decision_record(i, 0.5F, i % 2);
        added = voxlime_regions_add(&regions, &record, error);
    }
    voxlime_regions_release(&regions);
    VoxlimeOutput *output = added ? voxlime_output_open("/dev/null", VOXLIME_OUTPUT_REPLACE, error) : nullptr;
    return output && voxlime_output_commit(output, error);
}

static size_t read_noise(void *user, float *mono, size_t count)
{
    size_t *done = user;
    count = MIN((int64_t)count, (int64_t)(COUNT_OF(noise) - *done));
    memcpy(mono, noise + *done, count * sizeof *mono);
    *done += count;
    return count;
}

static bool extract_features(int threads, VoxlimeError *error)
{
    VoxlimeExtractor *extractor = voxlime_extractor_new(
        RATE, (VOXLIME_ALL_FEATURES | VOXLIME_CHORDS) & ~VOXLIME_FEATURE(VOXLIME_VOCAL_INSTRUMENTAL), error);
    const bool extracted = extractor && voxlime_extractor_read(extractor, read_noise, &(size_t){0}, threads, error) &&
                           voxlime_extractor_finish(extractor, &(VoxlimeFeatures){}, error);
    voxlime_extractor_free(extractor);
    return extracted;
}

static bool tag(int, VoxlimeError *error)
{
    VoxlimeTagger *tagger = voxlime_tagger_load("models/genre.safetensors", error);
    const bool tagged = tagger && voxlime_tag(tagger, (double[VOXLIME_FEATURE_COUNT]){}, &tags, error);
    voxlime_tagger_free(tagger);
    return tagged;
}

static bool pass_tags(int, VoxlimeError *error)
{
    static VoxlimeTags again;
    char *line = voxlime_tags_to_json(&tags, "song.wav", 1, error);
    const bool passed = line && voxlime_tags_from_json(line, strlen(line), &again, error);
    free(line);
    return passed;
}

TEST(models_and_analysers)
{
    for (int detector = 0; detector < VOXLIME_DETECTOR_COUNT; ++detector) {
        fail_each_allocation(load_model, detector);
        fail_each_allocation(analyse, detector);
    }
}

TEST(whole_buffers)
{
    fail_each_allocation(use_buffers, 0);
}

TEST(records_and_regions)
{
    for (int type = 0; type <= VOXLIME_RECORD_END; ++type)
        fail_each_allocation(pass_record, type);
    fail_each_allocation(write_regions, 0);
}

TEST(features_and_tags)
{
    fail_each_allocation(extract_features, 1);
    fail_each_allocation(extract_features, 2);
    fail_each_allocation(tag, 0);
    fail_each_allocation(pass_tags, 0);
}

int main(void)
{
    json_set_alloc_funcs(allocate_json, free);
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(noise); ++i)
        noise[i] = random_signed(&random);
    for (int detector = 0; detector < VOXLIME_DETECTOR_COUNT; ++detector)
        models[detector] = voxlime_model_builtin(detector, nullptr);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(models_and_analysers),
        cmocka_unit_test(whole_buffers),
        cmocka_unit_test(records_and_regions),
        cmocka_unit_test(features_and_tags),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
