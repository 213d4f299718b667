// SPDX-License-Identifier: GPL-3.0-or-later
// The header and footer of every view.
#pragma once

#include "plugin/gui/gui.h"

constexpr double HEADER_HEIGHT = 44;
constexpr double FOOTER_HEIGHT = 24;

/// Draws the product's name and the Enable switch, and returns the box between them.
Box draw_header(Gui *gui, cairo_t *cr, Box box);
/// Shows the plugin's error if it has one, else help for what is under the pointer, else `status`. Draw it last.
void draw_footer(Gui *gui, cairo_t *cr, Box box, const char *status);
