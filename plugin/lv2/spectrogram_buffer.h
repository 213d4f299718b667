// SPDX-License-Identifier: GPL-3.0-or-later
// A ring buffer of recent mel frames, decisions and weights, for the GUI and the inline display.
#pragma once

#include <voxlime.h>

#include "plugin/lv2/colours.h"

/// A little over 30 seconds, plus space for the weights of frames that have not arrived.
constexpr int SPECTROGRAM_STEPS = 256;
/// The number of steps that a window overlaps on each side of its own.
constexpr int WINDOW_RADIUS_STEPS = (VOXLIME_WINDOW_FRAMES / 2 + VOXLIME_DECISION_FRAMES / 2) / VOXLIME_DECISION_FRAMES;

/// Over the explanations that cover each frame: their number, and the sum of their ranked weights, in
/// thousandths of get_full_scale_weight().
typedef struct {
    uint8_t coverage[VOXLIME_DECISION_FRAMES];
    int16_t weights[VOXLIME_DECISION_FRAMES][VOXLIME_BANDS];
} WeightOverlay;

/// One decision, and the frames around it.
typedef struct {
    int64_t decision; ///< Its number on the timeline.
    int64_t position; ///< The decision's, in samples.
    bool starts_pass, has_decision, voice;
    bool has_signal; ///< False for digital silence.
    float probability, speech;
    float reference_level; ///< The log-mel value that has full intensity.
    uint8_t intensities[VOXLIME_DECISION_FRAMES][VOXLIME_BANDS];
    WeightOverlay overlay;
} SpectrogramStep;

/// Steps are numbered in order of arrival, so that a jump on the timeline keeps what came before it.
/// Frame f lies in step f / VOXLIME_DECISION_FRAMES. All zeros is an empty buffer.
typedef struct {
    int64_t end;        ///< One past the newest step.
    int64_t pass_start; ///< The first step since the timeline last jumped.
    SpectrogramStep steps[SPECTROGRAM_STEPS];
} SpectrogramBuffer;

/// Returns the step that the record changed, or -1. Frames may come before their decision, and more than once.
/// Digital silence adds steps only until it fills a window, so that a stopped transport does not scroll the audio out
/// of view.
int64_t spectrogram_add_record(SpectrogramBuffer *buffer, const VoxlimeRecord *record);

/// Null when the step is too old, or yet to come.
const SpectrogramStep *spectrogram_get_step(const SpectrogramBuffer *buffer, int64_t step);

/// Returns the weight that is drawn in full colour. It is smaller on a finer grid, whose weights are smaller.
float get_full_scale_weight(uint32_t component_count);

/// Paints a step as opaque ARGB pixels, one for each frame and band, the highest band first. Level is brightness;
/// weight is hue. `stride` counts pixels.
void spectrogram_paint_step(const SpectrogramBuffer *buffer, int64_t step, uint32_t *pixels, size_t stride);
