// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: models, built in or from safetensors files.
#pragma once

enum { VOXLIME_MAX_MODEL_BYTES = 256 << 20, VOXLIME_MAX_AXIS_LENGTH = 65535, VOXLIME_MAX_OUTPUTS = 4096 };

typedef enum { VOXLIME_CNN, VOXLIME_FOREST, VOXLIME_TREE, VOXLIME_DETECTOR_COUNT } VoxlimeDetector;

/// "cnn", "forest", "tree". Like every list of names here, it ends with a null.
extern const char *const voxlime_detector_names[];

/// A network, trees on MFCCs, or a callback.
typedef struct VoxlimeModel VoxlimeModel;

typedef struct {
    char name[64];
    char checksum[17]; ///< Of the file's bytes, in hexadecimal.
} VoxlimeModelIdentity;

typedef struct {
    char name[32];        ///< A detector has "voice", and may have "voice_early" and "speech".
    int32_t frame_offset; ///< From the window's centre to the frame that the output describes.
} VoxlimeModelOutput;

/// What a model takes and returns.
typedef struct {
    uint32_t frame_count, band_count;
    /// The time from one decision to the next, and the audio that a decision reads on each side of its own time. All
    /// are 0 for a model on arbitrary features, which serves a session but not an analyser.
    double hop_seconds, look_behind_seconds, look_ahead_seconds;
    uint32_t output_count;
    const VoxlimeModelOutput *outputs;
} VoxlimeModelDescriptor;

/// Maps `batch_size` inputs of frame_count * band_count values to output_count values each. Returns false to cancel.
typedef bool VoxlimePredictor(void *user, const float *inputs, size_t batch_size, float *outputs);

typedef struct {
    void *user;
    VoxlimePredictor *predict;
    uint32_t frame_count, band_count; ///< Each from 1 to VOXLIME_MAX_AXIS_LENGTH.
    uint32_t output_count;            ///< From 1 to VOXLIME_MAX_OUTPUTS.
    uint32_t max_batch_size;          ///< 0 for as many inputs as fit in 16 MiB.
    /// Whether the input is the log-mel window around a decision, and the first output the probability of voice. An
    /// analyser can then use the model.
    bool is_detector;
} VoxlimeCallback;

VOXLIME_NODISCARD VoxlimeModel *voxlime_model_builtin(VoxlimeDetector detector, VoxlimeError *error);
VOXLIME_NODISCARD VoxlimeModel *voxlime_model_load(const char *path, VoxlimeError *error);
/// Keeps no pointer to `bytes`.
VOXLIME_NODISCARD VoxlimeModel *voxlime_model_parse(const void *bytes, size_t size, VoxlimeError *error);
VOXLIME_NODISCARD VoxlimeModel *voxlime_model_from_callback(const VoxlimeCallback *callback, VoxlimeError *error);
void voxlime_model_free(VoxlimeModel *model);

const VoxlimeModelIdentity *voxlime_model_identity(const VoxlimeModel *model);
/// Valid as long as the model.
const VoxlimeModelDescriptor *voxlime_model_get_descriptor(const VoxlimeModel *model);
/// The index of the output with this name, or -1.
int voxlime_model_find_output(const VoxlimeModel *model, const char *name);
/// VOXLIME_CNN for any network or callback, VOXLIME_TREE for one tree, VOXLIME_FOREST for several.
VoxlimeDetector voxlime_model_detector(const VoxlimeModel *model);

typedef enum { VOXLIME_SALIENCY_DECONVNET, VOXLIME_SALIENCY_GRADIENT } VoxlimeSaliencyRule;

/// The probability's slope against each cell of a network's normalised input, by the paper's rule or the plain one.
/// `log_mel` and `saliency` are VOXLIME_WINDOW_FRAMES frames of VOXLIME_BANDS values.
VOXLIME_NODISCARD bool voxlime_saliency(const VoxlimeModel *model, const float *log_mel, VoxlimeSaliencyRule rule,
                                        float *saliency, VoxlimeError *error);
