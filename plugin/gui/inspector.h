// SPDX-License-Identifier: GPL-3.0-or-later
// One explanation, enlarged: every block's weight over the window that the detector heard, and the fit's figures.
#pragma once

#include "plugin/gui/gui.h"
#include "plugin/gui/history.h"

/// Below this R², the weights say little about the detector.
constexpr float POOR_FIT = 0.5F;

void draw_inspector(Gui *gui, cairo_t *cr, Box box, History *history);
