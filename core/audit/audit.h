// SPDX-License-Identifier: GPL-3.0-or-later
// The state of an audit, for the code that writes it.
#pragma once

#include <voxlime.h>

typedef enum { LIST_MOMENTS, LIST_FALSE_POSITIVES, LIST_MISSES, LIST_DISAGREEMENTS, LIST_COUNT } CaseListType;

typedef struct {
    VoxlimeMoment moment;
    float standard_errors[VOXLIME_MAX_COMPONENTS];
    VoxlimeFaithfulness faithfulness; ///< Only in LIST_MOMENTS.
} CaseExplanation;

/// The decision of the highest priority in a run of consecutive decisions that belong to one list.
typedef struct {
    VoxlimeAuditCase location;
    int64_t first_decision, last_decision;
    double priority;
    bool has_label, is_labelled_voice;
    CaseExplanation *explanations; ///< One for each detector. Null until the case is explained.
} Case;

/// Keeps the `capacity` cases of the highest priority, in descending order.
typedef struct {
    Case *cases;
    size_t count, capacity;
} CaseList;

struct VoxlimeAudit {
    VoxlimeAuditOptions options;
    size_t detector_count;
    char **track_names;
    size_t track_count, labelled_track_count;
    uint64_t decision_count, disagreement_count;
    uint64_t confusion[VOXLIME_MAX_AUDIT_DETECTORS][2][2]; ///< By detector, label and detected voice.
    uint64_t random;
    CaseList lists[LIST_COUNT];
    VoxlimeAnalyser *analysers[VOXLIME_MAX_AUDIT_DETECTORS];
    uint32_t analyser_rate;
};
