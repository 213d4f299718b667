// SPDX-License-Identifier: GPL-3.0-or-later
#include "backend/components.h"

#include <string.h>

#include "backend/spectrogram_input.h"
#include "base/integers.h"
#include "base/memory.h"
#include "base/vector.h"
#include "explain/grid.h"
#include "explain/masks.h"

bool check_finite(const char *name, const float *values, size_t count, VoxlimeError *error)
{
    return are_all_finite(values, count) || voxlime_fail(error, "%s holds a value that is not finite", name);
}

static bool check_shape(uint32_t frame_count, uint32_t band_count, VoxlimeError *error)
{
    return (MIN(frame_count, band_count) >= 1 && MAX(frame_count, band_count) <= VOXLIME_MAX_AXIS_LENGTH) ||
           voxlime_fail(error, "features must have 1 to %d frames and bands, got %u x %u", VOXLIME_MAX_AXIS_LENGTH,
                        frame_count, band_count);
}

VoxlimeComponents *components_new(size_t count, size_t input_size, size_t max_span_count, size_t value_count,
                                  VoxlimeError *error)
{
    if (!input_size) {
        voxlime_fail(error, "the input is empty");
        return nullptr;
    }
    VoxlimeComponents *self = nullptr;
    if (!check_component_count(count, error) || !ALLOCATE(self, 1, error) ||
        !ALLOCATE(self->spans, max_span_count, error) || !ALLOCATE(self->values, value_count, error)) {
        voxlime_components_free(self);
        return nullptr;
    }
    self->count = count;
    self->input_size = input_size;
    return self;
}

void voxlime_components_free(VoxlimeComponents *components)
{
    if (!components)
        return;
    free(components->spans);
    free(components->values);
    free(components);
}

bool voxlime_fill_features(VoxlimeFill fill, const float *features, uint32_t frame_count, uint32_t band_count,
                           float *replacement, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(features, error) || !VOXLIME_REQUIRE(replacement, error) ||
        !check_shape(frame_count, band_count, error))
        return false;
    if (fill == VOXLIME_FILL_TRAINING_MEAN)
        return voxlime_fail(error, "the fill training-mean needs a model file; give each band's mean as the fill");
    compute_frame_fills(fill == VOXLIME_FILL_WINDOW_MINIMUM ? fill : VOXLIME_FILL_WINDOW_MEAN, features,
                        (int)frame_count, (int)band_count, replacement);
    const float value = fill == VOXLIME_FILL_SILENCE ? VOXLIME_LOG_FLOOR : replacement[0];
    for (size_t cell = 0; cell < (size_t)frame_count * band_count; ++cell)
        replacement[cell] = value;
    return true;
}

/// Counts the components of a segmentation map, and its runs of one component.
static bool measure_segments(const uint16_t *segments, size_t cell_count, size_t *count, size_t *run_count,
                             VoxlimeError *error)
{
    bool is_used[VOXLIME_MAX_COMPONENTS] = {};
    for (size_t cell = 0; cell < cell_count; ++cell) {
        if (segments[cell] >= VOXLIME_MAX_COMPONENTS)
            return voxlime_fail(error, "segments must be below %d, got %d", VOXLIME_MAX_COMPONENTS, segments[cell]);
        is_used[segments[cell]] = true;
        *count = MAX(*count, segments[cell] + 1U);
        *run_count += !cell || segments[cell] != segments[cell - 1];
    }
    for (size_t component = 0; component < *count; ++component)
        if (!is_used[component])
            return voxlime_fail(error, "segments must use every index from 0 to %zu, and lacks %zu", *count - 1,
                                component);
    return true;
}

VoxlimeComponents *voxlime_components_from_segments(const float *features, const float *replacement,
                                                    const uint16_t *segments, size_t cell_count, VoxlimeError *error)
{
    size_t count = 0;
    size_t run_count = 0;
    VoxlimeComponents *self = nullptr;
    if (!VOXLIME_REQUIRE(features, error) || !VOXLIME_REQUIRE(replacement, error) ||
        !VOXLIME_REQUIRE(segments, error) || !check_finite("features", features, cell_count, error) ||
        !check_finite("the fill", replacement, cell_count, error) ||
        !measure_segments(segments, cell_count, &count, &run_count, error) ||
        !(self = components_new(count, cell_count, run_count, 2 * cell_count, error)))
        return nullptr;
    float *present = memcpy(self->values, features, cell_count * sizeof(float));
    float *absent = memcpy(self->values + cell_count, replacement, cell_count * sizeof(float));
    for (size_t cell = 0; cell < cell_count; ++cell) {
        if (!cell || segments[cell] != segments[cell - 1])
            self->spans[self->span_count++] = (Span){segments[cell], cell, 0, present + cell, absent + cell};
        ++self->spans[self->span_count - 1].length;
    }
    return self;
}

VoxlimeComponents *voxlime_components_from_grid(const float *features, const float *replacement, uint32_t frame_count,
                                                uint32_t band_count, VoxlimeGrid *grid, VoxlimeError *error)
{
    const size_t cell_count = (size_t)frame_count * band_count;
    uint16_t *segments = nullptr;
    if (!VOXLIME_REQUIRE(grid, error) || !check_shape(frame_count, band_count, error) ||
        !grid_fit(grid, (int)frame_count, (int)band_count, error) || !ALLOCATE(segments, cell_count, error))
        return nullptr;
    for (size_t frame = 0; frame < frame_count; ++frame) {
        const int first_component = axis_find_block(&grid->time, (int)frame) * grid->band.blocks;
        for (size_t band = 0; band < band_count; ++band)
            segments[frame * band_count + band] = first_component + axis_find_block(&grid->band, (int)band);
    }
    VoxlimeComponents *self = voxlime_components_from_segments(features, replacement, segments, cell_count, error);
    free(segments);
    return self;
}

VoxlimeComponents *voxlime_components_from_stems(const float *mixture, const float *stems, uint32_t stem_count,
                                                 size_t sample_count, uint32_t time_blocks, VoxlimeError *error)
{
    const size_t count = (size_t)stem_count * time_blocks;
    const size_t value_count = stem_count * sample_count;
    VoxlimeComponents *self = nullptr;
    if (!VOXLIME_REQUIRE(mixture, error) || !VOXLIME_REQUIRE(stems, error) ||
        !check_finite("the mixture", mixture, sample_count, error) ||
        !check_finite("stems", stems, value_count, error) ||
        !(self = components_new(count, sample_count, count + 1, value_count + sample_count, error)))
        return nullptr;
    memcpy(self->values, stems, value_count * sizeof(float));
    float *residual = memcpy(self->values + value_count, mixture, sample_count * sizeof(float));
    for (size_t component = 0; component < count; ++component) {
        const size_t start = component / stem_count * sample_count / time_blocks;
        const size_t end = (component / stem_count + 1) * sample_count / time_blocks;
        float *values = self->values + component % stem_count * sample_count + start;
        self->spans[self->span_count++] = (Span){(int)component, start, end - start, values, nullptr};
        for (size_t i = start; i < end; ++i)
            residual[i] -= values[i - start];
    }
    self->spans[self->span_count++] = (Span){NEVER_MASKED, 0, sample_count, residual, nullptr};
    return self;
}

uint32_t voxlime_components_get_count(const VoxlimeComponents *components)
{
    return components->count;
}

size_t voxlime_components_get_input_size(const VoxlimeComponents *components)
{
    return components->input_size;
}

VECTORISED static void render_input(const VoxlimeComponents *self, const uint8_t *mask, float *restrict input)
{
    memset(input, 0, self->input_size * sizeof(float));
    for (const Span *span = self->spans; span < self->spans + self->span_count; ++span) {
        const float *values = span->component == NEVER_MASKED || mask[span->component] ? span->present : span->absent;
        if (values)
            for (size_t i = 0; i < span->length; ++i)
                input[span->offset + i] += values[i];
    }
}

void voxlime_components_render(const VoxlimeComponents *components, const uint8_t *masks, size_t mask_count,
                               float *inputs)
{
    for (size_t i = 0; i < mask_count; ++i)
        render_input(components, masks + i * components->count, inputs + i * components->input_size);
}
