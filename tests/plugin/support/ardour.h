// SPDX-License-Identifier: GPL-3.0-or-later
// The time:Position messages of Ardour, as its route.cc and lv2_plugin.cc compute them, for a track whose only latency
// is the plugin's.
#pragma once

#include "tests/plugin/support/host.h"

/// Versions before 8.7 add the route's latency to a stopped playhead; later ones do not.
typedef enum { ARDOUR_7, ARDOUR_9, ARDOUR_VERSION_COUNT } ArdourVersion;

constexpr uint32_t ARDOUR_PERIOD = 250;

typedef struct {
    Host *host;
    ArdourVersion version;
    int64_t playhead;
    float time_scale; ///< The varispeed ratio; 0 for 1.
    int64_t route_latency, remaining_preroll;
    bool is_rolling;
} Ardour;

/// Starts the transport, with a pre-roll of the route's latency.
void ardour_start(Ardour *ardour);
void ardour_stop(Ardour *ardour, int64_t playhead);
/// Runs cycles with `input`, or with silence if it is null. The route takes on a new latency one cycle late.
void ardour_run(Ardour *ardour, const float *input, size_t frame_count);
/// Bounces with processing from `position`.
void ardour_bounce(Ardour *ardour, int64_t position, const float *input, size_t frame_count);
