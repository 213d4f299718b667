// SPDX-License-Identifier: GPL-3.0-or-later
// The inside of a network, for the code that evaluates and explains it.
#pragma once

#include "model/network.h"

enum { TIME, BAND, AXES };

/// Rows of channels are padded with zeros to a multiple of this, so that kernels need no remainder loops.
constexpr int ROW_QUANTUM = 32;
/// Weights are stored in panels of this many outputs (the last may have half), which fit the first-level cache.
constexpr int PANEL = 64;
constexpr int MAX_LAYERS = 32;

/// A map has a row of channels at each position; position = time * length[BAND] + band.
typedef struct {
    int length[AXES];
    int channels, width; ///< `width` includes the padding.
} MapShape;

/// A dense layer is a convolution whose kernel covers its whole input.
typedef enum { LAYER_CONV, LAYER_MAX_POOL, LAYER_MEAN_POOL, LAYER_DENSE } LayerType;

typedef struct {
    LayerType type;
    MapShape in, out;
    int size[AXES], stride[AXES], padding[AXES];
    float slope;    ///< Of the leaky ReLU that follows; 1 for none.
    float *weights; ///< By tap, panel, input channel and output within the panel. Null for a pooling.
    float *bias;
} Layer;

/// Its first layer is always a convolution, and its last a dense one.
struct Network {
    NetworkShape shape;
    int first_frame; ///< The frames before this one are not read. The input map starts here.
    float range;     ///< How far below its frame's highest value an input may lie.
    float *mean, *deviation;
    int layer_count;
    int first_dense;
    Layer layers[MAX_LAYERS + 1];
};

static inline int count_positions(const MapShape *map)
{
    return map->length[TIME] * map->length[BAND];
}

static inline int count_taps(const Layer *layer)
{
    return layer->size[TIME] * layer->size[BAND];
}

static inline int get_panel_width(int row_width, int first_output)
{
    return row_width - first_output < PANEL ? ROW_QUANTUM : PANEL;
}

/// The panel that starts at `first_output`, a multiple of PANEL.
static inline float *get_panel(const Layer *layer, int tap, int first_output)
{
    return layer->weights + ((size_t)tap * layer->out.width + first_output) * layer->in.channels;
}

static inline float *get_weight(const Layer *layer, int tap, int input, int output)
{
    const int first = output - output % PANEL;
    return get_panel(layer, tap, first) + (size_t)input * get_panel_width(layer->out.width, first) + output % PANEL;
}

/// The input position under a tap of an output position, or -1 in the padding.
static inline int get_input_position(const Layer *layer, int position, int tap)
{
    const int bands = layer->out.length[BAND];
    const int time = position / bands * layer->stride[TIME] + tap / layer->size[BAND] - layer->padding[TIME];
    const int band = position % bands * layer->stride[BAND] + tap % layer->size[BAND] - layer->padding[BAND];
    const bool inside = time >= 0 && time < layer->in.length[TIME] && band >= 0 && band < layer->in.length[BAND];
    return inside ? time * layer->in.length[BAND] + band : -1;
}

/// Map 0 is the input, and map i + 1 the output of layer i.
static inline const MapShape *get_map_shape(const Network *network, int map)
{
    return map ? &network->layers[map - 1].out : &network->layers[0].in;
}

/// The input stage, for `frames` frames.
void network_normalise(const Network *network, const float *input, int frames, float *normalised);

/// Sets `batched`, which shares the weights, to a network whose last map has a column for each of `window_count`
/// windows that lie `step_frames` apart. Returns false if its padding or strides do not allow that.
bool network_make_batched(const Network *network, int step_frames, int window_count, Network *batched);
