// SPDX-License-Identifier: GPL-3.0-or-later
// Tracks the input's position on the host's timeline. All functions are real-time safe.
#pragma once

#include "plugin/engine/message.h"

typedef enum {
    TRANSPORT_UNKNOWN, ///< The host has sent no position.
    TRANSPORT_STOPPED, ///< Or winding. Positions count on from where that began.
    TRANSPORT_ROLLING,
} Transport;

/// The block in which a position arrives.
typedef struct {
    uint32_t rate, frame_count;
    uint32_t latency; ///< What the host knows: the value reported in the previous block.
    bool is_freewheeling;
} TimelineBlock;

/// Starts as all zeros.
typedef struct {
    Transport transport;
    float time_scale; ///< Ardour's varispeed ratio, or 0.
    bool is_bounce;   ///< Ardour is bouncing with processing, which it does not announce.
    /// The next position may show that the transport has been rolling since the last one.
    bool may_be_rolling;
    // Private:
    int64_t anchor, host_frame;
    uint64_t frames_since_anchor, frames_since_message;
    float speed_offset, host_speed;
    uint32_t host_period;
} Timeline;

typedef enum {
    TIMELINE_CONTINUED,
    TIMELINE_JUMPED,
    TIMELINE_STARTED_EARLIER, ///< A jump that occurred at the previous position message.
} TimelineChange;

/// Applies a MESSAGE_POSITION.
TimelineChange timeline_apply_position(Timeline *timeline, const Message *message, TimelineBlock block);
void timeline_advance(Timeline *timeline, uint32_t frame_count);

/// Returns the position of the next input frame.
int64_t timeline_get_position(const Timeline *timeline);
/// Returns the timeline samples per input frame: 1 unless the host rolls at another speed.
double timeline_get_speed(const Timeline *timeline);
