// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/support/network.h"

#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/random.h"
#include "tests/support/check.h"

static bool pools(const PlainLayer *layer)
{
    return layer->type == LAYER_MAX_POOL || layer->type == LAYER_MEAN_POOL;
}

static void get_output_shape(const PlainNetwork *network, int shape[3])
{
    const int input[3] = {1, network->frames - network->first_frame, network->bands};
    memcpy(shape, network->layer_count ? network->layers[network->layer_count - 1].out : input, sizeof input);
}

void plain_network_append(PlainNetwork *network, uint64_t *random, PlainLayer description, int channels)
{
    get_output_shape(network, description.in);
    PlainLayer *layer = &network->layers[network->layer_count++];
    *layer = description;
    layer->out[0] = pools(layer) ? layer->in[0] : channels;
    for (int axis = 0; axis < AXES; ++axis) {
        const int length = layer->in[1 + axis];
        layer->size[axis] = layer->type == LAYER_DENSE ? length : layer->size[axis];
        layer->stride[axis] = MAX(1, layer->stride[axis]);
        layer->out[1 + axis] = (length + 2 * layer->padding[axis] - layer->size[axis]) / layer->stride[axis] + 1;
    }
    const int inputs = layer->in[0] * layer->size[TIME] * layer->size[BAND];
    layer->weights = allocate((size_t)channels * inputs, sizeof(float), nullptr);
    layer->bias = allocate(channels, sizeof(float), nullptr);
    for (int i = 0; i < channels * inputs; ++i)
        layer->weights[i] = random_signed(random) * sqrtf(4.0F / (float)inputs);
    for (int i = 0; i < channels; ++i)
        layer->bias[i] = 0.2F * random_signed(random);
}

static void add_layer(PlainNetwork *network, uint64_t *random, LayerType type, int channels)
{
    static const float slopes[] = {0, 0, 0.01F, 0.3F, 1};
    PlainLayer layer = {.type = type, .slope = slopes[random_below(random, COUNT_OF(slopes))]};
    get_output_shape(network, layer.in);
    for (int axis = 0; type != LAYER_DENSE && axis < AXES; ++axis) {
        const int size = 1 + (int)random_below(random, MIN(layer.in[1 + axis], 4));
        layer.size[axis] = size;
        layer.stride[axis] = random_below(random, 4) == 0 ? (int)random_below(random, 4) : pools(&layer) * size;
        layer.padding[axis] = type == LAYER_CONV && random_below(random, 4) == 0 ? (int)random_below(random, size) : 0;
    }
    plain_network_append(network, random, layer, channels);
}

PlainNetwork make_identity_input_network(int frames, int bands)
{
    PlainNetwork network = {.frames = frames, .bands = bands, .range = 1000};
    for (int band = 0; band < bands; ++band)
        network.deviation[band] = 1;
    return network;
}

PlainNetwork make_narrow_detector(uint64_t *random, bool is_pooled)
{
    PlainNetwork network = {
        .frames = VOXLIME_WINDOW_FRAMES, .bands = VOXLIME_BANDS, .first_frame = is_pooled ? 0 : 8, .range = 6};
    for (int band = 0; band < VOXLIME_BANDS; ++band) {
        network.mean[band] = random_signed(random);
        network.deviation[band] = 8 + random_signed(random);
    }
    for (int stage = 0; stage < 2; ++stage) {
        plain_network_append(&network, random, (PlainLayer){LAYER_CONV, {3, 3}, .slope = 0.1F}, 3);
        plain_network_append(&network, random,
                             (PlainLayer){is_pooled ? LAYER_MAX_POOL : LAYER_CONV, {3, 3}, {3, 3}, .slope = 0.1F}, 4);
    }
    plain_network_append(&network, random, (PlainLayer){LAYER_DENSE, .slope = 0.1F}, 8);
    plain_network_append(&network, random, (PlainLayer){LAYER_DENSE, .slope = 1}, 1);
    return network;
}

PlainNetwork random_network(uint64_t *random, int frames, int bands)
{
    static const LayerType types[] = {LAYER_CONV,     LAYER_CONV,     LAYER_CONV,
                                      LAYER_MAX_POOL, LAYER_MAX_POOL, LAYER_MEAN_POOL};
    static const int widths[] = {1, 2, 3, 5, 8, 33, 70, 130}; // Either side of the kernels' strips.
    PlainNetwork network = {.frames = frames, .bands = bands, .range = 4 + random_signed(random)};
    network.first_frame = random_below(random, 4) == 0 ? (int)random_below(random, frames / 2) : 0;
    for (int band = 0; band < bands; ++band) {
        network.mean[band] = random_signed(random);
        network.deviation[band] = 2 + random_signed(random);
    }
    const uint32_t choices = frames * bands > 1000 ? 4 : COUNT_OF(widths); // The plain loop is slow.
    for (uint32_t count = random_below(random, 6); count > 0; --count)
        add_layer(&network, random, types[random_below(random, COUNT_OF(types))],
                  widths[random_below(random, choices)]);
    for (uint32_t count = random_below(random, 3); count > 0; --count)
        add_layer(&network, random, LAYER_DENSE, widths[random_below(random, choices)]);
    add_layer(&network, random, LAYER_DENSE, 1);
    network.layers[network.layer_count - 1].slope = 1;
    return network;
}

void plain_network_release(PlainNetwork *network)
{
    for (int i = 0; i < network->layer_count; ++i) {
        free(network->layers[i].weights);
        free(network->layers[i].bias);
    }
}

ModelBytes plain_network_bytes(const PlainNetwork *network)
{
    static const char *const names[] = {"conv", "max_pool", "mean_pool", "dense"};
    ModelBytes model = model_bytes_begin("network");
    model_bytes_tensor(&model, "input.mean", "F32", json_pack("[i]", network->bands), network->mean);
    model_bytes_tensor(&model, "input.deviation", "F32", json_pack("[i]", network->bands), network->deviation);
    json_t *layers = json_array();
    for (int i = 0; i < network->layer_count; ++i) {
        const PlainLayer *layer = &network->layers[i];
        const int *size = layer->size;
        json_array_append_new(
            layers,
            json_pack("{s:s, s:f, s:[ii], s:[ii], s:o*}", "type", names[layer->type], "slope", layer->slope, "size",
                      size[TIME], size[BAND], "stride", layer->stride[TIME], layer->stride[BAND], "padding",
                      pools(layer) ? nullptr : json_pack("[ii]", layer->padding[TIME], layer->padding[BAND])));
        if (pools(layer))
            continue;
        char name[32];
        (void)snprintf(name, sizeof name, "layers.%d.weight", i);
        model_bytes_tensor(&model, name, "F32",
                           layer->type == LAYER_DENSE
                               ? json_pack("[ii]", layer->out[0], layer->in[0] * size[TIME] * size[BAND])
                               : json_pack("[iiii]", layer->out[0], layer->in[0], size[TIME], size[BAND]),
                           layer->weights);
        (void)snprintf(name, sizeof name, "layers.%d.bias", i);
        model_bytes_tensor(&model, name, "F32", json_pack("[i]", layer->out[0]), layer->bias);
    }
    model_bytes_metadata(&model, "layers", layers);
    model_bytes_metadata(&model, "input",
                         json_pack("{s:i, s:i, s:i, s:f}", "first_frame", network->first_frame, "frames",
                                   network->frames, "bands", network->bands, "range", network->range));
    return model;
}

Network *plain_network_load(const PlainNetwork *network)
{
    ModelBytes model = plain_network_bytes(network);
    ModelFile file = model_bytes_file(&model);
    VoxlimeError error = {};
    Network *loaded = network_load(&file, &error);
    model_file_close(&file);
    assert_string_equal(error.message, "");
    return loaded;
}

void plain_normalise(const PlainNetwork *network, const float *input, double *normalised)
{
    for (int cell = 0; cell < network->frames * network->bands; ++cell) {
        const int band = cell % network->bands;
        double value = input[cell];
        for (int other = 0; other < network->bands; ++other)
            value = fmax(value, input[cell - band + other] - network->range);
        normalised[cell] = (value - network->mean[band]) / network->deviation[band];
    }
}

static double plain_unit(const PlainLayer *layer, const double *in, int channel, int frame, int band)
{
    const int taps = layer->size[TIME] * layer->size[BAND];
    double sum = 0;
    double highest = -INFINITY;
    for (int from = pools(layer) ? channel : 0; from < (pools(layer) ? channel + 1 : layer->in[0]); ++from)
        for (int i = 0; i < layer->size[TIME]; ++i)
            for (int j = 0; j < layer->size[BAND]; ++j) {
                const int t = frame * layer->stride[TIME] + i - layer->padding[TIME];
                const int f = band * layer->stride[BAND] + j - layer->padding[BAND];
                if (t < 0 || t >= layer->in[1] || f < 0 || f >= layer->in[2])
                    continue;
                const double value = in[(from * layer->in[1] + t) * layer->in[2] + f];
                highest = value > highest ? value : highest;
                sum += pools(layer)
                           ? value / taps
                           : value * layer->weights[(channel * layer->in[0] + from) * taps + i * layer->size[BAND] + j];
            }
    return layer->type == LAYER_MAX_POOL ? highest : pools(layer) ? sum : sum + layer->bias[channel];
}

void plain_forward_all(const PlainNetwork *network, const double *normalised, double *outputs, size_t output_count)
{
    normalised += network->first_frame * network->bands;
    double *values = nullptr;
    for (const PlainLayer *layer = network->layers; layer < network->layers + network->layer_count; ++layer) {
        double *out = allocate((size_t)layer->out[0] * layer->out[1] * layer->out[2], sizeof *out, nullptr);
        double *next = out;
        for (int channel = 0; channel < layer->out[0]; ++channel)
            for (int frame = 0; frame < layer->out[1]; ++frame)
                for (int band = 0; band < layer->out[2]; ++band) {
                    const double value = plain_unit(layer, values ? values : normalised, channel, frame, band);
                    *next++ = value > 0 ? value : value * layer->slope;
                }
        free(values);
        values = out;
    }
    if (values)
        memcpy(outputs, values, output_count * sizeof *outputs);
    free(values);
}

double plain_forward(const PlainNetwork *network, const double *normalised)
{
    double output = NAN;
    plain_forward_all(network, normalised, &output, 1);
    return output;
}
