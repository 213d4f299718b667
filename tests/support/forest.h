// SPDX-License-Identifier: GPL-3.0-or-later
// Random ensembles of trees, which a test may damage before it writes them as a model file.
#pragma once

#include "model/trees.h"

constexpr int FOREST_MAX_TREES = 8;
constexpr int FOREST_MAX_NODES = 1024;

/// The tensors that model/trees.h describes, under the name "trees".
typedef struct {
    size_t output_count, tree_count, node_count;
    float base[FOREST_MAX_TREES];
    int32_t sizes[FOREST_MAX_TREES], outputs[FOREST_MAX_TREES];
    int32_t features[FOREST_MAX_NODES];
    float values[FOREST_MAX_NODES], covers[FOREST_MAX_NODES];
} Forest;

/// Trees of up to six levels. Thresholds lie within 1 of `typical`, and each output is a probability.
Forest random_forest(uint64_t *random, const float *typical, size_t feature_count, size_t output_count);

/// A detector's file, whose training mean is minus the band's index. Close it after use.
ModelFile forest_file(const Forest *forest);

/// tests/data/peers.safetensors, which `python -m train.shallow.fixture` writes. Close it after use.
ModelFile peer_answers(void);
