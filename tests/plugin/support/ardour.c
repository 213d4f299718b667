// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/plugin/support/ardour.h"

#include <sys/param.h>

void ardour_start(Ardour *ardour)
{
    ardour->is_rolling = true;
    ardour->remaining_preroll = ardour->route_latency;
}

void ardour_stop(Ardour *ardour, int64_t playhead)
{
    ardour->is_rolling = false;
    ardour->remaining_preroll = 0;
    ardour->playhead = playhead;
}

static void send_position(const Ardour *ardour, int64_t frame, float speed)
{
    host_send(ardour->host, (Message){.type = MESSAGE_POSITION,
                                      .position = frame,
                                      .speed = speed,
                                      .time_scale = ardour->time_scale > 0 ? ardour->time_scale : 1});
}

void ardour_run(Ardour *ardour, const float *input, size_t frame_count)
{
    static const float silence[ARDOUR_PERIOD];
    for (size_t done = 0; done < frame_count; done += ARDOUR_PERIOD) {
        const int64_t count = (int64_t)MIN(frame_count - done, ARDOUR_PERIOD);
        const int64_t plugin_latency = (int64_t)ardour->host->ports[PORT_LATENCY];
        const int64_t offset = ardour->is_rolling || ardour->version == ARDOUR_7 ? ardour->route_latency : 0;
        const int64_t frame = ardour->playhead - ardour->remaining_preroll + offset - plugin_latency;
        send_position(ardour, frame, ardour->is_rolling && frame + count > 0);
        host_play(ardour->host, input ? input + done : silence, nullptr, (size_t)count, ARDOUR_PERIOD);
        const int64_t preroll_count = MIN(count, ardour->remaining_preroll);
        ardour->remaining_preroll -= preroll_count;
        ardour->playhead += ardour->is_rolling ? count - preroll_count : 0;
        ardour->route_latency = plugin_latency;
    }
}

void ardour_bounce(Ardour *ardour, int64_t position, const float *input, size_t frame_count)
{
    constexpr uint32_t block = 8192;
    for (size_t done = 0; done < frame_count; done += block) {
        send_position(ardour, position + (int64_t)done, 1);
        host_play(ardour->host, input + done, nullptr, MIN(frame_count - done, block), block);
    }
}
