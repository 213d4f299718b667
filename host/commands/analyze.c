// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "host/analysis/region_limits.h"
#include "host/commands/commands.h"
#include "host/lv2/bundle.h"
#include "host/lv2/preset.h"
#include "host/output/index_page.h"
#include "host/output/result_state.h"
#include "host/output/results.h"
#include "host/system/jobs.h"
#include "host/system/terminal.h"
#include "host/system/text.h"

enum { OUTPUT = 'o', FORCE = 'f', PRESET = 0x100, REGIONS, TAGS };

static const struct argp_option own_options[] = {
    {"output", OUTPUT, "DIR", .doc = "Directory for the results (default: the current one)"},
    {"preset", PRESET, "LABEL", .doc = "Start from a preset of the plugin; other options override it"},
    {"regions", REGIONS, .doc = "List each voice region, with the reason for it"},
    {"tags", TAGS, .doc = "Also put genres and moods, with their reasons, on the page"},
    {"force", FORCE, .doc = "Analyse up-to-date files again, and replace edited results after renaming them"},
    {},
};

typedef struct {
    Options options;
    const char *directory, *preset;
    bool force, list_regions, add_tags;
    VoxlimeRegionLimits region_limits;

    PresetTexts preset_texts;
    char cache_key[VOXLIME_MAX_RECORD_BYTES + 128];
    InputFileList inputs;
    bool *is_name_shared; ///< For each input.
    IndexRow *index_rows; ///< For each input.
    InstancePool *instances;
    VoxlimeTagger *tagger;
} AnalyzeCommand;

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    AnalyzeCommand *command = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &command->region_limits;
        return 0;
    case OUTPUT:
        if (!*text)
            argp_failure(state, EXIT_USAGE, 0, "--output takes a directory, not an empty name");
        command->directory = text;
        return 0;
    case PRESET:
        command->preset = text;
        return 0;
    case REGIONS:
        command->list_regions = true;
        return 0;
    case TAGS:
        command->add_tags = true;
        return 0;
    case FORCE:
        command->force = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options = own_options,
    .parser = parse_option,
    .children = (const struct argp_child[]){{.argp = &region_limits_argp}, {}},
    .args_doc = "FILE...",
    .doc = "Run audio through the plugin, and write its decisions and explanations.\v"
           "Each FILE gives NAME.jsonl (every decision and explanation), NAME.labels.txt (voice regions for Audacity), "
           "NAME.markers.mid (the same for a workstation) and NAME.html. A FILE may be a directory, whose layout the "
           "results then follow, or - for standard input. Several files also get a sortable index.html. Files whose "
           "results are up to date are skipped, and results that you edited are kept.",
};

static void parse_arguments(AnalyzeCommand *command, int argc, char **argv)
{
    parse_options(argc, argv, &argp, command,
                  OPTIONS_MODEL | OPTIONS_THRESHOLD | OPTIONS_EXPLANATION | OPTIONS_EXPLAIN_EVERY | OPTIONS_THREADS,
                  &command->options);
}

/// Whether a grid fits depends on the detector.
static bool check_grid(const Options *options, const VoxlimeModel *model, VoxlimeError *error)
{
    if (!options->grid)
        return true;
    VoxlimeAnalyser *trial = voxlime_analyser_new(VOXLIME_RATE, model, &options->settings, (VoxlimeListener){}, error);
    const bool fits = trial != nullptr;
    voxlime_analyser_free(trial);
    return fits;
}

/// Also loads the tagger, and rejects an invalid model or setting once instead of for each file.
static bool build_cache_key(AnalyzeCommand *command)
{
    VoxlimeModel *model = load_chosen_model(&command->options);
    if (!model)
        return false;
    const VoxlimeRecord header = {
        .type = VOXLIME_RECORD_HEADER,
        .detector = voxlime_model_detector(model),
        .model = *voxlime_model_identity(model),
        .settings = command->options.settings,
        .header.rate = VOXLIME_RATE,
    };
    VoxlimeError error;
    char line[VOXLIME_MAX_RECORD_BYTES];
    const bool usable = check_grid(&command->options, model, &error) && voxlime_record_format(&header, line, &error) &&
                        (!command->add_tags || (command->tagger = voxlime_tagger_builtin(&error)));
    voxlime_model_free(model);
    if (!usable)
        return report_library_error(nullptr, &error);
    (void)snprintf(command->cache_key, sizeof command->cache_key, "%s tags=%d min-duration=%g merge-gap=%g", line,
                   command->add_tags, command->region_limits.min_duration, command->region_limits.merge_gap);
    return true;
}

static bool choose_paths(const AnalyzeCommand *command, size_t index, OutputPaths *paths)
{
    return choose_output_paths(paths, command->directory, &command->inputs.entries[index],
                               command->is_name_shared[index]);
}

static bool reserve_paths(const AnalyzeCommand *command, size_t index, OutputPaths *paths)
{
    for (bool is_taken; reserve_output_name(paths, &is_taken);)
        if (!is_taken || !choose_paths(command, index, paths))
            return !is_taken;
    return false;
}

static bool analyse_file(const AnalyzeCommand *command, size_t index, OutputPaths *paths, FILE *out)
{
    const Analysis analysis = {
        .audio = audio_open(command->inputs.entries[index].path),
        .instances = command->instances,
        .threads = file_list_get_thread_count(&command->inputs, index, command->options.threads),
        .tagger = command->tagger,
        .region_limits = command->region_limits,
        .cache_key = command->cache_key,
        .region_listing = command->list_regions ? out : nullptr,
        .force = command->force,
    };
    Summary *summary = &command->index_rows[index].summary;
    const bool is_written =
        analysis.audio && reserve_paths(command, index, paths) && write_results(&analysis, paths, summary);
    if (is_written) {
        write_printable(out, audio_info(analysis.audio)->name);
        (void)fputs(": ", out);
        summary_write(summary, out);
    } else {
        release_output_name(paths);
    }
    audio_close(analysis.audio);
    return is_written;
}

static bool update_results(void *user, size_t index, FILE *out)
{
    const AnalyzeCommand *command = user;
    IndexRow *row = &command->index_rows[index];
    OutputPaths paths;
    if (!choose_paths(command, index, &paths))
        return false;
    if (!command->force && !command->list_regions &&
        are_results_up_to_date(&paths, command->cache_key, &row->summary)) {
        progress_advance(command->tagger ? 2 : 1);
        write_printable(out, command->inputs.entries[index].path);
        (void)fputs(": up to date, skipped", out);
    } else if (!analyse_file(command, index, &paths, out)) {
        return false;
    }
    (void)fputs(" -> ", out);
    write_printable(out, paths.results[RESULT_PAGE]);
    (void)fputc('\n', out);
    return (row->page_path = strdup(paths.results[RESULT_PAGE])) || report_error(nullptr, "out of memory");
}

static bool update_all_results(AnalyzeCommand *command)
{
    const size_t count = command->inputs.count;
    for (size_t i = 0; i < count; ++i) {
        const InputFile *input = &command->inputs.entries[i];
        command->index_rows[i].name = command->is_name_shared[i] ? input->path : input->relative;
    }
    progress_begin(command->tagger ? 2 * count : count);
    const bool is_analysed =
        run_jobs(&(Jobs){.count = count, .threads = command->options.threads, .user = command, .work = update_results});
    const bool is_indexed = count < 2 || write_index_page(command->directory, command->index_rows, count);
    for (size_t i = 0; i < count; ++i)
        free(command->index_rows[i].page_path);
    return is_analysed && is_indexed;
}

static bool analyse_files(AnalyzeCommand *command)
{
    const bool is_listed = list_input_files(&command->options, &command->inputs);
    command->is_name_shared = calloc(command->inputs.count + 1, sizeof *command->is_name_shared);
    command->index_rows = calloc(command->inputs.count + 1, sizeof *command->index_rows);
    const bool is_analysed =
        command->is_name_shared && command->index_rows
            ? find_shared_names(&command->inputs, command->is_name_shared) && update_all_results(command)
            : report_error(nullptr, "out of memory");
    free(command->index_rows);
    free(command->is_name_shared);
    file_list_release(&command->inputs);
    return is_listed && is_analysed;
}

static bool apply_preset(AnalyzeCommand *command, LilvWorld *bundle, int argc, char **argv)
{
    if (!preset_apply(bundle, command->preset, &command->options, &command->preset_texts))
        return false;
    // Parsed again, so that options override the preset in any position.
    parse_arguments(command, argc, argv);
    return true;
}

bool analyze_command(int argc, char **argv)
{
    AnalyzeCommand command = {.options = default_options(), .directory = "."};
    parse_arguments(&command, argc, argv);
    LilvWorld *bundle = bundle_load();
    if (!bundle)
        return false;
    const bool analysed = (!command.preset || apply_preset(&command, bundle, argc, argv)) &&
                          build_cache_key(&command) &&
                          (command.instances = instance_pool_new(bundle, &command.options)) && analyse_files(&command);
    instance_pool_free(command.instances);
    voxlime_tagger_free(command.tagger);
    lilv_world_free(bundle);
    return analysed;
}
