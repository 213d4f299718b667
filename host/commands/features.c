// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "host/analysis/track.h"
#include "host/commands/commands.h"
#include "host/input/file_list.h"
#include "host/system/terminal.h"
#include "host/system/text.h"

enum { CHORDS = 0x100, EXTENDED, ONLY, WITHOUT };

/// A bit for each column. The extended features share one bit of a VoxlimeFeatureSet.
typedef unsigned _BitInt(VOXLIME_TOTAL_FEATURE_COUNT + 1) ColumnSet;

typedef struct {
    bool chords, extended;
    ColumnSet only, without;
} FeaturesOptions;

static ColumnSet make_column_range(int first, int end)
{
    return ((ColumnSet)1 << end) - ((ColumnSet)1 << first);
}

static bool has_column(const FeaturesOptions *command, int feature)
{
    const ColumnSet extended = make_column_range(VOXLIME_FEATURE_COUNT, VOXLIME_TOTAL_FEATURE_COUNT);
    const ColumnSet columns =
        (command->only ? command->only : VOXLIME_ALL_FEATURES) | (command->extended ? extended : 0);
    return !command->chords && (columns & ~command->without) >> feature & 1;
}

static VoxlimeFeatureSet get_requested_features(const FeaturesOptions *command)
{
    VoxlimeFeatureSet requested = command->chords ? VOXLIME_CHORDS : 0;
    for (int feature = 0; feature < VOXLIME_TOTAL_FEATURE_COUNT; ++feature)
        if (has_column(command, feature))
            requested |= VOXLIME_FEATURE_BIT(feature);
    return requested;
}

static ColumnSet parse_feature_name(const struct argp_state *state, const char *name)
{
    static const char *const group_names[] = {"mid-level", "harmonic", "signal", "extended", nullptr};
    static const int group_edges[] = {VOXLIME_FIRST_MID_LEVEL, VOXLIME_FIRST_HARMONIC, VOXLIME_FIRST_SIGNAL,
                                      VOXLIME_FEATURE_COUNT, VOXLIME_TOTAL_FEATURE_COUNT};
    const int group = voxlime_name_index(group_names, name);
    const int feature = voxlime_name_index(voxlime_feature_names, name);
    if (group >= 0)
        return make_column_range(group_edges[group], group_edges[group + 1]);
    if (feature >= 0)
        return make_column_range(feature, feature + 1);
    argp_failure(state, EXIT_USAGE, 0, "'%s' is not a column name or a group (mid-level, harmonic, signal, extended)",
                 name);
    return 0;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    FeaturesOptions *command = state->input;
    switch (key) {
    case CHORDS:
        command->chords = true;
        return 0;
    case EXTENDED:
        command->extended = true;
        return 0;
    case ONLY:
    case WITHOUT:
        while (text)
            *(key == ONLY ? &command->only : &command->without) |= parse_feature_name(state, strsep(&text, ","));
        return 0;
    case ARGP_KEY_END:
        if (command->chords && (command->extended || command->only || command->without))
            argp_error(state, "--chords has no columns to choose");
        if (!get_requested_features(command))
            argp_error(state, "no column is left to print");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options =
        (const struct argp_option[]){
            {"chords", CHORDS, .doc = "Print the chords instead, as file,start,end,chord"},
            {"extended", EXTENDED, .doc = "Also print the 22 extended features"},
            {"only", ONLY, "NAME,...", .doc = "Columns to compute, or groups: mid-level, harmonic, signal, extended"},
            {"without", WITHOUT, "NAME,...", .doc = "Columns or groups to leave out"},
            {},
        },
    .parser = parse_option,
    .args_doc = "FILE...",
    .doc =
        "Print the 62 perceptual features of each track, as CSV.\v"
        "FILE may be a directory, or - for standard input. A track that is silent or shorter than 3 s gets a message "
        "instead of a row.",
};

static void print_chords(FILE *out, const char *path, const VoxlimeFeatures *features)
{
    static const char *const notes[] = {"C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"};
    for (size_t i = 0; i < features->chord_count; ++i) {
        const VoxlimeChord *chord = &features->chords[i];
        write_csv_cell(out, path);
        (void)fprintf(out, ",%.3f,%.3f,%s:%s\n", chord->start, chord->end, notes[chord->root],
                      chord->minor ? "min" : "maj");
    }
}

static void print_values(FILE *out, const char *path, const VoxlimeFeatures *features, const FeaturesOptions *command)
{
    write_csv_cell(out, path);
    for (int feature = 0; feature < VOXLIME_TOTAL_FEATURE_COUNT; ++feature)
        if (has_column(command, feature))
            (void)fprintf(out, ",%.8g", features->values[feature]);
    (void)fputc('\n', out);
}

static bool print_file(void *user, const char *path, Audio *audio, unsigned threads, FILE *out, VoxlimeError *error)
{
    const FeaturesOptions *command = user;
    VoxlimeFeatures features;
    VoxlimeExtractor *extractor = extract_features(audio, threads, get_requested_features(command), &features, error);
    if (!extractor)
        return false;
    if (command->chords)
        print_chords(out, path, &features);
    else
        print_values(out, path, &features, command);
    voxlime_extractor_free(extractor);
    return true;
}

bool features_command(int argc, char **argv)
{
    Options options = default_options();
    FeaturesOptions command = {};
    parse_options(argc, argv, &argp, &command, OPTIONS_THREADS, &options);
    (void)fputs(command.chords ? "file,start,end,chord" : "file", stdout);
    for (int feature = 0; feature < VOXLIME_TOTAL_FEATURE_COUNT; ++feature)
        if (has_column(&command, feature))
            printf(",%s", voxlime_feature_names[feature]);
    (void)putchar('\n');
    return flush_standard_output() && for_each_audio_file(&options, print_file, &command);
}
