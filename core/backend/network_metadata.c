// SPDX-License-Identifier: GPL-3.0-or-later
// A version 1 file holds a detector with one logit. Version 2 names its outputs, and may take arbitrary features.
#include "backend/network_metadata.h"

#include <string.h>

#include "backend/spectrogram_input.h"
#include "model/layers.h"

static const char *get_optional_text(const ModelFile *file, const char *key)
{
    return file->version > 1 ? model_file_text(file, key) : "";
}

static bool read_input_description(VoxlimeModel *model, const ModelFile *file, VoxlimeError *error)
{
    json_t *input = model_file_json(file, "input", error);
    if (!input)
        return false;
    const char *name = json_string_value(json_object_get(input, "front_end"));
    const int front_end = name ? voxlime_name_index((const char *[]){"log-mel", "none", nullptr}, name) : 0;
    json_decref(input);
    if (front_end < 0)
        return voxlime_fail(error, "the input's \"front_end\" must be \"log-mel\" or \"none\"");
    const Network *network = model->parameters;
    return describe_spectrogram_input(model, network->shape.frames, network->shape.bands, network->first_frame,
                                      front_end == 0, error);
}

static bool read_activation(VoxlimeModel *model, const ModelFile *file, VoxlimeError *error)
{
    static const char *const names[] = {
        [ACTIVATION_NONE] = "none", [ACTIVATION_SIGMOID] = "sigmoid", [ACTIVATION_SOFTMAX] = "softmax", nullptr};
    const char *name = get_optional_text(file, "activation");
    const int activation = *name ? voxlime_name_index(names, name) : ACTIVATION_SIGMOID;
    if (activation < 0 || (model_is_detector(model) && activation != ACTIVATION_SIGMOID))
        return voxlime_fail(error, "\"activation\" must be \"sigmoid\"%s, got \"%.32s\"",
                            model_is_detector(model) ? " in a detector" : ", \"softmax\" or \"none\"", name);
    model->activation = activation;
    return true;
}

static bool read_output(VoxlimeModel *model, json_t *description, size_t index, VoxlimeError *error)
{
    VoxlimeModelOutput *output = &model->outputs[index];
    const json_int_t max_offset = (model->descriptor.frame_count - 1) / 2;
    const char *name = "";
    json_int_t offset = 0;
    if (json_unpack(description, "{s:s, s?I}", "name", &name, "frame_offset", &offset) != 0 ||
        strlen(name) >= sizeof output->name)
        return voxlime_fail(error, "output %zu must have a \"name\" of under %zu bytes", index, sizeof output->name);
    const bool may_lead = strcmp(name, "voice") != 0 && strcmp(name, "speech") != 0;
    if (offset < 0 || offset > (may_lead ? max_offset : 0) || offset % VOXLIME_DECISION_FRAMES)
        return voxlime_fail(error,
                            "output %zu (%s): \"frame_offset\" must be a multiple of %d from 0 to %lld, got %lld",
                            index, name, VOXLIME_DECISION_FRAMES, may_lead ? max_offset : 0, offset);
    *output = (VoxlimeModelOutput){.frame_offset = (int32_t)offset};
    memcpy(output->name, name, strlen(name) + 1);
    return true;
}

static bool read_outputs(VoxlimeModel *model, const ModelFile *file, VoxlimeError *error)
{
    const uint32_t output_count = network_shape(model->parameters).outputs;
    if (!model_allocate_outputs(model, output_count, error))
        return false;
    if (!*get_optional_text(file, "outputs"))
        return !model_is_detector(model) || output_count == 1 ||
               voxlime_fail(error, "wrong shape: a detector without \"outputs\" metadata has one logit, got %u",
                            output_count);
    json_t *outputs = model_file_json(file, "outputs", error);
    bool is_valid = outputs && (json_array_size(outputs) == output_count ||
                                voxlime_fail(error, "\"outputs\" must list the network's %u outputs, got %zu",
                                             output_count, json_array_size(outputs)));
    for (size_t index = 0; is_valid && index < output_count; ++index)
        is_valid = read_output(model, json_array_get(outputs, index), index, error);
    json_decref(outputs);
    return is_valid && (!model_is_detector(model) || voxlime_model_find_output(model, "voice") >= 0 ||
                        voxlime_fail(error, "a detector needs an output named \"voice\""));
}

bool load_network_model(VoxlimeModel *model, const ModelFile *file, VoxlimeError *error)
{
    model->detector = VOXLIME_CNN;
    return (model->parameters = network_load(file, error)) && read_input_description(model, file, error) &&
           read_activation(model, file, error) && read_outputs(model, file, error);
}
