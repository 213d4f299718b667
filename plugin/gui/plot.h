// SPDX-License-Identifier: GPL-3.0-or-later
// Maps steps and frequencies to a box, and draws the spectrogram and an explanation's blocks there.
#pragma once

#include "plugin/gui/gui.h"
#include "plugin/gui/history.h"

typedef struct {
    Box box;
    double left, span; ///< In steps.
} Plot;

double plot_get_x(Plot plot, double step_position);
double plot_get_step_position(Plot plot, double x);
/// Converts a timeline time in the moment's pass to a step position.
double moment_get_step_position(Moment moment, double seconds);

void draw_spectrogram(cairo_t *cr, Plot plot, History *history);
/// Draws to the left of the plot, in a margin of this width.
constexpr double AXIS_WIDTH = 40;
void draw_hertz_axis(cairo_t *cr, Plot plot);

// The rest need a moment with an explanation.

Box get_window_box(Plot plot, Moment moment);
Box get_block_box(Plot plot, Moment moment, uint32_t component);
Box get_area_box(Plot plot, Moment moment, VoxlimeArea area);
/// Outlines each ranking that has a measured effect: the supporting one solid, the opposing one dashed.
void draw_ranked_blocks(cairo_t *cr, Plot plot, Moment moment);
/// If the pointer is over a block, marks it and tells its range and weight. The tooltip stays within `bounds`.
void draw_hovered_block(const Gui *gui, cairo_t *cr, Plot plot, Moment moment, Box bounds);
