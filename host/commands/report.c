// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/commands/commands.h"
#include "host/options/options.h"
#include "host/output/output_file.h"
#include "host/output/result_state.h"
#include "host/report/page_metadata.h"
#include "host/report/report.h"
#include "host/system/files.h"
#include "host/system/terminal.h"
#include "host/system/text.h"

enum { OUTPUT = 'o', FORCE = 'f', AUDIO = 0x200 };

/// Holds a directory and a name. The system rejects a path that is too long.
typedef char Path[2 * PATH_MAX];

typedef struct {
    const char *log_path, *output, *audio_path;
    bool force;

    Path page_path;
    PageMetadata metadata;
    FILE *log;
    bool is_log_complete;
} ReportCommand;

static const struct argp_option own_options[] = {
    {"output", OUTPUT, "FILE", .doc = "The page, or its directory (default: beside the log)"},
    {"audio", AUDIO, "FILE", .doc = "What the page plays (default: the audio file named like the log)"},
    {"force", FORCE, .doc = FORCE_OPTION_HELP},
    {},
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    ReportCommand *command = state->input;
    if (key == OUTPUT && !*text)
        argp_failure(state, EXIT_USAGE, 0, "--output takes a file or a directory, not an empty name");
    else if (key == OUTPUT)
        command->output = text;
    else if (key == AUDIO)
        command->audio_path = text;
    else if (key == FORCE)
        command->force = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp argp = {
    .options = own_options,
    .parser = parse_option,
    .args_doc = "LOG.jsonl",
    .doc = "Write the HTML report for a log, and print its path.\v"
           "The log may come from the plugin or from 'voxlime analyze', and may be truncated. The tags and the audio "
           "link of the report beside the log are kept.",
};

static bool has_trailing_slash(const char *path)
{
    return path && path[strlen(path) - 1] == '/';
}

/// Takes the title and the audio from the report beside the log, and otherwise from the log's name.
static void choose_paths(ReportCommand *command)
{
    static const char *const playable_extensions[] = {"wav", "flac", "opus", "ogg", "mp3", "m4a", "webm", nullptr};
    const char *log_path = command->log_path;
    const char *name = basename(log_path);
    const int stem_length = (int)(extension_of(log_path) - log_path);
    const int name_length = (int)(extension_of(log_path) - name);
    PageMetadata *metadata = &command->metadata;
    (void)snprintf(command->page_path, sizeof(Path), "%.*s.html", stem_length, log_path);
    read_page_metadata(command->page_path, metadata);
    if (!*metadata->title)
        (void)snprintf(metadata->title, sizeof metadata->title, "%.*s", name_length, name);

    for (const char *const *extension = playable_extensions; *extension && access(metadata->audio_path, R_OK) != 0;)
        (void)snprintf(metadata->audio_path, sizeof(Path), "%.*s.%s", stem_length, log_path, *extension++);
    if (!command->audio_path && access(metadata->audio_path, R_OK) == 0)
        command->audio_path = metadata->audio_path;

    struct stat status;
    const char *output = command->output;
    if (has_trailing_slash(output) || (output && stat(output, &status) == 0 && S_ISDIR(status.st_mode)))
        (void)snprintf(command->page_path, sizeof(Path), "%s%s%.*s.html", output, has_trailing_slash(output) ? "" : "/",
                       name_length, name);
    else if (output)
        (void)snprintf(command->page_path, sizeof(Path), "%s", output);
}

static bool add_record(void *report, const VoxlimeRecord *record, const char *line, size_t length, VoxlimeError *error)
{
    return report_add_record(report, record, line, length, error);
}

static bool write_report(void *user, FILE *stream, VoxlimeError *error)
{
    ReportCommand *command = user;
    const PageMetadata *metadata = &command->metadata;
    Report *report = report_begin(stream, command->page_path, metadata->title, command->audio_path, error);
    if (!report)
        return false;
    bool is_written = voxlime_log_read(command->log, add_record, report, &command->is_log_complete, error);
    if (is_written) {
        report_tidy_regions(report, metadata->region_limits);
        is_written =
            (!metadata->tags || report_add_tag_json(report, metadata->tags, error)) && report_finish(report, error);
    } else {
        report_library_error(command->log_path, error);
        error->status = VOXLIME_CANCELLED;
    }
    report_free(report);
    return is_written;
}

static bool write_page(ReportCommand *command)
{
    if (command->audio_path && access(command->audio_path, R_OK) != 0)
        return report_error(command->audio_path, "%m");
    const OutputFile file = {command->page_path, OUTPUT_REPORT, command->force,
                             (const char *[]){command->log_path, command->audio_path, nullptr}};
    // The page may be one of the results of `analyze`, whose stamp detects edits.
    OutputPaths results;
    const bool may_have_stamp = derive_output_paths(&results, command->page_path, RESULT_PAGE);
    if (!check_output_file(&file))
        return false;
    if (may_have_stamp && !command->force && is_result_edited(&results, RESULT_PAGE))
        return report_error(command->page_path, "the page has been edited; --force replaces it");
    return (!has_trailing_slash(command->output) || create_parent_directories(command->page_path)) &&
           write_output_file(&file, write_report, command) &&
           (!may_have_stamp || !is_same_file(results.results[RESULT_LOG], command->log_path) ||
            mark_result_rewritten(&results, RESULT_PAGE));
}

bool report_command(int argc, char **argv)
{
    ReportCommand command = {};
    Options options = default_options();
    parse_options(argc, argv, &argp, &command, OPTIONS_ONE_FILE, &options);
    command.log_path = options.files[0];
    if (!(command.log = fopen(command.log_path, "re")))
        return report_error(command.log_path, "%m");
    choose_paths(&command);
    const bool is_written = write_page(&command);
    json_decref(command.metadata.tags);
    (void)fclose(command.log);
    if (is_written && !command.is_log_complete)
        report_error(command.log_path, "warning: the log was cut short; the report goes as far as it does");
    return is_written && puts(command.page_path) >= 0;
}
