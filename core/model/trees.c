// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/trees.h"

#include <math.h>

#include "base/memory.h"

typedef struct {
    Tensor base, sizes, outputs, features, values, covers;
} Tensors;

static bool read_tensors(const ModelFile *file, const char *name, Tensors *tensors, VoxlimeError *error)
{
    const struct {
        const char *suffix;
        TensorType type;
        Tensor *tensor;
    } parts[] = {
        {"base", TENSOR_F32, &tensors->base},       {"sizes", TENSOR_I32, &tensors->sizes},
        {"outputs", TENSOR_I32, &tensors->outputs}, {"features", TENSOR_I32, &tensors->features},
        {"values", TENSOR_F32, &tensors->values},   {"covers", TENSOR_F32, &tensors->covers},
    };
    for (size_t i = 0; i < COUNT_OF(parts); ++i) {
        char key[128];
        (void)snprintf(key, sizeof key, "%s.%s", name, parts[i].suffix);
        const bool left_out = parts[i].tensor == &tensors->covers && !json_object_get(file->header, key);
        if (!left_out && !model_file_tensor(file, key, parts[i].type, 1, parts[i].tensor, error))
            return false;
    }
    const size_t nodes = tensors->features.count;
    return (tensors->outputs.count == tensors->sizes.count && tensors->values.count == nodes &&
            (!tensors->covers.values || tensors->covers.count == nodes)) ||
           voxlime_fail(error, "the tensors of %s disagree on the number of trees or nodes", name);
}

/// Children always follow their parent and each node is claimed once, so there can be no cycle.
static bool link_tree(Trees *trees, size_t index, const int32_t *features, uint32_t size, VoxlimeError *error)
{
    Tree *tree = &trees->trees[index];
    uint32_t claimed = 1;
    uint32_t level_end = 1;
    for (uint32_t node = 0; node < size; ++node) {
        const size_t at = tree->root + node;
        if (node >= claimed)
            return voxlime_fail(error, "tree %zu has nodes that no split leads to", index);
        if (node == level_end) {
            level_end = claimed;
            ++tree->depth;
        }
        if (trees->covers && trees->covers[at] <= 0)
            return voxlime_fail(error, "tree %zu has a node whose cover is not positive", index);
        if (features[at] == -1) {
            trees->nodes[at] = (TreeNode){.threshold = NAN, .child = node};
            continue;
        }
        if ((size_t)features[at] >= trees->feature_count)
            return voxlime_fail(error, "tree %zu tests feature %d, but there are only %zu", index, features[at],
                                trees->feature_count);
        if (claimed + 2 > size)
            return voxlime_fail(error, "tree %zu has a split without children", index);
        trees->nodes[at] = (TreeNode){.threshold = trees->values[at], .feature = features[at], .child = claimed};
        claimed += 2;
    }
    return tree->depth <= TREES_MAX_DEPTH ||
           voxlime_fail(error, "tree %zu is deeper than the limit of %d", index, TREES_MAX_DEPTH);
}

static bool link_trees(Trees *trees, const Tensors *tensors, VoxlimeError *error)
{
    const uint32_t *sizes = tensors->sizes.values; // Unsigned, so that a negative number is out of range too.
    const uint32_t *outputs = tensors->outputs.values;
    size_t root = 0;
    for (size_t index = 0; index < trees->tree_count; root += sizes[index++]) {
        if (sizes[index] == 0 || sizes[index] > TREES_MAX_TREE_NODES || sizes[index] > trees->node_count - root)
            return voxlime_fail(error, "tree %zu must have 1 to %zu nodes, all in the file", index,
                                TREES_MAX_TREE_NODES);
        if (outputs[index] >= trees->output_count)
            return voxlime_fail(error, "tree %zu adds to an output that does not exist", index);
        trees->trees[index] = (Tree){.root = root, .output = outputs[index]};
        if (!link_tree(trees, index, tensors->features.values, sizes[index], error))
            return false;
    }
    return root == trees->node_count || voxlime_fail(error, "the model has nodes that belong to no tree");
}

Trees *trees_load(const ModelFile *file, const char *name, size_t feature_count, VoxlimeError *error)
{
    if (feature_count == 0 || feature_count > TREES_MAX_FEATURES) {
        voxlime_fail(error, "trees take 1 to %zu features", TREES_MAX_FEATURES);
        return nullptr;
    }
    Trees *trees = nullptr;
    if (!ALLOCATE(trees, 1, error))
        return nullptr;
    Tensors tensors = {};
    const bool read = read_tensors(file, name, &tensors, error);
    *trees = (Trees){
        .feature_count = feature_count,
        .output_count = tensors.base.count,
        .tree_count = tensors.sizes.count,
        .node_count = tensors.features.count,
        .values = tensors.values.values,
        .covers = tensors.covers.values,
        .base = tensors.base.values,
    };
    const bool loaded = read && ALLOCATE(trees->trees, trees->tree_count, error) &&
                        ALLOCATE(trees->nodes, trees->node_count, error) && link_trees(trees, &tensors, error);
    free(tensors.sizes.values);
    free(tensors.outputs.values);
    free(tensors.features.values);
    if (loaded)
        return trees;
    trees_free(trees);
    return nullptr;
}

void trees_free(Trees *trees)
{
    if (!trees)
        return;
    free(trees->trees);
    free(trees->nodes);
    free(trees->values);
    free(trees->covers);
    free(trees->base);
    free(trees);
}

/// Adds one tree's leaves for `lanes` cases. Their steps are independent and do not branch, so they overlap in the CPU.
[[gnu::always_inline]] static inline void add_leaves(const Trees *trees, const Tree *tree, int lanes,
                                                     const float *features, float *outputs)
{
    const TreeNode *nodes = trees->nodes + tree->root;
    uint32_t at[TREE_LANES] = {};
    for (int level = 0; level < tree->depth; ++level)
#pragma GCC unroll 16
        for (int lane = 0; lane < lanes; ++lane) {
            const TreeNode node = nodes[at[lane]];
            at[lane] = tree_node_next(node, features[(size_t)node.feature * lanes + lane]);
        }
    for (int lane = 0; lane < lanes; ++lane)
        outputs[tree->output * lanes + lane] += trees->values[tree->root + at[lane]];
}

/// Sums in single precision and in the trees' order, as XGBoost does.
[[gnu::always_inline]] static inline void predict(const Trees *trees, int lanes, const float *features, size_t groups,
                                                  float *outputs)
{
    for (size_t i = 0; i < groups * trees->output_count * lanes; ++i)
        outputs[i] = trees->base[i / lanes % trees->output_count];
    for (size_t tree = 0; tree < trees->tree_count; ++tree)
        for (size_t group = 0; group < groups; ++group)
            add_leaves(trees, &trees->trees[tree], lanes, features + group * trees->feature_count * lanes,
                       outputs + group * trees->output_count * lanes);
}

void trees_predict(const Trees *trees, const float *features, float *outputs)
{
    predict(trees, 1, features, 1, outputs);
}

void trees_predict_lanes(const Trees *trees, const float *features, size_t groups, float *outputs)
{
    predict(trees, TREE_LANES, features, groups, outputs);
}
