// SPDX-License-Identifier: GPL-3.0-or-later
// From a line to its record, trusting nothing in it.
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "record/line.h"

constexpr double MAX_SECONDS = 1e9;
constexpr double MAX_EXACT_INTEGER = 0x1p53;
constexpr double MAX_WEIGHT = 1e6;
constexpr double MAX_WINDOW_REACH = 2; // Seconds from a window's centre to an edge.

/// Remembers the first bad field. Later reads go on and give values in range, so callers check once, at the end.
typedef struct {
    const json_t *object;
    const char *bad_field;
} Reader;

static bool require(Reader *reader, const char *field, bool holds)
{
    if (!holds && !reader->bad_field)
        reader->bad_field = field;
    return holds;
}

static double checked_number(Reader *reader, const char *field, const json_t *item, double least, double most)
{
    const double value = json_number_value(item);
    return require(reader, field, json_is_number(item) && value >= least && value <= most) ? value : least;
}

static int64_t checked_integer(Reader *reader, const char *field, const json_t *item, double least, double most)
{
    const double value = checked_number(reader, field, item, least, most);
    require(reader, field, value == floor(value));
    return (int64_t)value;
}

static double read_number(Reader *reader, const char *field, double least, double most)
{
    return checked_number(reader, field, json_object_get(reader->object, field), least, most);
}

static int64_t read_integer(Reader *reader, const char *field, double least, double most)
{
    return checked_integer(reader, field, json_object_get(reader->object, field), least, most);
}

static bool read_flag(Reader *reader, const char *field)
{
    const json_t *item = json_object_get(reader->object, field);
    require(reader, field, json_is_boolean(item));
    return json_is_true(item);
}

static void read_text(Reader *reader, const char *field, char *text, size_t size)
{
    const json_t *item = json_object_get(reader->object, field);
    if (require(reader, field, json_is_string(item) && json_string_length(item) < size))
        memcpy(text, json_string_value(item), json_string_length(item) + 1);
}

static int read_name(Reader *reader, const char *field, const char *const *names)
{
    char name[32] = "";
    read_text(reader, field, name, sizeof name);
    const int index = voxlime_name_index(names, name);
    return require(reader, field, index >= 0) ? index : 0;
}

/// Null, which has no items, unless the field is an array of such a size.
static const json_t *read_array(Reader *reader, const char *field, size_t least, size_t most)
{
    const json_t *array = json_object_get(reader->object, field);
    const size_t size = json_array_size(array);
    return require(reader, field, json_is_array(array) && size >= least && size <= most) ? array : nullptr;
}

static void read_settings(Reader *reader, VoxlimeSettings *settings)
{
    for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting) {
        const VoxlimeSettingInfo *info = &voxlime_setting_table[setting];
        double value = 0;
        if (info->type == VOXLIME_SETTING_TYPE_CHOICE)
            value = read_name(reader, info->name, info->choice_names);
        else if (info->type == VOXLIME_SETTING_TYPE_INTEGER)
            value = (double)read_integer(reader, info->name, info->minimum, info->maximum);
        else
            value = read_number(reader, info->name, info->minimum, info->maximum);
        voxlime_settings_set(settings, setting, value);
    }
    const json_t *grid = json_object_get(reader->object, "grid");
    require(reader, "grid",
            json_is_null(grid) ||
                (json_is_string(grid) && voxlime_grid_parse(json_string_value(grid), &settings->grid, nullptr)));
}

static void read_provenance(Reader *reader, VoxlimeRecord *record)
{
    const json_t *top = reader->object;
    reader->object = json_object_get(top, "model");
    require(reader, "model", json_is_object(reader->object));
    read_text(reader, "name", record->model.name, sizeof record->model.name);
    read_text(reader, "checksum", record->model.checksum, sizeof record->model.checksum);
    reader->object = json_object_get(top, "settings");
    require(reader, "settings", json_is_object(reader->object));
    record->detector = read_name(reader, "detector", voxlime_detector_names);
    read_settings(reader, &record->settings);
    reader->object = top;
}

static void read_damage(Reader *reader, VoxlimeDamage *damage)
{
    if (!json_object_get(reader->object, "damaged"))
        return;
    damage->is_truncated = read_flag(reader, "truncated");
    const json_t *spans = read_array(reader, "damaged", 0, VOXLIME_MAX_DAMAGED_SPANS);
    damage->span_count = (uint32_t)json_array_size(spans);
    for (uint32_t i = 0; i < damage->span_count; ++i) {
        const json_t *span = json_array_get(spans, i);
        const double start = checked_number(reader, "damaged", json_array_get(span, 0), 0, MAX_SECONDS);
        damage->spans[i].start = start;
        damage->spans[i].end = checked_number(reader, "damaged", json_array_get(span, 1), start, MAX_SECONDS);
    }
}

static void read_mel(Reader *reader, VoxlimeRecord *record)
{
    char text[MEL_TEXT_LENGTH + 1] = "";
    read_text(reader, "frames", text, sizeof text);
    if (!require(reader, "frames", strspn(text, base64_digits) == MEL_TEXT_LENGTH))
        return;
    uint8_t values[UINT8_MAX + 1] = {};
    for (uint8_t i = 0; i < 64; ++i)
        values[(uint8_t)base64_digits[i]] = i;
    const char *digit = text;
    for (int cell = 0; cell < MEL_CELLS;) {
        uint32_t bits = 0;
        for (int i = 0; i < 4; ++i)
            bits = bits << 6 | values[(uint8_t)*digit++];
        for (int shift = 16; shift >= 0; shift -= 8, ++cell)
            record->mel[cell / VOXLIME_BANDS][cell % VOXLIME_BANDS] =
                VOXLIME_LOG_FLOOR + MEL_STEP * (float)(bits >> shift & UINT8_MAX);
    }
}

static void read_edges(Reader *reader, double time, VoxlimeEdges *edges)
{
    const json_t *seconds = read_array(reader, "edges_seconds", 2, VOXLIME_WINDOW_FRAMES + 1);
    for (size_t i = 0; i < json_array_size(seconds); ++i) {
        const double least = i ? nextafter(edges->seconds[i - 1], INFINITY) : time - MAX_WINDOW_REACH;
        edges->seconds[i] =
            checked_number(reader, "edges_seconds", json_array_get(seconds, i), least, time + MAX_WINDOW_REACH);
        edges->time_blocks = i;
    }
    const json_t *hertz = read_array(reader, "edges_hertz", 2, VOXLIME_BANDS + 1);
    for (size_t i = 0; i < json_array_size(hertz); ++i) {
        const double least = i ? nextafterf(edges->hertz[i - 1], INFINITY) : 0;
        edges->hertz[i] = (float)checked_number(reader, "edges_hertz", json_array_get(hertz, i), least, VOXLIME_RATE);
        edges->band_blocks = i;
    }
}

static VoxlimeRanking read_ranking(Reader *reader, const char *field, const char *drop_field, uint32_t components)
{
    const json_t *indices = read_array(reader, field, 0, VOXLIME_MAX_TOP);
    VoxlimeRanking ranking = {.count = json_array_size(indices)};
    for (size_t i = 0; i < ranking.count; ++i)
        ranking.components[i] = checked_integer(reader, field, json_array_get(indices, i), 0, components - 1.0);
    ranking.drop = (float)read_number(reader, drop_field, -1, 1);
    return ranking;
}

static void read_decision(Reader *reader, VoxlimeRecord *record)
{
    typeof(record->decision) *decision = &record->decision;
    decision->probability = (float)read_number(reader, "probability", 0, 1);
    decision->voice = read_flag(reader, "voice");
    decision->is_silent = json_object_get(reader->object, "silent") && read_flag(reader, "silent");
    decision->has_threshold = json_object_get(reader->object, "threshold") != nullptr;
    record->settings.threshold = decision->has_threshold ? (float)read_number(reader, "threshold", 0, 1) : 0;
    decision->has_speech = json_object_get(reader->object, "speech") != nullptr;
    decision->has_voice_early = json_object_get(reader->object, "voice_early") != nullptr;
    decision->speech = decision->has_speech ? (float)read_number(reader, "speech", 0, 1) : 0;
    decision->voice_early =
        decision->has_voice_early ? (float)read_number(reader, "voice_early", 0, 1) : decision->probability;
}

static void read_explanation(Reader *reader, VoxlimeRecord *record)
{
    VoxlimeEdges *edges = &record->explanation.edges;
    VoxlimeExplanation *fit = &record->explanation.fit;
    read_edges(reader, record->time, edges);
    const json_t *weights = read_array(reader, "weights", 1, VOXLIME_MAX_COMPONENTS);
    fit->components = json_array_size(weights);
    require(reader, "weights", fit->components == edges->time_blocks * edges->band_blocks);
    for (size_t i = 0; i < fit->components; ++i)
        fit->weights[i] = (float)checked_number(reader, "weights", json_array_get(weights, i), -MAX_WEIGHT, MAX_WEIGHT);
    record->explanation.voice = read_flag(reader, "voice");
    fit->probability = (float)read_number(reader, "probability", 0, 1);
    fit->samples = read_integer(reader, "samples", 1, VOXLIME_MAX_SAMPLES);
    fit->intercept = (float)read_number(reader, "intercept", -MAX_WEIGHT, MAX_WEIGHT);
    fit->r2 = (float)read_number(reader, "r2", -MAX_WEIGHT, 1);
    fit->supporting = read_ranking(reader, "mask", "drop", fit->components);
    fit->opposing = read_ranking(reader, "opposing", "opposing_drop", fit->components);
    read_provenance(reader, record);
}

static bool read_record(Reader *reader, VoxlimeRecord *record, VoxlimeError *error)
{
    record->type = read_name(reader, "type", record_type_names);
    if (record->type == VOXLIME_RECORD_HEADER && read_integer(reader, "version", 1, INT32_MAX) > VOXLIME_RECORD_VERSION)
        return voxlime_fail(error, "the format is newer than version %d: update Voxlime", VOXLIME_RECORD_VERSION);
    record->time = read_number(reader, "time", -MAX_SECONDS, MAX_SECONDS);
    record->position = read_integer(reader, "position", -MAX_EXACT_INTEGER, MAX_EXACT_INTEGER);
    switch (record->type) {
    case VOXLIME_RECORD_HEADER:
        record->header.rate = read_integer(reader, "rate", VOXLIME_MIN_RATE, VOXLIME_MAX_RATE);
        read_provenance(reader, record);
        break;
    case VOXLIME_RECORD_MEL:
        read_mel(reader, record);
        break;
    case VOXLIME_RECORD_DECISION:
        read_decision(reader, record);
        break;
    case VOXLIME_RECORD_EXPLANATION:
        read_explanation(reader, record);
        break;
    case VOXLIME_RECORD_END:
        record->end.skipped = read_integer(reader, "skipped", 0, MAX_EXACT_INTEGER);
        read_damage(reader, &record->end.damage);
        break;
    }
    return !reader->bad_field || voxlime_fail(error, "\"%s\" is missing or out of range", reader->bad_field);
}

bool voxlime_record_parse(const char *line, size_t length, VoxlimeRecord *record, VoxlimeError *error)
{
    memset(record, 0, sizeof *record);
    if (length >= VOXLIME_MAX_RECORD_BYTES)
        return voxlime_fail(error, "longer than any record");
    json_error_t cause;
    const locale_t previous = use_c_locale();
    json_t *object = json_loadb(line, length, JSON_DECODE_INT_AS_REAL, &cause);
    uselocale(previous);
    if (!object)
        return voxlime_fail(error, "cannot be read as JSON: %s", cause.text[0] ? cause.text : "out of memory");
    const bool read = read_record(&(Reader){.object = object}, record, error);
    json_decref(object);
    return read;
}
