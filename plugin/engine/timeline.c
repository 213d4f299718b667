// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/// Other speeds count as winding.
constexpr float MIN_ROLLING_SPEED = 0.5F;
constexpr float MAX_ROLLING_SPEED = 2;
/// The block size of Ardour's bounce, and also the longest period that it supports.
constexpr uint32_t ARDOUR_BOUNCE_FRAMES = 8192;

double timeline_get_speed(const Timeline *timeline)
{
    return 1 + (double)timeline->speed_offset;
}

int64_t timeline_get_position(const Timeline *timeline)
{
    return timeline->anchor + llround((double)timeline->frames_since_anchor * timeline_get_speed(timeline));
}

void timeline_advance(Timeline *timeline, uint32_t frame_count)
{
    timeline->frames_since_anchor += frame_count;
    timeline->frames_since_message += frame_count;
}

static void set_anchor(Timeline *timeline, Transport transport, int64_t position, float speed)
{
    timeline->transport = transport;
    timeline->anchor = position;
    timeline->frames_since_anchor = 0;
    timeline->speed_offset = fabsf(speed - 1) < 0.001F ? 0 : speed - 1;
}

static bool apply_stopped_position(Timeline *timeline, int64_t frame, float speed)
{
    timeline->is_bounce = false;
    if (timeline->transport == TRANSPORT_STOPPED && (speed != 0 || frame == timeline->host_frame))
        return false;
    // From 8.7, Ardour subtracts the route's latency from a stopped playhead.
    set_anchor(timeline, TRANSPORT_STOPPED, MAX(frame, 0), 1);
    return true;
}

static bool apply_rolling_position(Timeline *timeline, int64_t position, float speed, uint32_t rate)
{
    // Hosts round positions, and one that follows an external clock drifts.
    const int64_t tolerance = speed == 1 && timeline->speed_offset == 0 ? rate / 1000 : rate / 10;
    if (timeline->transport == TRANSPORT_ROLLING && llabs(position - timeline_get_position(timeline)) <= tolerance)
        return false;
    set_anchor(timeline, TRANSPORT_ROLLING, position, speed);
    return true;
}

/// Ardour, recognised by its time scale, sends the position of the plugin's output, except in a bounce. Other hosts
/// send that of the input.
static uint32_t update_compensation(Timeline *timeline, TimelineBlock block, bool has_advanced)
{
    const bool is_ardour = timeline->time_scale > 0;
    const bool has_bounce_size = block.frame_count == ARDOUR_BOUNCE_FRAMES && timeline->host_period > 0 &&
                                 timeline->host_period < ARDOUR_BOUNCE_FRAMES;
    timeline->is_bounce =
        is_ardour && !block.is_freewheeling && (has_bounce_size || (timeline->is_bounce && has_advanced));
    return is_ardour && !timeline->is_bounce ? block.latency : 0;
}

TimelineChange timeline_apply_position(Timeline *timeline, const Message *message, TimelineBlock block)
{
    if (!message->has_position && !message->has_speed)
        return TIMELINE_CONTINUED;
    const bool is_known = timeline->transport != TRANSPORT_UNKNOWN;
    const int64_t elapsed = (int64_t)timeline->frames_since_message;
    const float speed = message->has_speed ? message->speed : is_known ? timeline->host_speed : 1;
    const double previous_speed = timeline->transport == TRANSPORT_STOPPED ? 0 : timeline_get_speed(timeline);
    const int64_t frame =
        message->has_position ? message->position : timeline->host_frame + llround((double)elapsed * previous_speed);

    // The speed alone is not enough: Ardour sends 0 while it rolls before zero, and 1 during a count-in.
    const bool is_comparable = is_known && message->has_position && elapsed > 0;
    const bool has_advanced = is_comparable && frame == timeline->host_frame + elapsed;
    const bool is_stationary =
        is_comparable && frame == timeline->host_frame && elapsed <= block.rate / 4 && speed == timeline->host_speed;
    const bool is_rolling = speed == 0 ? has_advanced && timeline->host_speed == 0 && frame < 0
                                       : speed >= MIN_ROLLING_SPEED && speed <= MAX_ROLLING_SPEED && !is_stationary;
    const bool started_earlier = is_rolling && has_advanced && timeline->may_be_rolling;

    timeline->time_scale = message->time_scale;
    if (!is_rolling || block.frame_count < ARDOUR_BOUNCE_FRAMES)
        timeline->host_period = MAX(timeline->host_period, block.frame_count);
    const bool has_jumped =
        is_rolling ? apply_rolling_position(timeline, frame + update_compensation(timeline, block, has_advanced),
                                            speed == 0 ? 1 : speed, block.rate)
                   : apply_stopped_position(timeline, frame, speed);
    timeline->may_be_rolling = !is_rolling && speed == 0 && frame < 0;
    timeline->host_frame = frame;
    timeline->host_speed = speed;
    timeline->frames_since_message = 0;
    return started_earlier ? TIMELINE_STARTED_EARLIER : has_jumped ? TIMELINE_JUMPED : TIMELINE_CONTINUED;
}
