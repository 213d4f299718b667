// SPDX-License-Identifier: GPL-3.0-or-later
// Writes an audit as JSON, and as a page whose script draws that JSON. docs/python.md describes the fields.
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "audit/audit.h"
#include "base/json_locale.h"
#include "record/json_values.h"

// clang-format off
static const unsigned char page_head[] = {
#embed "core/audit/page.html"
    , 0};
static const unsigned char page_script[] = {
#embed "core/audit/page.js"
    , 0};
// clang-format on

static const char *const list_names[] = {"moments", "false_positives", "misses", "disagreements"};

/// The spectrogram is a string with one character for each cell, from FIRST_LEVEL for an intensity of 0.
enum { FIRST_LEVEL = '?', MAX_LEVEL = 63, WINDOW_CELLS = VOXLIME_WINDOW_FRAMES * VOXLIME_BANDS };

/// A file name need not be UTF-8; then each byte outside ASCII becomes a question mark.
static json_t *make_name_json(const char *name)
{
    json_t *string = json_string(name);
    char *copy = string ? nullptr : strdup(name);
    for (char *byte = copy; byte && *byte; ++byte)
        *byte = (unsigned char)*byte > 127 ? '?' : *byte;
    string = copy ? json_string(copy) : string;
    free(copy);
    return string;
}

static json_t *make_ratio_json(uint64_t part, uint64_t total)
{
    return total ? make_number_json((double)part / (double)total) : json_null();
}

static json_t *make_faithfulness_json(const VoxlimeFaithfulness *curves)
{
    json_t *object =
        json_pack("{so}", "fractions", make_array_json(curves->fractions, curves->point_count, STEPS_PER_UNIT));
    for (VoxlimeCurve curve = 0; curve < VOXLIME_CURVE_COUNT; ++curve)
        object = merge_json(
            object, json_pack("{s{so so}}", voxlime_curve_names[curve], "area", make_number_json(curves->areas[curve]),
                              "scores", make_array_json(curves->scores[curve], curves->point_count, STEPS_PER_UNIT)));
    return object;
}

static json_t *make_spectrogram_json(const float *log_mel)
{
    float intensities[WINDOW_CELLS];
    char text[WINDOW_CELLS];
    const float reference = voxlime_spectrogram_update_reference(VOXLIME_LOG_FLOOR, log_mel, VOXLIME_WINDOW_FRAMES);
    voxlime_spectrogram_map_levels(reference, log_mel, VOXLIME_WINDOW_FRAMES, intensities);
    for (size_t cell = 0; cell < WINDOW_CELLS; ++cell)
        text[cell] = (char)(FIRST_LEVEL + lroundf(intensities[cell] * MAX_LEVEL));
    return json_stringn(text, WINDOW_CELLS);
}

static json_t *make_explanation_json(const CaseExplanation *explanation)
{
    const VoxlimeRecord *record = &explanation->moment.record;
    const VoxlimeExplanation *fit = &record->explanation.fit;
    char sentence[VOXLIME_SENTENCE_BYTES];
    voxlime_record_sentence(record, 0, sentence);
    json_t *errors = json_array();
    for (size_t i = 0; i < fit->components; ++i)
        errors = append_json(errors, isfinite(explanation->standard_errors[i])
                                         ? make_number_json(explanation->standard_errors[i])
                                         : json_null());
    json_t *curves =
        explanation->faithfulness.point_count ? make_faithfulness_json(&explanation->faithfulness) : json_null();
    return merge_json(make_record_json(record),
                      json_pack("{ss so so sb sb}", "sentence", sentence, "standard_errors", errors, "faithfulness",
                                curves, "has_effect", voxlime_explanation_has_effect(fit, VOXLIME_SUPPORTING),
                                "has_opposing_effect", voxlime_explanation_has_effect(fit, VOXLIME_OPPOSING)));
}

static json_t *make_case_json(const VoxlimeAudit *audit, const Case *selected, bool include_spectrogram)
{
    json_t *explanations = json_array();
    for (size_t detector = 0; detector < audit->detector_count; ++detector)
        explanations = append_json(explanations, make_explanation_json(&selected->explanations[detector]));
    const VoxlimeMoment *moment = &selected->explanations->moment;
    json_t *object = json_pack(
        "{so so so so so so}", "file", make_name_json(audit->track_names[selected->location.track_index]), "time",
        make_number_json(moment->record.time), "start",
        make_number_json(fmax(0, ((double)selected->first_decision - 0.5) * VOXLIME_DECISION_SECONDS)), "end",
        make_number_json(((double)selected->last_decision + 0.5) * VOXLIME_DECISION_SECONDS), "label",
        selected->has_label ? json_boolean(selected->is_labelled_voice) : json_null(), "explanations", explanations);
    return include_spectrogram
               ? merge_json(object, json_pack("{so}", "spectrogram", make_spectrogram_json(moment->log_mel)))
               : object;
}

static json_t *make_mean_curves_json(const CaseList *moments, size_t detector)
{
    if (!moments->count)
        return json_null();
    VoxlimeFaithfulness mean = moments->cases->explanations[detector].faithfulness;
    for (size_t i = 1; i < moments->count; ++i) {
        const VoxlimeFaithfulness *curves = &moments->cases[i].explanations[detector].faithfulness;
        for (VoxlimeCurve curve = 0; curve < VOXLIME_CURVE_COUNT; ++curve) {
            mean.areas[curve] += (curves->areas[curve] - mean.areas[curve]) / (float)(i + 1);
            for (size_t point = 0; point < mean.point_count; ++point)
                mean.scores[curve][point] +=
                    (curves->scores[curve][point] - mean.scores[curve][point]) / (float)(i + 1);
        }
    }
    return make_faithfulness_json(&mean);
}

static json_t *make_detector_json(const VoxlimeAudit *audit, size_t detector)
{
    const VoxlimeModelIdentity *identity = voxlime_model_identity(audit->options.models[detector]);
    const uint64_t hit_count = audit->confusion[detector][true][true];
    const uint64_t miss_count = audit->confusion[detector][true][false];
    const uint64_t false_positive_count = audit->confusion[detector][false][true];
    const uint64_t correct_count = hit_count + audit->confusion[detector][false][false];
    return json_pack("{ss ss so so so sI sI so}", "name", identity->name, "checksum", identity->checksum, "accuracy",
                     make_ratio_json(correct_count, correct_count + miss_count + false_positive_count), "precision",
                     make_ratio_json(hit_count, hit_count + false_positive_count), "recall",
                     make_ratio_json(hit_count, hit_count + miss_count), "false_positive_count",
                     (json_int_t)false_positive_count, "miss_count", (json_int_t)miss_count, "faithfulness",
                     make_mean_curves_json(&audit->lists[LIST_MOMENTS], detector));
}

static json_t *make_audit_json(const VoxlimeAudit *audit, bool include_spectrograms)
{
    json_t *detectors = json_array();
    for (size_t detector = 0; detector < audit->detector_count; ++detector)
        detectors = append_json(detectors, make_detector_json(audit, detector));
    const uint64_t compared_count = audit->detector_count > 1 ? audit->decision_count : 0;
    json_t *object =
        json_pack("{ss ss sI sI sI so so}", "type", "audit", "voxlime", voxlime_version(), "track_count",
                  (json_int_t)audit->track_count, "labelled_track_count", (json_int_t)audit->labelled_track_count,
                  "decision_count", (json_int_t)audit->decision_count, "agreement",
                  make_ratio_json(compared_count - audit->disagreement_count, compared_count), "detectors", detectors);
    for (CaseListType type = 0; type < LIST_COUNT; ++type) {
        json_t *cases = json_array();
        for (size_t i = 0; i < audit->lists[type].count; ++i)
            cases = append_json(cases, make_case_json(audit, &audit->lists[type].cases[i], include_spectrograms));
        object = merge_json(object, json_pack("{so}", list_names[type], cases));
    }
    return object;
}

char *voxlime_audit_to_json(const VoxlimeAudit *audit, bool include_spectrograms, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(audit, error))
        return nullptr;
    for (const CaseList *list = audit->lists; list < audit->lists + LIST_COUNT; ++list)
        for (size_t i = 0; i < list->count; ++i)
            if (!list->cases[i].explanations) {
                voxlime_fail_with(error, VOXLIME_INVALID_ARGUMENT, "a case of the audit has no explanation yet");
                return nullptr;
            }
    json_t *object = make_audit_json(audit, include_spectrograms);
    const locale_t previous = use_c_locale();
    char *text = json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(15));
    uselocale(previous);
    json_decref(object);
    if (!text)
        voxlime_fail_memory(error);
    return text;
}

bool voxlime_audit_write_page(const VoxlimeAudit *audit, FILE *stream, VoxlimeError *error)
{
    char *json = VOXLIME_REQUIRE(stream, error) ? voxlime_audit_to_json(audit, true, error) : nullptr;
    if (!json)
        return false;
    (void)fprintf(stream, "%s<script id=\"audit\" type=\"application/json\">", (const char *)page_head);
    // In JSON, "<" occurs only inside strings. Escaped there, no name can end the script element.
    for (const char *byte = json; *byte; ++byte)
        (void)(*byte == '<' ? fputs("\\u003c", stream) : fputc(*byte, stream));
    free(json);
    (void)fprintf(stream, "</script>\n<script>\nconst FRAMES = %d, FRAME_RATE = %d, BAND_EDGES = [",
                  VOXLIME_WINDOW_FRAMES, VOXLIME_RATE / VOXLIME_HOP);
    for (int edge = 0; edge <= VOXLIME_BANDS; ++edge)
        (void)fprintf(stream, "%ld,", lround(voxlime_band_edge_hz(edge)));
    (void)fprintf(stream, "], FIRST_LEVEL = %d, MAX_LEVEL = %d;\n%s</script>\n", FIRST_LEVEL, MAX_LEVEL,
                  (const char *)page_script);
    return true;
}
