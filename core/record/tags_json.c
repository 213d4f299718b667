// SPDX-License-Identifier: GPL-3.0-or-later
// Formats and parses the tag JSON.
#include <float.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "record/line.h"

static bool ranks_before(const VoxlimeTag *a, const VoxlimeTag *b)
{
    if (a->headline != b->headline)
        return a->headline;
    return a->reliable != b->reliable ? a->reliable : a->probability > b->probability;
}

void voxlime_tags_rank(VoxlimeTags *tags)
{
    for (const VoxlimeTagGroup *group = tags->groups; group < tags->groups + tags->group_count; ++group)
        for (uint32_t tag = group->first; tag < group->first + group->count; ++tag) {
            uint32_t rank = tag;
            for (; rank > group->first && ranks_before(&tags->tags[tag], &tags->tags[tags->ranking[rank - 1]]); --rank)
                tags->ranking[rank] = tags->ranking[rank - 1];
            tags->ranking[rank] = tag;
        }
}

static json_t *pack_tag(const VoxlimeTag *tag, bool explained)
{
    json_t *reasons = json_array();
    int failures = 0;
    for (const VoxlimeReason *reason = tag->reasons; explained && reason < tag->reasons + tag->reason_count; ++reason)
        failures |=
            json_array_append_new(reasons, json_pack("{s:s, s:s, s:f, s:f}", "feature", reason->feature, "words",
                                                     reason->words, "value", reason->value, "shap", reason->shap));
    json_t *packed =
        json_pack("{s:s, s:f, s:f, s:f, s:b, s:b, s:f, s:f, s:o}", "name", tag->name, "probability", tag->probability,
                  "prior", tag->prior, "reliability", tag->reliability, "reliable", tag->reliable, "headline",
                  tag->headline, "margin", tag->margin, "base", tag->base, "reasons", reasons);
    if (!failures)
        return packed;
    json_decref(packed);
    return nullptr;
}

/// Adds the group twice: as name -> probability under its own name, and in full to `groups`.
static bool add_group(json_t *line, json_t *groups, const VoxlimeTags *tags, const VoxlimeTagGroup *group,
                      uint32_t explained)
{
    bool is_explained[VOXLIME_MAX_TAGS] = {};
    json_t *probabilities = json_object();
    json_t *details = json_array();
    int failures = json_object_get(line, group->name) != nullptr;
    for (uint32_t rank = 0; rank < group->count; ++rank) {
        const uint32_t tag = tags->ranking[group->first + rank];
        is_explained[tag] = rank < explained;
        failures |= json_object_set_new(probabilities, tags->tags[tag].name, json_real(tags->tags[tag].probability));
    }
    for (uint32_t tag = group->first; tag < group->first + group->count; ++tag)
        failures |= json_array_append_new(details, pack_tag(&tags->tags[tag], is_explained[tag]));
    failures |= json_object_set_new(line, group->name, probabilities);
    failures |=
        json_array_append_new(groups, json_pack("{s:s, s:{s:s, s:s}, s:o}", "name", group->name, "model", "name",
                                                group->model.name, "checksum", group->model.checksum, "tags", details));
    return !failures;
}

/// Never replaces a key: a custom group may be named "key" or "bpm".
static bool add_tempo_and_key(json_t *line, const VoxlimeTags *tags)
{
    const char *key_name = voxlime_key_get_name(tags->key);
    return (tags->tempo.bpm <= 0 ||
            json_object_update_missing_new(line, json_pack("{s:f, s:f}", "bpm", tags->tempo.bpm, "bpm_confidence",
                                                           tags->tempo.confidence)) == 0) &&
           (!*key_name || json_object_update_missing_new(line, json_pack("{s:s, s:f}", "key", key_name,
                                                                         "key_confidence", tags->key.confidence)) == 0);
}

/// JSON must be UTF-8. If `name` is not, its non-ASCII bytes become question marks.
static json_t *pack_name(const char *name)
{
    json_t *packed = json_string(name);
    char *plain = packed ? nullptr : strdup(name);
    if (!plain)
        return packed;
    for (char *character = plain; *character; ++character)
        *character = *character & 0x80 ? '?' : *character;
    packed = json_string(plain);
    free(plain);
    return packed;
}

char *voxlime_tags_to_json(const VoxlimeTags *tags, const char *file, uint32_t explained, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(tags, error))
        return nullptr;
    json_t *groups = json_array();
    json_t *line = json_pack("{s:s, s:i, s:o*, s:f, s:f, s:s*}", "type", "tags", "version", VOXLIME_RECORD_VERSION,
                             "file", file ? pack_name(file) : nullptr, "start", tags->start, "end", tags->end,
                             "message", *tags->message ? tags->message : nullptr);
    bool is_complete = line;
    for (uint32_t group = 0; is_complete && group < tags->group_count; ++group)
        is_complete = add_group(line, groups, tags, &tags->groups[group], explained);
    is_complete = is_complete && add_tempo_and_key(line, tags);
    is_complete &= json_object_set_new(line, "groups", groups) == 0;
    const locale_t previous = use_c_locale();
    char *text = is_complete ? json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(7)) : nullptr;
    uselocale(previous);
    json_decref(line);
    if (!text)
        voxlime_fail(error, "cannot write the tags as JSON");
    return text;
}

static bool get_text(const json_t *object, const char *key, char *text, size_t size)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && memccpy(text, value, '\0', size);
}

static bool get_number(const json_t *object, const char *key, double min, double max, float *number)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_number(value) || json_number_value(value) < min || json_number_value(value) > max)
        return false;
    *number = json_number_value(value);
    return true;
}

static bool unpack_reason(const json_t *packed, VoxlimeReason *reason)
{
    return get_text(packed, "feature", reason->feature, sizeof reason->feature) &&
           get_text(packed, "words", reason->words, sizeof reason->words) &&
           get_number(packed, "value", -FLT_MAX, FLT_MAX, &reason->value) &&
           get_number(packed, "shap", -FLT_MAX, FLT_MAX, &reason->shap);
}

static bool unpack_tag(const json_t *packed, VoxlimeTag *tag)
{
    const json_t *reasons = json_object_get(packed, "reasons");
    for (; tag->reason_count < json_array_size(reasons) && tag->reason_count < VOXLIME_MAX_REASONS; ++tag->reason_count)
        if (!unpack_reason(json_array_get(reasons, tag->reason_count), &tag->reasons[tag->reason_count]))
            return false;
    tag->reliable = json_is_true(json_object_get(packed, "reliable"));
    tag->headline = json_is_true(json_object_get(packed, "headline"));
    return get_text(packed, "name", tag->name, sizeof tag->name) &&
           get_number(packed, "probability", 0, 1, &tag->probability) &&
           get_number(packed, "prior", 0, 1, &tag->prior) &&
           get_number(packed, "reliability", 0, 1, &tag->reliability) &&
           get_number(packed, "margin", -FLT_MAX, FLT_MAX, &tag->margin) &&
           get_number(packed, "base", -FLT_MAX, FLT_MAX, &tag->base);
}

static bool unpack_group(const json_t *packed, VoxlimeTags *tags)
{
    const json_t *details = json_object_get(packed, "tags");
    const json_t *model = json_object_get(packed, "model");
    if (tags->group_count == VOXLIME_MAX_TAG_GROUPS || json_array_size(details) > VOXLIME_MAX_TAGS - tags->tag_count)
        return false;
    VoxlimeTagGroup *group = &tags->groups[tags->group_count++];
    *group = (VoxlimeTagGroup){.first = tags->tag_count, .count = json_array_size(details)};
    for (uint32_t tag = 0; tag < group->count; ++tag)
        if (!unpack_tag(json_array_get(details, tag), &tags->tags[tags->tag_count++]))
            return false;
    return group->count && get_text(packed, "name", group->name, sizeof group->name) &&
           get_text(model, "name", group->model.name, sizeof group->model.name) &&
           get_text(model, "checksum", group->model.checksum, sizeof group->model.checksum);
}

static bool unpack_tempo(const json_t *line, VoxlimeTempo *tempo)
{
    return !json_is_number(json_object_get(line, "bpm")) ||
           (get_number(line, "bpm", 0, FLT_MAX, &tempo->bpm) &&
            get_number(line, "bpm_confidence", 0, 1, &tempo->confidence));
}

static bool unpack_key(const json_t *line, VoxlimeKey *key)
{
    const char *name = json_string_value(json_object_get(line, "key"));
    for (int index = 0; name && index < 24; ++index) {
        *key = (VoxlimeKey){.tonic = index % 12, .minor = index >= 12, .confidence = 1};
        if (strcmp(name, voxlime_key_get_name(*key)) == 0)
            return get_number(line, "key_confidence", 0, 1, &key->confidence);
    }
    return !name;
}

static bool unpack_line(json_t *line, VoxlimeTags *tags, VoxlimeError *error)
{
    const char *type = "";
    json_int_t version = 0;
    json_t *groups = nullptr;
    if (json_unpack(line, "{s:s, s:I, s:F, s:F, s:o}", "type", &type, "version", &version, "start", &tags->start, "end",
                    &tags->end, "groups", &groups) != 0 ||
        strcmp(type, "tags") != 0 || !json_is_array(groups))
        return voxlime_fail(error, "not a line of tags");
    if (version != VOXLIME_RECORD_VERSION)
        return voxlime_fail(error, "the tags have format version %lld, and this release reads %d", version,
                            VOXLIME_RECORD_VERSION);
    if (json_object_get(line, "message") && !get_text(line, "message", tags->message, sizeof tags->message))
        return voxlime_fail(error, "\"message\" must be a string under %zu bytes", sizeof tags->message);
    if (!unpack_tempo(line, &tags->tempo) || !unpack_key(line, &tags->key))
        return voxlime_fail(error, "\"bpm\", \"key\" or a confidence of the tags is out of range");
    for (size_t group = 0; group < json_array_size(groups); ++group)
        if (!unpack_group(json_array_get(groups, group), tags))
            return voxlime_fail(error, "group %zu of the tags lacks a field, or has one out of range", group + 1);
    voxlime_tags_rank(tags);
    return true;
}

bool voxlime_tags_from_json(const char *line, size_t length, VoxlimeTags *tags, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(line, error) || !VOXLIME_REQUIRE(tags, error))
        return false;
    json_error_t cause = {};
    const locale_t previous = use_c_locale();
    json_t *packed = json_loadb(line, length, 0, &cause);
    uselocale(previous);
    memset(tags, 0, sizeof *tags);
    const bool read = packed ? unpack_line(packed, tags, error) : voxlime_fail(error, "not JSON: %s", cause.text);
    json_decref(packed);
    if (!read)
        memset(tags, 0, sizeof *tags);
    return read;
}
