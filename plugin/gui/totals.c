// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/totals.h"

#include "plugin/gui/widgets.h"

static void handle_reset_input(Gui *gui, const HitRegion *, Input input)
{
    if (input.type == INPUT_PRESS)
        connection_send(&gui->connection, (Message){.type = MESSAGE_RESET_TOTALS});
}

static void draw_total(cairo_t *cr, Box *row, double share, const char *caption, Label value)
{
    draw_text(cr, draw_cell_caption(cr, row, share, caption), (TextStyle){.size = 15, .bold = true}, "%s", value.text);
}

void draw_totals(Gui *gui, cairo_t *cr, Box box)
{
    const float *values = gui->connection.values;
    box = draw_card(cr, box);
    Box upper = cut_top(&box, CONTROL_ROW_HEIGHT);
    Label region_count;
    (void)snprintf(region_count.text, sizeof region_count.text, "%d", (int)values[PORT_REGION_COUNT]);
    draw_total(cr, &upper, 0.36, "Voice share", format_percentage(values[PORT_VOICE_SHARE]));
    draw_total(cr, &upper, 0.45, "Regions", region_count);
    draw_total(cr, &upper, 1, "First entry",
               values[PORT_REGION_COUNT] > 0 ? format_clock(values[PORT_FIRST_VOICE], true) : (Label){"none"});
    const HitRegion reset = {draw_cell_caption(cr, &box, 1, "Totals since the last reset"), "Reset",
                             "Restarts the voice share, the region count and the first entry.",
                             .handle_input = handle_reset_input};
    draw_button(gui, cr, reset, false);
}
