// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/report/table_page.h"

#include "host/report/html.h"

// clang-format off
static const unsigned char script[] = {
#embed "host/report/page/table.js"
    , 0};
// clang-format on

void table_page_begin(const TablePage *page)
{
    html_write_head(page->stream, page->title);
    (void)fputs("<header>" HTML_BRAND "<h1>", page->stream);
    html_write_text(page->stream, page->title);
    (void)fprintf(page->stream,
                  "</h1><p class=\"note\">Click a heading to sort by its column.</p></header>\n"
                  "<section class=\"table\"><table id=\"%s\">\n<thead><tr>",
                  page->kind == OUTPUT_INDEX_PAGE ? HTML_INDEX_TABLE_ID : "tracks");
    for (size_t i = 0; i < page->column_count; ++i) {
        (void)fprintf(page->stream, "<th%s><button>", page->columns[i].is_numeric ? " class=\"numeric\"" : "");
        html_write_text(page->stream, page->columns[i].heading);
        (void)fputs("</button></th>", page->stream);
    }
    (void)fputs("</tr></thead>\n<tbody>\n", page->stream);
}

static void write_cell(const TablePage *page, const TableColumn *column, const TableCell *cell)
{
    const char *text = cell->text ? cell->text : "";
    (void)fputs("<td", page->stream);
    if (column->is_numeric && *text)
        (void)fprintf(page->stream, " class=\"numeric\" data-value=\"%.9g\"", cell->value);
    (void)fputc('>', page->stream);
    if (cell->link_path) {
        (void)fputs("<a", page->stream);
        html_write_link_attribute(page->stream, "href", page->path, cell->link_path);
        (void)fputc('>', page->stream);
    }
    html_write_text(page->stream, text);
    (void)fputs(cell->link_path ? "</a></td>" : "</td>", page->stream);
}

void table_page_add_row(const TablePage *page, const TableCell *cells)
{
    (void)fputs("<tr>", page->stream);
    for (size_t i = 0; i < page->column_count; ++i)
        write_cell(page, &page->columns[i], &cells[i]);
    (void)fputs("</tr>\n", page->stream);
}

void table_page_end(const TablePage *page)
{
    (void)fprintf(page->stream, "</tbody>\n</table></section>\n<script>\n%s</script>\n", (const char *)script);
}
