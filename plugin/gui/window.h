// SPDX-License-Identifier: GPL-3.0-or-later
// Shows a Gui in an X11 window, on a connection of its own.
#pragma once

#include "plugin/gui/gui.h"

typedef struct GuiWindow GuiWindow;

/// `parent` is the host's window, or 0. A `scale` of 0 follows the desktop's font setting. Null on failure.
GuiWindow *window_open(Gui *gui, uintptr_t parent, double scale);
/// Free the Gui first: its surfaces use this window's X connection.
void window_close(GuiWindow *window);

uintptr_t window_get_id(const GuiWindow *window);
/// Handles the events that are waiting, and draws what has changed. False once the window has been destroyed.
bool window_update(GuiWindow *window);
