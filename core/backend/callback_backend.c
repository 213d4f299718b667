// SPDX-License-Identifier: GPL-3.0-or-later
// A model that only its owner can evaluate. Masked copies of the input go to its predictor in batches.
#include <string.h>

#include "backend/spectrogram_input.h"
#include "base/cancel.h"
#include "base/integers.h"
#include "base/memory.h"
#include "explain/grid.h"

constexpr size_t DEFAULT_BATCH_BYTES = 16 << 20;

typedef struct {
    const VoxlimeCallback *callback;
    const MaskTask *task;
    size_t cell_count, batch_size;
    float *batch, *frame_fills;
} CallbackState;

static void free_state(void *state)
{
    CallbackState *self = state;
    free(self->batch);
    free(self->frame_fills);
    free(self);
}

static void *create_state(const VoxlimeModel *model, const MaskTask *task, VoxlimeError *error)
{
    const VoxlimeCallback *callback = model->parameters;
    CallbackState *self = nullptr;
    if (ALLOCATE(self, 1, error))
        *self = (CallbackState){callback, task, .cell_count = (size_t)callback->frame_count * callback->band_count};
    return self;
}

static bool call_predictor(const CallbackState *self, const float *inputs, size_t batch_size, float *outputs,
                           VoxlimeError *error)
{
    return self->callback->predict(self->callback->user, inputs, batch_size, outputs) || fail_cancelled(error);
}

static bool predict(void *state, const ModelInput *input, float *outputs, VoxlimeError *error)
{
    return call_predictor(state, input->features, 1, outputs, error);
}

static bool prepare_masks(void *state, VoxlimeError *error)
{
    CallbackState *self = state;
    const size_t max_batch_size = self->callback->max_batch_size
                                      ? self->callback->max_batch_size
                                      : MAX(1, DEFAULT_BATCH_BYTES / sizeof(float) / self->cell_count);
    self->batch_size = MIN(max_batch_size, self->task->mask_count);
    return (self->frame_fills || ALLOCATE(self->frame_fills, self->callback->frame_count, error)) &&
           ALLOCATE(self->batch, self->batch_size * self->cell_count, error);
}

static void apply_mask(const CallbackState *self, const float *features, const uint8_t *mask, float *restrict masked)
{
    const VoxlimeGrid *grid = &self->task->grid;
    const size_t band_count = self->callback->band_count;
    memcpy(masked, features, self->cell_count * sizeof(float));
    for (int time = 0; time < grid->time.blocks; ++time)
        for (int band = 0; band < grid->band.blocks; ++band) {
            if (*mask++)
                continue;
            for (size_t frame = grid->time.edges[time]; frame < grid->time.edges[time + 1]; ++frame) {
                const float fill =
                    self->task->fill == VOXLIME_FILL_SILENCE ? VOXLIME_LOG_FLOOR : self->frame_fills[frame];
                for (size_t cell = grid->band.edges[band]; cell < grid->band.edges[band + 1]; ++cell)
                    masked[frame * band_count + cell] = fill;
            }
        }
}

static bool score_masks(void *state, const ModelInput *input, const uint8_t *masks, size_t mask_count, float *outputs,
                        VoxlimeError *error)
{
    const CallbackState *self = state;
    const VoxlimeCallback *callback = self->callback;
    const size_t component_count = grid_count_components(&self->task->grid);
    compute_frame_fills(self->task->fill, input->features, (int)callback->frame_count, (int)callback->band_count,
                        self->frame_fills);
    for (size_t first = 0; first < mask_count; first += self->batch_size) {
        if (is_cancelled(self->task->cancel))
            return fail_cancelled(error);
        const size_t batch_size = MIN(self->batch_size, mask_count - first);
        for (size_t i = 0; i < batch_size; ++i)
            apply_mask(self, input->features, masks + (first + i) * component_count,
                       self->batch + i * self->cell_count);
        if (!call_predictor(self, self->batch, batch_size, outputs + first * callback->output_count, error))
            return false;
    }
    return true;
}

static const ModelBackend callback_backend = {
    .front_end = &spectrogram_front_end,
    .free_parameters = free,
    .create_state = create_state,
    .free_state = free_state,
    .predict = predict,
    .prepare_masks = prepare_masks,
    .score_masks = score_masks,
};

static bool check_count(const char *name, uint32_t count, uint32_t maximum, VoxlimeError *error)
{
    return (count >= 1 && count <= maximum) ||
           voxlime_fail(error, "%s must be from 1 to %u, got %u", name, maximum, count);
}

VoxlimeModel *voxlime_model_from_callback(const VoxlimeCallback *callback, VoxlimeError *error)
{
    VoxlimeModel *model = nullptr;
    if (!VOXLIME_REQUIRE(callback, error) || !VOXLIME_REQUIRE(callback->predict, error) ||
        !check_count("frame_count", callback->frame_count, VOXLIME_MAX_AXIS_LENGTH, error) ||
        !check_count("band_count", callback->band_count, VOXLIME_MAX_AXIS_LENGTH, error) ||
        !check_count("output_count", callback->output_count, VOXLIME_MAX_OUTPUTS, error) || !ALLOCATE(model, 1, error))
        return nullptr;
    *model = (VoxlimeModel){.backend = &callback_backend, .detector = VOXLIME_CNN, .identity.name = "callback"};
    if (!(model->parameters = allocate(1, sizeof *callback, error)) ||
        !describe_spectrogram_input(model, (int)callback->frame_count, (int)callback->band_count, 0,
                                    callback->is_detector, error) ||
        !model_allocate_outputs(model, callback->output_count, error)) {
        voxlime_model_free(model);
        return nullptr;
    }
    memcpy(model->parameters, callback, sizeof *callback);
    return model;
}
