// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/support/model_bytes.h"

#include <string.h>

#include "base/memory.h"
#include "tests/support/check.h"

ModelBytes model_bytes_begin(const char *type)
{
    return (ModelBytes){.header = json_pack("{s:{s:s, s:s, s:s, s:s}}", "__metadata__", "format", "voxlime", "version",
                                            "1", "type", type, "name", "test")};
}

void model_bytes_metadata(ModelBytes *model, const char *key, json_t *value)
{
    char *text = json_dumps(value, 0);
    json_object_set_new(json_object_get(model->header, "__metadata__"), key, json_string(text));
    free(text);
    json_decref(value);
}

void model_bytes_tensor(ModelBytes *model, const char *name, const char *type, json_t *shape, const void *values)
{
    size_t bytes = sizeof(float);
    for (size_t axis = 0; axis < json_array_size(shape); ++axis)
        bytes *= json_integer_value(json_array_get(shape, axis));
    uint8_t *data = realloc(model->data, model->size + bytes + 1);
    if (!data)
        abort();
    memcpy(data + model->size, values, bytes);
    json_object_set_new(model->header, name,
                        json_pack("{s:s, s:o, s:[ii]}", "dtype", type, "shape", shape, "data_offsets", (int)model->size,
                                  (int)(model->size + bytes)));
    model->data = data;
    model->size += bytes;
}

uint8_t *model_bytes_finish(ModelBytes *model, size_t *size)
{
    char *text = json_dumps(model->header, JSON_COMPACT);
    const uint64_t length = strlen(text);
    *size = sizeof length + length + model->size;
    uint8_t *bytes = allocate(*size, 1, nullptr);
    memcpy(mempcpy(mempcpy(bytes, &length, sizeof length), text, length), model->data, model->size);
    free(text);
    free(model->data);
    json_decref(model->header);
    return bytes;
}

ModelFile model_bytes_file(ModelBytes *model)
{
    size_t size = 0;
    uint8_t *bytes = model_bytes_finish(model, &size);
    ModelFile file = {};
    assert_true(model_file_parse(&file, bytes, size, nullptr));
    file.owned_bytes = bytes;
    return file;
}

void model_bytes_text(ModelBytes *model, const char *key, const char *text)
{
    json_object_set_new(json_object_get(model->header, "__metadata__"), key, json_string(text));
}

VoxlimeModel *model_bytes_load(ModelBytes *model, VoxlimeError *error)
{
    size_t size = 0;
    uint8_t *bytes = model_bytes_finish(model, &size);
    VoxlimeModel *loaded = voxlime_model_parse(bytes, size, error);
    free(bytes);
    return loaded;
}
