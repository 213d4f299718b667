// SPDX-License-Identifier: GPL-3.0-or-later
// Errors, warnings and the progress bar, on standard error. All functions are thread safe.
#pragma once

#include <voxlime.h>

/// Prints "voxlime: FILE: CAUSE" as one line, and returns false. `file` may be null.
[[gnu::format(printf, 2, 3)]] bool report_error(const char *file, const char *format, ...);

/// report_error() with the cause in `error`.
bool report_library_error(const char *file, const VoxlimeError *error);

#define UNDER_SILENCE_GATE "under the silence gate (-80 dBFS)"

/// False once any write to standard output has failed. Reports the first failure.
bool flush_standard_output(void);

/// Shows progress through this many files from now on, if standard error is a terminal.
void progress_begin(size_t files);
void progress_advance(double files);
/// Erases the progress bar, before other text is printed.
void progress_hide(void);
