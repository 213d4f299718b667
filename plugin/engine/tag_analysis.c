// SPDX-License-Identifier: GPL-3.0-or-later
// Runs the tagger on the last 30 seconds of input, on the analysis thread.
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "plugin/engine/worker.h"

constexpr uint32_t WINDOW_SECONDS = 30;
/// Each result reads the whole window again, since tempo and loudness are properties of all of it.
constexpr uint32_t HOP_SECONDS = 5;
constexpr double MAX_BACKLOG_SECONDS = HOP_SECONDS;
constexpr uint32_t EXPLAINED_TAG_COUNT = 5;

static const struct {
    uint32_t port;
    VoxlimeFeature feature;
} feature_ports[] = {
    {PORT_DANCEABILITY, VOXLIME_DANCEABILITY},         {PORT_ONSET_RATE, VOXLIME_ONSET_RATE},
    {PORT_BEATS_LOUDNESS, VOXLIME_BEATS_LOUDNESS},     {PORT_DYNAMICS, VOXLIME_DYNAMIC_COMPLEXITY},
    {PORT_CENTROID, VOXLIME_SPECTRAL_CENTROID},        {PORT_COMPLEXITY, VOXLIME_SPECTRAL_COMPLEXITY},
    {PORT_CHORD_CHANGES, VOXLIME_CHORDS_CHANGES_RATE},
};
constexpr size_t FEATURE_PORT_COUNT = sizeof feature_ports / sizeof *feature_ports;

typedef struct {
    AnalysisContext context;
    VoxlimeTagger *tagger; ///< Created on first use, like the extractor.
    VoxlimeExtractor *extractor;
    Pass pass;     ///< The position of the next sample.
    float *window; ///< A ring buffer.
    size_t capacity;
    uint64_t sample_count; ///< Samples since the window was emptied.
    uint64_t tagged_sample_count;
    VoxlimeFeatures features;
    VoxlimeTags tags;
} TagAnalysis;

/// Takes ownership of `tagger`, which may be null.
static bool set_tagger(TagAnalysis *tagging, VoxlimeTagger *tagger, VoxlimeError *error)
{
    if (!tagger)
        return false;
    VoxlimeFeatureSet required_features = voxlime_tagger_needs(tagger);
    for (size_t i = 0; i < FEATURE_PORT_COUNT; ++i)
        required_features |= VOXLIME_FEATURE(feature_ports[i].feature);
    VoxlimeExtractor *extractor = voxlime_extractor_new(tagging->context.rate, required_features, error);
    if (!extractor) {
        voxlime_tagger_free(tagger);
        return false;
    }
    voxlime_tagger_free(tagging->tagger);
    voxlime_extractor_free(tagging->extractor);
    tagging->tagger = tagger;
    tagging->extractor = extractor;
    return true;
}

static bool set_parameter(void *analysis, [[maybe_unused]] Parameter parameter, const char *path, VoxlimeError *error)
{
    return set_tagger(analysis, *path ? voxlime_tagger_load(path, error) : voxlime_tagger_builtin(error), error);
}

static size_t get_window_length(const TagAnalysis *tagging)
{
    return MIN(tagging->sample_count, tagging->capacity);
}

/// Returns false if the backlog made it skip the window, or on an error, which it publishes.
static bool extract_window(TagAnalysis *tagging)
{
    VoxlimeError error;
    bool ok = tagging->tagger || set_tagger(tagging, voxlime_tagger_builtin(&error), &error);
    if (ok)
        voxlime_extractor_reset(tagging->extractor);
    for (uint64_t position = tagging->sample_count - get_window_length(tagging);
         ok && position < tagging->sample_count;) {
        if (worker_should_skip(tagging->context.worker, MAX_BACKLOG_SECONDS))
            return false;
        const size_t start = position % tagging->capacity;
        const size_t count =
            MIN(MIN(tagging->sample_count - position, tagging->capacity - start), tagging->context.rate);
        ok = voxlime_extractor_feed(tagging->extractor, tagging->window + start, count, &error);
        position += count;
    }
    if (!ok)
        publisher_set_error(tagging->context.publisher, ERROR_ANALYSIS, nullptr, error.message);
    return ok;
}

static float get_tag_probability(const VoxlimeTags *tags, const char *name)
{
    for (uint32_t i = 0; i < tags->tag_count; ++i)
        if (strcmp(tags->tags[i].name, name) == 0)
            return tags->tags[i].probability;
    return 0;
}

static void update_meters(TagAnalysis *tagging)
{
    const VoxlimeTags *tags = &tagging->tags;
    const bool has_tags = tags->group_count > 0;
    Meters *meters = publisher_edit_meters(tagging->context.publisher);
    meters->clock = tagging->pass.clock;
    meters->has_result = true;
    meters->values[PORT_HEARD] = has_tags ? (float)get_window_length(tagging) / (float)tagging->context.rate : 0;
    for (size_t i = 0; i < FEATURE_PORT_COUNT; ++i) {
        const float value = has_tags ? (float)tagging->features.values[feature_ports[i].feature] : 0;
        meters->values[feature_ports[i].port] = port_clamp(port_get_info(&tags_ports, feature_ports[i].port), value);
    }
    for (size_t i = 0; i < PORT_GENRE_COUNT + VOXLIME_MOODS; ++i)
        meters->values[PORT_GENRES + i] = get_tag_probability(tags, port_tag_names[i]);
    meters->values[PORT_GENRE_ELECTRONIC] = get_tag_probability(tags, "electronic");
    meters->values[PORT_TEMPO] = port_clamp(port_get_info(&tags_ports, PORT_TEMPO), tags->tempo.bpm);
    meters->values[PORT_TEMPO_CONFIDENCE] = tags->tempo.confidence;
    meters->values[PORT_KEY] = tags->key.confidence > 0 ? 1 + tags->key.tonic + 12 * tags->key.minor : 0;
    meters->values[PORT_KEY_CONFIDENCE] = tags->key.confidence;
    if (has_tags)
        publisher_set_status(tagging->context.publisher, STATUS_MODEL_NAME, tags->groups[0].model.name);
}

static void compute_tags(TagAnalysis *tagging)
{
    tagging->tagged_sample_count = tagging->sample_count;
    if (!extract_window(tagging))
        return;
    VoxlimeError error;
    VoxlimeTags *tags = &tagging->tags;
    if (!voxlime_extractor_finish(tagging->extractor, &tagging->features, &error) ||
        !voxlime_tag_features(tagging->tagger, &tagging->features, tags, &error)) {
        memset(tags, 0, sizeof *tags);
        snprintf(tags->message, sizeof tags->message, "%s", error.message);
    }
    tags->end = (double)tagging->pass.position / tagging->context.rate;
    tags->start = tags->end - (double)get_window_length(tagging) / tagging->context.rate;
    update_meters(tagging);
    char *line = voxlime_tags_to_json(tags, nullptr, EXPLAINED_TAG_COUNT, &error);
    if (line)
        publisher_send_record(tagging->context.publisher, line, tagging->pass.position, false);
    else
        publisher_set_error(tagging->context.publisher, ERROR_ANALYSIS, nullptr, error.message);
    free(line);
}

/// A loop that is shorter than the window should fill it, so a jump while rolling does not empty it.
static void begin(void *analysis, const Pass *pass)
{
    TagAnalysis *tagging = analysis;
    const bool is_loop =
        pass->after_jump && pass->transport == TRANSPORT_ROLLING && tagging->pass.transport == TRANSPORT_ROLLING;
    if (!is_loop)
        tagging->sample_count = tagging->tagged_sample_count = 0;
    tagging->pass = *pass;
}

static void feed(void *analysis, const float *mono, size_t count)
{
    TagAnalysis *tagging = analysis;
    const size_t hop = (size_t)HOP_SECONDS * tagging->context.rate;
    while (count > 0) {
        // The window is a whole number of hops, so a segment that ends by the next hop never wraps.
        const size_t copied_count = MIN(count, hop - tagging->sample_count % hop);
        memcpy(tagging->window + tagging->sample_count % tagging->capacity, mono, copied_count * sizeof *mono);
        tagging->sample_count += copied_count;
        tagging->pass.position += (int64_t)copied_count;
        tagging->pass.clock += copied_count;
        mono += copied_count;
        count -= copied_count;
        if (tagging->sample_count % hop == 0)
            compute_tags(tagging);
    }
}

/// Tags the remainder if it lasts at least 1 s. A host's latency probe is shorter, and must produce no record.
static void finish(void *analysis)
{
    TagAnalysis *tagging = analysis;
    if (tagging->sample_count - tagging->tagged_sample_count >= tagging->context.rate)
        compute_tags(tagging);
}

static void destroy(void *analysis)
{
    TagAnalysis *tagging = analysis;
    voxlime_extractor_free(tagging->extractor);
    voxlime_tagger_free(tagging->tagger);
    free(tagging->window);
    free(tagging);
}

static void *create(AnalysisContext context)
{
    static_assert(WINDOW_SECONDS % HOP_SECONDS == 0);
    TagAnalysis *tagging = calloc(1, sizeof *tagging);
    if (!tagging)
        return nullptr;
    tagging->context = context;
    tagging->capacity = (size_t)WINDOW_SECONDS * context.rate;
    tagging->window = calloc(tagging->capacity, sizeof *tagging->window);
    if (tagging->window)
        return tagging;
    destroy(tagging);
    return nullptr;
}

const AnalysisClass tag_analysis = {
    .ports = &tags_ports,
    .parameter_count = PARAMETER_MODEL + 1,
    .create = create,
    .destroy = destroy,
    .set_parameter = set_parameter,
    .begin = begin,
    .feed = feed,
    .finish = finish,
};
