// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <jansson.h>
#include <voxlime.h>

/// A safetensors file whose metadata says format "voxlime", version "1" or "2". It points into the bytes that it was
/// given.
typedef struct {
    int version;
    json_t *header;
    const uint8_t *data;
    size_t data_size;
    void *owned_bytes;
    VoxlimeModelIdentity identity;
} ModelFile;

typedef enum { TENSOR_F32, TENSOR_I32, TENSOR_U8 } TensorType;

constexpr int TENSOR_MAX_RANK = 4;

typedef struct {
    int rank;
    size_t shape[TENSOR_MAX_RANK];
    size_t count;
    void *values; ///< An aligned copy, which the caller frees.
} Tensor;

/// Close the file whether or not these succeed.
[[nodiscard]] bool model_file_parse(ModelFile *file, const void *bytes, size_t size, VoxlimeError *error);
[[nodiscard]] bool model_file_read(ModelFile *file, const char *path, VoxlimeError *error);
void model_file_close(ModelFile *file);

/// A metadata string, or "" when there is none.
const char *model_file_text(const ModelFile *file, const char *key);
/// A metadata string that holds JSON. The caller releases the result.
[[nodiscard]] json_t *model_file_json(const ModelFile *file, const char *key, VoxlimeError *error);

/// Fails unless the tensor exists with this type and rank, lies within the file and is finite throughout.
[[nodiscard]] bool model_file_tensor(const ModelFile *file, const char *name, TensorType type, int rank, Tensor *tensor,
                                     VoxlimeError *error);
/// The values of a tensor that must be a vector of `count` floats.
[[nodiscard]] float *model_file_floats(const ModelFile *file, const char *name, size_t count, VoxlimeError *error);
