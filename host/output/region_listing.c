// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/output/region_listing.h"

#include <math.h>
#include <stdlib.h>

#include "host/output/summary.h"

/// The drop alone would select the edge of a region, where the detector is least certain.
constexpr float PROBABILITY_EXPONENT = 16;

typedef struct RegionReason {
    double time;
    float strength;
    char sentence[VOXLIME_SENTENCE_BYTES];
} RegionReason;

static bool append_reason(RegionListing *listing, VoxlimeError *error)
{
    if (listing->count == listing->capacity) {
        const size_t capacity = 2 * listing->capacity + 64;
        RegionReason *reasons = reallocarray(listing->reasons, capacity, sizeof *reasons);
        if (!reasons)
            return voxlime_fail_memory(error);
        listing->reasons = reasons;
        listing->capacity = capacity;
    }
    listing->reasons[listing->count++] = (RegionReason){.strength = -INFINITY};
    return listing->is_in_run = true;
}

bool region_listing_add_record(RegionListing *listing, const VoxlimeRecord *record, VoxlimeError *error)
{
    if (record->type == VOXLIME_RECORD_DECISION && !record->decision.voice)
        listing->is_in_run = false;
    if (record->type != VOXLIME_RECORD_EXPLANATION || !record->explanation.voice)
        return true;
    if (!listing->is_in_run && !append_reason(listing, error))
        return false;
    const VoxlimeExplanation *fit = &record->explanation.fit;
    const float strength = voxlime_explanation_has_effect(fit, VOXLIME_SUPPORTING)
                               ? fit->supporting.drop * powf(fit->probability, PROBABILITY_EXPONENT)
                               : fit->probability - 1;
    RegionReason *reason = &listing->reasons[listing->count - 1];
    if (strength > reason->strength) {
        *reason = (RegionReason){.time = record->time, .strength = strength};
        voxlime_record_sentence(record, 0, reason->sentence);
    }
    return true;
}

void region_listing_write(const RegionListing *listing, const VoxlimeRegions *regions, FILE *out)
{
    size_t index = 0;
    for (const VoxlimeRegion *region = regions->items; region < regions->items + regions->count; ++region) {
        const RegionReason *strongest = nullptr;
        for (; index < listing->count && listing->reasons[index].time <= region->end; ++index) {
            const RegionReason *reason = &listing->reasons[index];
            if (reason->time >= region->start && (!strongest || reason->strength > strongest->strength))
                strongest = reason;
        }
        (void)fprintf(out, "%8s to%8s  %-7s  %s\n", format_clock_time(region->start).text,
                      format_clock_time(region->end).text, voxlime_voice_type_names[voxlime_region_get_type(region)],
                      strongest ? strongest->sentence : "Voice");
    }
}

void region_listing_release(RegionListing *listing)
{
    free(listing->reasons);
    *listing = (RegionListing){};
}
