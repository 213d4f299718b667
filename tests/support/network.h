// SPDX-License-Identifier: GPL-3.0-or-later
// Random networks, and the textbook way to run one, which shares no code with the product's.
#pragma once

#include "model/layers.h"
#include "tests/support/model_bytes.h"

typedef struct {
    LayerType type;
    int size[AXES], stride[AXES], padding[AXES];
    int in[3], out[3]; ///< Channels, frames, bands.
    float slope;
    float *weights, *bias; ///< In PyTorch's order.
} PlainLayer;

typedef struct {
    int frames, bands, first_frame;
    float range;
    float mean[VOXLIME_BANDS], deviation[VOXLIME_BANDS];
    int layer_count;
    PlainLayer layers[8];
} PlainNetwork;

/// Any stack of convolutions and poolings, with strides and padding, then dense layers and one output.
PlainNetwork random_network(uint64_t *random, int frames, int bands);
/// No layers yet, and an input stage that changes nothing.
PlainNetwork make_identity_input_network(int frames, int bands);
/// Appends `layer`, of which it reads the type, size, stride, padding and slope, with random weights.
void plain_network_append(PlainNetwork *network, uint64_t *random, PlainLayer layer, int channel_count);
/// A one-logit detector of a few channels, with the paper's poolings or the built-in network's strides and first frame.
PlainNetwork make_narrow_detector(uint64_t *random, bool is_pooled);
void plain_network_release(PlainNetwork *network);

ModelBytes plain_network_bytes(const PlainNetwork *network);
Network *plain_network_load(const PlainNetwork *network);

void plain_normalise(const PlainNetwork *network, const float *input, double *normalised);
void plain_forward_all(const PlainNetwork *network, const double *normalised, double *outputs, size_t output_count);
/// For a network with one output.
double plain_forward(const PlainNetwork *network, const double *normalised);
