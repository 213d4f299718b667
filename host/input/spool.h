// SPDX-License-Identifier: GPL-3.0-or-later
// Opens an input for random access, which several formats and a second pass need.
#pragma once

#include "host/input/demuxer.h"

/// "-" is standard input. Anything but a whole regular file is copied to an unnamed file in $TMPDIR or /var/tmp.
/// The caller closes `file->descriptor` unless it is negative, after a failure too.
bool open_seekable_input(const char *path, ByteRange *file, VoxlimeError *error);
