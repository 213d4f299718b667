// SPDX-License-Identifier: GPL-3.0-or-later
// The detector's settings and totals, and the LIME parameters that the Advanced toggle reveals.
#pragma once

#include "plugin/gui/gui.h"

double get_voice_controls_height(const Gui *gui);
void draw_voice_controls(Gui *gui, cairo_t *cr, Box box);
