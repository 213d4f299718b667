// SPDX-License-Identifier: GPL-3.0-or-later
// Controls for the parameters, which are texts and travel as messages. A right click resets each one.
#pragma once

#include "plugin/gui/gui.h"

void draw_model_control(Gui *gui, cairo_t *cr, Box box);
void draw_log_directory_control(Gui *gui, cairo_t *cr, Box box);
void draw_grid_control(Gui *gui, cairo_t *cr, Box box);
void draw_label_control(Gui *gui, cairo_t *cr, Box box);
