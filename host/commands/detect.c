// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "host/analysis/chunks.h"
#include "host/commands/commands.h"
#include "host/options/options.h"
#include "host/system/terminal.h"

enum { COLUMNS = 0x100 };

typedef enum { TIME, PROBABILITY, VOICE, SPEECH, VOICE_EARLY, COLUMN_COUNT } Column;
static const char *const column_names[] = {"time", "probability", "voice", "speech", "voice_early", nullptr};

typedef struct {
    Column columns[COLUMN_COUNT];
    size_t count;
} ColumnList;

static const struct argp_option own_options[] = {
    {"columns", COLUMNS, "LIST",
     .doc = "Comma-separated, from time, probability, voice, speech and voice_early (default: the first three)"},
    {},
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    if (key != COLUMNS)
        return ARGP_ERR_UNKNOWN;
    ColumnList *list = state->input;
    list->count = 0;
    for (const char *name; (name = strsep(&text, ","));) {
        const Column column = parse_choice_option(state, "--columns", name, column_names);
        for (size_t i = 0; i < list->count; ++i)
            if (list->columns[i] == column)
                argp_error(state, "--columns lists %s twice", name);
        list->columns[list->count++] = column;
    }
    return 0;
}

static const struct argp argp = {
    .options = own_options,
    .parser = parse_option,
    .args_doc = "FILE",
    .doc = "Print voice decisions as CSV: time,probability,voice.\v"
           "There is a row every 129 ms. probability is the detector's output; voice is 0 or 1, after smoothing. "
           "speech is the probability that a voice speaks rather than sings, and voice_early the probability of voice "
           "from a short look-ahead; both are empty if the detector lacks them. FILE may be - for standard input.",
};

static void print_cell(Column column, const VoxlimeRecord *record)
{
    if (column == TIME)
        printf("%.4f", record->time);
    else if (column == PROBABILITY)
        printf("%.6f", record->decision.probability);
    else if (column == VOICE)
        printf("%d", record->decision.voice);
    else if (column == SPEECH && record->decision.has_speech)
        printf("%.6f", record->decision.speech);
    else if (column == VOICE_EARLY && record->decision.has_voice_early)
        printf("%.6f", record->decision.voice_early);
}

static bool print_row(void *user, const VoxlimeRecord *record)
{
    const ColumnList *list = user;
    if (record->type == VOXLIME_RECORD_END)
        return flush_standard_output();
    progress_hide();
    for (size_t i = 0; i < list->count; ++i) {
        if (record->type == VOXLIME_RECORD_HEADER)
            (void)fputs(column_names[list->columns[i]], stdout);
        else
            print_cell(list->columns[i], record);
        putchar(i + 1 < list->count ? ',' : '\n');
    }
    return !ferror(stdout) || flush_standard_output();
}

bool detect_command(int argc, char **argv)
{
    Options options = default_options();
    ColumnList list = {{TIME, PROBABILITY, VOICE}, 3};
    parse_options(argc, argv, &argp, &list, OPTIONS_ONE_FILE | OPTIONS_MODEL | OPTIONS_THRESHOLD | OPTIONS_THREADS,
                  &options);
    VoxlimeModel *model = load_chosen_model(&options);
    Audio *audio = model ? audio_open(options.files[0]) : nullptr;
    progress_begin(1);
    const bool detected =
        audio && stream_decisions(audio, model, options.settings.threshold, options.threads, print_row, &list);
    audio_close(audio);
    voxlime_model_free(model);
    return detected;
}
