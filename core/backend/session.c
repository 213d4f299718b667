// SPDX-License-Identifier: GPL-3.0-or-later
#include "backend/session.h"

#include <math.h>

#include "base/memory.h"
#include "base/vector.h"
#include "explain/grid.h"
#include "model/network.h"

struct VoxlimeSession {
    const VoxlimeModel *model;
    VoxlimeSettings settings;
    void *state;
    MaskTask task;
    bool is_anchored;
    ModelInput input;
    float *raw_outputs; ///< Of the unmasked input.
    VoxlimeExplainer *explainer;
    float *planned_outputs;  ///< Of the explainer's masks, before the activation.
    uint64_t planned_serial; ///< The input that they belong to.
};

/// `batch_size` is 0 for inputs that are not a stream.
static VoxlimeSession *create_session(const VoxlimeModel *model, const VoxlimeSettings *settings, VoxlimeCancel cancel,
                                      int batch_size, VoxlimeError *error)
{
    const bool is_stream = batch_size > 0;
    VoxlimeSession *self = nullptr;
    if (!voxlime_settings_check(settings, error) || !ALLOCATE(self, 1, error))
        return nullptr;
    const bool lacks_history = !is_stream && settings->fill == VOXLIME_FILL_TRAILING_MEAN;
    const CellLayout layout = model->backend->front_end->get_layout(
        model, settings->kind, lacks_history ? VOXLIME_FILL_WINDOW_MEAN : settings->fill);
    const bool has_own_grid = settings->grid.time.blocks || settings->grid.band.blocks;
    self->model = model;
    self->settings = *settings;
    self->task = (MaskTask){.is_stream = is_stream,
                            .batch_size = batch_size,
                            .kind = settings->kind,
                            .fill = layout.fill,
                            .grid = has_own_grid ? settings->grid : layout.grid,
                            .cancel = cancel};
    self->is_anchored =
        layout.fill == VOXLIME_FILL_TRAILING_MEAN && axis_can_anchor(&self->task.grid.time, layout.frame_count);
    if (!grid_fit(&self->task.grid, layout.frame_count, layout.band_count, error) ||
        !ALLOCATE(self->raw_outputs, model->descriptor.output_count, error) ||
        !(self->state = model->backend->create_state(model, &self->task, error))) {
        voxlime_session_free(self);
        return nullptr;
    }
    if (self->is_anchored)
        axis_anchor(&self->task.grid.time, layout.frame_count, 0);
    return self;
}

VoxlimeSession *voxlime_session_new(const VoxlimeModel *model, const VoxlimeSettings *settings, VoxlimeCancel cancel,
                                    VoxlimeError *error)
{
    return VOXLIME_REQUIRE(model, error) ? create_session(model, settings, cancel, 0, error) : nullptr;
}

VoxlimeSession *session_new_stream(const VoxlimeModel *model, const VoxlimeSettings *settings, int batch_size,
                                   VoxlimeCancel cancel, VoxlimeError *error)
{
    if (model_is_detector(model))
        return create_session(model, settings, cancel, batch_size, error);
    voxlime_fail(error, "not a voice detector: the model takes features of its own, not audio");
    return nullptr;
}

void voxlime_session_free(VoxlimeSession *session)
{
    if (!session)
        return;
    if (session->state)
        session->model->backend->free_state(session->state);
    voxlime_explainer_free(session->explainer);
    free(session->planned_outputs);
    free(session->raw_outputs);
    free(session);
}

const VoxlimeGrid *voxlime_session_get_grid(const VoxlimeSession *session)
{
    return &session->task.grid;
}

bool session_prepare_masks(VoxlimeSession *session, VoxlimeError *error)
{
    if (session->explainer)
        return true;
    MaskTask *task = &session->task;
    VoxlimeExplainer *explainer = voxlime_explainer_new(&session->settings, grid_count_components(&task->grid), error);
    if (!explainer)
        return false;
    task->masks = voxlime_explainer_masks(explainer, &task->mask_count);
    if ((!session->planned_outputs &&
         !ALLOCATE(session->planned_outputs, task->mask_count * session->model->descriptor.output_count, error)) ||
        !session->model->backend->prepare_masks(session->state, error)) {
        voxlime_explainer_free(explainer);
        return false;
    }
    session->explainer = explainer;
    return true;
}

void session_reset(VoxlimeSession *session)
{
    if (session->model->backend->reset_state)
        session->model->backend->reset_state(session->state);
}

void session_set_window(VoxlimeSession *session, const Window *window)
{
    const int frame_count = (int)session->model->descriptor.frame_count;
    const ptrdiff_t first_frame = VOXLIME_WINDOW_FRAMES / 2 - frame_count / 2;
    session->input = (ModelInput){session->input.serial + 1, window->log_mel + first_frame * VOXLIME_BANDS,
                                  window->decision, window->centre};
    if (session->is_anchored)
        axis_anchor(&session->task.grid.time, frame_count, window->decision);
}

bool voxlime_session_set_input(VoxlimeSession *session, const float *features, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(session, error) || !VOXLIME_REQUIRE(features, error))
        return false;
    if (session->model->backend == &trees_backend)
        return voxlime_fail(error, "trees take audio, not an array of features: use an analyser");
    const VoxlimeModelDescriptor *descriptor = &session->model->descriptor;
    if (!are_all_finite(features, (size_t)descriptor->frame_count * descriptor->band_count))
        return voxlime_fail(error, "features holds a value that is not finite");
    session->input = (ModelInput){.serial = session->input.serial + 1, .features = features};
    return true;
}

/// Output `index` of one row of raw outputs.
static float activate_output(const VoxlimeModel *model, const float *raw_outputs, uint32_t index)
{
    if (model->activation != ACTIVATION_SOFTMAX)
        return model->activation == ACTIVATION_SIGMOID ? sigmoid(raw_outputs[index]) : raw_outputs[index];
    float sum = 0;
    for (uint32_t other = 0; other < model->descriptor.output_count; ++other)
        sum += expf(raw_outputs[other] - raw_outputs[index]);
    return 1 / sum;
}

static bool check_call(const VoxlimeSession *session, uint32_t output_index, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(session, error))
        return false;
    if (!session->input.serial)
        return voxlime_fail_with(error, VOXLIME_INVALID_ARGUMENT, "the session has no input yet");
    const uint32_t output_count = session->model->descriptor.output_count;
    return output_index < output_count ||
           voxlime_fail_with(error, VOXLIME_INVALID_ARGUMENT, "output_index must be below %u, got %u", output_count,
                             output_index);
}

static bool check_outputs(const float *outputs, size_t count, VoxlimeError *error)
{
    return are_all_finite(outputs, count) || voxlime_fail(error, "the model returned an output that is not finite");
}

bool voxlime_session_predict(VoxlimeSession *session, float *outputs, VoxlimeError *error)
{
    if (!check_call(session, 0, error) || !VOXLIME_REQUIRE(outputs, error) ||
        !session->model->backend->predict(session->state, &session->input, session->raw_outputs, error))
        return false;
    const uint32_t output_count = session->model->descriptor.output_count;
    for (uint32_t index = 0; index < output_count; ++index)
        outputs[index] = activate_output(session->model, session->raw_outputs, index);
    return check_outputs(outputs, output_count, error);
}

bool voxlime_session_score(VoxlimeSession *session, uint32_t output_index, const uint8_t *masks, size_t mask_count,
                           float *scores, VoxlimeError *error)
{
    if (!check_call(session, output_index, error) || !VOXLIME_REQUIRE(masks, error) ||
        !VOXLIME_REQUIRE(scores, error) || !session_prepare_masks(session, error))
        return false;
    const VoxlimeModel *model = session->model;
    const size_t output_count = model->descriptor.output_count;
    const bool is_planned = masks == session->task.masks;
    float *raw_outputs =
        is_planned ? session->planned_outputs : allocate(mask_count, output_count * sizeof(float), error);
    const bool succeeded = raw_outputs && ((is_planned && session->planned_serial == session->input.serial) ||
                                           model->backend->score_masks(session->state, &session->input, masks,
                                                                       mask_count, raw_outputs, error));
    for (size_t i = 0; succeeded && i < mask_count; ++i)
        scores[i] = activate_output(model, raw_outputs + i * output_count, output_index);
    if (is_planned)
        session->planned_serial = succeeded ? session->input.serial : 0;
    else
        free(raw_outputs);
    return succeeded && check_outputs(scores, mask_count, error);
}

typedef struct {
    VoxlimeSession *session;
    uint32_t output_index;
    VoxlimeError *error;
} ScorerContext;

static bool score_output(void *user, const uint8_t *masks, size_t mask_count, float *scores)
{
    const ScorerContext *context = user;
    return voxlime_session_score(context->session, context->output_index, masks, mask_count, scores, context->error);
}

bool voxlime_session_explain_with_evidence(VoxlimeSession *session, uint32_t output_index,
                                           VoxlimeExplanation *explanation, VoxlimeEvidence evidence,
                                           VoxlimeError *error)
{
    if (!check_call(session, output_index, error) || !VOXLIME_REQUIRE(explanation, error) ||
        !session_prepare_masks(session, error))
        return false;
    VoxlimeError scorer_error = {};
    ScorerContext context = {session, output_index, &scorer_error};
    const bool is_explained =
        voxlime_explain(session->explainer, score_output, &context, explanation, error) &&
        (!evidence.standard_errors ||
         voxlime_explainer_estimate_errors(session->explainer, evidence.standard_errors, error)) &&
        (!evidence.faithfulness ||
         voxlime_measure_faithfulness(explanation->weights, explanation->components, session->settings.seed,
                                      score_output, &context, evidence.faithfulness, error));
    if (error && scorer_error.status != VOXLIME_OK)
        *error = scorer_error;
    return is_explained;
}

bool voxlime_session_explain(VoxlimeSession *session, uint32_t output_index, VoxlimeExplanation *explanation,
                             VoxlimeError *error)
{
    return voxlime_session_explain_with_evidence(session, output_index, explanation, (VoxlimeEvidence){}, error);
}

void session_describe_components(const VoxlimeSession *session, VoxlimeRecord *record)
{
    const FrontEnd *front_end = session->model->backend->front_end;
    const MaskTask *task = &session->task;
    VoxlimeEdges *edges = &record->explanation.edges;
    record->settings.fill = task->fill;
    *edges = (VoxlimeEdges){.time_blocks = task->grid.time.blocks, .band_blocks = task->grid.band.blocks};
    for (size_t edge = 0; edge <= edges->time_blocks; ++edge)
        edges->seconds[edge] =
            record->time + front_end->get_edge_seconds(session->model, task->kind, task->grid.time.edges[edge]);
    for (size_t edge = 0; edge <= edges->band_blocks; ++edge)
        edges->hertz[edge] = (float)front_end->get_edge_hertz(task->kind, task->grid.band.edges[edge]);
}
