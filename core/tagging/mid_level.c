// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/mid_level.h"

#include "base/memory.h"
#include "model/network.h"

constexpr double FLOOR = 1e-12; // As in train/tags/mlp.py.

static const uint8_t model_bytes[] = {
#embed "models/mid-level.safetensors"
};

/// The network's inputs are the logarithms of some features, held to the range on which it was trained.
struct MidLevel {
    Network *network;
    int input_count;
    float *columns, *lowest, *highest;
};

static bool load_network(MidLevel *mid_level, ModelFile *file, VoxlimeError *error)
{
    if (!model_file_parse(file, model_bytes, sizeof model_bytes, error) ||
        !(mid_level->network = network_load(file, error)))
        return false;
    const int count = mid_level->input_count = network_shape(mid_level->network).bands;
    return (mid_level->columns = model_file_floats(file, "input.columns", count, error)) &&
           (mid_level->lowest = model_file_floats(file, "input.lowest", count, error)) &&
           (mid_level->highest = model_file_floats(file, "input.highest", count, error));
}

MidLevel *mid_level_new(VoxlimeError *error)
{
    MidLevel *mid_level = nullptr;
    ModelFile file = {};
    const bool loaded = ALLOCATE(mid_level, 1, error) && load_network(mid_level, &file, error);
    model_file_close(&file);
    if (loaded)
        return mid_level;
    mid_level_free(mid_level);
    return nullptr;
}

void mid_level_free(MidLevel *mid_level)
{
    if (!mid_level)
        return;
    network_free(mid_level->network);
    free(mid_level->columns);
    free(mid_level->lowest);
    free(mid_level->highest);
    free(mid_level);
}

VoxlimeFeatureSet mid_level_get_required_features(const MidLevel *mid_level)
{
    VoxlimeFeatureSet required_features = 0;
    for (int input = 0; input < mid_level->input_count; ++input)
        required_features |= VOXLIME_FEATURE((int)mid_level->columns[input]);
    return required_features;
}

bool mid_level_predict(const MidLevel *mid_level, double *values, VoxlimeError *error)
{
    float inputs[VOXLIME_FEATURE_COUNT];
    float outputs[VOXLIME_FIRST_HARMONIC];
    for (int input = 0; input < mid_level->input_count; ++input) {
        const double logarithm = log(fmax(fabs(values[(int)mid_level->columns[input]]), FLOOR));
        inputs[input] = fmin(fmax(logarithm, mid_level->lowest[input]), mid_level->highest[input]);
    }
    if (!network_forward(mid_level->network, inputs, outputs, error))
        return false;
    for (size_t feature = 0; feature < COUNT_OF(outputs); ++feature)
        values[feature] = fmin(fmax(outputs[feature], 0), 1);
    return true;
}
