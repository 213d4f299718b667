// SPDX-License-Identifier: GPL-3.0-or-later
// Files and directories that the command writes. A function that fails reports its error.
#pragma once

#include <voxlime.h>

/// Makes the directory that will hold `path`, and its parents.
bool create_parent_directories(const char *path);

/// Whether both paths exist and lead to the same file. "-" is standard input, and null is no file.
bool is_same_file(const char *a, const char *b);
