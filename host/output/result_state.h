// SPDX-License-Identifier: GPL-3.0-or-later
// Compares the results on disk with their stamp, to tell complete, truncated and edited files apart.
#pragma once

#include "host/output/output_paths.h"
#include "host/output/summary.h"

/// True if the results were made from the input's present state with `cache_key`, and none is missing or truncated.
/// Edited results count as up to date. Sets `summary` from the stamp.
bool are_results_up_to_date(const OutputPaths *paths, const char *cache_key, Summary *summary);

/// True if the result exists and differs from what was written, other than by truncation.
bool is_result_edited(const OutputPaths *paths, ResultKind kind);

/// True if `path` is a NAME.labels.txt that a detector produced and nobody has edited.
bool is_generated_label_file(const char *path);

// These write the stamp. They report their errors.

/// Call before replacing results, so that an interrupted run is not up to date.
[[nodiscard]] bool mark_results_incomplete(const OutputPaths *paths);
/// `is_kept[kind]` is true for an edited result that was not replaced.
[[nodiscard]] bool mark_results_complete(const OutputPaths *paths, const char *cache_key,
                                         const bool is_kept[static RESULT_COUNT], const Summary *summary);
/// Records a result that another command rewrote as unedited. Does nothing without a complete stamp.
[[nodiscard]] bool mark_result_rewritten(const OutputPaths *paths, ResultKind kind);
