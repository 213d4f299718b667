// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/lv2/spectrogram_buffer.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

constexpr int STEP_CELL_COUNT = VOXLIME_DECISION_FRAMES * VOXLIME_BANDS;
/// Half the resolution of a mel record above the floor.
constexpr float MAX_SILENT_LEVEL = VOXLIME_LOG_FLOOR + 0.05F;
constexpr float WEIGHT_FIXED_POINT_SCALE = 1000;
/// In units of the full scale. With this limit, the sum over the windows that cover a frame fits in int16_t.
constexpr float MAX_OVERLAY_WEIGHT = 2;
/// The mean over windows, as a fraction of the full scale, at which a cell's tint saturates.
constexpr float SATURATING_MEAN_WEIGHT = 0.6F;

float get_full_scale_weight(uint32_t component_count)
{
    return fminf(0.2F, 1 / sqrtf((float)component_count));
}

const SpectrogramStep *spectrogram_get_step(const SpectrogramBuffer *buffer, int64_t step)
{
    if (step < 0 || step >= buffer->end || step < buffer->end - SPECTROGRAM_STEPS + WINDOW_RADIUS_STEPS)
        return nullptr;
    return &buffer->steps[step % SPECTROGRAM_STEPS];
}

/// The step of this pass that holds the decision, or -1.
static int64_t find_step(const SpectrogramBuffer *buffer, int64_t decision)
{
    for (int64_t step = buffer->end - 1; step >= buffer->pass_start && spectrogram_get_step(buffer, step); --step)
        if (spectrogram_get_step(buffer, step)->decision == decision)
            return step;
    return -1;
}

static bool ends_with_silent_window(const SpectrogramBuffer *buffer)
{
    for (int64_t step = buffer->end - 2 * WINDOW_RADIUS_STEPS - 1; step < buffer->end; ++step)
        if (spectrogram_get_step(buffer, step) && spectrogram_get_step(buffer, step)->has_signal)
            return false;
    return true;
}

static void append_step(SpectrogramBuffer *buffer, int64_t decision, bool starts_pass)
{
    const SpectrogramStep *previous = spectrogram_get_step(buffer, buffer->end - 1);
    SpectrogramStep *step = &buffer->steps[buffer->end % SPECTROGRAM_STEPS];
    *step = (SpectrogramStep){
        .decision = decision,
        .starts_pass = starts_pass,
        .reference_level = previous ? previous->reference_level : VOXLIME_LOG_FLOOR,
        .overlay = starts_pass ? (WeightOverlay){} : step->overlay,
    };
    for (int ahead = starts_pass ? 1 : WINDOW_RADIUS_STEPS; ahead <= WINDOW_RADIUS_STEPS; ++ahead)
        buffer->steps[(buffer->end + ahead) % SPECTROGRAM_STEPS].overlay = (WeightOverlay){};
    if (starts_pass)
        buffer->pass_start = buffer->end;
    ++buffer->end;
}

/// Returns the decision's step, or -1 if the buffer has moved past it. A short gap gets empty steps, since early
/// frames overtake those that a replay has not brought.
static int64_t extend_to(SpectrogramBuffer *buffer, int64_t decision)
{
    const bool in_pass = buffer->end > buffer->pass_start;
    const int64_t last = in_pass ? spectrogram_get_step(buffer, buffer->end - 1)->decision : 0;
    if (in_pass && decision <= last)
        return -1;
    const bool jumps = !in_pass || decision - last > 2 * WINDOW_RADIUS_STEPS;
    for (int64_t next = jumps ? decision : last + 1; next <= decision; ++next)
        append_step(buffer, next, jumps);
    return buffer->end - 1;
}

static int64_t add_frames(SpectrogramBuffer *buffer, int64_t decision, const float mel[][VOXLIME_BANDS])
{
    float cells[STEP_CELL_COUNT], intensities[STEP_CELL_COUNT];
    memcpy(cells, mel, sizeof cells);
    bool has_signal = false;
    for (int cell = 0; cell < STEP_CELL_COUNT; ++cell)
        has_signal |= cells[cell] > MAX_SILENT_LEVEL;
    int64_t step = find_step(buffer, decision);
    if (step < 0 && (has_signal || !ends_with_silent_window(buffer)))
        step = extend_to(buffer, decision);
    if (step < 0)
        return -1;
    SpectrogramStep *destination = &buffer->steps[step % SPECTROGRAM_STEPS];
    const SpectrogramStep *previous = spectrogram_get_step(buffer, step - 1);
    destination->has_signal = has_signal;
    destination->reference_level = voxlime_spectrogram_update_reference(
        previous ? previous->reference_level : VOXLIME_LOG_FLOOR, cells, VOXLIME_DECISION_FRAMES);
    voxlime_spectrogram_map_levels(destination->reference_level, cells, VOXLIME_DECISION_FRAMES, intensities);
    for (int cell = 0; cell < STEP_CELL_COUNT; ++cell)
        destination->intensities[cell / VOXLIME_BANDS][cell % VOXLIME_BANDS] =
            (uint8_t)lrintf(intensities[cell] * UINT8_MAX);
    return step;
}

/// Writes the ranked weights of one time block across the bands.
static void spread_weights(const VoxlimeRecord *record, VoxlimeDirection direction, uint32_t block, int16_t *bands)
{
    const VoxlimeExplanation *fit = &record->explanation.fit;
    if (!voxlime_explanation_has_effect(fit, direction))
        return;
    const VoxlimeRanking *ranking = direction == VOXLIME_SUPPORTING ? &fit->supporting : &fit->opposing;
    const VoxlimeEdges *edges = &record->explanation.edges;
    for (uint32_t rank = 0; rank < ranking->count; ++rank) {
        const uint32_t component = ranking->components[rank];
        const uint32_t row = component % edges->band_blocks;
        if (component / edges->band_blocks != block)
            continue;
        const float scaled = fit->weights[component] / get_full_scale_weight(fit->components);
        const float weight = fminf(fmaxf(scaled, -MAX_OVERLAY_WEIGHT), MAX_OVERLAY_WEIGHT);
        const long end = lround(voxlime_band_at_hz(edges->hertz[row + 1]));
        for (long band = lround(voxlime_band_at_hz(edges->hertz[row])); band < end; ++band)
            bands[band] = (int16_t)lrintf(weight * WEIGHT_FIXED_POINT_SCALE);
    }
}

/// The first frame whose centre is at or after `seconds` from the decision's time.
static int64_t get_frame_index(int64_t step, double seconds)
{
    const double reach = VOXLIME_WINDOW_FRAMES / 2.0;
    const double frames = fmin(fmax(seconds * VOXLIME_RATE / VOXLIME_HOP, -reach), reach);
    return step * VOXLIME_DECISION_FRAMES + VOXLIME_DECISION_FRAMES / 2 + (int64_t)ceil(frames - 0.25);
}

static void add_to_overlay(SpectrogramBuffer *buffer, int64_t step, const VoxlimeRecord *record)
{
    const VoxlimeEdges *edges = &record->explanation.edges;
    for (uint32_t block = 0; block < edges->time_blocks; ++block) {
        int16_t weights[VOXLIME_BANDS] = {};
        spread_weights(record, VOXLIME_SUPPORTING, block, weights);
        spread_weights(record, VOXLIME_OPPOSING, block, weights);
        const int64_t end = get_frame_index(step, edges->seconds[block + 1] - record->time);
        for (int64_t frame = get_frame_index(step, edges->seconds[block] - record->time); frame < end; ++frame) {
            if (frame < buffer->pass_start * VOXLIME_DECISION_FRAMES)
                continue;
            WeightOverlay *destination = &buffer->steps[frame / VOXLIME_DECISION_FRAMES % SPECTROGRAM_STEPS].overlay;
            ++destination->coverage[frame % VOXLIME_DECISION_FRAMES];
            for (int band = 0; band < VOXLIME_BANDS; ++band)
                destination->weights[frame % VOXLIME_DECISION_FRAMES][band] += weights[band];
        }
    }
}

int64_t spectrogram_add_record(SpectrogramBuffer *buffer, const VoxlimeRecord *record)
{
    const int64_t decision = llround(record->time / VOXLIME_DECISION_SECONDS);
    const int64_t step = find_step(buffer, decision);
    if (record->type == VOXLIME_RECORD_HEADER)
        buffer->pass_start = buffer->end;
    if (record->type == VOXLIME_RECORD_MEL)
        return add_frames(buffer, decision, record->mel);
    if (record->type == VOXLIME_RECORD_DECISION && step >= 0) {
        SpectrogramStep *destination = &buffer->steps[step % SPECTROGRAM_STEPS];
        destination->has_decision = true;
        destination->position = record->position;
        destination->probability = record->decision.probability;
        destination->speech = record->decision.speech;
        destination->voice = record->decision.voice;
        return step;
    }
    if (record->type == VOXLIME_RECORD_EXPLANATION && step >= 0) {
        add_to_overlay(buffer, step, record);
        return step;
    }
    return -1;
}

static uint32_t compute_cell_colour(float brightness, float weight)
{
    const uint32_t grey = colour_mix(PLOT_COLOUR, 0xC9D0DC, brightness);
    const uint32_t hue = weight > 0 ? SUPPORTING_COLOUR : OPPOSING_COLOUR;
    const uint32_t vivid = brightness < 0.55F ? colour_mix(PLOT_COLOUR, hue, 0.12F + brightness * 1.6F)
                                              : colour_mix(hue, 0xFFFFFF, (brightness - 0.55F) * 1.4F);
    return colour_mix(grey, vivid, sqrtf(MIN(fabsf(weight) / SATURATING_MEAN_WEIGHT, 1)));
}

void spectrogram_paint_step(const SpectrogramBuffer *buffer, int64_t step, uint32_t *pixels, size_t stride)
{
    static const SpectrogramStep missing = {};
    const SpectrogramStep *shown = spectrogram_get_step(buffer, step) ? spectrogram_get_step(buffer, step) : &missing;
    for (int frame = 0; frame < VOXLIME_DECISION_FRAMES; ++frame) {
        const int coverage = shown->overlay.coverage[frame];
        const float scale = coverage ? 1 / (WEIGHT_FIXED_POINT_SCALE * coverage) : 0;
        for (int band = 0; band < VOXLIME_BANDS; ++band) {
            const float brightness = (float)shown->intensities[frame][band] / UINT8_MAX;
            pixels[(VOXLIME_BANDS - 1 - band) * stride + frame] =
                0xFF000000 | compute_cell_colour(brightness, shown->overlay.weights[frame][band] * scale);
        }
    }
}
