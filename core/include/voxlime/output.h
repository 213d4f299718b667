// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: files that appear whole or not at all, even if the program is killed or the disk fills.
#pragma once

typedef enum {
    VOXLIME_OUTPUT_REPLACE,  ///< An earlier file stays until the commit. A device or a pipe is written directly.
    VOXLIME_OUTPUT_NEW_ONLY, ///< If the name is taken, opening or committing fails with errno EEXIST.
} VoxlimeOutputMode;

typedef struct VoxlimeOutput VoxlimeOutput;

/// The directory must exist.
VOXLIME_NODISCARD VoxlimeOutput *voxlime_output_open(const char *path, VoxlimeOutputMode mode, VoxlimeError *error);
/// Seekable, unless it is a device or a pipe. Do not close it. Writes need no checks: the commit makes them.
FILE *voxlime_output_stream(VoxlimeOutput *output);

/// Gives the file its name. Frees `output`, also on failure.
VOXLIME_NODISCARD bool voxlime_output_commit(VoxlimeOutput *output, VoxlimeError *error);
/// Frees `output`, which may be null, and leaves no trace of it.
void voxlime_output_discard(VoxlimeOutput *output);
