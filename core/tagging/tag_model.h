// SPDX-License-Identifier: GPL-3.0-or-later
// Boosted trees from the features to one group of tags. docs/formats.md describes the file.
#pragma once

#include "model/trees.h"

typedef struct {
    VoxlimeTagGroup group; ///< With `first` at 0.
    bool exclusive;        ///< True for a softmax over the margins, false for a logistic function of each.
    float min_headline_probability;
    Trees *trees;          ///< Over the paper's features.
    Trees *extended_trees; ///< Over all features, with the same outputs. Null if the file has none.
    VoxlimeTag *tags;      ///< Names, priors and reliabilities.
} TagModel;

/// Call tag_model_release() whether or not this succeeds.
[[nodiscard]] bool tag_model_load(TagModel *model, const ModelFile *file, VoxlimeError *error);
void tag_model_release(TagModel *model);

/// Returns the most accurate trees that test only the first `feature_count` features.
const Trees *tag_model_select_trees(const TagModel *model, size_t feature_count);
/// Writes the group's tags, with the margins and probabilities that `trees` give.
void tag_model_predict(const TagModel *model, const Trees *trees, const float *features, VoxlimeTag *tags);
