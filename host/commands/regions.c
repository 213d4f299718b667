// SPDX-License-Identifier: GPL-3.0-or-later
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "host/analysis/chunks.h"
#include "host/analysis/region_limits.h"
#include "host/commands/commands.h"
#include "host/input/file_list.h"
#include "host/system/terminal.h"
#include "host/system/text.h"

enum { SUMMARY = 0x100, FAIL_ON_VOICE };
enum { EXIT_VOICE_FOUND = 3 };

typedef struct {
    Options options;
    VoxlimeRegionLimits limits;
    bool prints_summary, fails_on_voice;
    VoxlimeModel *model;
    atomic_bool has_found_voice;
} RegionsOptions;

typedef struct {
    const char *name;
    VoxlimeRegions regions;
    double duration;
} FileRegions;

static const struct argp_option own_options[] = {
    {"summary", SUMMARY, .doc = "Print one row for each file instead"},
    {"fail-on-voice", FAIL_ON_VOICE, .doc = "Exit with status 3 if any region remains"},
    {},
};

static error_t parse_option(int key, char *, struct argp_state *state)
{
    RegionsOptions *command = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &command->limits;
    else if (key == SUMMARY)
        command->prints_summary = true;
    else if (key == FAIL_ON_VOICE)
        command->fails_on_voice = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options = own_options,
    .parser = parse_option,
    .args_doc = "FILE...",
    .doc = "Print voice regions as CSV: file,start,end,type.\v"
           "Times are in seconds, and type is singing or speech. With --summary, the columns are file, duration, "
           "first_voice, last_voice, voice_share, region_count and longest_region. FILE may be a directory, or - for "
           "standard input.",
    .children = (const struct argp_child[]){{.argp = &region_limits_argp}, {}},
};

static bool add_record(void *user, const VoxlimeRecord *record)
{
    FileRegions *file = user;
    file->duration = record->time;
    VoxlimeError error;
    return voxlime_regions_add(&file->regions, record, &error) || report_library_error(file->name, &error);
}

/// NaN gives an empty cell.
static void write_number_cell(FILE *out, double value)
{
    (void)fputc(',', out);
    if (!isnan(value))
        (void)fprintf(out, "%.3f", value);
}

static void write_summary_row(FILE *out, const char *path, const FileRegions *file)
{
    const VoxlimeRegionSummary summary = voxlime_regions_summarize(&file->regions);
    write_csv_cell(out, path);
    write_number_cell(out, file->duration);
    write_number_cell(out, summary.first_voice);
    write_number_cell(out, summary.last_voice);
    write_number_cell(out, summary.voice_seconds / file->duration);
    (void)fprintf(out, ",%zu", file->regions.count);
    write_number_cell(out, summary.longest_region);
    (void)fputc('\n', out);
}

static void write_region_rows(FILE *out, const char *path, const VoxlimeRegions *regions)
{
    for (size_t i = 0; i < regions->count; ++i) {
        const VoxlimeRegion *region = &regions->items[i];
        write_csv_cell(out, path);
        write_number_cell(out, region->start);
        write_number_cell(out, region->end);
        (void)fprintf(out, ",%s\n", voxlime_voice_type_names[voxlime_region_get_type(region)]);
    }
}

static bool process_file(void *user, const char *path, Audio *audio, unsigned threads, FILE *out, VoxlimeError *)
{
    RegionsOptions *command = user;
    FileRegions file = {.name = audio_info(audio)->name};
    const bool analysed =
        stream_decisions(audio, command->model, command->options.settings.threshold, threads, add_record, &file);
    voxlime_regions_tidy(&file.regions, command->limits);
    if (file.regions.count > 0)
        command->has_found_voice = true;
    if (command->prints_summary)
        write_summary_row(out, path, &file);
    else
        write_region_rows(out, path, &file.regions);
    voxlime_regions_release(&file.regions);
    return analysed;
}

bool regions_command(int argc, char **argv)
{
    RegionsOptions command = {.options = default_options()};
    parse_options(argc, argv, &argp, &command, OPTIONS_MODEL | OPTIONS_THRESHOLD | OPTIONS_THREADS, &command.options);
    if (!(command.model = load_chosen_model(&command.options)))
        return false;
    (void)puts(command.prints_summary ? "file,duration,first_voice,last_voice,voice_share,region_count,longest_region"
                                      : "file,start,end,type");
    const bool succeeded = for_each_audio_file(&command.options, process_file, &command);
    voxlime_model_free(command.model);
    if (succeeded && command.fails_on_voice && command.has_found_voice)
        exit(EXIT_VOICE_FOUND);
    return succeeded;
}
