// SPDX-License-Identifier: GPL-3.0-or-later
// A self-contained HTML page with one table, which sorts by a column when its heading is clicked. The page is
// streamed, and write errors stay on the stream.
#pragma once

#include "host/output/output_file.h"

typedef struct {
    const char *heading;
    bool is_numeric; ///< Right-aligned, and sorted by the cells' `value` instead of their `text`.
} TableColumn;

typedef struct {
    const char *text;      ///< Escaped on output. Null or empty cells sort last.
    double value;          ///< The sort key in a numeric column.
    const char *link_path; ///< An existing file that the text links to, or null.
} TableCell;

typedef struct {
    FILE *stream;
    const char *path; ///< Where the page will be, for relative links.
    OutputKind kind;  ///< OUTPUT_INDEX_PAGE or OUTPUT_TAG_PAGE.
    const char *title;
    const TableColumn *columns;
    size_t column_count;
} TablePage;

void table_page_begin(const TablePage *page);
/// `cells` has one element for each column.
void table_page_add_row(const TablePage *page, const TableCell *cells);
void table_page_end(const TablePage *page);
