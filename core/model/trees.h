// SPDX-License-Identifier: GPL-3.0-or-later
// A sum of decision trees: one tree, a random forest, or boosted trees with several outputs.
//
// An ensemble called NAME is these tensors of a model file, which train/common/trees.py writes:
//   NAME.base      F32 [outputs]  what each output starts from
//   NAME.sizes     I32 [trees]    the nodes of each tree
//   NAME.outputs   I32 [trees]    the output to which each tree adds its leaf
//   NAME.features  I32 [nodes]    the feature that a node tests, or -1 for a leaf
//   NAME.values    F32 [nodes]    a leaf's value, or a threshold: a feature at or above it takes the second child
//   NAME.covers    F32 [nodes]    the training weight that reached the node; optional, for TreeSHAP
// A tree's nodes come in breadth-first order, so the children of its k-th split are nodes 2k + 1 and 2k + 2.
#pragma once

#include "model/model_file.h"

constexpr int TREES_MAX_DEPTH = 64;
constexpr size_t TREES_MAX_FEATURES = 1024;
constexpr size_t TREES_MAX_TREE_NODES = 1 << 22;
/// How many cases trees_predict_lanes() takes side by side.
constexpr int TREE_LANES = 16;

/// A leaf is its own child, and its threshold is NaN, which no feature reaches: a walk may run on past it.
typedef struct {
    float threshold;
    uint32_t feature : 10;
    uint32_t child : 22; ///< The first of the two, counted from the tree's root.
} TreeNode;

typedef struct {
    uint32_t root; ///< Among all the nodes.
    uint32_t output;
    int depth;
} Tree;

/// Immutable once loaded.
typedef struct {
    size_t feature_count, output_count, tree_count, node_count;
    Tree *trees;
    TreeNode *nodes;
    float *values; ///< By node.
    float *covers; ///< By node; null if the file has none.
    float *base;
} Trees;

/// Refuses an ensemble that is not well formed or that tests a feature beyond `feature_count`.
[[nodiscard]] Trees *trees_load(const ModelFile *file, const char *name, size_t feature_count, VoxlimeError *error);
void trees_free(Trees *trees);

static inline bool tree_node_is_leaf(TreeNode node)
{
    return __builtin_isnan(node.threshold);
}

/// The child that a case takes when the node's feature is `value`. NaN takes the first.
static inline uint32_t tree_node_next(TreeNode node, float value)
{
    return node.child + (uint32_t)(value >= node.threshold);
}

/// From feature_count values to output_count sums: a forest's probability, or boosted trees' margins.
void trees_predict(const Trees *trees, const float *features, float *outputs);

/// The same for `groups` groups of TREE_LANES cases: `features` is [group][feature][lane], and `outputs` is
/// [group][output][lane].
void trees_predict_lanes(const Trees *trees, const float *features, size_t groups, float *outputs);
