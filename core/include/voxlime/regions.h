// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: voice regions, and their export to audio editors.
#pragma once

/// In seconds of the timeline, never before 0.
typedef struct {
    double start, end;
    float speech;            ///< The mean of its decisions' `speech`.
    uint32_t decision_count; ///< The decisions with voice that it covers.
} VoxlimeRegion;

typedef enum { VOXLIME_SINGING, VOXLIME_SPEECH, VOXLIME_VOICE_TYPE_COUNT } VoxlimeVoiceType;
/// "singing" and "speech", then a null.
extern const char *const voxlime_voice_type_names[];

/// VOXLIME_SINGING if the model has no speech output.
VoxlimeVoiceType voxlime_region_get_type(const VoxlimeRegion *region);

/// Starts as all zeros. `items` is complete up to the last record added.
typedef struct {
    VoxlimeRegion *items;
    size_t count;
    // Private:
    size_t capacity;
    double pass_start;
    bool at_pass_start, open;
} VoxlimeRegions;

/// Takes every record, in order. Regions end halfway between decisions, or at the ends of the pass.
bool voxlime_regions_add(VoxlimeRegions *regions, const VoxlimeRecord *record, VoxlimeError *error);
/// Frees the items and leaves all zeros, ready for another pass.
void voxlime_regions_release(VoxlimeRegions *regions);

/// In seconds. All zeros change nothing.
typedef struct {
    double min_duration; ///< Shorter regions are removed, after merging.
    double merge_gap;    ///< Regions that are at most this far apart are merged.
} VoxlimeRegionLimits;

/// Applies `limits`. Call it after the end record.
void voxlime_regions_tidy(VoxlimeRegions *regions, VoxlimeRegionLimits limits);

/// In seconds. Without a region, `voice_seconds` is 0 and the others are NaN.
typedef struct {
    double first_voice, last_voice, voice_seconds, longest_region;
} VoxlimeRegionSummary;

VoxlimeRegionSummary voxlime_regions_summarize(const VoxlimeRegions *regions);

// These two leave write errors on the stream, where voxlime_output_commit finds them.

/// A label file for Audacity: NAME.labels.txt.
void voxlime_regions_write_labels(const VoxlimeRegions *regions, FILE *stream);
/// A standard MIDI file at 120 BPM, with a marker at each end of a region and a note between them: NAME.markers.mid.
void voxlime_regions_write_markers(const VoxlimeRegions *regions, FILE *stream);
