// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/output/track_summary.h"

#include <stdlib.h>
#include <string.h>

#include "host/report/table_page.h"
#include "host/system/text.h"

static const struct {
    const char *csv_name;
    TableColumn table_column;
} COLUMNS[SUMMARY_COLUMN_COUNT] = {
    {"genre", {"Genre", false}},
    {"mood", {"Mood", false}},
    {"bpm", {"BPM", true}},
    {"key", {"Key", false}},
    {"voice_share", {"Voice share", true}},
    {"genre_confidence", {"Genre confidence", true}},
    {"mood_confidence", {"Mood confidence", true}},
    {"bpm_confidence", {"BPM confidence", true}},
    {"key_confidence", {"Key confidence", true}},
};

static const MetadataNames METADATA_NAMES[SUMMARY_VALUE_COUNT] = {
    {"GENRE", "TCON", "\251gen", "WM/Genre"},
    {"MOOD", "TMOO", "----:com.apple.iTunes:MOOD", "WM/Mood"},
    {"BPM", "TBPM", "tmpo", "WM/BeatsPerMinute"},
    {"INITIALKEY", "TKEY", "----:com.apple.iTunes:initialkey", "WM/InitialKey"},
    {"VOICE_SHARE", nullptr, "----:com.apple.iTunes:VOICE_SHARE", "VOICE_SHARE"},
};

static void set_number(TrackSummary *summary, SummaryColumn column, int precision, double value)
{
    (void)snprintf(summary->cells[column], sizeof summary->cells[column], "%.*f", precision, value);
}

static void set_label(TrackSummary *summary, SummaryColumn column, const char *label, float confidence)
{
    (void)snprintf(summary->cells[column], sizeof summary->cells[column], "%s", label);
    set_number(summary, SUMMARY_GENRE_CONFIDENCE + column, 2, confidence);
}

TrackSummary summarize_track(const VoxlimeTags *tags, double voice_share)
{
    TrackSummary summary = {};
    for (const VoxlimeTagGroup *group = tags->groups; group < tags->groups + tags->group_count; ++group) {
        const VoxlimeTag *tag = &tags->tags[tags->ranking[group->first]];
        for (SummaryColumn column = SUMMARY_GENRE; column <= SUMMARY_MOOD; ++column)
            if (tag->headline && strcmp(group->name, COLUMNS[column].csv_name) == 0)
                set_label(&summary, column, tag->name, tag->probability);
    }
    if (tags->tempo.bpm > 0) {
        set_number(&summary, SUMMARY_BPM, 1, tags->tempo.bpm);
        set_number(&summary, SUMMARY_BPM_CONFIDENCE, 2, tags->tempo.confidence);
    }
    if (tags->key.confidence > 0)
        set_label(&summary, SUMMARY_KEY, voxlime_key_get_name(tags->key), tags->key.confidence);
    set_number(&summary, SUMMARY_VOICE_SHARE, 3, voice_share);
    return summary;
}

void write_summary_csv_header(FILE *out)
{
    (void)fputs("file", out);
    for (size_t column = 0; column < SUMMARY_COLUMN_COUNT; ++column)
        (void)fprintf(out, ",%s", COLUMNS[column].csv_name);
    (void)fputc('\n', out);
}

void write_summary_csv_row(FILE *out, const char *path, const TrackSummary *summary)
{
    write_csv_cell(out, path);
    for (size_t column = 0; column < SUMMARY_COLUMN_COUNT; ++column) {
        (void)fputc(',', out);
        if (summary->cells[column][0])
            write_csv_cell(out, summary->cells[column]);
    }
    (void)fputc('\n', out);
}

void make_metadata_fields(const TrackSummary *summary, MetadataField fields[static SUMMARY_VALUE_COUNT])
{
    for (size_t column = 0; column < SUMMARY_VALUE_COUNT; ++column) {
        const char *cell = summary->cells[column];
        MetadataField *field = &fields[column];
        field->names = &METADATA_NAMES[column];
        // ID3v2 and MP4 require an integer BPM, and ID3v2 writes "C# minor" as "C#m".
        if (cell[0] && column == SUMMARY_BPM)
            (void)snprintf(field->value, sizeof field->value, "%.0f", strtod(cell, nullptr));
        else if (column == SUMMARY_KEY)
            (void)snprintf(field->value, sizeof field->value, "%.*s%s", (int)strcspn(cell, " "), cell,
                           strstr(cell, "minor") ? "m" : "");
        else
            (void)snprintf(field->value, sizeof field->value, "%s", cell);
    }
}

bool summary_table_add_row(SummaryTable *table, const char *path, const TrackSummary *summary, VoxlimeError *error)
{
    if (table->row_count == table->capacity) {
        SummaryRow *rows = reallocarray(table->rows, 2 * table->capacity + 16, sizeof *rows);
        if (!rows)
            return voxlime_fail_memory(error);
        table->rows = rows;
        table->capacity = 2 * table->capacity + 16;
    }
    char *path_copy = strdup(path);
    if (!path_copy)
        return voxlime_fail_memory(error);
    table->rows[table->row_count++] = (SummaryRow){path_copy, *summary};
    return true;
}

static int compare_rows(const void *first, const void *second)
{
    return strcmp(((const SummaryRow *)first)->path, ((const SummaryRow *)second)->path);
}

typedef struct {
    const SummaryTable *table;
    const char *path;
} PageContent;

static bool write_table(void *user, FILE *stream, VoxlimeError *)
{
    const PageContent *content = user;
    TableColumn columns[1 + SUMMARY_COLUMN_COUNT] = {{"File", false}};
    for (size_t column = 0; column < SUMMARY_COLUMN_COUNT; ++column)
        columns[1 + column] = COLUMNS[column].table_column;
    const TablePage page = {stream, content->path, OUTPUT_TAG_PAGE, "Tags", columns, 1 + SUMMARY_COLUMN_COUNT};
    table_page_begin(&page);
    for (size_t i = 0; i < content->table->row_count; ++i) {
        const SummaryRow *row = &content->table->rows[i];
        TableCell cells[1 + SUMMARY_COLUMN_COUNT] = {
            {.text = row->path, .link_path = strcmp(row->path, "-") != 0 ? row->path : nullptr}};
        for (size_t column = 0; column < SUMMARY_COLUMN_COUNT; ++column)
            cells[1 + column] =
                (TableCell){.text = row->summary.cells[column], .value = strtod(row->summary.cells[column], nullptr)};
        table_page_add_row(&page, cells);
    }
    table_page_end(&page);
    return true;
}

bool summary_table_write_page(SummaryTable *table, const OutputFile *file)
{
    if (table->row_count)
        qsort(table->rows, table->row_count, sizeof *table->rows, compare_rows);
    return write_output_file(file, write_table, &(PageContent){table, file->path});
}

void summary_table_release(SummaryTable *table)
{
    for (size_t i = 0; i < table->row_count; ++i)
        free(table->rows[i].path);
    free(table->rows);
}
