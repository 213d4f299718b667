// SPDX-License-Identifier: GPL-3.0-or-later
// The totals that `analyze` prints for a file, stores in its stamp, and lists in the index page.
#pragma once

#include <jansson.h>
#include <voxlime.h>

/// Starts as all zeros. Times are in seconds, and are 0 without a region.
typedef struct {
    double duration, voice_seconds, speech_seconds, first_voice, longest_region;
    size_t region_count, speech_region_count;
    bool is_audible; ///< At least one decision lies above the silence gate.
    bool is_damaged;
} Summary;

void summary_add_record(Summary *summary, const VoxlimeRecord *record);
void summary_set_regions(Summary *summary, const VoxlimeRegions *regions);

/// Writes "14 voice regions, 62% of 3:41.0".
void summary_write(const Summary *summary, FILE *out);

/// Returns null if memory runs out.
json_t *summary_to_json(const Summary *summary);
bool summary_from_json(json_t *array, Summary *summary);

typedef struct {
    char text[32];
} ClockText;

/// Returns "3:41.0".
ClockText format_clock_time(double seconds);
