// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: label files, which hold the ground truth as lines of "START END LABEL", in seconds.
#pragma once

/// Half-open, in seconds. `end` is infinite for a point label that no other label follows.
typedef struct {
    double start, end;
} VoxlimeLabelSpan;

typedef struct {
    VoxlimeLabelSpan *voice; ///< Ascending and disjoint. All other time has no voice.
    size_t count;            ///< Of `voice`.
    size_t label_count;      ///< Labels in the file, with or without voice.
    double last_start;       ///< The latest start of any label.
} VoxlimeLabels;

/// Parses a label file, whatever the locale is. A syntax error names the line. On failure `labels` is all zeros.
VOXLIME_NODISCARD bool voxlime_labels_load(const char *path, VoxlimeLabels *labels, VoxlimeError *error);
/// Frees the spans and leaves all zeros.
void voxlime_labels_release(VoxlimeLabels *labels);

/// Whether `seconds` lies in a span of voice.
bool voxlime_labels_have_voice(const VoxlimeLabels *labels, double seconds);
