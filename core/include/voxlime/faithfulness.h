// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: evidence for an explanation: the sampling error of its weights, and how the model responds when
// components are masked in the order of their weights.
#pragma once

enum { VOXLIME_MAX_CURVE_POINTS = 33 };

typedef enum {
    VOXLIME_CURVE_DELETION,        ///< Masks the components, highest weight first. A faithful explanation falls early.
    VOXLIME_CURVE_INSERTION,       ///< Restores them to a fully masked input in that order. A faithful one rises early.
    VOXLIME_CURVE_RANDOM_DELETION, ///< The mean over random orders.
    VOXLIME_CURVE_RANDOM_INSERTION,
    VOXLIME_CURVE_COUNT,
} VoxlimeCurve;

/// "deletion", "insertion", "random_deletion", "random_insertion".
extern const char *const voxlime_curve_names[];

typedef struct {
    uint32_t point_count;
    float fractions[VOXLIME_MAX_CURVE_POINTS]; ///< Of the components, from 0 to 1.
    float scores[VOXLIME_CURVE_COUNT][VOXLIME_MAX_CURVE_POINTS];
    float areas[VOXLIME_CURVE_COUNT]; ///< Under each curve.
} VoxlimeFaithfulness;

/// Calls `scorer` once, with 18 masks for each point. `seed` chooses the random orders.
VOXLIME_NODISCARD bool voxlime_measure_faithfulness(const float *weights, uint32_t component_count, uint32_t seed,
                                                    VoxlimeScorer scorer, void *user, VoxlimeFaithfulness *faithfulness,
                                                    VoxlimeError *error);

/// The fit of voxlime_explain(), from one score for each of the explainer's masks. The probability and the drops, which
/// need further masks, are 0. One set of model calls thus explains all of a model's outputs.
VOXLIME_NODISCARD bool voxlime_explainer_fit(VoxlimeExplainer *explainer, const float *scores,
                                             VoxlimeExplanation *explanation, VoxlimeError *error);

/// Estimates, for each weight of the latest explanation, its standard deviation over seeds. That is 0 when all masks
/// are enumerated, and for components that forward selection left out.
VOXLIME_NODISCARD bool voxlime_explainer_estimate_errors(const VoxlimeExplainer *explainer, float *standard_errors,
                                                         VoxlimeError *error);

/// The evidence to compute. Each pointer may be null.
typedef struct {
    float *standard_errors; ///< One for each component.
    VoxlimeFaithfulness *faithfulness;
} VoxlimeEvidence;

/// voxlime_session_explain(), with evidence.
VOXLIME_NODISCARD bool voxlime_session_explain_with_evidence(VoxlimeSession *session, uint32_t output_index,
                                                             VoxlimeExplanation *explanation, VoxlimeEvidence evidence,
                                                             VoxlimeError *error);
/// voxlime_analyser_moment(), with evidence.
VOXLIME_NODISCARD bool voxlime_analyser_moment_with_evidence(VoxlimeAnalyser *analyser, const float *mono, size_t count,
                                                             int64_t position, int64_t decision, VoxlimeMoment *moment,
                                                             VoxlimeEvidence evidence, VoxlimeError *error);
