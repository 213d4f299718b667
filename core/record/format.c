// SPDX-License-Identifier: GPL-3.0-or-later
// From a record to its line. docs/formats.md describes the fields.
#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "record/json_values.h"
#include "record/line.h"

static json_t *component_array(const VoxlimeRanking *ranking)
{
    json_t *array = json_array();
    for (size_t i = 0; i < ranking->count; ++i)
        array = append_json(array, json_integer(ranking->components[i]));
    return array;
}

static char *print_axis(const VoxlimeAxis *axis, char *text)
{
    if (axis->edges[axis->blocks] == 0)
        return text + sprintf(text, "%d", axis->blocks);
    for (int i = 0; i <= axis->blocks; ++i)
        text += sprintf(text, i ? ",%d" : "%d", axis->edges[i]);
    return text;
}

static json_t *grid_text(const VoxlimeGrid *grid)
{
    if (!grid->time.blocks)
        return json_null();
    char text[3 * sizeof *grid]; // Five digits and a comma for each edge.
    char *middle = print_axis(&grid->time, text);
    *middle = 'x';
    print_axis(&grid->band, middle + 1);
    return json_string(text);
}

static json_t *make_setting_json(const VoxlimeSettingInfo *info, double value)
{
    if (info->type == VOXLIME_SETTING_TYPE_CHOICE)
        return json_string(info->choice_names[(int)value]);
    return info->type == VOXLIME_SETTING_TYPE_INTEGER ? json_integer((json_int_t)value) : make_number_json(value);
}

static json_t *provenance(const VoxlimeRecord *record)
{
    json_t *named = json_pack("{ss}", "detector", voxlime_detector_names[record->detector]);
    for (VoxlimeSettingType type = 0; type < VOXLIME_SETTING_TYPE_COUNT; ++type)
        for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting) {
            const VoxlimeSettingInfo *info = &voxlime_setting_table[setting];
            if (info->type == type)
                named = set_json_field(named, info->name,
                                       make_setting_json(info, voxlime_settings_get(&record->settings, setting)));
        }
    named = set_json_field(named, "grid", grid_text(&record->settings.grid));
    return json_pack("{s{ss ss} so}", "model", "name", record->model.name, "checksum", record->model.checksum,
                     "settings", named);
}

static json_t *explanation_fields(const VoxlimeRecord *record)
{
    const VoxlimeExplanation *fit = &record->explanation.fit;
    const VoxlimeEdges *edges = &record->explanation.edges;
    json_t *seconds = json_array();
    for (size_t i = 0; i <= edges->time_blocks; ++i)
        seconds = append_json(seconds, make_rounded_json(edges->seconds[i], STEPS_PER_SECOND));
    return json_pack("{so sb sI so so so so so so so so so}", "probability", make_number_json(fit->probability),
                     "voice", record->explanation.voice, "samples", (json_int_t)fit->samples, "weights",
                     make_array_json(fit->weights, fit->components, STEPS_PER_UNIT), "intercept",
                     make_number_json(fit->intercept), "r2", make_number_json(fit->r2), "mask",
                     component_array(&fit->supporting), "drop", make_number_json(fit->supporting.drop), "opposing",
                     component_array(&fit->opposing), "opposing_drop", make_number_json(fit->opposing.drop),
                     "edges_seconds", seconds, "edges_hertz",
                     make_array_json(edges->hertz, edges->band_blocks + 1, STEPS_PER_HERTZ));
}

static void mel_text(const VoxlimeRecord *record, char text[MEL_TEXT_LENGTH + 1])
{
    uint8_t bytes[VOXLIME_DECISION_FRAMES][VOXLIME_BANDS];
    for (int frame = 0; frame < VOXLIME_DECISION_FRAMES; ++frame)
        for (int band = 0; band < VOXLIME_BANDS; ++band) {
            const float level = (record->mel[frame][band] - VOXLIME_LOG_FLOOR) / MEL_STEP + 0.5F;
            bytes[frame][band] = level > 0 ? level < UINT8_MAX ? (uint8_t)level : UINT8_MAX : 0;
        }
    const uint8_t *byte = (const uint8_t *)bytes;
    for (int cell = 0; cell < MEL_CELLS; cell += 3) {
        const uint32_t bits = byte[cell] << 16 | byte[cell + 1] << 8 | byte[cell + 2];
        for (int shift = 18; shift >= 0; shift -= 6)
            *text++ = base64_digits[bits >> shift & 63];
    }
    *text = '\0';
}

static json_t *make_damage_fields(const VoxlimeDamage *damage)
{
    if (damage->span_count == 0 && !damage->is_truncated)
        return json_object();
    json_t *spans = json_array();
    for (uint32_t i = 0; i < MIN(damage->span_count, VOXLIME_MAX_DAMAGED_SPANS); ++i)
        spans = append_json(spans, json_pack("[oo]", make_rounded_json(damage->spans[i].start, STEPS_PER_SECOND),
                                             make_rounded_json(damage->spans[i].end, STEPS_PER_SECOND)));
    return json_pack("{so sb}", "damaged", spans, "truncated", damage->is_truncated);
}

static json_t *decision_fields(const VoxlimeRecord *record)
{
    json_t *fields = json_pack("{so sb}", "probability", make_number_json(record->decision.probability), "voice",
                               record->decision.voice);
    if (record->decision.has_speech)
        fields = set_json_field(fields, "speech", make_number_json(record->decision.speech));
    if (record->decision.has_voice_early)
        fields = set_json_field(fields, "voice_early", make_number_json(record->decision.voice_early));
    if (record->decision.is_silent)
        fields = set_json_field(fields, "silent", json_true());
    if (record->decision.has_threshold)
        fields = set_json_field(fields, "threshold", make_number_json(record->settings.threshold));
    return fields;
}

static json_t *own_fields(const VoxlimeRecord *record)
{
    char frames[MEL_TEXT_LENGTH + 1];
    switch (record->type) {
    case VOXLIME_RECORD_HEADER:
        return merge_json(json_pack("{si ss sI}", "version", VOXLIME_RECORD_VERSION, "voxlime", voxlime_version(),
                                    "rate", (json_int_t)record->header.rate),
                          provenance(record));
    case VOXLIME_RECORD_MEL:
        mel_text(record, frames);
        return json_pack("{ss}", "frames", frames);
    case VOXLIME_RECORD_DECISION:
        return decision_fields(record);
    case VOXLIME_RECORD_EXPLANATION:
        return merge_json(explanation_fields(record), provenance(record));
    case VOXLIME_RECORD_END:
        return merge_json(json_pack("{sI}", "skipped", (json_int_t)record->end.skipped),
                          make_damage_fields(&record->end.damage));
    }
    return nullptr;
}

json_t *make_record_json(const VoxlimeRecord *record)
{
    return merge_json(json_pack("{ss so sI}", "type", record_type_names[record->type], "time",
                                make_rounded_json(record->time, STEPS_PER_SECOND), "position",
                                (json_int_t)record->position),
                      own_fields(record));
}

size_t voxlime_record_format(const VoxlimeRecord *record, char line[VOXLIME_MAX_RECORD_BYTES], VoxlimeError *error)
{
    json_t *object = make_record_json(record);
    const locale_t previous = use_c_locale();
    size_t length = json_dumpb(object, line, VOXLIME_MAX_RECORD_BYTES - 1, JSON_COMPACT | JSON_REAL_PRECISION(15));
    uselocale(previous);
    json_decref(object);
    if (length == 0 || length >= VOXLIME_MAX_RECORD_BYTES) {
        voxlime_fail(error, "cannot write a record: out of memory, or a number in it is out of range");
        length = 0;
    }
    line[length] = '\0';
    return length;
}

bool voxlime_record_write(const VoxlimeRecord *record, FILE *stream, VoxlimeError *error)
{
    char line[VOXLIME_MAX_RECORD_BYTES];
    size_t length = voxlime_record_format(record, line, error);
    if (length == 0)
        return false;
    line[length++] = '\n';
    return fwrite(line, 1, length, stream) == length || voxlime_fail_errno(error);
}
