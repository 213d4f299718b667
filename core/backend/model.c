// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "backend/backend.h"
#include "base/memory.h"

static const ModelBackend *const file_backends[] = {&network_backend, &trees_backend};

static VoxlimeModel *load_model(const ModelFile *file, VoxlimeError *error)
{
    const ModelBackend *backend = nullptr;
    for (size_t i = 0; i < COUNT_OF(file_backends); ++i)
        if (strcmp(model_file_text(file, "type"), file_backends[i]->type) == 0)
            backend = file_backends[i];
    if (!backend) {
        voxlime_fail(error, "not a voice detector: its type is neither \"network\" nor \"trees\"");
        return nullptr;
    }
    VoxlimeModel *model = nullptr;
    if (!ALLOCATE(model, 1, error))
        return nullptr;
    *model = (VoxlimeModel){.backend = backend, .identity = file->identity};
    if (backend->load(model, file, error))
        return model;
    voxlime_model_free(model);
    return nullptr;
}

VoxlimeModel *voxlime_model_parse(const void *bytes, size_t size, VoxlimeError *error)
{
    if (size > 0 && !VOXLIME_REQUIRE(bytes, error))
        return nullptr;
    ModelFile file = {};
    VoxlimeModel *model = model_file_parse(&file, bytes, size, error) ? load_model(&file, error) : nullptr;
    model_file_close(&file);
    return model;
}

VoxlimeModel *voxlime_model_load(const char *path, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(path, error))
        return nullptr;
    ModelFile file = {};
    VoxlimeModel *model = model_file_read(&file, path, error) ? load_model(&file, error) : nullptr;
    model_file_close(&file);
    return model;
}

void voxlime_model_free(VoxlimeModel *model)
{
    if (!model)
        return;
    model->backend->free_parameters(model->parameters);
    free(model->outputs);
    free(model);
}

bool model_allocate_outputs(VoxlimeModel *model, uint32_t output_count, VoxlimeError *error)
{
    if (!ALLOCATE(model->outputs, output_count, error))
        return false;
    if (model_is_detector(model))
        model->outputs[0] = (VoxlimeModelOutput){.name = "voice"};
    model->descriptor.output_count = output_count;
    model->descriptor.outputs = model->outputs;
    return true;
}

const VoxlimeModelIdentity *voxlime_model_identity(const VoxlimeModel *model)
{
    return &model->identity;
}

const VoxlimeModelDescriptor *voxlime_model_get_descriptor(const VoxlimeModel *model)
{
    return &model->descriptor;
}

int voxlime_model_find_output(const VoxlimeModel *model, const char *name)
{
    for (uint32_t index = 0; index < model->descriptor.output_count; ++index)
        if (strcmp(model->outputs[index].name, name) == 0)
            return (int)index;
    return -1;
}

VoxlimeDetector voxlime_model_detector(const VoxlimeModel *model)
{
    return model->detector;
}
