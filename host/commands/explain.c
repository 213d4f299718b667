// SPDX-License-Identifier: GPL-3.0-or-later
#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "host/analysis/excerpt.h"
#include "host/commands/commands.h"
#include "host/options/options.h"
#include "host/output/figure.h"
#include "host/output/output_file.h"
#include "host/system/terminal.h"
#include "host/system/text.h"

enum { FORCE = 'f', AT = 0x100, AUDIO, PART, PNG, SALIENCY };

constexpr double MAX_SECONDS = 1e7;
static const char *const rule_names[] = {
    [VOXLIME_SALIENCY_DECONVNET] = "deconvnet", [VOXLIME_SALIENCY_GRADIENT] = "gradient", nullptr};

static const struct argp_option own_options[] = {
    {"at", AT, "TIME", .doc = "The moment to explain, as 83.5 or 1:23.5 (required; may be repeated)"},
    {"audio", AUDIO, "FILE", .doc = "Write a part of the window as WAV"},
    {"part", PART, "supporting|opposing|rest|all", .doc = "What --audio keeps (default: supporting)"},
    {"png", PNG, "FILE", .doc = "Draw the spectrogram, grid, explanation and saliency"},
    {"saliency", SALIENCY, "deconvnet|gradient",
     .doc = "Add a network's saliency map and its agreement to the record; deconvnet needs max pooling"},
    {"force", FORCE, .doc = FORCE_OPTION_HELP},
    {},
};

typedef struct {
    Options options;
    double *times; ///< In seconds. It has room for one per argument.
    size_t time_count;
    const char *audio_path, *png_path;
    VoxlimePart part;
    VoxlimeSaliencyRule rule;
    bool has_part, has_saliency, force;

    VoxlimeModel *model;
    VoxlimeAnalyser *analyser;
    // Of the current time:
    Excerpt excerpt;
    VoxlimeMoment moment;
    float saliency[VOXLIME_WINDOW_FRAMES * VOXLIME_BANDS];
} ExplainCommand;

/// Parses "[[HOURS:]MINUTES:]SECONDS". Returns NaN if `text` has another form.
static double parse_time(const char *text)
{
    double total = 0;
    for (int field = 0; field < 3; ++field) {
        char *end = nullptr;
        const double value = strtod(text, &end);
        if (end == text || signbit(value) || (field > 0 && value >= 60))
            break;
        total = 60 * total + value;
        if (*end == '\0')
            return total;
        if (*end != ':' || value != floor(value))
            break;
        text = end + 1;
    }
    return NAN;
}

static void add_time(ExplainCommand *command, const char *text, const struct argp_state *state)
{
    const double seconds = parse_time(text);
    if (!(seconds <= MAX_SECONDS))
        argp_failure(state, EXIT_USAGE, 0,
                     "--at takes a number of seconds from 0 to %.0f, or a time such as 1:23.5, not '%s'", MAX_SECONDS,
                     text);
    command->times[command->time_count++] = seconds;
}

static void check_options(const ExplainCommand *command, const struct argp_state *state)
{
    if (command->time_count == 0)
        argp_error(state, "--at SECONDS is required");
    if (command->has_part && !command->audio_path)
        argp_error(state, "--part needs --audio");
    if (command->audio_path && command->png_path && strcmp(command->audio_path, command->png_path) == 0)
        argp_error(state, "--audio and --png name the same file");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    ExplainCommand *command = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        command->times = calloc((size_t)state->argc, sizeof *command->times);
        return command->times ? 0 : ENOMEM;
    case AT:
        add_time(command, text, state);
        return 0;
    case AUDIO:
        command->audio_path = text;
        return 0;
    case PART:
        command->part = parse_choice_option(state, "--part", text, voxlime_part_names);
        command->has_part = true;
        return 0;
    case PNG:
        command->png_path = text;
        return 0;
    case SALIENCY:
        command->rule = parse_choice_option(state, "--saliency", text, rule_names);
        command->has_saliency = true;
        return 0;
    case FORCE:
        command->force = true;
        return 0;
    case ARGP_KEY_SUCCESS:
        check_options(command, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp argp = {
    .options = own_options,
    .parser = parse_option,
    .args_doc = "FILE --at TIME",
    .doc = "Explain one or more moments, as a line of JSON each.\v"
           "A record is for the decision nearest its time. With several times, each output file gets the seconds in "
           "its name: why.png becomes why-83.5s.png. FILE may be - for standard input.",
};

static bool explain_excerpt(ExplainCommand *command)
{
    const Excerpt *excerpt = &command->excerpt;
    VoxlimeError error;
    if (!command->analyser)
        command->analyser = voxlime_analyser_new(excerpt->info.rate, command->model, &command->options.settings,
                                                 (VoxlimeListener){}, &error);
    const bool is_explained = command->analyser &&
                              voxlime_analyser_moment(command->analyser, excerpt->mono, excerpt->frames, excerpt->start,
                                                      excerpt->decision, &command->moment, &error) &&
                              (!command->has_saliency || voxlime_saliency(command->model, command->moment.log_mel,
                                                                          command->rule, command->saliency, &error));
    return is_explained || report_library_error(nullptr, &error);
}

static bool write_excerpt(void *user, FILE *stream, VoxlimeError *error)
{
    ExplainCommand *command = user;
    return excerpt_write_part(&command->excerpt, &command->moment.record, command->part, stream, error);
}

static bool write_figure(void *user, FILE *stream, VoxlimeError *error)
{
    const ExplainCommand *command = user;
    return figure_write(stream, &command->moment, command->model, command->rule, error);
}

/// Checks or writes the output of `kind` for the time `seconds`, if an option requests it.
static bool process_output(ExplainCommand *command, OutputKind kind, double seconds, bool check_only)
{
    const char *path = kind == OUTPUT_FIGURE ? command->png_path : command->audio_path;
    if (!path)
        return true;
    struct stat status;
    char timed_path[PATH_MAX + 32];
    if (command->time_count > 1 && (stat(path, &status) != 0 || S_ISREG(status.st_mode))) {
        const char *extension = extension_of(path);
        (void)snprintf(timed_path, sizeof timed_path, "%.*s-%.10gs%s", (int)(extension - path), path, seconds,
                       extension);
        path = timed_path;
    }
    const OutputFile file = {path, kind, command->force,
                             (const char *[]){command->options.files[0], command->options.model_path, nullptr}};
    return check_only ? check_output_file(&file)
                      : write_output_file(&file, kind == OUTPUT_FIGURE ? write_figure : write_excerpt, command);
}

static bool process_outputs(ExplainCommand *command, double seconds, bool check_only)
{
    return process_output(command, OUTPUT_EXCERPT, seconds, check_only) &&
           process_output(command, OUTPUT_FIGURE, seconds, check_only);
}

/// Rounds to significant digits, so that the 15 digits that are printed end in zeros.
static json_t *make_rounded_json(double value, int digit_count)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.*g", digit_count, value);
    return json_real(strtod(text, nullptr));
}

/// Returns null on failure.
static json_t *make_saliency_fields(const ExplainCommand *command)
{
    json_t *frames = json_array();
    int failure_count = 0;
    for (int frame = 0; frame < VOXLIME_WINDOW_FRAMES; ++frame) {
        json_t *bands = json_array();
        for (int band = 0; band < VOXLIME_BANDS; ++band)
            failure_count -=
                json_array_append_new(bands, make_rounded_json(command->saliency[frame * VOXLIME_BANDS + band], 5));
        failure_count -= json_array_append_new(frames, bands);
    }
    if (failure_count > 0) {
        json_decref(frames);
        return nullptr;
    }
    return json_pack("{ss so so}", "saliency_rule", rule_names[command->rule], "agreement",
                     make_rounded_json(voxlime_agreement(&command->moment, command->saliency), 6), "saliency", frames);
}

static bool print_record(const ExplainCommand *command)
{
    char line[VOXLIME_MAX_RECORD_BYTES];
    VoxlimeError error;
    if (!voxlime_record_format(&command->moment.record, line, &error))
        return report_library_error(nullptr, &error);
    if (!command->has_saliency)
        return puts(line) >= 0;
    json_t *object = json_loads(line, 0, nullptr);
    const bool is_complete = json_object_update_new(object, make_saliency_fields(command)) == 0;
    const bool is_printed =
        is_complete && json_dumpf(object, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15)) == 0 && puts("") >= 0;
    json_decref(object);
    return is_complete ? is_printed : report_error(nullptr, "cannot format the saliency map as JSON");
}

/// A time that fails does not stop the others.
static bool explain_times(ExplainCommand *command, Audio *audio)
{
    bool has_failed = false;
    for (const double *seconds = command->times; seconds < command->times + command->time_count; ++seconds) {
        has_failed |= !(excerpt_read(&command->excerpt, audio, *seconds) && explain_excerpt(command) &&
                        process_outputs(command, *seconds, false) && print_record(command));
        excerpt_release(&command->excerpt);
    }
    return !has_failed;
}

bool explain_command(int argc, char **argv)
{
    // Without max pooling, as in the built-in network, the deconvnet rule gives the same map for every input.
    ExplainCommand command = {.options = default_options(), .rule = VOXLIME_SALIENCY_GRADIENT};
    parse_options(argc, argv, &argp, &command,
                  OPTIONS_ONE_FILE | OPTIONS_MODEL | OPTIONS_THRESHOLD | OPTIONS_EXPLANATION | OPTIONS_THREADS,
                  &command.options);
    bool can_write = true;
    for (size_t i = 0; can_write && i < command.time_count; ++i)
        can_write = process_outputs(&command, command.times[i], true);
    command.model = can_write ? load_chosen_model(&command.options) : nullptr;
    Audio *audio = command.model ? audio_open(command.options.files[0]) : nullptr;
    const bool is_explained = audio && explain_times(&command, audio);
    audio_close(audio);
    voxlime_analyser_free(command.analyser);
    voxlime_model_free(command.model);
    free(command.times);
    return is_explained;
}
