// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: an audit of one or two detectors. Add every track, explain every case, then write the result.
#pragma once

enum {
    VOXLIME_MAX_AUDIT_DETECTORS = 2,
    VOXLIME_MAX_AUDIT_CASES = 1000, ///< In each list.
    VOXLIME_DEFAULT_AUDIT_MOMENTS = 24,
    VOXLIME_DEFAULT_AUDIT_CASES = 10,
};

typedef struct {
    /// The audited detector, and one to compare it with or null. They must outlive the audit.
    const VoxlimeModel *models[VOXLIME_MAX_AUDIT_DETECTORS];
    VoxlimeSettings settings;
    uint32_t moment_count; ///< Random decisions, with voice if there are any, whose faithfulness curves are averaged.
    uint32_t case_count;   ///< The length of the lists of false positives, of misses and of disagreements.
} VoxlimeAuditOptions;

/// The decisions of one pass from position 0. Starts as all zeros; the caller frees `items`.
typedef struct {
    struct VoxlimeAuditDecision {
        float probability;
        bool voice;
    } *items;
    size_t count, capacity;
} VoxlimeAuditDecisions;

VOXLIME_NODISCARD bool voxlime_audit_append_decision(VoxlimeAuditDecisions *decisions, float probability, bool voice,
                                                     VoxlimeError *error);

typedef struct VoxlimeAudit VoxlimeAudit;

VOXLIME_NODISCARD VoxlimeAudit *voxlime_audit_new(const VoxlimeAuditOptions *options, VoxlimeError *error);
void voxlime_audit_free(VoxlimeAudit *audit);

/// `decisions` has an element for each detector. `labels` may be null. Keeps no pointer to the arguments. Tracks are
/// indexed in the order of these calls.
VOXLIME_NODISCARD bool voxlime_audit_add_track(VoxlimeAudit *audit, const char *name, const VoxlimeLabels *labels,
                                               const VoxlimeAuditDecisions *decisions, VoxlimeError *error);

/// A decision that the audit has selected.
typedef struct {
    size_t track_index;
    int64_t decision;
} VoxlimeAuditCase;

size_t voxlime_audit_count_cases(const VoxlimeAudit *audit);
/// `index` must be below the count.
VoxlimeAuditCase voxlime_audit_get_case(const VoxlimeAudit *audit, size_t index);
/// Explains a case with each detector. The audio of its track is given as to voxlime_analyser_moment().
VOXLIME_NODISCARD bool voxlime_audit_explain_case(VoxlimeAudit *audit, size_t index, const float *mono, size_t count,
                                                  int64_t position, uint32_t rate, VoxlimeError *error);

// These two fail if a case has no explanation yet.

/// The result as one line of JSON, which the caller frees. Only with `include_spectrograms` do cases have their window.
VOXLIME_NODISCARD char *voxlime_audit_to_json(const VoxlimeAudit *audit, bool include_spectrograms,
                                              VoxlimeError *error);
/// The result as one self-contained HTML page. Leaves write errors on the stream.
VOXLIME_NODISCARD bool voxlime_audit_write_page(const VoxlimeAudit *audit, FILE *stream, VoxlimeError *error);
