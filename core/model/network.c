// SPDX-License-Identifier: GPL-3.0-or-later
// Reads a network from its file, and refuses one that could not be run safely.
#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/vector.h"
#include "model/layers.h"

constexpr int MAX_INPUT_LENGTH = 4096;
constexpr size_t MAX_CHANNELS = 4096;
constexpr int MAX_TAPS = 225; // Of a convolution or pooling.
constexpr double MAX_VALUES = 1 << 24;
constexpr double MAX_WEIGHTS = 1 << 26;
constexpr double MAX_MULTIPLY_ADDS = 4e9;
// A bound on the size of any input, and of any activation that is to stay finite.
constexpr double LARGEST_INPUT = 40;
constexpr double LARGEST_ACTIVATION = 1e37;

static const char *const layer_names[] = {"conv", "max_pool", "mean_pool", "dense", nullptr};

/// What the layers read so far add up to.
typedef struct {
    double values, weights, multiply_adds, largest;
} ResourceTotals;

static bool read_input(const ModelFile *file, Network *network, ResourceTotals *totals, VoxlimeError *error)
{
    json_t *input = model_file_json(file, "input", error);
    if (!input)
        return false;
    json_int_t frames = 0;
    json_int_t bands = 0;
    json_int_t first_frame = 0;
    double range = INFINITY;
    const int status = json_unpack(input, "{s:I, s:I, s?F, s?I}", "frames", &frames, "bands", &bands, "range", &range,
                                   "first_frame", &first_frame);
    json_decref(input);
    if (status != 0 || MIN(frames, bands) < 1 || MAX(frames, bands) > MAX_INPUT_LENGTH || !(range > 0))
        return voxlime_fail(error, "the model's input must have 1 to %d frames and bands, and a positive range",
                            MAX_INPUT_LENGTH);
    if (first_frame < 0 || first_frame >= frames)
        return voxlime_fail(error, "the input's \"first_frame\" must be from 0 to %lld, got %lld", frames - 1,
                            first_frame);
    network->first_frame = (int)first_frame;
    network->shape = (NetworkShape){.frames = (int)frames, .bands = (int)bands};
    network->range = (float)fmin(range, LARGEST_ACTIVATION);
    if (!(network->mean = model_file_floats(file, "input.mean", bands, error)) ||
        !(network->deviation = model_file_floats(file, "input.deviation", bands, error)))
        return false;
    for (int band = 0; band < bands; ++band) {
        if (network->deviation[band] <= 0)
            return voxlime_fail(error, "input.deviation must be positive");
        totals->largest =
            fmax(totals->largest, (LARGEST_INPUT + fabsf(network->mean[band])) / network->deviation[band]);
    }
    return totals->largest < LARGEST_ACTIVATION ||
           voxlime_fail(error, "input.deviation is too small for a finite result");
}

/// Reads an optional pair of numbers from `minimum` to MAX_INPUT_LENGTH.
static bool read_pair(const json_t *description, const char *key, int minimum, int pair[AXES])
{
    json_t *given = json_object_get(description, key);
    json_int_t time = pair[TIME];
    json_int_t band = pair[BAND];
    if ((given && json_unpack(given, "[II!]", &time, &band) != 0) || MIN(time, band) < minimum ||
        MAX(time, band) > MAX_INPUT_LENGTH)
        return false;
    pair[TIME] = (int)time;
    pair[BAND] = (int)band;
    return true;
}

static bool read_geometry(const json_t *description, Layer *layer)
{
    if (layer->type == LAYER_DENSE)
        return true;
    if (layer->type == LAYER_CONV)
        return read_pair(description, "stride", 1, layer->stride) &&
               read_pair(description, "padding", 0, layer->padding);
    if (json_object_get(description, "padding") || !read_pair(description, "size", 1, layer->size))
        return false;
    memcpy(layer->stride, layer->size, sizeof layer->stride);
    return read_pair(description, "stride", 1, layer->stride);
}

/// Derives the output's shape, and counts what the layer costs before anything is allocated for it.
static bool size_output(Layer *layer, ResourceTotals *totals, VoxlimeError *error)
{
    for (int axis = 0; axis < AXES; ++axis) {
        const int slack = layer->in.length[axis] + 2 * layer->padding[axis] - layer->size[axis];
        if (slack < 0 || layer->padding[axis] >= layer->size[axis])
            return voxlime_fail(error, "its shape does not fit its input of %d x %d", layer->in.length[TIME],
                                layer->in.length[BAND]);
        layer->out.length[axis] = slack / layer->stride[axis] + 1;
    }
    if (layer->type != LAYER_DENSE && count_taps(layer) > MAX_TAPS)
        return voxlime_fail(error, "its kernel is larger than the limit of %d cells", MAX_TAPS);
    layer->out.width = (int)round_up(layer->out.channels, ROW_QUANTUM);
    const bool pools = layer->type == LAYER_MAX_POOL || layer->type == LAYER_MEAN_POOL;
    const double weights = (double)count_taps(layer) * (pools ? 1 : layer->in.channels) * layer->out.width;
    totals->values += (double)count_positions(&layer->out) * layer->out.width;
    totals->weights += weights;
    totals->multiply_adds += weights * count_positions(&layer->out);
    return (totals->values <= MAX_VALUES && totals->weights <= MAX_WEIGHTS &&
            totals->multiply_adds <= MAX_MULTIPLY_ADDS) ||
           voxlime_fail(error,
                        "the network is larger than the limits of %.0f M activations, %.0f M weights and %.0f G "
                        "multiply-adds",
                        MAX_VALUES / 0x1p20, MAX_WEIGHTS / 0x1p20, MAX_MULTIPLY_ADDS / 1e9);
}

static bool allocate_weights(Layer *layer, VoxlimeError *error)
{
    return ALLOCATE(layer->weights, (size_t)count_taps(layer) * layer->in.channels * layer->out.width, error) &&
           ALLOCATE(layer->bias, layer->out.width, error);
}

/// From PyTorch's order (output, input, tap) to panels.
static bool pack_weights(Layer *layer, const float *weights, const float *bias, ResourceTotals *totals,
                         VoxlimeError *error)
{
    if (!allocate_weights(layer, error))
        return false;
    const size_t taps = count_taps(layer);
    const size_t per_output = taps * layer->in.channels;
    for (int first = 0; first < layer->out.channels; first += PANEL)
        for (size_t cell = 0; cell < per_output; ++cell) {
            float *row = get_weight(layer, (int)(cell % taps), (int)(cell / taps), first);
            for (int output = first; output < MIN(first + PANEL, layer->out.channels); ++output)
                row[output - first] = weights[output * per_output + cell];
        }
    double largest = 0;
    for (int output = 0; output < layer->out.channels; ++output) {
        double gain = 0;
        for (size_t cell = 0; cell < per_output; ++cell)
            gain += fabsf(weights[output * per_output + cell]);
        layer->bias[output] = bias[output];
        largest = fmax(largest, gain * totals->largest + fabsf(bias[output]));
    }
    totals->largest = largest;
    return totals->largest < LARGEST_ACTIVATION ||
           voxlime_fail(error, "its weights are so large that the result might not be finite");
}

static bool read_weight_shape(Layer *layer, const Tensor *weights, VoxlimeError *error)
{
    const bool dense = layer->type == LAYER_DENSE;
    const size_t inputs = (size_t)layer->in.channels * (dense ? count_positions(&layer->in) : 1);
    if (weights->shape[1] != inputs)
        return voxlime_fail(error, "its weights have the wrong shape: %zu inputs instead of %zu", weights->shape[1],
                            inputs);
    if (weights->shape[0] > MAX_CHANNELS)
        return voxlime_fail(error, "it has more than the limit of %zu outputs", MAX_CHANNELS);
    layer->out.channels = (int)weights->shape[0];
    for (int axis = 0; axis < AXES; ++axis)
        layer->size[axis] = dense ? layer->in.length[axis] : (int)weights->shape[2 + axis];
    return true;
}

static bool read_weights(const ModelFile *file, size_t index, Layer *layer, ResourceTotals *totals, VoxlimeError *error)
{
    char weight_name[48];
    char bias_name[48];
    (void)snprintf(weight_name, sizeof weight_name, "layers.%zu.weight", index);
    (void)snprintf(bias_name, sizeof bias_name, "layers.%zu.bias", index);
    Tensor weights = {};
    float *bias = nullptr;
    const bool read =
        model_file_tensor(file, weight_name, TENSOR_F32, layer->type == LAYER_DENSE ? 2 : 4, &weights, error) &&
        read_weight_shape(layer, &weights, error) && size_output(layer, totals, error) &&
        (bias = model_file_floats(file, bias_name, layer->out.channels, error)) &&
        pack_weights(layer, weights.values, bias, totals, error);
    free(weights.values);
    free(bias);
    return read;
}

static Layer *append_layer(Network *network, LayerType type)
{
    const MapShape input = {{network->shape.frames - network->first_frame, network->shape.bands}, 1, 1};
    const MapShape in = network->layer_count ? network->layers[network->layer_count - 1].out : input;
    Layer *layer = &network->layers[network->layer_count++];
    *layer = (Layer){.type = type, .in = in, .out.channels = in.channels, .stride = {1, 1}, .slope = 1};
    network->first_dense += type != LAYER_DENSE;
    return layer;
}

/// Only a convolution reads the input's single values; this one hands them to any other layer as rows.
static bool append_identity(Network *network, ResourceTotals *totals, VoxlimeError *error)
{
    Layer *layer = append_layer(network, LAYER_CONV);
    layer->size[TIME] = layer->size[BAND] = 1;
    if (!size_output(layer, totals, error) || !allocate_weights(layer, error))
        return false;
    *layer->weights = 1;
    return true;
}

static bool read_layer(const ModelFile *file, json_t *description, size_t index, Network *network,
                       ResourceTotals *totals, VoxlimeError *error)
{
    const char *name = "";
    double slope = 1;
    const bool described = json_unpack(description, "{s:s, s?F}", "type", &name, "slope", &slope) == 0;
    const int type = voxlime_name_index(layer_names, name);
    if (!described || type < 0 || slope < 0 || slope > 1)
        return voxlime_fail(error, "it must be a conv, max_pool, mean_pool or dense, with a slope from 0 to 1");
    if (type != LAYER_DENSE && network->first_dense < network->layer_count)
        return voxlime_fail(error, "only dense layers may follow a dense one");
    if (index == 0 && type != LAYER_CONV && !append_identity(network, totals, error))
        return false;
    Layer *layer = append_layer(network, type);
    layer->slope = (float)slope;
    if (!read_geometry(description, layer))
        return voxlime_fail(
            error, "%s: \"size\" and \"stride\" must be two integers from 1 to %d, and only a conv takes \"padding\"",
            name, MAX_INPUT_LENGTH);
    return type == LAYER_CONV || type == LAYER_DENSE ? read_weights(file, index, layer, totals, error)
                                                     : size_output(layer, totals, error);
}

static bool read_layers(const ModelFile *file, const json_t *layers, Network *network, ResourceTotals *totals,
                        VoxlimeError *error)
{
    if (json_array_size(layers) > MAX_LAYERS)
        return voxlime_fail(error, "the network has more than the limit of %d layers", MAX_LAYERS);
    for (size_t index = 0; index < json_array_size(layers); ++index) {
        VoxlimeError cause = {};
        if (!read_layer(file, json_array_get(layers, index), index, network, totals, &cause))
            return voxlime_fail(error, "layer %zu: %s", index, cause.message);
    }
    if (network->first_dense == network->layer_count)
        return voxlime_fail(error, "the network must end in a dense layer");
    network->shape.outputs = get_map_shape(network, network->layer_count)->channels;
    return true;
}

Network *network_load(const ModelFile *file, VoxlimeError *error)
{
    Network *network = nullptr;
    json_t *layers = nullptr;
    ResourceTotals totals = {};
    if (!ALLOCATE(network, 1, error) || !read_input(file, network, &totals, error) ||
        !(layers = model_file_json(file, "layers", error)) || !read_layers(file, layers, network, &totals, error)) {
        network_free(network);
        network = nullptr;
    }
    json_decref(layers);
    return network;
}

void network_free(Network *network)
{
    if (!network)
        return;
    for (int i = 0; i < network->layer_count; ++i) {
        free(network->layers[i].weights);
        free(network->layers[i].bias);
    }
    free(network->mean);
    free(network->deviation);
    free(network);
}

bool network_make_batched(const Network *network, int step_frames, int window_count, Network *batched)
{
    *batched = *network;
    batched->shape.frames += (window_count - 1) * step_frames;
    int step = step_frames; // In columns of the map at hand.
    for (Layer *layer = batched->layers; layer < batched->layers + batched->layer_count; ++layer) {
        layer->stride[TIME] = layer->type == LAYER_DENSE ? step : layer->stride[TIME];
        if (layer->padding[TIME] || step % layer->stride[TIME])
            return false;
        layer->in.length[TIME] += (window_count - 1) * step;
        step /= layer->stride[TIME];
        layer->out.length[TIME] += (window_count - 1) * step;
    }
    return true;
}

NetworkShape network_shape(const Network *network)
{
    return network->shape;
}

VECTORISED void network_normalise(const Network *network, const float *input, int frames, float *restrict normalised)
{
    const int bands = network->shape.bands;
    for (int frame = 0; frame < frames; ++frame, input += bands, normalised += bands) {
        const float lowest = find_maximum(input, bands) - network->range;
        for (int band = 0; band < bands; ++band)
            normalised[band] =
                ((input[band] > lowest ? input[band] : lowest) - network->mean[band]) / network->deviation[band];
    }
}
