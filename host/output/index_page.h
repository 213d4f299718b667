// SPDX-License-Identifier: GPL-3.0-or-later
// The sortable table of the files of one `analyze` run.
#pragma once

#include "host/output/summary.h"

typedef struct {
    const char *name;
    char *page_path; ///< Null if the analysis failed.
    Summary summary;
} IndexRow;

/// Writes index.html in `directory`, or voxlime-index.html if another file has that name, and prints its path. Does
/// nothing if every analysis failed. Reports its errors.
[[nodiscard]] bool write_index_page(const char *directory, const IndexRow *rows, size_t row_count);
