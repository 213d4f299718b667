// SPDX-License-Identifier: GPL-3.0-or-later
// Chooses and reserves the paths of one input's results. Functions that can fail report the error and return false.
#pragma once

#include <limits.h>

#include "host/input/file_list.h"

typedef enum { RESULT_LOG, RESULT_LABELS, RESULT_MARKERS, RESULT_PAGE, RESULT_COUNT } ResultKind;

extern const char *const result_extensions[RESULT_COUNT];

typedef struct {
    char results[RESULT_COUNT][PATH_MAX];
    char stamp[PATH_MAX];
    char source[PATH_MAX];  ///< The input's absolute path.
    char source_state[128]; ///< The input's size and timestamps. Empty for a pipe.
    bool is_newly_reserved;
} OutputPaths;

/// Sets `is_shared[i]` when the results of entry i and of another entry would have the same name.
bool find_shared_names(const InputFileList *inputs, bool *is_shared);

/// Chooses a name under `directory` that is unused, or whose stamp names this input. Writes nothing.
bool choose_output_paths(OutputPaths *paths, const char *directory, const InputFile *input, bool is_shared);

/// Sets the paths of the stamp and of all results from the path of one result of `kind`. Returns false, without a
/// report, if `path` does not have that kind's extension.
bool derive_output_paths(OutputPaths *paths, const char *path, ResultKind kind);

/// Creates the stamp. If another process created it first, sets `*is_taken`, and the caller chooses again.
bool reserve_output_name(OutputPaths *paths, bool *is_taken);
/// Removes a new stamp that has no results.
void release_output_name(const OutputPaths *paths);
