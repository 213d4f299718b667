// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: tags for a track, each with its reasons.
#pragma once

enum {
    VOXLIME_MAX_TAGS = 128,
    VOXLIME_MAX_TAG_GROUPS = 2,
    VOXLIME_MAX_REASONS = 5,
    VOXLIME_MAX_HEADLINES = 3, ///< Per group.
    VOXLIME_GENRES = 11,       ///< The built-in tagger's first tags: ten in alphabetical order, then "electronic".
    VOXLIME_MOODS = 56,        ///< The tags that follow, in alphabetical order.
};

/// One feature's contribution to one tag.
typedef struct {
    char feature[32]; ///< The column name: "Beats-Loud".
    char words[64];   ///< A description of `value`, without a number: "loud beats".
    float value;
    float shap; ///< In log-odds; positive supports the tag.
} VoxlimeReason;

typedef struct {
    char name[48];
    float probability;
    float prior;       ///< The tag's weighted share of the training tracks.
    float reliability; ///< ROC-AUC on held-out tracks: 0.5 is chance.
    bool reliable;     ///< False if `reliability` is too near chance for the tag to be a headline.
    bool headline;     ///< Reliable, likely, and among the first VOXLIME_MAX_HEADLINES such tags of its group.
    float margin;      ///< The trees' sum: `base`, plus the SHAP values of all features.
    float base;
    uint32_t reason_count;
    VoxlimeReason reasons[VOXLIME_MAX_REASONS]; ///< Those of the largest magnitude, largest first.
} VoxlimeTag;

/// Tags from one model. The built-in groups are "genre", whose probabilities sum to 1, and "mood".
typedef struct {
    char name[32];
    VoxlimeModelIdentity model;
    uint32_t first, count; ///< The group's range of `tags` and of `ranking`.
} VoxlimeTagGroup;

/// Plain data of about 75 kB, which may be copied.
typedef struct {
    double start, end; ///< The analysed range in seconds. The caller sets these; tagging leaves them at 0.
    char message[256]; ///< The error message if `group_count` is 0. The caller sets it.
    uint32_t group_count, tag_count;
    VoxlimeTagGroup groups[VOXLIME_MAX_TAG_GROUPS];
    VoxlimeTag tags[VOXLIME_MAX_TAGS]; ///< In the order of the models' outputs.
    /// Indices of `tags`, by group: headlines, other reliable tags, then the rest, each by falling probability.
    uint8_t ranking[VOXLIME_MAX_TAGS];
    VoxlimeTempo tempo;
    VoxlimeKey key;
} VoxlimeTags;

/// Immutable, like a model.
typedef struct VoxlimeTagger VoxlimeTagger;

VOXLIME_NODISCARD VoxlimeTagger *voxlime_tagger_builtin(VoxlimeError *error);
/// Loads a model file, which gives one group.
VOXLIME_NODISCARD VoxlimeTagger *voxlime_tagger_load(const char *path, VoxlimeError *error);
void voxlime_tagger_free(VoxlimeTagger *tagger);

/// Returns the set to request from the extractor: the features that the trees test, and VOXLIME_EXTENDED_FEATURES.
VoxlimeFeatureSet voxlime_tagger_needs(const VoxlimeTagger *tagger);

/// Overwrites all of `tags`, and copies the tempo and key. Fails if a value of `features` is not finite.
bool voxlime_tag_features(const VoxlimeTagger *tagger, const VoxlimeFeatures *features, VoxlimeTags *tags,
                          VoxlimeError *error);
/// Writes the SHAP value of every feature for the tag with index `tag`.
bool voxlime_tag_features_shap(const VoxlimeTagger *tagger, const VoxlimeFeatures *features, uint32_t tag,
                               float shap[VOXLIME_TOTAL_FEATURE_COUNT], VoxlimeError *error);

// The same for the paper's VOXLIME_FEATURE_COUNT features alone. The built-in models then use less accurate trees.

bool voxlime_tag(const VoxlimeTagger *tagger, const double *features, VoxlimeTags *tags, VoxlimeError *error);
bool voxlime_tag_shap(const VoxlimeTagger *tagger, const double *features, uint32_t tag, float *shap,
                      VoxlimeError *error);

// The remaining functions link without the built-in models.

/// Returns one line of JSON with the type "tags", without a newline, which the caller frees. `file` may be null.
/// Only the first `explained` tags of each group's ranking carry their reasons: with 5, the built-in tagger's line
/// stays under 24 kB.
char *voxlime_tags_to_json(const VoxlimeTags *tags, const char *file, uint32_t explained, VoxlimeError *error);
bool voxlime_tags_from_json(const char *line, size_t length, VoxlimeTags *tags, VoxlimeError *error);

/// Fills `ranking` from each tag's `headline`, `reliable` and `probability`.
void voxlime_tags_rank(VoxlimeTags *tags);
