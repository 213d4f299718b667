// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/model_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdckdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/integers.h"
#include "base/json_locale.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/vector.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors files are little-endian");

constexpr size_t MAX_HEADER_BYTES = 1 << 20;

static const struct {
    const char *name;
    size_t size;
} types[] = {[TENSOR_F32] = {"F32", 4}, [TENSOR_I32] = {"I32", 4}, [TENSOR_U8] = {"U8", 1}};

/// Tells models apart in logs; it is no defence against forgery.
static uint64_t compute_checksum(const uint8_t *bytes, size_t size)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i += sizeof sum) {
        uint64_t word = 0;
        if (size - i >= sizeof word)
            memcpy(&word, bytes + i, sizeof word);
        else
            memcpy(&word, bytes + i, size - i);
        word += i * 0xd1342543de82ef95U;
        sum += random_next(&word);
    }
    return sum;
}

static void read_identity(ModelFile *file, const void *bytes, size_t size)
{
    const char *name = model_file_text(file, "name");
    size_t length = strnlen(name, sizeof file->identity.name - 1);
    while (((unsigned char)name[length] & 0xc0) == 0x80) // Never cut inside a UTF-8 character.
        --length;
    memcpy(file->identity.name, name, length);
    (void)snprintf(file->identity.checksum, sizeof file->identity.checksum, "%016" PRIx64,
                   compute_checksum(bytes, size));
}

static bool check_size(size_t size, VoxlimeError *error)
{
    return size <= VOXLIME_MAX_MODEL_BYTES ||
           voxlime_fail(error, "the model is larger than the limit of %d MiB", VOXLIME_MAX_MODEL_BYTES >> 20);
}

static json_t *parse_json(const char *text, size_t length, json_error_t *cause)
{
    const locale_t previous = use_c_locale();
    json_t *value = json_loadb(text, length, 0, cause);
    uselocale(previous);
    return value;
}

bool model_file_parse(ModelFile *file, const void *bytes, size_t size, VoxlimeError *error)
{
    *file = (ModelFile){};
    uint64_t header_size = 0;
    if (!check_size(size, error))
        return false;
    if (size <= sizeof header_size)
        return voxlime_fail(error, size ? "the model is truncated" : "the model file is empty");
    const char *text = (const char *)bytes + sizeof header_size;
    memcpy(&header_size, bytes, sizeof header_size);
    if (*text != '{' || header_size > MAX_HEADER_BYTES)
        return voxlime_fail(error, "not a safetensors file with a header of at most 1 MiB");
    if (header_size > size - sizeof header_size)
        return voxlime_fail(error, "the model is truncated in its header");
    json_error_t cause = {};
    if (!(file->header = parse_json(text, header_size, &cause)))
        return voxlime_fail(error, "the model's header is not JSON: %s", cause.text);
    if (strcmp(model_file_text(file, "format"), "voxlime") != 0)
        return voxlime_fail(error, "not a Voxlime model: its metadata lacks format \"voxlime\"");
    const char *version = model_file_text(file, "version");
    file->version = 1 + voxlime_name_index((const char *[]){"1", "2", nullptr}, version);
    if (!file->version)
        return voxlime_fail(error, "the model's format version is \"%.16s\", and this release reads 1 and 2", version);
    file->data = (const uint8_t *)text + header_size;
    file->data_size = size - sizeof header_size - header_size;
    read_identity(file, bytes, size);
    return true;
}

static uint8_t *read_whole(int descriptor, size_t *size, VoxlimeError *error)
{
    struct stat status = {};
    uint8_t *bytes = nullptr;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        voxlime_fail(error, "not a regular file");
        return nullptr;
    }
    if (!check_size(status.st_size, error) || !ALLOCATE(bytes, status.st_size, error))
        return nullptr;
    ssize_t read_count = 0;
    for (*size = 0; (read_count = read(descriptor, bytes + *size, status.st_size - *size)) > 0;)
        *size += read_count;
    if (read_count == 0)
        return bytes;
    voxlime_fail_errno(error);
    free(bytes);
    return nullptr;
}

bool model_file_read(ModelFile *file, const char *path, VoxlimeError *error)
{
    *file = (ModelFile){};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // Opening a FIFO must not hang a host.
    if (descriptor < 0)
        return voxlime_fail_errno(error);
    size_t size = 0;
    uint8_t *bytes = read_whole(descriptor, &size, error);
    close(descriptor);
    const bool parsed = bytes && model_file_parse(file, bytes, size, error);
    file->owned_bytes = bytes;
    return parsed;
}

void model_file_close(ModelFile *file)
{
    json_decref(file->header);
    free(file->owned_bytes);
    *file = (ModelFile){};
}

const char *model_file_text(const ModelFile *file, const char *key)
{
    const char *text = json_string_value(json_object_get(json_object_get(file->header, "__metadata__"), key));
    return text ? text : "";
}

json_t *model_file_json(const ModelFile *file, const char *key, VoxlimeError *error)
{
    json_error_t cause = {};
    const char *text = model_file_text(file, key);
    json_t *value = parse_json(text, strlen(text), &cause);
    if (!value)
        voxlime_fail(error, "the model's \"%s\" metadata is missing or not JSON: %s", key, cause.text);
    return value;
}

static bool read_shape(const json_t *shape, int rank, Tensor *tensor)
{
    *tensor = (Tensor){.rank = rank, .count = 1};
    for (int axis = 0; axis < rank; ++axis) {
        const json_int_t length = json_integer_value(json_array_get(shape, axis));
        if (length <= 0 || ckd_mul(&tensor->count, tensor->count, length))
            return false;
        tensor->shape[axis] = length;
    }
    return json_array_size(shape) == (size_t)rank && tensor->count <= VOXLIME_MAX_MODEL_BYTES;
}

bool model_file_tensor(const ModelFile *file, const char *name, TensorType type, int rank, Tensor *tensor,
                       VoxlimeError *error)
{
    *tensor = (Tensor){};
    const char *type_name = nullptr;
    json_t *shape = nullptr;
    json_int_t begin = 0;
    json_int_t end = 0;
    if (json_unpack(json_object_get(file->header, name), "{s:s, s:o, s:[II]}", "dtype", &type_name, "shape", &shape,
                    "data_offsets", &begin, &end) != 0)
        return voxlime_fail(error, "the model lacks the tensor %s", name);
    if (strcmp(type_name, types[type].name) != 0)
        return voxlime_fail(error, "tensor %s must be of type %s", name, types[type].name);
    if (!read_shape(shape, rank, tensor) || begin < 0 || end < begin ||
        (size_t)(end - begin) != tensor->count * types[type].size)
        return voxlime_fail(error, "tensor %s must have %d dimensions, and a shape that matches its size", name, rank);
    if ((size_t)end > file->data_size)
        return voxlime_fail(error, "the model is truncated in tensor %s", name);
    if (!(tensor->values = allocate(tensor->count, types[type].size, error)))
        return false;
    memcpy(tensor->values, file->data + begin, end - begin);
    if (type != TENSOR_F32 || are_all_finite(tensor->values, tensor->count))
        return true;
    free(tensor->values);
    tensor->values = nullptr;
    return voxlime_fail(error, "tensor %s holds a value that is not finite", name);
}

float *model_file_floats(const ModelFile *file, const char *name, size_t count, VoxlimeError *error)
{
    Tensor tensor = {};
    if (!model_file_tensor(file, name, TENSOR_F32, 1, &tensor, error) || tensor.count == count)
        return tensor.values;
    free(tensor.values);
    voxlime_fail(error, "tensor %s has the wrong shape: %zu values instead of %zu", name, tensor.count, count);
    return nullptr;
}
