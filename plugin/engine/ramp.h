// SPDX-License-Identifier: GPL-3.0-or-later
// Helpers for fades. Real-time safe.
#pragma once

#include <sys/param.h>

static inline float move_towards(float value, float target, float max_step)
{
    return MIN(MAX(target, value - max_step), value + max_step);
}

/// Maps 0..1 to 0..1, with a slope of zero at both ends.
static inline float smoothstep(float share)
{
    return share * share * (3 - 2 * share);
}
