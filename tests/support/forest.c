// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/support/forest.h"

#include "base/memory.h"
#include "base/random.h"
#include "tests/support/check.h"
#include "tests/support/model_bytes.h"

static void grow_tree(Forest *forest, uint64_t *random, const float *typical, size_t feature_count)
{
    const size_t root = forest->node_count;
    int depths[FOREST_MAX_NODES] = {};
    forest->covers[forest->node_count++] = 1000;
    for (size_t node = root; node < forest->node_count; ++node) {
        if (depths[node] == 6 || random_below(random, 6) == 0) {
            forest->features[node] = -1;
            forest->values[node] = fabsf(random_signed(random)) / FOREST_MAX_TREES;
            continue;
        }
        forest->features[node] = (int32_t)random_below(random, feature_count);
        forest->values[node] = typical[forest->features[node]] + random_signed(random);
        const float share = 0.5F + 0.4F * random_signed(random);
        for (int side = 0; side < 2; ++side) {
            depths[forest->node_count] = depths[node] + 1;
            forest->covers[forest->node_count++] = forest->covers[node] * (side ? share : 1 - share);
        }
    }
    forest->sizes[forest->tree_count++] = (int32_t)(forest->node_count - root);
}

Forest random_forest(uint64_t *random, const float *typical, size_t feature_count, size_t output_count)
{
    Forest forest = {.output_count = output_count};
    for (size_t tree = 0; tree < FOREST_MAX_TREES; ++tree) {
        forest.outputs[tree] = (int32_t)(tree % output_count);
        grow_tree(&forest, random, typical, feature_count);
    }
    return forest;
}

ModelFile forest_file(const Forest *forest)
{
    float training_mean[VOXLIME_MFCC_BANDS];
    for (int band = 0; band < VOXLIME_MFCC_BANDS; ++band)
        training_mean[band] = (float)-band;
    const struct {
        const char *name, *type;
        const void *values;
        size_t count;
    } tensors[] = {
        {"trees.base", "F32", forest->base, forest->output_count},
        {"trees.sizes", "I32", forest->sizes, forest->tree_count},
        {"trees.outputs", "I32", forest->outputs, forest->tree_count},
        {"trees.features", "I32", forest->features, forest->node_count},
        {"trees.values", "F32", forest->values, forest->node_count},
        {"trees.covers", "F32", forest->covers, forest->node_count},
        {"training_mean", "F32", training_mean, VOXLIME_MFCC_BANDS},
    };
    ModelBytes model = model_bytes_begin("trees");
    for (size_t i = 0; i < COUNT_OF(tensors); ++i)
        model_bytes_tensor(&model, tensors[i].name, tensors[i].type, json_pack("[i]", (int)tensors[i].count),
                           tensors[i].values);
    return model_bytes_file(&model);
}

ModelFile peer_answers(void)
{
    ModelFile file = {};
    assert_true(model_file_read(&file, "tests/data/peers.safetensors", nullptr));
    return file;
}
