// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/offline_detector.h"

#include <math.h>

/// Lead and deficit decay at this rate, so that a sound card whose clock is fast never adds up to a lead.
constexpr double LEAD_DECAY_RATE = 0.1;
constexpr double INTERVAL_SECONDS = 0.25;
/// A live host takes at least this share of an interval's audio duration, even if a wait has cost it a period.
constexpr double MIN_REAL_TIME_RATIO = 0.6;

static void detect_real_time(OfflineDetector *detector, double gap)
{
    detector->interval_audio += detector->last_block;
    detector->interval_clock += gap;
    if (detector->interval_audio < INTERVAL_SECONDS)
        return;
    const bool is_real_time = detector->interval_clock >= MIN_REAL_TIME_RATIO * detector->interval_audio;
    detector->real_time_intervals = is_real_time ? detector->real_time_intervals + 1 : 0;
    detector->interval_audio = detector->interval_clock = 0;
    if (detector->real_time_intervals >= 2) // One slow interval may be a stall in a render.
        *detector = (OfflineDetector){};
}

void offline_detector_observe_block(OfflineDetector *detector, double now, double block, double limit)
{
    const double gap = detector->started ? now - detector->last_call : 0;
    if (detector->offline) {
        detect_real_time(detector, gap);
    } else {
        const double decayed = copysign(fmax(fabs(detector->lead) - LEAD_DECAY_RATE * gap, 0), detector->lead);
        detector->lead = fmax(decayed + detector->last_block - gap, -MAX_DEFICIT_SECONDS);
        detector->offline = detector->lead + block >= limit;
    }
    detector->started = true;
    detector->last_call = now;
    detector->last_block = block;
}

void offline_detector_exclude_wait_time(OfflineDetector *detector, double waited)
{
    detector->last_call += waited;
}

void offline_detector_observe_jump(OfflineDetector *detector)
{
    // A lead that is still growing is kept, or a render of short loops would never be noticed.
    const double lead = detector->offline ? 0 : fmax(detector->lead, 0);
    *detector = (OfflineDetector){.lead = lead,
                                  .started = detector->started,
                                  .last_call = detector->last_call,
                                  .last_block = detector->last_block};
}
