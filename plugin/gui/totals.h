// SPDX-License-Identifier: GPL-3.0-or-later
// The card of totals since Reset. The plugin accumulates them, so they include time with the window closed.
#pragma once

#include "plugin/gui/gui.h"

void draw_totals(Gui *gui, cairo_t *cr, Box box);
