// SPDX-License-Identifier: GPL-3.0-or-later
// The output of `analyze --regions`: each voice region with its strongest explanation.
#pragma once

#include <voxlime.h>

/// Starts as all zeros. Holds the strongest explanation of each run of voice decisions.
typedef struct {
    struct RegionReason *reasons;
    size_t count, capacity;
    bool is_in_run; ///< The last reason belongs to the current run.
} RegionListing;

/// Takes every record, in order.
[[nodiscard]] bool region_listing_add_record(RegionListing *listing, const VoxlimeRecord *record, VoxlimeError *error);
/// Writes a line for each of `regions`, which may have been merged or removed.
void region_listing_write(const RegionListing *listing, const VoxlimeRegions *regions, FILE *out);
void region_listing_release(RegionListing *listing);
