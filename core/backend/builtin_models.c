// SPDX-License-Identifier: GPL-3.0-or-later
#include <voxlime.h>

static const unsigned char cnn[] = {
#embed "models/voice-cnn.safetensors"
};

static const unsigned char forest[] = {
#embed "models/voice-forest.safetensors"
};

static const unsigned char tree[] = {
#embed "models/voice-tree.safetensors"
};

VoxlimeModel *voxlime_model_builtin(VoxlimeDetector detector, VoxlimeError *error)
{
    switch (detector) {
    case VOXLIME_CNN:
        return voxlime_model_parse(cnn, sizeof cnn, error);
    case VOXLIME_FOREST:
        return voxlime_model_parse(forest, sizeof forest, error);
    case VOXLIME_TREE:
        return voxlime_model_parse(tree, sizeof tree, error);
    default:
        voxlime_fail(error, "unknown detector");
        return nullptr;
    }
}
