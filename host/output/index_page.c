// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/output/index_page.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "host/report/table_page.h"
#include "host/system/terminal.h"
#include "host/system/text.h"

enum { NAME, DURATION, VOICE, SPEECH, REGIONS, FIRST_VOICE, LONGEST_REGION, NOTE, COLUMN_COUNT };

static const TableColumn columns[COLUMN_COUNT] = {
    [NAME] = {"File", false},
    [DURATION] = {"Length", true},
    [VOICE] = {"Voice", true},
    [SPEECH] = {"Speech", true},
    [REGIONS] = {"Regions", true},
    [FIRST_VOICE] = {"First voice", true},
    [LONGEST_REGION] = {"Longest region", true},
    [NOTE] = {"Note", false},
};

typedef struct {
    char path[PATH_MAX + 32];
    const IndexRow *rows;
    size_t row_count;
} Index;

typedef struct {
    TableCell cells[COLUMN_COUNT];
    ClockText texts[COLUMN_COUNT];
} RowCells;

static void set_number(RowCells *row, int column, double value)
{
    if (column == VOICE || column == SPEECH || column == REGIONS)
        (void)snprintf(row->texts[column].text, sizeof(ClockText), column == REGIONS ? "%.0f" : "%.0f%%", value);
    else
        row->texts[column] = format_clock_time(value);
    row->cells[column] = (TableCell){.text = row->texts[column].text, .value = value};
}

static void set_summary_cells(RowCells *row, const Summary *summary)
{
    set_number(row, DURATION, summary->duration);
    row->cells[NOTE].text = summary->is_damaged ? "damaged" : summary->is_audible ? nullptr : "silent";
    if (!summary->is_audible)
        return;
    set_number(row, VOICE, 100 * summary->voice_seconds / summary->duration);
    set_number(row, SPEECH, 100 * summary->speech_seconds / summary->duration);
    set_number(row, REGIONS, (double)summary->region_count);
    if (summary->region_count == 0)
        return;
    set_number(row, FIRST_VOICE, summary->first_voice);
    set_number(row, LONGEST_REGION, summary->longest_region);
}

static bool write_table(void *user, FILE *stream, VoxlimeError *)
{
    const Index *index = user;
    const TablePage page = {stream, index->path, OUTPUT_INDEX_PAGE, "Voice by file", columns, COLUMN_COUNT};
    table_page_begin(&page);
    for (const IndexRow *input = index->rows; input < index->rows + index->row_count; ++input) {
        RowCells row = {.cells = {[NAME] = {.text = input->name, .link_path = input->page_path}, [NOTE] = {"failed"}}};
        if (input->page_path)
            set_summary_cells(&row, &input->summary);
        table_page_add_row(&page, row.cells);
    }
    table_page_end(&page);
    return true;
}

bool write_index_page(const char *directory, const IndexRow *rows, size_t row_count)
{
    size_t page_count = 0;
    for (size_t i = 0; i < row_count; ++i)
        page_count += rows[i].page_path != nullptr;
    if (page_count == 0)
        return true;
    Index index = {.rows = rows, .row_count = row_count};
    const char *separator = directory[strlen(directory) - 1] == '/' ? "" : "/";
    (void)snprintf(index.path, sizeof index.path, "%s%sindex.html", directory, separator);
    struct stat status;
    if (stat(index.path, &status) == 0 && status.st_size > 0 && !is_own_output(index.path, OUTPUT_INDEX_PAGE))
        (void)snprintf(index.path, sizeof index.path, "%s%svoxlime-index.html", directory, separator);
    if (!write_output_file(&(OutputFile){.path = index.path, .kind = OUTPUT_INDEX_PAGE}, write_table, &index))
        return false;
    progress_hide();
    printf("%zu files -> ", row_count);
    write_printable(stdout, index.path);
    return puts("") >= 0;
}
