// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/output/summary.h"

#include <math.h>

#include "host/system/terminal.h"

ClockText format_clock_time(double seconds)
{
    ClockText clock;
    const long tenths = lround(seconds * 10);
    (void)snprintf(clock.text, sizeof clock.text, "%ld:%02ld.%ld", tenths / 600, tenths / 10 % 60, tenths % 10);
    return clock;
}

void summary_add_record(Summary *summary, const VoxlimeRecord *record)
{
    summary->duration = record->time;
    summary->is_audible |= record->type == VOXLIME_RECORD_DECISION && !record->decision.is_silent;
    if (record->type == VOXLIME_RECORD_END)
        summary->is_damaged = record->end.damage.span_count > 0 || record->end.damage.is_truncated;
}

void summary_set_regions(Summary *summary, const VoxlimeRegions *regions)
{
    if (regions->count == 0)
        return;
    const VoxlimeRegionSummary totals = voxlime_regions_summarize(regions);
    summary->region_count = regions->count;
    summary->voice_seconds = totals.voice_seconds;
    summary->first_voice = totals.first_voice;
    summary->longest_region = totals.longest_region;
    for (const VoxlimeRegion *region = regions->items; region < regions->items + regions->count; ++region)
        if (voxlime_region_get_type(region) == VOXLIME_SPEECH) {
            ++summary->speech_region_count;
            summary->speech_seconds += region->end - region->start;
        }
}

void summary_write(const Summary *summary, FILE *out)
{
    const ClockText duration = format_clock_time(summary->duration);
    if (!summary->is_audible) {
        (void)fprintf(out, "silent: all %s is " UNDER_SILENCE_GATE, duration.text);
    } else if (summary->region_count == 0) {
        (void)fprintf(out, "no voice in %s", duration.text);
    } else {
        (void)fprintf(out, "%zu voice region%s", summary->region_count, summary->region_count == 1 ? "" : "s");
        if (summary->speech_region_count > 0)
            (void)fprintf(out, " (%zu of speech)", summary->speech_region_count);
        (void)fprintf(out, ", %.0f%% of %s", 100 * summary->voice_seconds / summary->duration, duration.text);
    }
}

json_t *summary_to_json(const Summary *summary)
{
    return json_pack("[fffff II bb]", summary->duration, summary->voice_seconds, summary->speech_seconds,
                     summary->first_voice, summary->longest_region, (json_int_t)summary->region_count,
                     (json_int_t)summary->speech_region_count, summary->is_audible, summary->is_damaged);
}

bool summary_from_json(json_t *array, Summary *summary)
{
    json_int_t region_count = 0, speech_region_count = 0;
    int is_audible = 0, is_damaged = 0;
    if (json_unpack(array, "[FFFFF II bb]", &summary->duration, &summary->voice_seconds, &summary->speech_seconds,
                    &summary->first_voice, &summary->longest_region, &region_count, &speech_region_count, &is_audible,
                    &is_damaged) != 0)
        return false;
    summary->region_count = (size_t)region_count;
    summary->speech_region_count = (size_t)speech_region_count;
    summary->is_audible = is_audible;
    summary->is_damaged = is_damaged;
    return true;
}
