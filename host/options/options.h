// SPDX-License-Identifier: GPL-3.0-or-later
// Options that mean the same in every command, and help for a command's own.
#pragma once

#include <argp.h>
#include <voxlime.h>

enum { EXIT_USAGE = 2, MAX_THREADS = 256 };

typedef enum : unsigned {
    OPTIONS_THREADS = 1,        ///< --threads
    OPTIONS_MODEL = 2,          ///< --detector, --model
    OPTIONS_THRESHOLD = 4,      ///< --threshold
    OPTIONS_EXPLANATION = 8,    ///< --kind, --samples, --top, --seed, --fill, --sampler, --selection, --grid
    OPTIONS_ONE_FILE = 16,      ///< No more than one operand.
    OPTIONS_EXPLAIN_EVERY = 32, ///< --explain-every
} OptionGroups;

typedef struct {
    char **files; ///< The operands: at least one.
    size_t file_count;
    unsigned threads;
    VoxlimeDetector detector;
    const char *model_path;
    const char *grid; ///< As it was written; `settings` holds its meaning.
    VoxlimeSettings settings;
} Options;

Options default_options(void);

/// Parses a command's arguments on top of `options`, and exits after a mistake or --help. `own` has the command's
/// documentation and perhaps options of its own; its parser finds `own_input` in `state->input`.
void parse_options(int argc, char **argv, const struct argp *own, void *own_input, unsigned groups, Options *options);

/// The detector that --detector or --model chose. Null after a complaint.
VoxlimeModel *load_chosen_model(const Options *options);

// For a command's parser. They exit with a message that names `option` and what it takes.

uint32_t parse_integer_option(const struct argp_state *state, const char *option, const char *text, uint32_t least,
                              uint32_t most);
double parse_float_option(const struct argp_state *state, const char *option, const char *text, double least,
                          double most);
/// The index of `text` in `names`, which end with a null.
int parse_choice_option(const struct argp_state *state, const char *option, const char *text, const char *const *names);
