// SPDX-License-Identifier: GPL-3.0-or-later
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/commands/commands.h"
#include "host/options/options.h"
#include "host/system/terminal.h"

typedef struct {
    const char *name;
    Command *run;
    const char *summary;
} CommandEntry;

static const CommandEntry commands[] = {
    {"analyze", analyze_command, "Run files through the plugin: log, labels and report"},
    {"detect", detect_command, "Print voice decisions as CSV"},
    {"regions", regions_command, "Print voice regions or a summary of each file, as CSV"},
    {"explain", explain_command, "Explain one moment, as JSON, sound or a picture"},
    {"features", features_command, "Print the perceptual features or the chords of each track"},
    {"tag", tag_command, "Tag each track with genres and moods, and say why"},
    {"evaluate", evaluate_command, "Score a detector against label files"},
    {"audit", audit_command, "Audit a detector: faithfulness, errors and disagreements"},
    {"report", report_command, "Write the HTML report for a log"},
    {},
};

typedef struct {
    const CommandEntry *command;
    int index; ///< Of its name among the arguments.
} CommandChoice;

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    CommandChoice *choice = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "no command given");
    if (key != ARGP_KEY_ARG)
        return ARGP_ERR_UNKNOWN;
    for (const CommandEntry *command = commands; command->name; ++command)
        if (strcmp(command->name, text) == 0)
            *choice = (CommandChoice){command, state->next - 1};
    if (!choice->command)
        argp_error(state, "unknown command '%s'", text);
    state->next = state->argc;
    return 0;
}

static CommandChoice choose_command(int argc, char **argv)
{
    struct argp_option options[sizeof commands / sizeof *commands + 2] = {{.doc = "Commands:"}};
    size_t count = 1;
    for (const CommandEntry *command = commands; command->name; ++command)
        options[count++] =
            (struct argp_option){.name = command->name, .flags = OPTION_DOC | OPTION_NO_USAGE, .doc = command->summary};
    options[count] = (struct argp_option){.doc = "Options:", .group = -1};
    const struct argp argp = {
        .options = options,
        .parser = parse_option,
        .args_doc = "COMMAND [ARGUMENT...]",
        .doc = "Detect singing in a mix, and explain each decision.\v"
               "Run 'voxlime COMMAND --help' for the options of a command.",
    };
    CommandChoice choice = {};
    if (argp_parse(&argp, argc, argv, ARGP_IN_ORDER, nullptr, &choice) != 0 || !choice.command)
        exit(EXIT_USAGE);
    return choice;
}

// At exit, because argp ends the process itself after --help.
static void check_standard_output(void)
{
    progress_hide();
    if (!flush_standard_output())
        _Exit(EXIT_FAILURE);
}

/// Keeps a file that is opened later from becoming a standard stream, which would put warnings into it. Standard input
/// and output get the opposite access mode, so that using them still fails.
static bool reserve_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor)
        if (fcntl(descriptor, F_GETFD) < 0 &&
            open("/dev/null", descriptor == STDOUT_FILENO ? O_RDONLY : O_WRONLY) != descriptor)
            return false;
    return true;
}

int main(int argc, char **argv)
{
    if (!reserve_standard_descriptors())
        return EXIT_FAILURE;
    argp_program_version = "voxlime " VOXLIME_VERSION;
    argp_err_exit_status = EXIT_USAGE;
    // A file size limit should fail the write, which is reported, instead of killing the process.
    (void)signal(SIGXFSZ, SIG_IGN);
    // Whole lines, also where several processes share a terminal.
    (void)setvbuf(stderr, nullptr, _IOLBF, 0);
    if (atexit(check_standard_output) != 0)
        return EXIT_FAILURE;

    argv[0] = "voxlime";
    const CommandChoice choice = choose_command(argc, argv);
    static char name[32];
    (void)snprintf(name, sizeof name, "voxlime %s", choice.command->name);
    argv[choice.index] = name;
    return choice.command->run(argc - choice.index, argv + choice.index) ? EXIT_SUCCESS : EXIT_FAILURE;
}
