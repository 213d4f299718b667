// SPDX-License-Identifier: GPL-3.0-or-later
// Escaping of untrusted text, and string helpers.
#pragma once

#include <stdio.h>

/// Quotes where CSV needs it, and puts an apostrophe before what a spreadsheet would take for a formula.
void write_csv_cell(FILE *out, const char *text);

/// Replaces each control character with a question mark.
void write_printable(FILE *out, const char *text);

/// Returns an allocated string, or null if memory runs out.
[[nodiscard, gnu::format(printf, 1, 2)]] char *new_text(const char *format, ...);

/// The last dot of the file's name and what follows it, or else the end of the path.
const char *extension_of(const char *path);
