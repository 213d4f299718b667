// SPDX-License-Identifier: GPL-3.0-or-later
// Masking an STFT is linear, so each block is inverted once, and a masked signal is a sum of blocks with no transform.
#include <math.h>
#include <string.h>

#include "backend/components.h"
#include "base/integers.h"
#include "base/memory.h"
#include "explain/overlap_add.h"

constexpr float MIN_MAGNITUDE = 1e-7F;
enum { MAX_EDGES = VOXLIME_MAX_AXIS_BLOCKS + 3 };

/// The grid's edges as STFT frames or bins, with one more block at each end for what lies outside the grid.
typedef struct {
    uint32_t block_count;
    int64_t edges[MAX_EDGES];
} PaddedAxis;

typedef struct {
    const float *samples;
    int64_t sample_count, size, hop;
    PaddedAxis time, band;
    Spectrum *spectrum;
    float *frame;
    float fill_magnitude;
} Stft;

void voxlime_compute_mel_edges(double max_hertz, uint32_t band_blocks, double *hertz)
{
    for (uint32_t edge = 0; edge <= band_blocks; ++edge)
        hertz[edge] = edge == band_blocks ? max_hertz : 700 * expm1(log1p(max_hertz / 700) * edge / band_blocks);
}

/// Frame 0 is the first that overlaps the signal.
static int64_t get_frame_start(const Stft *stft, int64_t frame)
{
    return (frame + 1 - OVERLAP) * stft->hop;
}

/// Cell i of `cell_count` is centred on (i - origin) * step. An edge at either end of 0 to `limit` takes all the cells
/// beyond it.
static bool map_axis(const double *edges, uint32_t block_count, double limit, double step, int64_t origin,
                     int64_t cell_count, const char *unit, PaddedAxis *axis, VoxlimeError *error)
{
    if (block_count < 1 || block_count > VOXLIME_MAX_AXIS_BLOCKS)
        return voxlime_fail(error, "the grid must have 1 to %d blocks on each axis, got %u", VOXLIME_MAX_AXIS_BLOCKS,
                            block_count);
    *axis = (PaddedAxis){.block_count = block_count + 2};
    axis->edges[axis->block_count] = cell_count;
    for (uint32_t i = 0; i <= block_count; ++i) {
        if (!(edges[i] >= 0 && edges[i] <= limit + step))
            return voxlime_fail(error, "the grid's edges must be from 0 to %g %s, got %g", limit, unit, edges[i]);
        const int64_t cell = (int64_t)ceil(edges[i] / step) + origin;
        axis->edges[i + 1] = edges[i] == 0 ? 0 : edges[i] >= limit - step / 2 ? cell_count : cell;
        if (i && axis->edges[i + 1] <= axis->edges[i])
            return voxlime_fail(error,
                                "the grid's edges must ascend by at least the STFT's step of %g %s, got %g to %g", step,
                                unit, edges[i - 1], edges[i]);
    }
    return true;
}

static float *transform_frame(const Stft *stft, int64_t frame)
{
    const int64_t start = get_frame_start(stft, frame);
    for (int64_t i = 0; i < stft->size; ++i)
        stft->frame[i] = start + i >= 0 && start + i < stft->sample_count ? stft->samples[start + i] : 0;
    return spectrum_transform(stft->spectrum, stft->frame);
}

static float compute_fill_magnitude(const Stft *stft, VoxlimeFill fill)
{
    const int64_t frame_count = stft->time.edges[stft->time.block_count];
    const int64_t bin_count = stft->band.edges[stft->band.block_count];
    double log_sum = 0;
    float minimum = INFINITY;
    for (int64_t frame = 0; frame < frame_count; ++frame) {
        const float *pairs = transform_frame(stft, frame);
        for (int64_t bin = 0; bin < bin_count; ++bin) {
            const float magnitude = hypotf(pairs[2 * bin], pairs[2 * bin + 1]);
            log_sum += logf(fmaxf(magnitude, MIN_MAGNITUDE));
            minimum = fminf(minimum, magnitude);
        }
    }
    return fill == VOXLIME_FILL_WINDOW_MINIMUM ? minimum : (float)exp(log_sum / (double)(frame_count * bin_count));
}

/// Overlap-adds one block into `values`, which cover `span`.
static void invert_block(const Stft *stft, size_t time, size_t band, bool is_filled, const Span *span, float *values)
{
    const float *window = spectrum_window(stft->spectrum);
    const float gain = 1 / (OVERLAP_GAIN * (float)stft->size);
    for (int64_t frame = stft->time.edges[time]; frame < stft->time.edges[time + 1]; ++frame) {
        float *pairs = transform_frame(stft, frame);
        for (int64_t bin = 0; bin <= stft->size / 2; ++bin) {
            float scale = bin >= stft->band.edges[band] && bin < stft->band.edges[band + 1] ? gain : 0;
            if (is_filled && scale != 0)
                scale *= stft->fill_magnitude / fmaxf(hypotf(pairs[2 * bin], pairs[2 * bin + 1]), MIN_MAGNITUDE);
            pairs[2 * bin] *= scale;
            pairs[2 * bin + 1] *= scale;
        }
        const float *inverted = spectrum_invert(stft->spectrum);
        const int64_t start = get_frame_start(stft, frame) - (int64_t)span->offset;
        for (int64_t i = MAX(0, -start); i < MIN(stft->size, (int64_t)span->length - start); ++i)
            values[start + i] += inverted[i] * window[i];
    }
}

static void add_spans(const Stft *stft, bool has_fill, VoxlimeComponents *self)
{
    float *values = self->values;
    for (size_t time = 0; time < stft->time.block_count; ++time)
        for (size_t band = 0; band < stft->band.block_count; ++band) {
            if (stft->time.edges[time] == stft->time.edges[time + 1] ||
                stft->band.edges[band] == stft->band.edges[band + 1])
                continue;
            const bool is_inside =
                time && band && time + 1 < stft->time.block_count && band + 1 < stft->band.block_count;
            const int64_t start = MAX(0, get_frame_start(stft, stft->time.edges[time]));
            const int64_t end =
                MIN(stft->sample_count, get_frame_start(stft, stft->time.edges[time + 1] - 1) + stft->size);
            Span *span = &self->spans[self->span_count++];
            *span = (Span){
                .component = is_inside ? (int)((time - 1) * (stft->band.block_count - 2) + band - 1) : NEVER_MASKED,
                .offset = start,
                .length = end - start,
                .present = values,
                .absent = has_fill && is_inside ? values + (end - start) : nullptr,
            };
            invert_block(stft, time, band, false, span, span->present);
            if (span->absent)
                invert_block(stft, time, band, true, span, span->absent);
            values += span->length * (span->absent ? 2 : 1);
        }
}

static bool plan_stft(Stft *stft, uint32_t rate, const VoxlimeSpectrumGrid *grid, VoxlimeError *error)
{
    if (rate < VOXLIME_MIN_RATE || rate > VOXLIME_MAX_RATE)
        return voxlime_fail(error, "rate must be from %d to %d Hz, got %u", VOXLIME_MIN_RATE, VOXLIME_MAX_RATE, rate);
    stft->size = get_overlap_frame_size(rate);
    stft->hop = stft->size / OVERLAP;
    return map_axis(grid->seconds, grid->time_blocks, (double)stft->sample_count / rate, (double)stft->hop / rate,
                    OVERLAP / 2 - 1, ceil_div(stft->sample_count, stft->hop) + OVERLAP - 1, "s", &stft->time, error) &&
           map_axis(grid->hertz, grid->band_blocks, rate / 2.0, rate / (double)stft->size, 0, stft->size / 2 + 1, "Hz",
                    &stft->band, error) &&
           ALLOCATE(stft->frame, stft->size, error) && (stft->spectrum = overlap_spectrum_new(stft->size, error));
}

VoxlimeComponents *voxlime_components_from_waveform(const float *samples, size_t sample_count, uint32_t rate,
                                                    const VoxlimeSpectrumGrid *grid, VoxlimeFill fill,
                                                    VoxlimeError *error)
{
    Stft stft = {.samples = samples, .sample_count = (int64_t)sample_count};
    VoxlimeComponents *self = nullptr;
    const bool has_fill = fill != VOXLIME_FILL_SILENCE;
    if (fill == VOXLIME_FILL_TRAINING_MEAN)
        voxlime_fail(error, "the fill training-mean is undefined for a waveform");
    else if (VOXLIME_REQUIRE(samples, error) && VOXLIME_REQUIRE(grid, error) && VOXLIME_REQUIRE(grid->seconds, error) &&
             VOXLIME_REQUIRE(grid->hertz, error) && check_finite("samples", samples, sample_count, error) &&
             plan_stft(&stft, rate, grid, error)) {
        const size_t values_per_band = (sample_count + stft.time.block_count * stft.size) * (has_fill ? 2 : 1);
        self = components_new((size_t)grid->time_blocks * grid->band_blocks, sample_count,
                              (size_t)stft.time.block_count * stft.band.block_count,
                              values_per_band * stft.band.block_count, error);
    }
    if (self) {
        stft.fill_magnitude = has_fill ? compute_fill_magnitude(&stft, fill) : 0;
        add_spans(&stft, has_fill, self);
    }
    spectrum_free(stft.spectrum);
    free(stft.frame);
    return self;
}
