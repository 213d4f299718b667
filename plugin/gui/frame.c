// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/frame.h"

#include "plugin/gui/port_control.h"
#include "plugin/gui/widgets.h"

Box draw_header(Gui *gui, cairo_t *cr, Box box)
{
    if (!is_exposed(cr, box))
        return box;
    fill_box(cr, box, CARD_COLOUR, 1);
    box = box_inset(box, 12, (box.height - FIELD_HEIGHT) / 2);
    cut_left(&box, draw_text(cr, box, (TextStyle){.size = 17, .bold = true}, "Vox"));
    cut_left(&box, draw_text(cr, box, (TextStyle){.size = 17, .colour = LIME_COLOUR, .bold = true}, "lime") + 14);
    fill_box(cr, cut_left(&box, 1), LINE_COLOUR, 1);
    cut_left(&box, 14);
    draw_port_switch(gui, cr, cut_right(&box, 78), PORT_ENABLE, "Enable");
    cut_right(&box, GAP);
    return box;
}

void draw_footer(Gui *gui, cairo_t *cr, Box box, const char *status)
{
    const char *error = connection_get_error(&gui->connection);
    const HitRegion *hovered = gui_get_hovered_region(gui);
    const Box line = box_inset(box, 12, 0);
    if (error[0]) {
        fill_box(cr, box, ERROR_COLOUR, 1);
        draw_text(cr, line, (TextStyle){.size = 11.5, .colour = 0xFFFFFF}, "Error: %s", error);
    } else if (hovered && hovered->help) {
        draw_text(cr, line, (TextStyle){.size = 11}, "%s", hovered->help);
    } else {
        draw_text(cr, line, (TextStyle){.size = 11, .colour = FAINT_COLOUR, .keep_end = true}, "%s", status);
    }
}
