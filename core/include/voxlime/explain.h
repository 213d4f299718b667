// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: SoundLIME for any model.
#pragma once

enum {
    VOXLIME_MIN_SAMPLES = 32,
    VOXLIME_MAX_SAMPLES = 65536,
    VOXLIME_MAX_COMPONENTS = 512,
    VOXLIME_MAX_TOP = 24,
    VOXLIME_MAX_AXIS_BLOCKS = 128,
};

typedef enum { VOXLIME_TIME_FREQUENCY, VOXLIME_TEMPORAL, VOXLIME_SPECTRAL, VOXLIME_KIND_COUNT } VoxlimeKind;

/// What stands in for an absent component.
typedef enum {
    VOXLIME_FILL_WINDOW_MEAN,
    VOXLIME_FILL_TRAINING_MEAN,
    VOXLIME_FILL_WINDOW_MINIMUM,
    VOXLIME_FILL_SILENCE,
    /// For each frame, the mean of the window that ends there. A grid of 3, 4, 6 or 12 time blocks then has its edges
    /// at fixed frames of the timeline, so that consecutive explanations share most of their work.
    VOXLIME_FILL_TRAILING_MEAN,
    VOXLIME_FILL_COUNT,
} VoxlimeFill;

typedef enum {
    VOXLIME_SAMPLER_CODED,   ///< Words of a linear code; every mask, when there are no more than `samples`.
    VOXLIME_SAMPLER_COIN,    ///< The paper's for time-frequency: a fair coin for each component.
    VOXLIME_SAMPLER_UNIFORM, ///< The paper's for time: the number of absent components is uniform.
    VOXLIME_SAMPLER_COUNT,
} VoxlimeSampler;

typedef enum { VOXLIME_SELECT_HIGHEST, VOXLIME_SELECT_FORWARD, VOXLIME_SELECTION_COUNT } VoxlimeSelection;

/// The names in options and records: "time-frequency", "window-mean", "coded", "highest" and so on.
extern const char *const voxlime_kind_names[];
extern const char *const voxlime_fill_names[];
extern const char *const voxlime_sampler_names[];
extern const char *const voxlime_selection_names[];

/// One axis of a grid. Edges count the model's frames or bands; when they are all 0, the blocks are even.
typedef struct {
    uint16_t blocks;
    uint16_t edges[VOXLIME_MAX_AXIS_BLOCKS + 1];
} VoxlimeAxis;

/// Component index = band blocks * time block + band block, low band first.
typedef struct {
    VoxlimeAxis time, band;
} VoxlimeGrid;

/// Reads TIMExBANDS, where each side is a number of even blocks or a list of edges: "8x8", "0,40,115x4".
VOXLIME_NODISCARD bool voxlime_grid_parse(const char *text, VoxlimeGrid *grid, VoxlimeError *error);

typedef struct {
    VoxlimeKind kind;
    VoxlimeFill fill;
    VoxlimeSampler sampler;
    VoxlimeSelection selection;
    uint32_t samples; ///< N_s.
    uint32_t top;     ///< k, from 1 to VOXLIME_MAX_TOP.
    uint32_t seed;
    uint32_t explain_every; ///< Every how many decisions an analyser explains; 0 for never.
    float threshold;        ///< The smoothed probability above which an analyser hears voice.
    VoxlimeGrid grid;       ///< Replaces the kind's own grid, unless it has no blocks.
} VoxlimeSettings;

VoxlimeSettings voxlime_default_settings(void);
/// Sets N_s and k to what suits the number of components of `settings->grid`: 1024 and 3 up to 24, 4096 and 14 for 108.
void voxlime_settings_scale(VoxlimeSettings *settings);
bool voxlime_settings_equal(const VoxlimeSettings *a, const VoxlimeSettings *b);
VOXLIME_NODISCARD bool voxlime_settings_check(const VoxlimeSettings *settings, VoxlimeError *error);

/// Up to k components that pull one way, strongest first.
typedef struct {
    uint32_t count;
    uint16_t components[VOXLIME_MAX_TOP];
    float drop; ///< The measured fall in probability when they are all removed; negative for a rise.
} VoxlimeRanking;

typedef struct {
    uint32_t components;
    uint32_t samples; ///< The masks scored: fewer than N_s when that lists them all.
    float probability;
    float intercept;
    float r2;
    VoxlimeRanking supporting, opposing;
    float weights[VOXLIME_MAX_COMPONENTS];
} VoxlimeExplanation;

/// Scores `count` masks, each a byte per component (1 present, 0 absent). Returns false to give up.
typedef bool (*VoxlimeScorer)(void *user, const uint8_t *masks, size_t count, float *scores);

/// Holds the masks and the factored fit, which serve any number of explanations.
typedef struct VoxlimeExplainer VoxlimeExplainer;

/// Of the settings, it uses the sampler, the selection, N_s, k and the seed.
VOXLIME_NODISCARD VoxlimeExplainer *voxlime_explainer_new(const VoxlimeSettings *settings, uint32_t components,
                                                          VoxlimeError *error);
void voxlime_explainer_free(VoxlimeExplainer *explainer);

/// The masks that every explanation scores.
const uint8_t *voxlime_explainer_masks(const VoxlimeExplainer *explainer, size_t *count);

/// Calls `scorer` twice: for the explainer's masks, then for the three that measure the probability and the drops.
bool voxlime_explain(VoxlimeExplainer *explainer, VoxlimeScorer scorer, void *user, VoxlimeExplanation *explanation,
                     VoxlimeError *error);
