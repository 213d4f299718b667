// SPDX-License-Identifier: GPL-3.0-or-later
// Writes model files in memory, so that tests can make whole ones and damaged ones.
#pragma once

#include "model/model_file.h"

typedef struct {
    json_t *header;
    uint8_t *data;
    size_t size;
} ModelBytes;

ModelBytes model_bytes_begin(const char *type);
/// These take over `value` and `shape`. Values have four bytes each.
void model_bytes_metadata(ModelBytes *model, const char *key, json_t *value);
void model_bytes_tensor(ModelBytes *model, const char *name, const char *type, json_t *shape, const void *values);
void model_bytes_text(ModelBytes *model, const char *key, const char *text);

/// The whole file, which the caller frees. Releases `model`.
uint8_t *model_bytes_finish(ModelBytes *model, size_t *size);
/// The same, parsed. Close it after use.
ModelFile model_bytes_file(ModelBytes *model);
/// The same, as a model; null if it is refused.
VoxlimeModel *model_bytes_load(ModelBytes *model, VoxlimeError *error);
