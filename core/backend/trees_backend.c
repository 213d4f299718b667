// SPDX-License-Identifier: GPL-3.0-or-later
// The tree and the forest. Under any mask, each mel level is one of four values, chosen by at most two components;
// so an explanation transforms a few dozen frames once, and each mask only picks among the results.
#include <math.h>
#include <string.h>

#include "backend/backend.h"
#include "base/cancel.h"
#include "base/integers.h"
#include "base/memory.h"
#include "base/vector.h"
#include "explain/grid.h"
#include "features/mfcc.h"
#include "model/trees.h"

static_assert(MFCC_LANES == TREE_LANES, "the features go to the trees as they are");
static_assert(VOXLIME_RATE / 2 <= WINDOW_REACH);

constexpr int BANDS = VOXLIME_MFCC_BANDS;
constexpr int GROUPS = 16; ///< Of lanes, scored together: few enough that their features stay in the cache.
constexpr size_t BATCH = GROUPS * MFCC_LANES;
constexpr size_t CANCEL_POLL_INTERVAL = 16 * BATCH;

/// Which of a cell's two components are present.
typedef enum { NEITHER, FIRST, SECOND, BOTH, PATTERN_COUNT } Pattern;

typedef struct {
    Trees *trees;
    float *training_mean; ///< By band.
} Parameters;

typedef struct {
    const Parameters *parameters;
    Mfcc *mfcc;
    const MaskTask *task;
    int components;
    uint16_t owners[MFCC_CELLS][2];
    bool tabulated; ///< Whether `levels` holds every pattern of the last window, or only BOTH.
    float levels[PATTERN_COUNT][MFCC_CELLS];
    alignas(64) int32_t present[MFCC_CELLS][MFCC_LANES]; ///< By component.
    alignas(64) float masked[MFCC_CELLS * MFCC_LANES];
    alignas(64) float features[GROUPS][VOXLIME_MFCC_FEATURES * MFCC_LANES];
} State;

static bool check_probability_range(const Trees *trees, VoxlimeError *error)
{
    double lowest = trees->base[0];
    double highest = trees->base[0];
    for (size_t tree = 0; tree < trees->tree_count; ++tree) {
        const size_t end = tree + 1 < trees->tree_count ? trees->trees[tree + 1].root : trees->node_count;
        float low = INFINITY;
        float high = -INFINITY;
        for (size_t node = trees->trees[tree].root; node < end; ++node) {
            const bool leaf = tree_node_is_leaf(trees->nodes[node]);
            low = leaf && trees->values[node] < low ? trees->values[node] : low;
            high = leaf && trees->values[node] > high ? trees->values[node] : high;
        }
        lowest += low;
        highest += high;
    }
    constexpr double rounding = 1e-3;
    return (trees->output_count == 1 && lowest >= -rounding && highest <= 1 + rounding) ||
           voxlime_fail(error, "a detector's trees must have one output, and leaves that sum to a probability");
}

static void free_parameters(void *opaque)
{
    Parameters *parameters = opaque;
    if (!parameters)
        return;
    trees_free(parameters->trees);
    free(parameters->training_mean);
    free(parameters);
}

static bool load_model(VoxlimeModel *model, const ModelFile *file, VoxlimeError *error)
{
    Parameters *parameters = model->parameters = allocate(1, sizeof *parameters, error);
    if (!parameters || !(parameters->trees = trees_load(file, "trees", VOXLIME_MFCC_FEATURES, error)) ||
        !check_probability_range(parameters->trees, error) ||
        !(parameters->training_mean = model_file_floats(file, "training_mean", BANDS, error)))
        return false;
    model->detector = parameters->trees->tree_count == 1 ? VOXLIME_TREE : VOXLIME_FOREST;
    model->descriptor = (VoxlimeModelDescriptor){.frame_count = VOXLIME_MFCC_FRAMES,
                                                 .band_count = BANDS,
                                                 .hop_seconds = VOXLIME_DECISION_SECONDS,
                                                 .look_behind_seconds = 0.5,
                                                 .look_ahead_seconds = 0.5};
    return model_allocate_outputs(model, 1, error);
}

/// The temporal kind silences the waveform. The others have no frames before the window for a trailing mean.
static CellLayout get_layout(const VoxlimeModel *, VoxlimeKind kind, VoxlimeFill requested_fill)
{
    if (kind == VOXLIME_TEMPORAL)
        return (CellLayout){MFCC_SLOTS, 1, {.time.blocks = MFCC_SLOTS, .band.blocks = 1}, VOXLIME_FILL_SILENCE};
    const bool is_spectral = kind == VOXLIME_SPECTRAL;
    return (CellLayout){VOXLIME_MFCC_FRAMES,
                        BANDS,
                        {.time.blocks = is_spectral ? 1 : 6, .band.blocks = is_spectral ? 10 : 4},
                        requested_fill == VOXLIME_FILL_TRAILING_MEAN ? VOXLIME_FILL_WINDOW_MEAN : requested_fill};
}

/// Frames are centred on the edges of slots, so they meet in the middle of one.
static double get_edge_seconds(const VoxlimeModel *, VoxlimeKind kind, int frame)
{
    const double slots = kind == VOXLIME_TEMPORAL ? frame : fmin(fmax(frame - 0.5, 0), MFCC_SLOTS);
    return slots / MFCC_SLOTS - 0.5;
}

static double get_edge_hertz(VoxlimeKind kind, int band)
{
    return mfcc_band_edge_hz(kind == VOXLIME_TEMPORAL ? band * BANDS : band);
}

static void free_state(void *opaque)
{
    State *state = opaque;
    if (state)
        mfcc_free(state->mfcc);
    free(state);
}

static void *create_state(const VoxlimeModel *model, const MaskTask *task, VoxlimeError *error)
{
    State *state = nullptr;
    if (!ALLOCATE(state, 1, error) || !(state->mfcc = mfcc_new(error))) {
        free(state);
        return nullptr;
    }
    state->parameters = model->parameters;
    state->task = task;
    return state;
}

static const float *get_first_sample(const ModelInput *input)
{
    return input->center_sample - VOXLIME_RATE / 2;
}

/// Sums of rounded leaves may stray just outside the range.
static float clamp_probability(float sum)
{
    return sum < 0 ? 0 : (sum > 1 ? 1 : sum);
}

static bool predict(void *opaque, const ModelInput *input, float *outputs, VoxlimeError *)
{
    State *state = opaque;
    float features[VOXLIME_MFCC_FEATURES];
    float sum = 0;
    state->tabulated = false;
    mfcc_levels(state->mfcc, get_first_sample(input), state->levels[BOTH]);
    mfcc_summarise_one(state->mfcc, state->levels[BOTH], features);
    trees_predict(state->parameters->trees, features, &sum);
    *outputs = clamp_probability(sum);
    return true;
}

static bool prepare_masks(void *opaque, VoxlimeError *)
{
    State *state = opaque;
    const MaskTask *task = state->task;
    const VoxlimeGrid *grid = &task->grid;
    state->components = (int)grid_count_components(grid);
    state->tabulated = false;
    for (int cell = 0; cell < MFCC_CELLS; ++cell)
        for (int side = 0; side < 2; ++side) {
            const int frame = cell / BANDS;
            state->owners[cell][side] = task->kind == VOXLIME_TEMPORAL
                                            ? axis_find_block(&grid->time, mfcc_first_slot(frame) + side)
                                            : grid->band.blocks * axis_find_block(&grid->time, frame) +
                                                  axis_find_block(&grid->band, cell % BANDS);
        }
    return true;
}

static void tabulate_fill(State *state, VoxlimeFill fill)
{
    double sum = 0;
    float minimum = INFINITY;
    for (int cell = 0; cell < MFCC_CELLS; ++cell) {
        sum += state->levels[BOTH][cell];
        minimum = fminf(minimum, state->levels[BOTH][cell]);
    }
    for (int cell = 0; cell < MFCC_CELLS; ++cell) {
        const float fills[VOXLIME_FILL_COUNT] = {
            [VOXLIME_FILL_WINDOW_MEAN] = (float)(sum / MFCC_CELLS),
            [VOXLIME_FILL_TRAINING_MEAN] = state->parameters->training_mean[cell % BANDS],
            [VOXLIME_FILL_WINDOW_MINIMUM] = minimum,
            [VOXLIME_FILL_SILENCE] = MFCC_SILENCE,
        };
        state->levels[NEITHER][cell] = fills[fill];
    }
}

static void tabulate_silenced_slots(State *state, const float *samples)
{
    tabulate_fill(state, VOXLIME_FILL_SILENCE);
    for (int frame = 0; frame < VOXLIME_MFCC_FRAMES; ++frame)
        for (int kept = 0; kept < 2; ++kept) {
            float slots[2 * MFCC_SLOT] = {};
            memcpy(slots + kept * MFCC_SLOT, samples + (mfcc_first_slot(frame) + kept) * MFCC_SLOT, sizeof slots / 2);
            mfcc_frame_levels(state->mfcc, frame, slots, state->levels[FIRST + kept] + frame * BANDS);
        }
}

/// Lanes beyond `count` repeat the last mask.
VECTORISED static void apply_masks(State *state, const uint8_t *masks, int count)
{
    const int components = state->components;
    for (int lane = 0; lane < MFCC_LANES; ++lane) {
        const uint8_t *mask = masks + MIN(lane, count - 1) * components;
        for (int component = 0; component < components; ++component)
            state->present[component][lane] = mask[component];
    }
    for (int cell = 0; cell < MFCC_CELLS; ++cell) {
        const int32_t *first = state->present[state->owners[cell][0]];
        const int32_t *second = state->present[state->owners[cell][1]];
        const float neither = state->levels[NEITHER][cell];
        const float first_only = state->levels[FIRST][cell];
        const float second_only = state->levels[SECOND][cell];
        const float both = state->levels[BOTH][cell];
#pragma GCC unroll 1
        for (int lane = 0; lane < MFCC_LANES; ++lane) {
            const float with_first = second[lane] ? both : first_only;
            const float without_first = second[lane] ? second_only : neither;
            state->masked[cell * MFCC_LANES + lane] = first[lane] ? with_first : without_first;
        }
    }
}

static void score_batch(State *state, const uint8_t *masks, int count, float *scores)
{
    const int groups = ceil_div(count, MFCC_LANES);
    for (int group = 0; group < groups; ++group) {
        const int done = group * MFCC_LANES;
        apply_masks(state, masks + done * state->components, count - done);
        mfcc_summarise(state->mfcc, state->masked, state->features[group]);
    }
    float sums[BATCH];
    trees_predict_lanes(state->parameters->trees, (const float *)state->features, groups, sums);
    for (int i = 0; i < count; ++i)
        scores[i] = clamp_probability(sums[i]);
}

static bool score_masks(void *opaque, const ModelInput *input, const uint8_t *masks, size_t count, float *scores,
                        VoxlimeError *error)
{
    State *state = opaque;
    if (!state->tabulated && state->task->kind == VOXLIME_TEMPORAL)
        tabulate_silenced_slots(state, get_first_sample(input));
    else if (!state->tabulated)
        tabulate_fill(state, state->task->fill);
    state->tabulated = true;
    for (size_t done = 0; done < count; done += BATCH) {
        if (done > 0 && done % CANCEL_POLL_INTERVAL == 0 && is_cancelled(state->task->cancel))
            return fail_cancelled(error);
        score_batch(state, masks + done * state->components, MIN(count - done, BATCH), scores + done);
    }
    return true;
}

const ModelBackend trees_backend = {
    .type = "trees",
    .front_end = &(const FrontEnd){get_layout, get_edge_seconds, get_edge_hertz},
    .load = load_model,
    .free_parameters = free_parameters,
    .create_state = create_state,
    .free_state = free_state,
    .predict = predict,
    .prepare_masks = prepare_masks,
    .score_masks = score_masks,
};
