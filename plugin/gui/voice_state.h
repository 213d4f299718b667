// SPDX-License-Identifier: GPL-3.0-or-later
// The state of the detector's view, shared by its parts.
#pragma once

#include "plugin/gui/frozen_moment.h"
#include "plugin/gui/gui.h"
#include "plugin/gui/history.h"

typedef struct {
    History history;
    FrozenMoment frozen_moment;
    bool shows_advanced;
    // Derived from meters that change continuously; only a change of these requires a redraw.
    bool is_lamp_lit;
    long voice_percent;
} VoiceViewState;

static inline History *get_history(const Gui *gui)
{
    return &((VoiceViewState *)gui->state)->history;
}
