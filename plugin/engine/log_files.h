// SPDX-License-Identifier: GPL-3.0-or-later
// The files of one pass: its log, written as it goes, and the labels and markers beside it.
#pragma once

#include <voxlime.h>

#include "plugin/engine/message.h"

/// Starts as all zeros.
typedef struct {
    FILE *stream; ///< Null while closed.
    char path[PARAMETER_CAPACITY];
} LogFiles;

/// Whether logs could be written in `directory`, which need not exist yet if its parent does.
bool log_directory_check(const char *directory, VoxlimeError *error);

/// Creates a log named after the date, the time and `label`, under a name that no existing file of a pass has.
bool log_files_open(LogFiles *files, const char *directory, const char *label, VoxlimeError *error);
bool log_files_write(LogFiles *files, const char *text, size_t size, VoxlimeError *error);
/// Writes the labels and markers too, unless `regions` is null. A log that stayed empty is removed.
bool log_files_close(LogFiles *files, const VoxlimeRegions *regions, VoxlimeError *error);
