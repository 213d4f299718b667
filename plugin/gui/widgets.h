// SPDX-License-Identifier: GPL-3.0-or-later
// Widgets that are independent of ports. Each call draws one and registers its hit region.
#pragma once

#include "plugin/gui/gui.h"

constexpr double FIELD_HEIGHT = 24;
constexpr double CAPTION_HEIGHT = 18;
/// A caption and its field.
constexpr double CONTROL_ROW_HEIGHT = CAPTION_HEIGHT + FIELD_HEIGHT + 1;

double get_card_height(int row_count);
/// Draws the background of a group of controls, and returns the box for its rows.
Box draw_card(cairo_t *cr, Box box);
/// Cuts the fraction `share` off the left of `row`, draws `caption` there, and returns the box for the field below it.
Box draw_cell_caption(cairo_t *cr, Box *row, double share, const char *caption);

/// The background of anything that can be clicked.
void draw_field(Gui *gui, cairo_t *cr, HitRegion region, bool is_active);
/// A field that shows the region's name.
void draw_button(Gui *gui, cairo_t *cr, HitRegion region, bool is_active);
/// A field that shows `text` and opens a menu.
void draw_menu_field(Gui *gui, cairo_t *cr, HitRegion region, const char *text);

/// Opens a menu at `owner`. The strings in `labels` must outlive it.
void open_menu(Gui *gui, const HitRegion *owner, const char *const *labels, int count, int current,
               void (*choose)(Gui *gui, const HitRegion *owner, int choice));

/// Takes a coloured label off the right of `row`.
void draw_badge(Gui *gui, cairo_t *cr, Box *row, uint32_t colour, const char *text, const char *help);
/// Takes a swatch and its meaning off the left of `row`.
void draw_legend_entry(cairo_t *cr, Box *row, uint32_t colour, const char *meaning);
void draw_legend_line(cairo_t *cr, Box *row, uint32_t colour, const char *meaning);
/// Two lines beside the pointer, within `bounds`.
void draw_tooltip(const Gui *gui, cairo_t *cr, Box bounds, uint32_t colour, const char *title, const char *detail);
