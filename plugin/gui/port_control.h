// SPDX-License-Identifier: GPL-3.0-or-later
// Controls for input ports, shaped by the port table. The wheel steps each one, and a right click resets it.
#pragma once

#include "plugin/gui/gui.h"

/// Sets the port between a touch and a release, so that a host in touch mode records the change.
void set_port_in_gesture(Gui *gui, uint32_t port, float value);

void draw_port_switch(Gui *gui, cairo_t *cr, Box box, uint32_t port, const char *text);
/// Cuts the fraction `share` off the left of `row`, and draws the port's name above a switch, menu, slider or stepper.
void draw_port_cell(Gui *gui, cairo_t *cr, Box *row, double share, uint32_t port);
