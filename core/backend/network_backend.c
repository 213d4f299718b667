// SPDX-License-Identifier: GPL-3.0-or-later
// Prediction and masked scoring with a network.
#include <string.h>

#include "backend/network_metadata.h"
#include "backend/spectrogram_input.h"
#include "base/cancel.h"
#include "base/integers.h"
#include "base/memory.h"
#include "explain/grid.h"
#include "explain/tabulation.h"

// A grid whose tables need more is scored in batches. The default grid needs far less.
constexpr size_t MAX_TABLE_BYTES = 192 << 20;
constexpr int MAX_PERIOD = VOXLIME_WINDOW_FRAMES / VOXLIME_DECISION_FRAMES;

/// The window that an evaluator last computed.
typedef struct {
    bool is_valid;
    uint64_t serial;
    int64_t decision;
} LastWindow;

/// Windows whose decisions are congruent modulo the grid's period see the same edges, and share one stream.
typedef struct {
    Tabulation *tabulation; ///< Planned at its first use.
    bool is_batched;        ///< Whether the task's masks are too many for one tabulation.
    LastWindow last;
} Phase;

typedef struct {
    const Network *network;
    const Kernels *kernels;
    const MaskTask *task;
    Network batched_network;
    int batch_size; ///< The windows that one run of `predictor` covers; 0 when they are not a stream.
    Evaluator predictor;
    LastWindow last_predicted; ///< The first of them.
    int period;                ///< In decisions; 0 when the explanations cannot stream.
    Phase phases[MAX_PERIOD];
    float *normalised, *frame_fills, *silence_fills;
} NetworkState;

static void free_parameters(void *parameters)
{
    network_free(parameters);
}

static void free_state(void *state)
{
    NetworkState *self = state;
    for (int phase = 0; phase < MAX_PERIOD; ++phase)
        tabulation_free(self->phases[phase].tabulation);
    evaluator_release(&self->predictor);
    free(self->normalised);
    free(self->frame_fills);
    free(self->silence_fills);
    free(self);
}

static void *create_state(const VoxlimeModel *model, const MaskTask *task, VoxlimeError *error)
{
    const Network *network = model->parameters;
    const NetworkShape shape = network->shape;
    NetworkState *self = nullptr;
    if (!ALLOCATE(self, 1, error))
        return nullptr;
    self->network = network;
    self->kernels = kernels_choose();
    self->task = task;
    const bool can_batch = task->is_stream && network_make_batched(network, VOXLIME_DECISION_FRAMES, task->batch_size,
                                                                   &self->batched_network);
    self->batch_size = can_batch ? task->batch_size : task->is_stream;
    if (!evaluator_init_unmasked(&self->predictor, can_batch ? &self->batched_network : network, self->kernels,
                                 self->batch_size * VOXLIME_DECISION_FRAMES, error) ||
        !ALLOCATE(self->normalised, (size_t)(1 + task->is_stream) * shape.frames * shape.bands, error) ||
        !ALLOCATE(self->frame_fills, shape.frames, error) || !ALLOCATE(self->silence_fills, shape.bands, error)) {
        free_state(self);
        return nullptr;
    }
    for (int band = 0; band < shape.bands; ++band)
        self->normalised[band] = VOXLIME_LOG_FLOOR;
    network_normalise(network, self->normalised, 1, self->silence_fills);
    return self;
}

static void reset_state(void *state)
{
    NetworkState *self = state;
    self->last_predicted.is_valid = false;
    for (int phase = 0; phase < MAX_PERIOD; ++phase)
        self->phases[phase].last.is_valid = false;
}

/// Makes `input` the last window, and returns the steps of `period` decisions since the one before it; 0 if unrelated.
static int64_t advance_window(LastWindow *last, const ModelInput *input, int period)
{
    const int64_t step_count = last->is_valid && period ? (input->decision - last->decision) / period : 0;
    *last = (LastWindow){true, input->serial, input->decision};
    return step_count;
}

static bool predict(void *state, const ModelInput *input, float *outputs, VoxlimeError *)
{
    NetworkState *self = state;
    LastWindow *last = &self->last_predicted;
    if (!last->is_valid || input->decision >= last->decision + self->batch_size)
        evaluator_predict(&self->predictor, input->features, advance_window(last, input, self->batch_size));
    memcpy(outputs, rows_get(&evaluator_get_last_map(&self->predictor)->rows, input->decision - last->decision),
           self->network->shape.outputs * sizeof(float));
    return true;
}

static Tabulation *create_tabulation(const NetworkState *self, int period, const uint8_t *masks, size_t *mask_count,
                                     VoxlimeError *error)
{
    const TabulationConfig config = {.network = self->network,
                                     .kernels = self->kernels,
                                     .grid = &self->task->grid,
                                     .is_fill_uniform = self->task->fill != VOXLIME_FILL_SILENCE,
                                     .step_frames = period * VOXLIME_DECISION_FRAMES,
                                     .max_bytes = MAX_TABLE_BYTES / MAX(self->period, 1)};
    return tabulation_new(&config, masks, mask_count, error);
}

/// Plans the task's masks on its current grid, unless they turn out to need batches.
static bool plan_phase(NetworkState *self, Phase *phase, VoxlimeError *error)
{
    size_t planned_count = self->task->mask_count;
    if (!(phase->tabulation = create_tabulation(self, self->period, self->task->masks, &planned_count, error)))
        return false;
    phase->is_batched = planned_count < self->task->mask_count;
    if (phase->is_batched) {
        tabulation_free(phase->tabulation);
        phase->tabulation = nullptr;
    }
    return true;
}

static bool prepare_masks(void *state, VoxlimeError *)
{
    NetworkState *self = state;
    const MaskTask *task = self->task;
    const bool is_fill_windowed = task->fill == VOXLIME_FILL_WINDOW_MEAN || task->fill == VOXLIME_FILL_WINDOW_MINIMUM;
    self->period = task->is_stream && !is_fill_windowed ? axis_get_period(&task->grid.time) : 0;
    return true;
}

static EvaluatorInput make_evaluator_input(const NetworkState *self, const ModelInput *input)
{
    const NetworkShape shape = self->network->shape;
    const VoxlimeFill fill = self->task->fill;
    const int history_frames = fill == VOXLIME_FILL_TRAILING_MEAN ? shape.frames - 1 : 0;
    const size_t history_cells = (size_t)history_frames * shape.bands;
    network_normalise(self->network, input->features - history_cells, history_frames + shape.frames, self->normalised);
    compute_frame_fills(fill, self->normalised + history_cells, shape.frames, shape.bands, self->frame_fills);
    return (EvaluatorInput){input->features, self->frame_fills, self->silence_fills};
}

static bool score_in_batches(const NetworkState *self, const ModelInput *input, const uint8_t *masks, size_t mask_count,
                             float *outputs, VoxlimeError *error)
{
    const EvaluatorInput window = make_evaluator_input(self, input);
    for (size_t first = 0, batch_size = mask_count; first < mask_count; first += batch_size) {
        const uint8_t *batch = masks + first * grid_count_components(&self->task->grid);
        batch_size = MIN(batch_size, mask_count - first);
        Tabulation *tabulation = create_tabulation(self, 0, batch, &batch_size, error);
        const bool succeeded =
            tabulation && (tabulation_run(tabulation, window, 0, self->task->cancel) || fail_cancelled(error));
        if (succeeded)
            tabulation_look_up(tabulation, batch, batch_size, outputs + first * self->network->shape.outputs);
        tabulation_free(tabulation);
        if (!succeeded)
            return false;
    }
    return true;
}

static bool score_masks(void *state, const ModelInput *input, const uint8_t *masks, size_t mask_count, float *outputs,
                        VoxlimeError *error)
{
    NetworkState *self = state;
    Phase *phase = &self->phases[self->period ? floor_mod(input->decision, self->period) : 0];
    if (!phase->tabulation && !phase->is_batched && !plan_phase(self, phase, error))
        return false;
    if (phase->is_batched || (masks != self->task->masks && !tabulation_is_complete(phase->tabulation)))
        return score_in_batches(self, input, masks, mask_count, outputs, error);
    if (!phase->last.is_valid || phase->last.serial != input->serial) {
        const int64_t step_count = advance_window(&phase->last, input, self->period);
        phase->last.is_valid =
            tabulation_run(phase->tabulation, make_evaluator_input(self, input), step_count, self->task->cancel);
        if (!phase->last.is_valid)
            return fail_cancelled(error);
    }
    tabulation_look_up(phase->tabulation, masks, mask_count, outputs);
    return true;
}

const ModelBackend network_backend = {
    .type = "network",
    .front_end = &spectrogram_front_end,
    .load = load_network_model,
    .free_parameters = free_parameters,
    .create_state = create_state,
    .free_state = free_state,
    .reset_state = reset_state,
    .predict = predict,
    .prepare_masks = prepare_masks,
    .score_masks = score_masks,
};
