// SPDX-License-Identifier: GPL-3.0-or-later
// Detects an unannounced offline render by comparing audio time with the clock. All real-time safe.
#pragma once

/// The maximum deficit after a dropout. Catching up on it does not count as a lead.
constexpr double MAX_DEFICIT_SECONDS = 6;

/// Starts as all zeros. Times are in seconds.
typedef struct {
    bool offline;
    double lead; ///< How far the audio so far is ahead of the clock.
    // Private:
    bool started;
    double last_call, last_block;
    double interval_audio, interval_clock;
    unsigned real_time_intervals;
} OfflineDetector;

/// Call once for each block. The host is offline from when it is `limit` ahead until it runs in real time again.
void offline_detector_observe_block(OfflineDetector *detector, double now, double block, double limit);
/// Excludes time for which the plugin blocked the host.
void offline_detector_exclude_wait_time(OfflineDetector *detector, double waited);
/// The transport has started, stopped or jumped: a render may have begun or ended.
void offline_detector_observe_jump(OfflineDetector *detector);
