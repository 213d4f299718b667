// SPDX-License-Identifier: GPL-3.0-or-later
// The last 30 seconds of records, and which of them the detector's view shows.
#pragma once

#include <cairo.h>

#include "plugin/lv2/spectrogram_buffer.h"

constexpr double HISTORY_SECONDS = 30;
constexpr double HISTORY_STEPS = HISTORY_SECONDS / VOXLIME_DECISION_SECONDS;

typedef struct {
    SpectrogramBuffer buffer;
    VoxlimeRecord explanations[SPECTROGRAM_STEPS]; ///< Has another `type` if the step is unexplained.
} RecordBuffer;

/// Step positions are fractional indices into the buffer: step s spans s to s + 1. All zeros is an empty history.
typedef struct {
    RecordBuffer live, snapshot;
    bool frozen;
    int64_t selected; ///< While frozen, the step being inspected.
    double right_edge;
    int zoom;               ///< Notches of the wheel.
    cairo_surface_t *image; ///< A ring buffer with one pixel per frame and band.
    int64_t painted_end;    ///< The image is stale from this step on.
} History;

/// One step with its decision and explanation.
typedef struct {
    int64_t step;
    const SpectrogramStep *decision;  ///< Null when there is none yet.
    const VoxlimeRecord *explanation; ///< Null when there is none.
} Moment;

void history_release(History *history);
/// Clears the live records, but not a frozen snapshot.
void history_restart(History *history);
void history_add(History *history, const VoxlimeRecord *record);
/// Scrolls smoothly towards the newest step. Returns true if the view moved.
bool history_advance(History *history, double seconds);

void history_freeze(History *history, bool frozen);
/// Freezes, selects the explained decision nearest to `step_position`, and brings it into view.
void history_select(History *history, double step_position);
/// Replaces the explanation of the frozen selection, if `record` explains the same decision.
void history_replace_selected(History *history, const VoxlimeRecord *record);
void history_zoom(History *history, int notches);

const SpectrogramBuffer *history_get_buffer(const History *history);
/// How many steps the main plot spans.
double history_get_span(const History *history);
/// The selected moment, or the newest one whose whole window has arrived.
Moment history_get_moment(const History *history);

/// Fills the current clip with the spectrogram, so that `left` is at x = 0 and the highest band's top at y = 0.
void history_paint(History *history, cairo_t *cr, double left, double step_width, double height);
