// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/options/options.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "host/system/terminal.h"

/// Setting `i` has the key FIRST_SETTING + i.
enum { THREADS = 0x1000, DETECTOR, MODEL, GRID, FIRST_SETTING };

// Shell completion offers the choices that bars divide in an option's argument.
static const struct {
    OptionGroups group;
    struct argp_option option;
} shared_options[] = {
    {OPTIONS_THREADS, {"threads", THREADS, "N", .doc = "Threads to use (default: all cores)"}},
    {OPTIONS_MODEL, {"detector", DETECTOR, "cnn|forest|tree", .doc = "Built-in detector (default: cnn)"}},
    {OPTIONS_MODEL, {"model", MODEL, "FILE", .doc = "Your own network or forest, as safetensors"}},
    {OPTIONS_EXPLANATION,
     {"grid", GRID, "TIMExBANDS", .doc = "Any other division: numbers of blocks or lists of edges, as in 0,40,115x4"}},
};

/// The strings of one setting's option.
typedef struct {
    char flag[32], argument[128], help[192];
} OptionText;

typedef struct {
    Options *options;
    unsigned groups;
    void *own_input;
    bool is_given[VOXLIME_SETTING_COUNT];
    OptionText texts[VOXLIME_SETTING_COUNT];
} Parse;

static unsigned usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? MIN(CPU_COUNT(&cores), MAX_THREADS) : 1;
}

Options default_options(void)
{
    return (Options){.threads = usable_cores(), .detector = VOXLIME_CNN, .settings = voxlime_default_settings()};
}

static OptionGroups get_setting_group(VoxlimeSetting setting)
{
    return setting == VOXLIME_SETTING_THRESHOLD       ? OPTIONS_THRESHOLD
           : setting == VOXLIME_SETTING_EXPLAIN_EVERY ? OPTIONS_EXPLAIN_EVERY
                                                      : OPTIONS_EXPLANATION;
}

static struct argp_option make_setting_option(VoxlimeSetting setting, OptionText *text)
{
    const VoxlimeSettingInfo *info = &voxlime_setting_table[setting];
    (void)snprintf(text->flag, sizeof text->flag, "--%s", info->name);
    for (char *underscore; (underscore = strchr(text->flag, '_'));)
        *underscore = '-';
    const int length = (int)strlen(info->description) - 1; // Without the full stop.
    if (info->choice_names) {
        char *end = text->argument;
        for (const char *const *name = info->choice_names; *name; ++name)
            end = stpcpy(stpcpy(end, *name), name[1] ? "|" : "");
        (void)snprintf(text->help, sizeof text->help, "%.*s (default: %s)", length, info->description,
                       info->choice_names[(int)info->default_value]);
    } else {
        *text->argument = info->type == VOXLIME_SETTING_TYPE_REAL ? 'P' : 'N';
        (void)snprintf(text->help, sizeof text->help, "%.*s (%.10g to %.10g; default: %g)", length, info->description,
                       info->minimum, info->control_maximum, info->default_value);
    }
    return (struct argp_option){text->flag + 2, FIRST_SETTING + setting, text->argument, .doc = text->help};
}

static void parse_setting(VoxlimeSetting setting, const char *text, const struct argp_state *state)
{
    Parse *parse = state->input;
    parse->is_given[setting] = true;
    const VoxlimeSettingInfo *info = &voxlime_setting_table[setting];
    const char *flag = parse->texts[setting].flag;
    double value = 0;
    if (info->type == VOXLIME_SETTING_TYPE_CHOICE)
        value = parse_choice_option(state, flag, text, info->choice_names);
    else if (info->type == VOXLIME_SETTING_TYPE_INTEGER)
        value = parse_integer_option(state, flag, text, (uint32_t)info->minimum, (uint32_t)info->control_maximum);
    else
        value = parse_float_option(state, flag, text, info->minimum, info->control_maximum);
    voxlime_settings_set(&parse->options->settings, setting, value);
}

static error_t parse_shared(int key, char *text, struct argp_state *state)
{
    const Parse *parse = state->input;
    Options *options = parse->options;
    VoxlimeError error;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = parse->own_input;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "no input given");
        return 0;
    case ARGP_KEY_ARGS:
        options->files = state->argv + state->next;
        options->file_count = (size_t)(state->argc - state->next);
        if (options->file_count > 1 && parse->groups & OPTIONS_ONE_FILE)
            argp_error(state, "takes one input, not %zu", options->file_count);
        return 0;
    case THREADS:
        options->threads = parse_integer_option(state, "--threads", text, 1, MAX_THREADS);
        return 0;
    case DETECTOR:
        options->detector = parse_choice_option(state, "--detector", text, voxlime_detector_names);
        options->model_path = nullptr;
        return 0;
    case MODEL:
        options->model_path = text;
        return 0;
    case GRID:
        if (!voxlime_grid_parse(text, &options->settings.grid, &error))
            argp_failure(state, EXIT_USAGE, 0, "--grid %s: %s", text, error.message);
        options->grid = text;
        return 0;
    default:
        if (key < FIRST_SETTING || key >= FIRST_SETTING + VOXLIME_SETTING_COUNT)
            return ARGP_ERR_UNKNOWN;
        parse_setting(key - FIRST_SETTING, text, state);
        return 0;
    }
}

/// N_s and k follow the grid, unless an option or a preset has set them.
static void scale_default_settings(const Parse *parse, VoxlimeSettings *settings)
{
    VoxlimeSettings scaled = *settings;
    voxlime_settings_scale(&scaled);
    for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting)
        if (!parse->is_given[setting] &&
            voxlime_settings_get(settings, setting) == voxlime_setting_table[setting].default_value)
            voxlime_settings_set(settings, setting, voxlime_settings_get(&scaled, setting));
}

void parse_options(int argc, char **argv, const struct argp *own, void *own_input, unsigned groups, Options *options)
{
    constexpr size_t shared_count = sizeof shared_options / sizeof *shared_options;
    Parse parse = {.options = options, .groups = groups, .own_input = own_input};
    struct argp_option chosen[shared_count + VOXLIME_SETTING_COUNT + 1] = {};
    size_t count = 0;
    for (size_t i = 0; i < shared_count; ++i)
        if (shared_options[i].group & groups)
            chosen[count++] = shared_options[i].option;
    for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting)
        if (get_setting_group(setting) & groups)
            chosen[count++] = make_setting_option(setting, &parse.texts[setting]);
    const struct argp argp = {
        .options = chosen, .parser = parse_shared, .children = (struct argp_child[]){{.argp = own}, {}}};
    const error_t cause = argp_parse(&argp, argc, argv, 0, nullptr, &parse);
    if (cause)
        argp_failure(nullptr, EXIT_FAILURE, cause, "cannot read the arguments");
    scale_default_settings(&parse, &options->settings);
    VoxlimeError error;
    if (!voxlime_settings_check(&options->settings, &error)) {
        report_library_error(nullptr, &error);
        exit(EXIT_USAGE);
    }
}

VoxlimeModel *load_chosen_model(const Options *options)
{
    VoxlimeError error;
    VoxlimeModel *model = options->model_path ? voxlime_model_load(options->model_path, &error)
                                              : voxlime_model_builtin(options->detector, &error);
    if (!model)
        report_library_error(options->model_path, &error);
    return model;
}
