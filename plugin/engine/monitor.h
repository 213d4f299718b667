// SPDX-License-Identifier: GPL-3.0-or-later
// The Listen control, which replaces the output with the part of the audio that its explanations select, and the
// playback of a frozen moment.
#pragma once

#include "plugin/engine/thread_queues.h"

/// The maximum backlog at which explanations still arrive in time for Listen.
constexpr double ANALYSIS_LATENCY_BUDGET_SECONDS = 0.4;
/// The duration of a frozen moment: one window of the detector.
constexpr double CLIP_SECONDS = (double)(VOXLIME_WINDOW_FRAMES * VOXLIME_HOP) / VOXLIME_RATE;

typedef struct Monitor Monitor;

Monitor *monitor_new(uint32_t rate, uint32_t channels);
void monitor_free(Monitor *monitor);
VoxlimePart get_listen_part(Listen listen);

/// The part of a pass that has been fed, in seconds of the timeline.
typedef struct {
    double start, end;
    double start_clock; ///< In seconds of the instance's clock.
    double speed;
} PassSpan;

// For the analysis thread.

/// Clips the explanation to `pass`, so that it does not apply to adjacent passes.
void monitor_enqueue_explanation(Monitor *monitor, const VoxlimeRecord *explanation, PassSpan pass);
/// Fades both ends of `mono` in place and queues it, unless two clips are already queued.
void monitor_enqueue_clip(Monitor *monitor, float *mono, size_t count);

// For the audio thread. Real-time safe.

uint32_t monitor_get_latency(const Monitor *monitor, Listen listen);
/// Discards the audio so far, so that the next slice needs no fade.
void monitor_reset(Monitor *monitor);
/// Works in place. When Listen is off and has faded out, the slice is not modified.
void monitor_process(Monitor *monitor, Listen listen, int64_t clock, Slice *slice);
/// Adds the queued clip to `slice`, or discards it unless `may_play`.
void monitor_play_clip(Monitor *monitor, bool may_play, Slice *slice);
