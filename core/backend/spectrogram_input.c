// SPDX-License-Identifier: GPL-3.0-or-later
#include "backend/spectrogram_input.h"

#include <math.h>

#include "base/vector.h"

static CellLayout get_layout(const VoxlimeModel *model, VoxlimeKind kind, VoxlimeFill requested_fill)
{
    static const struct {
        int time, band;
    } blocks[] = {[VOXLIME_TIME_FREQUENCY] = {6, 4}, [VOXLIME_TEMPORAL] = {10, 1}, [VOXLIME_SPECTRAL] = {1, 10}};
    const int frame_count = (int)model->descriptor.frame_count;
    const int band_count = (int)model->descriptor.band_count;
    return (CellLayout){
        frame_count,
        band_count,
        {.time.blocks = MIN(blocks[kind].time, frame_count), .band.blocks = MIN(blocks[kind].band, band_count)},
        requested_fill};
}

static double get_edge_seconds(const VoxlimeModel *model, VoxlimeKind, int frame)
{
    const int center_frame = (int)model->descriptor.frame_count / 2;
    return (frame - center_frame - 0.5) * VOXLIME_HOP / VOXLIME_RATE;
}

static double get_edge_hertz(VoxlimeKind, int band)
{
    return voxlime_band_edge_hz(band);
}

const FrontEnd spectrogram_front_end = {get_layout, get_edge_seconds, get_edge_hertz};

bool describe_spectrogram_input(VoxlimeModel *model, int frame_count, int band_count, int first_frame, bool is_detector,
                                VoxlimeError *error)
{
    VoxlimeModelDescriptor *descriptor = &model->descriptor;
    descriptor->frame_count = frame_count;
    descriptor->band_count = band_count;
    if (!is_detector)
        return true;
    if (frame_count > VOXLIME_WINDOW_FRAMES || band_count != VOXLIME_BANDS)
        return voxlime_fail(error,
                            "wrong shape: a detector takes up to %d frames of %d bands, got %d frames of %d bands",
                            VOXLIME_WINDOW_FRAMES, VOXLIME_BANDS, frame_count, band_count);
    const int center_frame = frame_count / 2;
    descriptor->hop_seconds = VOXLIME_DECISION_SECONDS;
    descriptor->look_behind_seconds = ((center_frame - first_frame) * VOXLIME_HOP + VOXLIME_FRAME / 2.0) / VOXLIME_RATE;
    descriptor->look_ahead_seconds =
        ((frame_count - 1 - center_frame) * VOXLIME_HOP + VOXLIME_FRAME / 2.0) / VOXLIME_RATE;
    return true;
}

/// Each mean is summed afresh and in one order, so that a frame has the same fill in every window that contains it.
VECTORISED static void compute_trailing_means(const float *values, int frame_count, float *restrict means)
{
    float band_sums[2 * VOXLIME_WINDOW_FRAMES];
    float ones[VOXLIME_BANDS];
    for (int band = 0; band < VOXLIME_BANDS; ++band)
        ones[band] = 1;
    for (int i = 0; i < 2 * frame_count - 1; ++i)
        band_sums[i] = dot_product(values + (ptrdiff_t)(i - frame_count + 1) * VOXLIME_BANDS, ones, VOXLIME_BANDS);
    double sums[VOXLIME_WINDOW_FRAMES] = {};
    for (int age = 0; age < frame_count; ++age)
        for (int frame = 0; frame < frame_count; ++frame)
            sums[frame] += band_sums[frame + age];
    for (int frame = 0; frame < frame_count; ++frame)
        means[frame] = (float)(sums[frame] / (frame_count * VOXLIME_BANDS));
}

void compute_frame_fills(VoxlimeFill fill, const float *values, int frame_count, int band_count, float *frame_fills)
{
    if (fill == VOXLIME_FILL_TRAILING_MEAN) {
        compute_trailing_means(values, frame_count, frame_fills);
        return;
    }
    const size_t cell_count = (size_t)frame_count * band_count;
    double sum = 0;
    float minimum = INFINITY;
    for (size_t cell = 0; cell < cell_count; ++cell) {
        sum += values[cell];
        minimum = MIN(values[cell], minimum);
    }
    const float value = fill == VOXLIME_FILL_WINDOW_MEAN      ? (float)(sum / (double)cell_count)
                        : fill == VOXLIME_FILL_WINDOW_MINIMUM ? minimum
                                                              : 0;
    for (int frame = 0; frame < frame_count; ++frame)
        frame_fills[frame] = value;
}
