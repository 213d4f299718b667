// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/widgets.h"

#include <math.h>
#include <stdlib.h>

#include "plugin/lv2/colours.h"

double get_card_height(int row_count)
{
    return row_count * CONTROL_ROW_HEIGHT + 10;
}

Box draw_card(cairo_t *cr, Box box)
{
    box = box_inset(box, GAP / 2, 0);
    fill_rounded(cr, box, CARD_COLOUR, 1);
    return box_inset(box, GAP / 2 + 1, 3);
}

Box draw_cell_caption(cairo_t *cr, Box *row, double share, const char *caption)
{
    Box cell = box_inset(cut_left(row, row->width * share), GAP / 2 - 1, 0);
    draw_text(cr, cut_top(&cell, CAPTION_HEIGHT), CAPTION, "%s", caption);
    return cut_top(&cell, FIELD_HEIGHT);
}

void draw_field(Gui *gui, cairo_t *cr, HitRegion region, bool is_active)
{
    const bool hovered = gui_add_region(gui, region);
    const uint32_t colour = is_active ? ACTIVE_COLOUR : FIELD_COLOUR;
    fill_rounded(cr, region.box, hovered ? colour_mix(colour, TEXT_COLOUR, 0.1F) : colour, 1);
}

void draw_button(Gui *gui, cairo_t *cr, HitRegion region, bool is_active)
{
    draw_field(gui, cr, region, is_active);
    draw_text(cr, box_inset(region.box, 4, 0), (TextStyle){.alignment = ALIGN_CENTRE}, "%s", region.name);
}

void draw_menu_field(Gui *gui, cairo_t *cr, HitRegion region, const char *text)
{
    draw_field(gui, cr, region, false);
    Box inside = box_inset(region.box, 7, 0);
    const Box arrow = cut_right(&inside, 8);
    draw_text(cr, inside, (TextStyle){.size = 11.5}, "%s", text);
    cairo_move_to(cr, arrow.x + 1, arrow.y + arrow.height / 2 - 2);
    cairo_rel_line_to(cr, 8, 0);
    cairo_rel_line_to(cr, -4, 5);
    set_colour(cr, FAINT_COLOUR, 1);
    cairo_fill(cr);
}

typedef struct {
    int count, current;
    void (*choose)(Gui *gui, const HitRegion *owner, int choice);
    const char *labels[];
} Menu;

static void choose_item(Gui *gui, const HitRegion *item, Input input)
{
    if (input.type != INPUT_PRESS)
        return;
    const Menu *menu = gui->overlay.state;
    menu->choose(gui, &gui->overlay.owner, item->index);
    gui_show_overlay(gui, (Overlay){});
}

static void draw_menu(Gui *gui, cairo_t *cr)
{
    const Menu *menu = gui->overlay.state;
    const Box owner = gui->overlay.owner.box;
    double width = owner.width;
    for (int i = 0; i < menu->count; ++i)
        width = fmax(width, measure_text_width(cr, (TextStyle){}, menu->labels[i]) + 3 * GAP + 2);
    const double height = menu->count * FIELD_HEIGHT + GAP;
    const Box box = box_clamp_to((Box){owner.x, owner.y - height - 3, width, height}, gui->bounds);
    fill_rounded(cr, box_inset(box, -1, -1), FAINT_COLOUR, 1);
    fill_rounded(cr, box, FIELD_COLOUR, 1);
    Box rows = box_inset(box, GAP / 2, GAP / 2);
    for (int i = 0; i < menu->count; ++i) {
        const Box row = cut_top(&rows, FIELD_HEIGHT);
        draw_field(gui, cr, (HitRegion){row, menu->labels[i], .handle_input = choose_item, .index = i},
                   i == menu->current);
        draw_text(cr, box_inset(row, GAP, 0), (TextStyle){}, "%s", menu->labels[i]);
    }
}

void open_menu(Gui *gui, const HitRegion *owner, const char *const *labels, int count, int current,
               void (*choose)(Gui *gui, const HitRegion *owner, int choice))
{
    Menu *menu = malloc(sizeof *menu + count * sizeof *labels);
    if (!menu)
        return;
    *menu = (Menu){count, current, choose};
    for (int index = 0; index < count; ++index)
        menu->labels[index] = labels[index];
    gui_show_overlay(gui, (Overlay){draw_menu, *owner, menu});
}

void draw_badge(Gui *gui, cairo_t *cr, Box *row, uint32_t colour, const char *text, const char *help)
{
    const TextStyle style = {.size = 11, .colour = WINDOW_COLOUR, .alignment = ALIGN_CENTRE, .bold = true};
    const Box box = box_inset(cut_right(row, measure_text_width(cr, style, text) + 2 * GAP), 0, (row->height - 18) / 2);
    cut_right(row, GAP);
    gui_add_region(gui, (HitRegion){.box = box, .name = "Badge", .help = help});
    fill_rounded(cr, box, colour, 1);
    draw_text(cr, box, style, "%s", text);
}

static void draw_key(cairo_t *cr, Box *row, double height, uint32_t colour, const char *meaning)
{
    fill_box(cr, box_inset(cut_left(row, 10), 0, (row->height - height) / 2), colour, 1);
    cut_left(row, 5);
    cut_left(row, draw_text(cr, *row, CAPTION, "%s", meaning) + 2 * GAP);
}

void draw_legend_entry(cairo_t *cr, Box *row, uint32_t colour, const char *meaning)
{
    draw_key(cr, row, 10, colour, meaning);
}

void draw_legend_line(cairo_t *cr, Box *row, uint32_t colour, const char *meaning)
{
    draw_key(cr, row, 2, colour, meaning);
}

void draw_tooltip(const Gui *gui, cairo_t *cr, Box bounds, uint32_t colour, const char *title, const char *detail)
{
    const TextStyle title_style = {.colour = colour, .bold = true}, detail_style = {.size = 11};
    const double width =
        fmax(measure_text_width(cr, title_style, title), measure_text_width(cr, detail_style, detail)) + 2 * GAP + 2;
    constexpr double height = 44;
    constexpr double distance = 14;
    const bool fits_right = gui->pointer_x + distance + width < bounds.x + bounds.width;
    const double x = fits_right ? gui->pointer_x + distance : gui->pointer_x - distance - width;
    const Box box = box_clamp_to((Box){x, gui->pointer_y + distance, width, height}, box_inset(bounds, 2, 2));
    fill_rounded(cr, box_inset(box, -1, -1), FAINT_COLOUR, 1);
    fill_rounded(cr, box, WINDOW_COLOUR, 1);
    Box lines = box_inset(box, GAP, 4);
    draw_text(cr, cut_top(&lines, lines.height / 2), title_style, "%s", title);
    draw_text(cr, lines, detail_style, "%s", detail);
}
