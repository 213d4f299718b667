// SPDX-License-Identifier: GPL-3.0-or-later
// A stack of convolutions and poolings, then dense layers, over frames of bands.
#pragma once

#include <math.h>

#include "model/model_file.h"

typedef struct Network Network;

[[nodiscard]] Network *network_load(const ModelFile *file, VoxlimeError *error);
void network_free(Network *network);

typedef struct {
    int frames, bands, outputs;
} NetworkShape;

NetworkShape network_shape(const Network *network);

/// One whole forward pass, input stage included, from frames * bands values to the last layer's outputs.
[[nodiscard]] bool network_forward(const Network *network, const float *input, float *outputs, VoxlimeError *error);

static inline float sigmoid(float logit)
{
    return 1 / (1 + expf(-logit));
}
