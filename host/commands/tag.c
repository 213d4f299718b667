// SPDX-License-Identifier: GPL-3.0-or-later
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "host/analysis/track.h"
#include "host/commands/commands.h"
#include "host/input/file_list.h"
#include "host/metadata/metadata_update.h"
#include "host/output/track_summary.h"
#include "host/report/report.h"
#include "host/system/files.h"
#include "host/system/terminal.h"
#include "host/system/text.h"

enum { FORCE = 'f', JSON = 0x100, CSV, ALL, HTML, MODEL, TEMPO_RANGE, WRITE_TAGS };

constexpr uint32_t MAX_BRIEF_REASONS = 3;
constexpr double MIN_RANGE_BPM = 20;
constexpr double MAX_RANGE_BPM = 500;

typedef struct {
    bool json, csv, all, writes_tags, force;
    const char *model;
    float min_bpm, max_bpm; ///< 0 without --tempo-range.
    OutputFile page;        ///< Its path is null without --html.
    bool is_page_a_table;
    VoxlimeTagger *tagger;
    VoxlimeModel *detector; ///< Null unless an output has the voice share.
    pthread_mutex_t table_mutex;
    SummaryTable table;
    atomic_bool has_write_failed;
} TagOptions;

static void parse_tempo_range(const struct argp_state *state, char *text, TagOptions *command)
{
    char *separator = strchr(text, '-');
    if (!separator) {
        argp_failure(state, EXIT_USAGE, 0, "--tempo-range takes LOW-HIGH in BPM, such as 90-180, not '%s'", text);
        return;
    }
    *separator = '\0';
    const double min_bpm = parse_float_option(state, "LOW of --tempo-range", text, MIN_RANGE_BPM, MAX_RANGE_BPM);
    command->min_bpm = (float)min_bpm;
    command->max_bpm = (float)parse_float_option(state, "HIGH of --tempo-range", separator + 1, min_bpm, MAX_RANGE_BPM);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    TagOptions *command = state->input;
    if (key == JSON)
        command->json = true;
    else if (key == CSV)
        command->csv = true;
    else if (key == ALL)
        command->all = true;
    else if (key == HTML)
        command->page.path = text;
    else if (key == MODEL)
        command->model = text;
    else if (key == TEMPO_RANGE)
        parse_tempo_range(state, text, command);
    else if (key == WRITE_TAGS)
        command->writes_tags = true;
    else if (key == FORCE)
        command->force = true;
    else if (key == ARGP_KEY_END && command->csv && (command->json || command->all))
        argp_error(state, "--csv cannot be combined with --json or --all");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"json", JSON, .doc = "Print a line of JSON for each file, with every tag and its reasons"},
            {"csv", CSV, .doc = "Print a row for each file: file,genre,mood,bpm,key,voice_share, then confidences"},
            {"all", ALL, .doc = "Print every tag, with the reasons for and against it"},
            {"html", HTML, "PAGE", .doc = "Also write a page: bar charts for one file, else a sortable table"},
            {"write-tags", WRITE_TAGS, .doc = "Store the values of --csv in each file's metadata, where it has none"},
            {"force", FORCE, .doc = "Replace existing metadata values, and a PAGE that Voxlime did not write"},
            {"tempo-range", TEMPO_RANGE, "LOW-HIGH", .doc = "Double or halve the BPM to fit this range"},
            {"model", MODEL, "FILE", .doc = "Your own tagger, as safetensors"},
            {},
        },
    .parser = parse_option,
    .args_doc = "FILE...",
    .doc = "Tag each track with genres, moods, tempo and key, and say which features decided.\v"
           "A reason's number is its SHAP value, in log-odds. Reliability is the tag's ROC-AUC on held-out tracks: 0.5 "
           "is chance. FILE may be a directory, or - for standard input. A track that is silent or shorter than 3 s "
           "gets an error instead of tags.",
};

static void print_tag(FILE *out, const VoxlimeTag *tag, bool in_full)
{
    (void)fprintf(out, "    %-13s %3.0f%%  (reliability %.2f%s)\n", tag->name, 100.0 * tag->probability,
                  tag->reliability, tag->reliable ? "" : ", near chance");
    uint32_t printed = 0;
    for (const VoxlimeReason *reason = tag->reasons; reason < tag->reasons + tag->reason_count; ++reason)
        if (in_full || (reason->shap > 0 && printed++ < MAX_BRIEF_REASONS))
            (void)fprintf(out, "      %+.2f %s\n", reason->shap, reason->words);
}

static void print_text(FILE *out, const char *path, const VoxlimeTags *tags, bool all)
{
    write_printable(out, path);
    (void)fputc('\n', out);
    for (const VoxlimeTagGroup *group = tags->groups; group < tags->groups + tags->group_count; ++group) {
        const uint8_t *ranking = &tags->ranking[group->first];
        (void)fprintf(out, "  %s%s\n", group->name,
                      tags->tags[*ranking].headline ? "" : ": no reliable tag stands out");
        for (uint32_t rank = 0; rank < group->count; ++rank)
            if (all || tags->tags[ranking[rank]].headline)
                print_tag(out, &tags->tags[ranking[rank]], all);
    }
    if (tags->tempo.bpm > 0)
        (void)fprintf(out, "  tempo: %.1f BPM (confidence %.2f)\n", tags->tempo.bpm, tags->tempo.confidence);
    else
        (void)fputs("  tempo: no pulse\n", out);
    if (tags->key.confidence > 0)
        (void)fprintf(out, "  key: %s (confidence %.2f)\n", voxlime_key_get_name(tags->key), tags->key.confidence);
    else
        (void)fputs("  key: none\n", out);
}

static bool print_json(FILE *out, const char *path, const VoxlimeTags *tags, VoxlimeError *error)
{
    char *line = voxlime_tags_to_json(tags, path, VOXLIME_MAX_TAGS, error);
    if (!line)
        return false;
    (void)fprintf(out, "%s\n", line);
    free(line);
    return true;
}

typedef struct {
    const char *page_path, *audio_path;
    const VoxlimeTags *tags;
} ChartPage;

static bool write_chart_page(void *user, FILE *stream, VoxlimeError *error)
{
    const ChartPage *page = user;
    const char *playable_path = strcmp(page->audio_path, "-") != 0 ? page->audio_path : nullptr;
    Report *report = report_begin(stream, page->page_path, basename(page->audio_path), playable_path, error);
    const bool is_written = report && report_add_tags(report, page->tags, error) && report_finish(report, error);
    report_free(report);
    return is_written;
}

/// Lists the fields that were written or kept on `out`, which may be null. Reports its errors.
static bool store_summary(const char *path, const TrackSummary *summary, bool force, FILE *out)
{
    static_assert(SUMMARY_VALUE_COUNT <= MAX_METADATA_FIELDS);
    MetadataField fields[SUMMARY_VALUE_COUNT];
    FieldOutcome outcomes[SUMMARY_VALUE_COUNT];
    VoxlimeError error;
    make_metadata_fields(summary, fields);
    if (!update_metadata(path, fields, SUMMARY_VALUE_COUNT, force, outcomes, &error))
        return report_error(path, "the tags were not written: %s", error.message);
    for (size_t i = 0; out && i < SUMMARY_VALUE_COUNT; ++i)
        if (outcomes[i] == FIELD_WRITTEN)
            (void)fprintf(out, "  wrote %s=%s\n", fields[i].names->name, fields[i].value);
        else if (outcomes[i] == FIELD_KEPT)
            (void)fprintf(out, "  kept the existing %s; --force replaces it\n", fields[i].names->name);
    return true;
}

static bool output_summary(TagOptions *command, const char *path, const TrackSummary *summary, FILE *out,
                           VoxlimeError *error)
{
    if (command->csv)
        write_summary_csv_row(out, path, summary);
    if (command->writes_tags &&
        !store_summary(path, summary, command->force, command->csv || command->json ? nullptr : out))
        command->has_write_failed = true;
    if (!command->is_page_a_table)
        return true;
    pthread_mutex_lock(&command->table_mutex);
    const bool is_added = summary_table_add_row(&command->table, path, summary, error);
    pthread_mutex_unlock(&command->table_mutex);
    return is_added;
}

static bool tag_file(void *user, const char *path, Audio *audio, unsigned threads, FILE *out, VoxlimeError *error)
{
    TagOptions *command = user;
    VoxlimeTags tags;
    double voice_share = 0;
    if (command->detector ? !tag_track_with_voice_share(audio, threads, command->tagger, command->detector, &tags,
                                                        &voice_share, error)
                          : !tag_track(audio, threads, command->tagger, &tags, error))
        return false;
    tags.tempo = voxlime_tempo_fold(tags.tempo, command->min_bpm, command->max_bpm);
    if (command->page.path && !command->is_page_a_table &&
        !write_output_file(&command->page, write_chart_page, &(ChartPage){command->page.path, path, &tags}))
        command->has_write_failed = true;
    if (command->json && !print_json(out, path, &tags, error))
        return false;
    if (!command->json && !command->csv)
        print_text(out, path, &tags, command->all);
    if (!command->detector)
        return true;
    const TrackSummary summary = summarize_track(&tags, voice_share);
    return output_summary(command, path, &summary, out, error);
}

static bool check_outputs(const TagOptions *command, const Options *options)
{
    for (size_t i = 0; i < options->file_count; ++i) {
        if (command->writes_tags && strcmp(options->files[i], "-") == 0)
            return report_error(nullptr, "--write-tags cannot write to standard input");
        if (is_same_file(command->page.path, options->files[i]))
            return report_error(command->page.path, "the page would replace this input");
    }
    if (!command->page.path)
        return true;
    // Otherwise `--force --html *.wav` would replace the first track.
    if (strncasecmp(extension_of(command->page.path), ".htm", 4) != 0)
        return report_error(command->page.path, "the page's name must end in .html");
    return check_output_file(&command->page);
}

static bool load_models(TagOptions *command)
{
    VoxlimeError error;
    command->tagger = command->model ? voxlime_tagger_load(command->model, &error) : voxlime_tagger_builtin(&error);
    if (!command->tagger)
        return report_library_error(command->model, &error);
    if (!command->csv && !command->writes_tags && !command->is_page_a_table)
        return true;
    command->detector = voxlime_model_builtin(VOXLIME_CNN, &error);
    return command->detector || report_library_error(nullptr, &error);
}

static bool tag_files(TagOptions *command, const Options *options)
{
    if (command->csv)
        write_summary_csv_header(stdout);
    const bool is_tagged = flush_standard_output() && for_each_audio_file(options, tag_file, command);
    const bool is_page_written =
        command->table.row_count == 0 || summary_table_write_page(&command->table, &command->page);
    return is_tagged && is_page_written && !command->has_write_failed;
}

bool tag_command(int argc, char **argv)
{
    TagOptions command = {.table_mutex = PTHREAD_MUTEX_INITIALIZER};
    Options options = default_options();
    parse_options(argc, argv, &argp, &command, OPTIONS_THREADS, &options);
    const char *const inputs[] = {command.model, nullptr};
    command.page = (OutputFile){command.page.path, OUTPUT_TAG_PAGE, command.force, inputs};
    struct stat status;
    command.is_page_a_table = command.page.path && (options.file_count > 1 ||
                                                    (stat(options.files[0], &status) == 0 && S_ISDIR(status.st_mode)));
    const bool succeeded = check_outputs(&command, &options) && load_models(&command) && tag_files(&command, &options);
    summary_table_release(&command.table);
    voxlime_model_free(command.detector);
    voxlime_tagger_free(command.tagger);
    return succeeded;
}
