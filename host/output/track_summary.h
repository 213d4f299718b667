// SPDX-License-Identifier: GPL-3.0-or-later
// A track's leading tags, tempo, key and voice share, as a CSV row, as a row of an HTML table and as metadata fields.
#pragma once

#include "host/metadata/taglib_shim.h"
#include "host/output/output_file.h"

typedef enum {
    SUMMARY_GENRE,
    SUMMARY_MOOD,
    SUMMARY_BPM,
    SUMMARY_KEY,
    SUMMARY_VOICE_SHARE,
    SUMMARY_VALUE_COUNT,
    SUMMARY_GENRE_CONFIDENCE = SUMMARY_VALUE_COUNT,
    SUMMARY_MOOD_CONFIDENCE,
    SUMMARY_BPM_CONFIDENCE,
    SUMMARY_KEY_CONFIDENCE,
    SUMMARY_COLUMN_COUNT,
} SummaryColumn;

typedef struct {
    char cells[SUMMARY_COLUMN_COUNT][48]; ///< Empty where a value is undefined.
} TrackSummary;

TrackSummary summarize_track(const VoxlimeTags *tags, double voice_share);

void write_summary_csv_header(FILE *out);
void write_summary_csv_row(FILE *out, const char *path, const TrackSummary *summary);
/// Converts the values to the notation that music players expect.
void make_metadata_fields(const TrackSummary *summary, MetadataField fields[static SUMMARY_VALUE_COUNT]);

typedef struct {
    char *path;
    TrackSummary summary;
} SummaryRow;

/// Zero-initialise before use. It is not thread safe.
typedef struct {
    SummaryRow *rows;
    size_t row_count, capacity;
} SummaryTable;

[[nodiscard]] bool summary_table_add_row(SummaryTable *table, const char *path, const TrackSummary *summary,
                                         VoxlimeError *error);
/// Sorts the rows by path, and writes them as a sortable page. Reports its errors.
[[nodiscard]] bool summary_table_write_page(SummaryTable *table, const OutputFile *file);
void summary_table_release(SummaryTable *table);
