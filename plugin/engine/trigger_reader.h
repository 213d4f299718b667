// SPDX-License-Identifier: GPL-3.0-or-later
// The audio thread's end of the trigger queue. Real-time safe.
#pragma once

#include <sys/param.h>

#include "plugin/engine/thread_queues.h"

/// Pops the next event if it applies at or before `clock`. Otherwise returns false, and limits `*frame_count` to the
/// frames before it applies.
static inline bool pop_due_trigger(ThreadQueues *queues, int64_t clock, TriggerEvent *event, uint32_t *frame_count)
{
    TriggerEvent next;
    if (!ring_peek(&queues->triggers, &next, sizeof next))
        return false;
    if (next.clock > clock) {
        *frame_count = (uint32_t)MIN(next.clock - clock, (int64_t)*frame_count);
        return false;
    }
    ring_skip(&queues->triggers, sizeof next);
    *event = next;
    return true;
}
