// SPDX-License-Identifier: GPL-3.0-or-later
#include <inttypes.h>
#include <stdlib.h>

#include "host/analysis/chunks.h"
#include "host/commands/commands.h"
#include "host/commands/label_file.h"
#include "host/input/file_list.h"
#include "host/system/jobs.h"
#include "host/system/terminal.h"
#include "host/system/text.h"

static const struct argp argp = {
    .args_doc = "DIRECTORY|FILE...",
    .doc = "Score a detector against label files, as CSV: a row per song, then all decisions pooled.\v"
           "Beside each audio file NAME lies NAME.lab, NAME.txt or NAME.labels.txt, with one 'START END LABEL' a line, "
           "in seconds. LABEL is sing or nosing; time without a label has no voice. A label file that Voxlime wrote "
           "counts only once it has been edited. Precision, recall and F are those "
           "of the voice class, and are left empty where they are undefined.",
};

/// Decisions, by [labelled as voice][detected as voice].
typedef struct {
    uint64_t counts[2][2];
} Confusion;

typedef struct {
    const char *path;
    VoxlimeLabels labels;
    double last_time;
    Confusion confusion;
} Song;

typedef struct {
    const Options *options;
    const VoxlimeModel *model;
    Song *songs;
    size_t count;
} Evaluation;

static void write_ratio(FILE *out, uint64_t part, uint64_t whole)
{
    (void)fputc(',', out);
    if (whole > 0)
        (void)fprintf(out, "%.4f", (double)part / (double)whole);
}

static void write_row(FILE *out, const char *name, const Confusion *confusion)
{
    const uint64_t hits = confusion->counts[true][true];
    const uint64_t misses = confusion->counts[true][false];
    const uint64_t false_alarms = confusion->counts[false][true];
    const uint64_t right = hits + confusion->counts[false][false];
    const uint64_t all = right + misses + false_alarms;
    write_csv_cell(out, name);
    (void)fprintf(out, ",%" PRIu64, all);
    write_ratio(out, right, all);
    write_ratio(out, hits, hits + false_alarms);
    write_ratio(out, hits, hits + misses);
    write_ratio(out, 2 * hits, 2 * hits + misses + false_alarms);
    (void)fputc('\n', out);
}

static bool count_decision(void *user, const VoxlimeRecord *record)
{
    Song *song = user;
    if (record->type == VOXLIME_RECORD_DECISION) {
        ++song->confusion.counts[voxlime_labels_have_voice(&song->labels, record->time)][record->decision.voice];
        song->last_time = record->time;
    }
    return true;
}

static bool score_song(void *user, size_t index, FILE *out)
{
    const Evaluation *evaluation = user;
    const Options *options = evaluation->options;
    Song *song = &evaluation->songs[index];
    const unsigned threads = (options->threads + evaluation->count - 1) / evaluation->count;
    Audio *audio = audio_open(song->path);
    const bool scored =
        audio && stream_decisions(audio, evaluation->model, options->settings.threshold, threads, count_decision, song);
    audio_close(audio);
    if (!scored)
        return false;
    warn_if_labels_exceed(song->path, &song->labels, song->last_time);
    write_row(out, song->path, &song->confusion);
    return true;
}

/// Runs before any audio is read, so that all invalid label files are reported together.
static bool read_all_labels(const InputFileList *file_list, Evaluation *evaluation)
{
    if (!(evaluation->songs = calloc(file_list->count + 1, sizeof *evaluation->songs)))
        return report_error(nullptr, "out of memory");
    bool read = true;
    for (size_t i = 0; i < file_list->count; ++i) {
        Song *song = &evaluation->songs[evaluation->count];
        song->path = file_list->entries[i].path;
        const LabelStatus status = load_label_file(song->path, "left out", true, &song->labels);
        evaluation->count += status == LABELS_LOADED;
        read &= status != LABELS_INVALID;
    }
    return read && (evaluation->count > 0 || report_error(nullptr, "no labelled audio to score"));
}

/// Omits the pooled row if a song fails, since it would look like the total of all songs.
static bool score_all(Evaluation *evaluation)
{
    (void)puts("file,decisions,accuracy,precision,recall,f");
    progress_begin(evaluation->count);
    const Jobs jobs = {
        .count = evaluation->count, .threads = evaluation->options->threads, .user = evaluation, .work = score_song};
    if (!run_jobs(&jobs))
        return false;
    Confusion pooled = {};
    for (size_t i = 0; i < evaluation->count; ++i)
        for (int cell = 0; cell < 4; ++cell)
            pooled.counts[cell / 2][cell % 2] += evaluation->songs[i].confusion.counts[cell / 2][cell % 2];
    progress_hide();
    write_row(stdout, "pooled", &pooled);
    return true;
}

bool evaluate_command(int argc, char **argv)
{
    Options options = default_options();
    parse_options(argc, argv, &argp, nullptr, OPTIONS_MODEL | OPTIONS_THRESHOLD | OPTIONS_THREADS, &options);
    VoxlimeModel *model = load_chosen_model(&options);
    InputFileList file_list = {};
    Evaluation evaluation = {.options = &options, .model = model};
    const bool scored = model && list_input_files(&options, &file_list) && read_all_labels(&file_list, &evaluation) &&
                        score_all(&evaluation);
    for (size_t i = 0; i < evaluation.count; ++i)
        voxlime_labels_release(&evaluation.songs[i].labels);
    free(evaluation.songs);
    file_list_release(&file_list);
    voxlime_model_free(model);
    return scored;
}
