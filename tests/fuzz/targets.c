// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/fuzz/targets.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "tests/support/records.h"

static VoxlimeError error;

static void require(bool condition, const char *invariant)
{
    if (condition)
        return;
    (void)fprintf(stderr, "invariant violated: %s (%s)\n", invariant, error.message);
    abort();
}

/// The path of a file in memory, which holds these bytes until the next call.
static const char *write_memory_file(const uint8_t *bytes, size_t size)
{
    static int file;
    static char path[32];
    if (!path[0])
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file = memfd_create("input", 0));
    require(pwrite(file, bytes, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0, "the input is written");
    return path;
}

static FILE *get_null_stream(void)
{
    static FILE *stream;
    if (!stream)
        stream = fopencookie(nullptr, "w", (cookie_io_functions_t){});
    return stream;
}

static void check_line(const VoxlimeRecord *record)
{
    char line[VOXLIME_MAX_RECORD_BYTES];
    const size_t length = voxlime_record_format(record, line, &error);
    require(length && voxlime_record_parse(line, length, &(VoxlimeRecord){}, &error), "a record can be read back");
}

static bool can_explain(const VoxlimeModel *model)
{
    static float noise[VOXLIME_RATE];
    static VoxlimeMoment moment;
    uint64_t random = 1;
    for (size_t i = 0; noise[COUNT_OF(noise) - 1] == 0; ++i)
        noise[i] = random_signed(&random);
    VoxlimeSettings settings = voxlime_default_settings();
    settings.samples = VOXLIME_MIN_SAMPLES;
    VoxlimeAnalyser *analyser = voxlime_analyser_new(VOXLIME_RATE, model, &settings, (VoxlimeListener){}, &error);
    const bool explained = analyser && voxlime_analyser_moment(analyser, noise, COUNT_OF(noise), 0, 4, &moment, &error);
    if (explained)
        check_line(&moment.record);
    voxlime_analyser_free(analyser);
    return explained;
}

static bool accepts_model(const uint8_t *bytes, size_t size)
{
    VoxlimeModel *model = voxlime_model_parse(bytes, size, &error);
    const bool accepted = model && can_explain(model);
    voxlime_model_free(model);
    return accepted;
}

static void check_tags(const VoxlimeTags *tags)
{
    static VoxlimeTags again;
    char *line = voxlime_tags_to_json(tags, nullptr, VOXLIME_MAX_TAGS, &error);
    require(!line || voxlime_tags_from_json(line, strlen(line), &again, &error), "tags can be read back");
    free(line);
}

static bool accepts_tagger(const uint8_t *bytes, size_t size)
{
    static VoxlimeTags tags;
    VoxlimeTagger *tagger = voxlime_tagger_load(write_memory_file(bytes, size), &error);
    const bool accepted = tagger && voxlime_tag_features(tagger, &(VoxlimeFeatures){}, &tags, &error);
    if (accepted)
        check_tags(&tags);
    voxlime_tagger_free(tagger);
    return accepted;
}

static bool accepts_tags(const uint8_t *bytes, size_t size)
{
    static VoxlimeTags tags;
    const bool accepted = voxlime_tags_from_json((const char *)bytes, size, &tags, &error);
    if (accepted)
        check_tags(&tags);
    return accepted;
}

static bool use_record(void *regions, const VoxlimeRecord *record, const char *, size_t, VoxlimeError *cause)
{
    char text[VOXLIME_MAX_RECORD_BYTES];
    require(voxlime_record_format(record, text, &error) > 0, "an accepted record can be written");
    if (record->type == VOXLIME_RECORD_EXPLANATION) {
        float samples[64] = {1};
        voxlime_record_sentence(record, 0, text);
        (void)voxlime_audition_render(record, VOXLIME_PART_REST, VOXLIME_MIN_RATE, 1,
                                      (int64_t)record->time * VOXLIME_MIN_RATE, samples, COUNT_OF(samples), nullptr);
    }
    return voxlime_regions_add(regions, record, cause);
}

static bool accepts_log(const uint8_t *bytes, size_t size)
{
    FILE *stream = fopen(write_memory_file(bytes, size), "r");
    VoxlimeRegions regions = {};
    const bool accepted = stream && voxlime_log_read(stream, use_record, &regions, &(bool){}, &error);
    for (size_t i = 0; i < regions.count; ++i)
        require(regions.items[i].start >= 0 && regions.items[i].start < regions.items[i].end, "a region has a length");
    voxlime_regions_write_labels(&regions, get_null_stream());
    voxlime_regions_write_markers(&regions, get_null_stream());
    voxlime_regions_release(&regions);
    require(stream && fclose(stream) == 0, "the input opens");
    return accepted;
}

static bool accepts_labels(const uint8_t *bytes, size_t size)
{
    VoxlimeLabels labels;
    const bool accepted = voxlime_labels_load(write_memory_file(bytes, size), &labels, &error);
    for (size_t i = 0; accepted && i < labels.count; ++i)
        require(labels.voice[i].start > (i ? labels.voice[i - 1].end : -1) &&
                    labels.voice[i].end > labels.voice[i].start,
                "labels are in order");
    voxlime_labels_release(&labels);
    return accepted;
}

static bool accepts_grid(const uint8_t *bytes, size_t size)
{
    VoxlimeRecord record = header_record(0);
    char *text = strndup((const char *)bytes, size);
    const bool accepted = voxlime_grid_parse(text, &record.settings.grid, &error);
    free(text);
    if (accepted)
        check_line(&record);
    return accepted;
}

const FuzzTarget fuzz_targets[] = {
    {"model", seed_model, 4, accepts_model},
    {"tagger", seed_tagger, 1, accepts_tagger},
    {"log", seed_log, 2, accepts_log},
    {"tags", seed_tags, 2, accepts_tags},
    {"labels", seed_labels, 2, accepts_labels},
    {"grid", seed_grid, 3, accepts_grid},
    {},
};
