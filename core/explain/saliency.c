// SPDX-License-Identifier: GPL-3.0-or-later
#include "explain/saliency.h"

#include <string.h>

#include "base/memory.h"
#include "base/vector.h"
#include "model/evaluator.h"

/// One layer's values, and the gradients at its two ends, which have `channels` values for each position.
typedef struct {
    const Layer *layer;
    const Rows *in, *out;
    float *at_input, *at_output;
} Backward;

static void backpropagate_activation(const Backward *step, VoxlimeSaliencyRule rule)
{
    const MapShape *shape = &step->layer->out;
    for (int position = 0; position < count_positions(shape); ++position)
        for (int channel = 0; channel < shape->channels; ++channel) {
            float *gradient = &step->at_output[(size_t)position * shape->channels + channel];
            // The paper's rule rectifies the returning gradient itself, whatever went forward.
            const float gate = rule == VOXLIME_SALIENCY_DECONVNET ? *gradient : rows_get(step->out, position)[channel];
            *gradient *= gate > 0 ? 1 : step->layer->slope;
        }
}

static void backpropagate_pooling(const Backward *step)
{
    const Layer *layer = step->layer;
    const size_t channels = layer->out.channels;
    for (int position = 0; position < count_positions(&layer->out); ++position)
        for (size_t channel = 0; channel < channels; ++channel) {
            const float gradient = step->at_output[position * channels + channel];
            int highest = get_input_position(layer, position, 0);
            for (int tap = 0; tap < count_taps(layer); ++tap) {
                const int under = get_input_position(layer, position, tap);
                if (layer->type == LAYER_MEAN_POOL)
                    step->at_input[under * channels + channel] += gradient / (float)count_taps(layer);
                else if (rows_get(step->in, under)[channel] > rows_get(step->in, highest)[channel])
                    highest = under;
            }
            if (layer->type == LAYER_MAX_POOL)
                step->at_input[highest * channels + channel] += gradient;
        }
}

/// `transposed` has room for one tap's weights.
VECTORISED static void backpropagate_weights(const Backward *step, float *restrict transposed)
{
    const Layer *layer = step->layer;
    const size_t inputs = layer->in.channels;
    const size_t outputs = layer->out.channels;
    for (int tap = 0; tap < count_taps(layer); ++tap) {
        for (size_t input = 0; input < inputs; ++input)
            for (size_t output = 0; output < outputs; ++output)
                transposed[output * inputs + input] = *get_weight(layer, tap, (int)input, (int)output);
        for (int position = 0; position < count_positions(&layer->out); ++position) {
            const int under = get_input_position(layer, position, tap);
            for (size_t output = 0; under >= 0 && output < outputs; ++output) {
                const float gradient = step->at_output[position * outputs + output];
                if (gradient != 0)
                    for (size_t input = 0; input < inputs; ++input)
                        step->at_input[under * inputs + input] += gradient * transposed[output * inputs + input];
            }
        }
    }
}

static bool backpropagate_layer(Backward *step, VoxlimeSaliencyRule rule, VoxlimeError *error)
{
    const Layer *layer = step->layer;
    float *transposed = nullptr;
    if (!ALLOCATE(step->at_input, (size_t)count_positions(&layer->in) * layer->in.channels, error) ||
        !ALLOCATE(transposed, (size_t)layer->in.channels * layer->out.channels, error))
        return false;
    backpropagate_activation(step, rule);
    if (layer->weights)
        backpropagate_weights(step, transposed);
    else
        backpropagate_pooling(step);
    free(transposed);
    return true;
}

bool network_saliency(const Network *network, const float *input, int output_index, VoxlimeSaliencyRule rule,
                      float *saliency, VoxlimeError *error)
{
    Evaluator evaluator;
    float *gradient = nullptr;
    bool succeeded = evaluator_init_unmasked(&evaluator, network, kernels_choose(), 0, error) &&
                     ALLOCATE(gradient, network->shape.outputs, error);
    if (succeeded) {
        const float logit = evaluator_predict(&evaluator, input, 0)[output_index];
        gradient[output_index] = sigmoid(logit) * sigmoid(-logit);
    }
    for (int i = network->layer_count - 1; succeeded && i >= 0; --i) {
        Backward step = {&network->layers[i], &evaluator.maps[i].rows, &evaluator.maps[i + 1].rows, nullptr, gradient};
        succeeded = backpropagate_layer(&step, rule, error);
        free(gradient);
        gradient = step.at_input;
    }
    if (succeeded) {
        const size_t unread_count = (size_t)network->first_frame * network->shape.bands;
        memset(saliency, 0, unread_count * sizeof(float));
        memcpy(saliency + unread_count, gradient, count_positions(get_map_shape(network, 0)) * sizeof(float));
    }
    free(gradient);
    evaluator_release(&evaluator);
    return succeeded;
}
