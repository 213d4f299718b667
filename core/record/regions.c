// SPDX-License-Identifier: GPL-3.0-or-later
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <voxlime.h>

const char *const voxlime_voice_type_names[] = {"singing", "speech", nullptr};

VoxlimeVoiceType voxlime_region_get_type(const VoxlimeRegion *region)
{
    return region->speech > 0.5F ? VOXLIME_SPEECH : VOXLIME_SINGING;
}

static void extend_region(VoxlimeRegion *region, VoxlimeRegion next)
{
    region->end = next.end;
    region->decision_count += next.decision_count;
    if (next.decision_count > 0)
        region->speech += (next.speech - region->speech) * (float)next.decision_count / (float)region->decision_count;
}

static bool open_region(VoxlimeRegions *regions, double start, VoxlimeError *error)
{
    if (regions->count == regions->capacity) {
        const size_t capacity = 2 * regions->capacity + 64;
        VoxlimeRegion *items = realloc(regions->items, capacity * sizeof *items);
        if (!items)
            return voxlime_fail_memory(error);
        regions->items = items;
        regions->capacity = capacity;
    }
    regions->items[regions->count++] = (VoxlimeRegion){.start = fmax(start, 0)};
    regions->open = true;
    return true;
}

static bool add_decision(VoxlimeRegions *regions, const VoxlimeRecord *record, VoxlimeError *error)
{
    const double half_step = VOXLIME_DECISION_SECONDS / 2;
    const double end = record->time + half_step;
    const double start =
        regions->at_pass_start && regions->pass_start < end ? regions->pass_start : record->time - half_step;
    regions->at_pass_start = false;
    if (!record->decision.voice || end <= 0) {
        regions->open = false;
        return true;
    }
    if (!regions->open && !open_region(regions, start, error))
        return false;
    extend_region(&regions->items[regions->count - 1], (VoxlimeRegion){start, end, record->decision.speech, 1});
    return true;
}

/// The pass may end before or after the reach of its last decision.
static void end_pass(VoxlimeRegions *regions, double time)
{
    if (regions->open)
        regions->items[regions->count - 1].end = time;
    if (regions->open && time <= regions->items[regions->count - 1].start)
        --regions->count;
    regions->open = false;
}

bool voxlime_regions_add(VoxlimeRegions *regions, const VoxlimeRecord *record, VoxlimeError *error)
{
    if (record->type == VOXLIME_RECORD_HEADER) {
        regions->pass_start = record->time;
        regions->at_pass_start = true;
        regions->open = false;
    }
    if (record->type == VOXLIME_RECORD_END)
        end_pass(regions, record->time);
    return record->type != VOXLIME_RECORD_DECISION || add_decision(regions, record, error);
}

void voxlime_regions_release(VoxlimeRegions *regions)
{
    free(regions->items);
    *regions = (VoxlimeRegions){};
}

void voxlime_regions_tidy(VoxlimeRegions *regions, VoxlimeRegionLimits limits)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < regions->count;) {
        VoxlimeRegion region = regions->items[i++];
        while (i < regions->count && limits.merge_gap > 0 && regions->items[i].start - region.end <= limits.merge_gap)
            extend_region(&region, regions->items[i++]);
        if (region.end - region.start >= limits.min_duration)
            regions->items[kept_count++] = region;
    }
    regions->count = kept_count;
    regions->open = false;
}

VoxlimeRegionSummary voxlime_regions_summarize(const VoxlimeRegions *regions)
{
    VoxlimeRegionSummary summary = {NAN, NAN, 0, NAN};
    for (size_t i = 0; i < regions->count; ++i) {
        const VoxlimeRegion *region = &regions->items[i];
        summary.first_voice = fmin(summary.first_voice, region->start);
        summary.last_voice = fmax(summary.last_voice, region->end);
        summary.voice_seconds += region->end - region->start;
        summary.longest_region = fmax(summary.longest_region, region->end - region->start);
    }
    return summary;
}

/// Prints integers, so that the output is independent of the locale.
static void write_seconds(double seconds, FILE *stream)
{
    const int64_t micro = llround(seconds * 1e6);
    (void)fprintf(stream, "%" PRId64 ".%06" PRId64 "\t", micro / 1'000'000, micro % 1'000'000);
}

void voxlime_regions_write_labels(const VoxlimeRegions *regions, FILE *stream)
{
    for (size_t i = 0; i < regions->count; ++i) {
        write_seconds(regions->items[i].start, stream);
        write_seconds(regions->items[i].end, stream);
        (void)fputs("voice\n", stream);
    }
}
