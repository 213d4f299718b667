// SPDX-License-Identifier: GPL-3.0-or-later
// The page holds arrays of JSON items, one per line, which the script in page/ draws. The items are the log's own lines
// and what the library derives from them, so that the script repeats none of the library's logic.
#include "host/report/report.h"

#include <libavutil/base64.h>
#include <string.h>

#include "host/output/figure.h"
#include "host/report/html.h"

// clang-format off
static const unsigned char body[] = {
#embed "host/report/page/body.html"
    , 0};
static const unsigned char script[] = {
#embed "host/report/page/common.js" suffix(,)
#embed "host/report/page/plot.js" suffix(,)
#embed "host/report/page/timeline.js" suffix(,)
#embed "host/report/page/moment.js" suffix(,)
#embed "host/report/page/listen.js" suffix(,)
#embed "host/report/page/summary.js" suffix(,)
#embed "host/report/page/tags.js" suffix(,)
#embed "host/report/page/main.js" suffix(,)
    0};
// clang-format on

/// Browsers limit the length of one string.
constexpr size_t ITEMS_PER_BATCH = 1024;
constexpr uint32_t TAGS_PER_GROUP = 4;
constexpr size_t JSON_FLAGS = JSON_COMPACT | JSON_REAL_PRECISION(12);

struct Report {
    FILE *stream;
    size_t item_count;
    float spectrogram_reference;
    VoxlimeRegions regions;
    VoxlimeRegionLimits region_limits;
};

/// Adds one JSON value. "<" occurs only inside its strings, and is escaped so that none can end the script element.
static void add_item_text(Report *report, const char *json, size_t length)
{
    if (report->item_count++ % ITEMS_PER_BATCH != 0)
        (void)fputs(",\n", report->stream);
    else
        (void)fprintf(report->stream, "%s<script type=\"application/json\">[\n",
                      report->item_count > 1 ? "]</script>\n" : "");
    const char *end = json + length;
    for (const char *bracket; (bracket = memchr(json, '<', (size_t)(end - json))); json = bracket + 1)
        (void)fprintf(report->stream, "%.*s\\u003c", (int)(bracket - json), json);
    (void)fwrite(json, 1, (size_t)(end - json), report->stream);
}

/// Takes ownership of `item`, which is null after a failed allocation.
static bool add_item(Report *report, json_t *item, VoxlimeError *error)
{
    char *text = json_dumps(item, JSON_FLAGS);
    json_decref(item);
    if (!text)
        return voxlime_fail_memory(error);
    add_item_text(report, text, strlen(text));
    free(text);
    return true;
}

/// Takes ownership of both. Returns null if either is null or memory runs out.
static json_t *append_json(json_t *array, json_t *element)
{
    if (json_array_append_new(array, element) == 0)
        return array;
    json_decref(array);
    return nullptr;
}

static json_t *make_scales(void)
{
    json_t *band_edges = json_array();
    for (int edge = 0; edge <= VOXLIME_BANDS; ++edge)
        band_edges = append_json(band_edges, json_real(voxlime_band_edge_hz(edge)));
    return json_pack("{ss sf sf sf so}", "type", "scales", "decisionSeconds", VOXLIME_DECISION_SECONDS, "windowSeconds",
                     (double)VOXLIME_WINDOW_FRAMES * VOXLIME_HOP / VOXLIME_RATE, "fullScaleWeight", FULL_SCALE_WEIGHT,
                     "bandEdges", band_edges);
}

Report *report_begin(FILE *stream, const char *page_path, const char *title, const char *audio_path,
                     VoxlimeError *error)
{
    Report *report = malloc(sizeof *report);
    if (!report) {
        voxlime_fail_memory(error);
        return nullptr;
    }
    *report = (Report){.stream = stream, .spectrogram_reference = VOXLIME_LOG_FLOOR};
    html_write_head(stream, title);
    (void)fprintf(stream, "%s<audio id=\"audio\" preload=\"metadata\"", (const char *)body);
    html_write_link_attribute(stream, "src", page_path, audio_path);
    (void)fputs("></audio>\n", stream);
    if (add_item(report, make_scales(), error))
        return report;
    report_free(report);
    return nullptr;
}

/// "frames" is base64 of one byte per cell, from 0 to 255 for intensities from 0 to 1.
static json_t *make_spectrogram(Report *report, const VoxlimeRecord *mel)
{
    constexpr int cell_count = VOXLIME_DECISION_FRAMES * VOXLIME_BANDS;
    const float *log_mel = (const float *)mel->mel;
    float intensities[cell_count];
    report->spectrogram_reference =
        voxlime_spectrogram_update_reference(report->spectrogram_reference, log_mel, VOXLIME_DECISION_FRAMES);
    voxlime_spectrogram_map_levels(report->spectrogram_reference, log_mel, VOXLIME_DECISION_FRAMES, intensities);
    uint8_t bytes[cell_count];
    for (int cell = 0; cell < cell_count; ++cell)
        bytes[cell] = (uint8_t)(UINT8_MAX * intensities[cell]);
    char frames[AV_BASE64_SIZE(cell_count)];
    av_base64_encode(frames, sizeof frames, bytes, cell_count);
    return json_pack("{ss sf so}", "type", "spectrogram", "time", mel->time, "frames",
                     json_stringn_nocheck(frames, sizeof frames - 1));
}

/// Describes the preceding item, a decision or an explanation.
static json_t *make_annotation(const VoxlimeRecord *record)
{
    char sentence[VOXLIME_SENTENCE_BYTES];
    voxlime_record_sentence(record, 0, sentence);
    if (record->type == VOXLIME_RECORD_DECISION)
        return json_pack("{ss ss}", "type", "annotation", "sentence", sentence);
    VoxlimeArea area;
    json_t *blocks = voxlime_record_find_area(record, &area)
                         ? json_pack("[iiii]", (int)area.first_time_block, (int)area.end_time_block,
                                     (int)area.first_band_block, (int)area.end_band_block)
                         : json_null();
    const VoxlimeExplanation *fit = &record->explanation.fit;
    return json_pack("{ss ss so sb sb}", "type", "annotation", "sentence", sentence, "area", blocks, "hasSupport",
                     voxlime_explanation_has_effect(fit, VOXLIME_SUPPORTING), "hasOpposition",
                     voxlime_explanation_has_effect(fit, VOXLIME_OPPOSING));
}

/// The header is formatted again, since its exact form identifies the page as a report.
static bool add_header(Report *report, const VoxlimeRecord *header, VoxlimeError *error)
{
    char line[VOXLIME_MAX_RECORD_BYTES];
    const size_t length = voxlime_record_format(header, line, error);
    if (length > 0)
        add_item_text(report, line, length);
    return length > 0;
}

bool report_add_record(Report *report, const VoxlimeRecord *record, const char *line, size_t length,
                       VoxlimeError *error)
{
    if (!voxlime_regions_add(&report->regions, record, error))
        return false;
    if (record->type == VOXLIME_RECORD_HEADER)
        return add_header(report, record, error);
    if (record->type == VOXLIME_RECORD_MEL)
        return add_item(report, make_spectrogram(report, record), error);
    add_item_text(report, line, length);
    return record->type == VOXLIME_RECORD_END || add_item(report, make_annotation(record), error);
}

bool report_add_tags(Report *report, const VoxlimeTags *tags, VoxlimeError *error)
{
    char *line = voxlime_tags_to_json(tags, nullptr, TAGS_PER_GROUP, error);
    if (!line)
        return false;
    json_t *item = json_loads(line, 0, nullptr);
    free(line);
    return add_item(report, item, error);
}

bool report_add_tag_json(Report *report, const json_t *tags, VoxlimeError *error)
{
    return add_item(report, json_deep_copy(tags), error);
}

const VoxlimeRegions *report_tidy_regions(Report *report, VoxlimeRegionLimits limits)
{
    report->region_limits = limits;
    voxlime_regions_tidy(&report->regions, limits);
    return &report->regions;
}

static json_t *make_regions(const Report *report)
{
    json_t *regions = json_array();
    for (size_t i = 0; i < report->regions.count; ++i) {
        const VoxlimeRegion *region = &report->regions.items[i];
        regions = append_json(regions, json_pack("{sf sf ss}", "start", region->start, "end", region->end, "type",
                                                 voxlime_voice_type_names[voxlime_region_get_type(region)]));
    }
    return json_pack("{ss sf sf so}", "type", "regions", "minDuration", report->region_limits.min_duration, "mergeGap",
                     report->region_limits.merge_gap, "regions", regions);
}

bool report_finish(Report *report, VoxlimeError *error)
{
    if (!add_item(report, make_regions(report), error))
        return false;
    (void)fprintf(report->stream, "]</script>\n<script>\n%s</script>\n" REPORT_TERMINATOR "\n", (const char *)script);
    return fflush(report->stream) == 0 || voxlime_fail_errno(error);
}

void report_free(Report *report)
{
    if (report)
        voxlime_regions_release(&report->regions);
    free(report);
}
