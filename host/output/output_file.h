// SPDX-License-Identifier: GPL-3.0-or-later
// Writes an output file whose path the user chose, atomically and without destroying other data.
// Functions report their own errors and return false.
#pragma once

#include <voxlime.h>

typedef enum {
    OUTPUT_REPORT,     ///< The HTML report of one log.
    OUTPUT_TAG_PAGE,   ///< The HTML page of `tag`: a report without records, or a table.
    OUTPUT_INDEX_PAGE, ///< The HTML table of `analyze`.
    OUTPUT_FIGURE,     ///< The PNG file of `explain`.
    OUTPUT_EXCERPT,    ///< The WAV file of `explain`.
    OUTPUT_AUDIT_PAGE, ///< The HTML page of `audit`.
    OUTPUT_KIND_COUNT,
} OutputKind;

typedef struct {
    const char *path;
    OutputKind kind;
    bool force;                ///< --force: replace any file that is not an input.
    const char *const *inputs; ///< Null-terminated, or null. These are never replaced.
} OutputFile;

/// The help text of --force.
#define FORCE_OPTION_HELP "Replace an output file even if Voxlime did not write it"

/// Marks Voxlime's own files: a PNG file's Software text, a WAV file's BWF originator, and a page's brand.
#define OUTPUT_CREATOR "Voxlime"

/// True if `path` is a regular file of `kind` that Voxlime wrote, judged by its first bytes. Reports nothing.
bool is_own_output(const char *path, OutputKind kind);

/// True if `file->path` is absent, empty, a device, a pipe, or Voxlime's own file of `file->kind`. Call it before long
/// work; write_output_file() checks again.
[[nodiscard]] bool check_output_file(const OutputFile *file);

/// Writes the content to `stream`. Write errors may stay on the stream. A writer that has reported its own error
/// sets the status VOXLIME_CANCELLED.
typedef bool OutputWriter(void *user, FILE *stream, VoxlimeError *error);

[[nodiscard]] bool write_output_file(const OutputFile *file, OutputWriter *writer, void *user);
