// SPDX-License-Identifier: GPL-3.0-or-later
// The self-contained HTML report. It is written as the records arrive, so memory does not grow with their number.
#pragma once

#include <jansson.h>
#include <voxlime.h>

/// The last line of a complete page.
#define REPORT_TERMINATOR "</html>"

typedef struct Report Report;

/// Starts a page on `stream`, which will be saved at `page_path`. The page links to `audio_path`, which may be null.
[[nodiscard]] Report *report_begin(FILE *stream, const char *page_path, const char *title, const char *audio_path,
                                   VoxlimeError *error);
/// Takes every record of one pass, in order, with the line of `length` bytes that it was parsed from.
[[nodiscard]] bool report_add_record(Report *report, const VoxlimeRecord *record, const char *line, size_t length,
                                     VoxlimeError *error);
/// Adds tags with their reasons, at any point. A page may have tags and no records.
[[nodiscard]] bool report_add_tags(Report *report, const VoxlimeTags *tags, VoxlimeError *error);
/// The same for tags that were read from another page.
[[nodiscard]] bool report_add_tag_json(Report *report, const json_t *tags, VoxlimeError *error);
/// Applies `limits` to the page's regions. Call it after the last record. The result is valid until report_free().
const VoxlimeRegions *report_tidy_regions(Report *report, VoxlimeRegionLimits limits);
/// Ends the page. If the pass had no end record, the page says so. Write errors stay on the stream.
[[nodiscard]] bool report_finish(Report *report, VoxlimeError *error);
void report_free(Report *report);
