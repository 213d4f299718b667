// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/port_control.h"

#include <math.h>
#include <string.h>

#include "plugin/gui/widgets.h"

/// With more steps than this, a slider has too few pixels to select each value.
constexpr float MAX_SLIDER_STEPS = 100;

static const PortInfo *get_port_info(const Gui *gui, uint32_t port)
{
    return port_get_info(gui->connection.ports, port);
}

/// Returns the size of one step: in octaves on a logarithmic port, else in the port's unit.
static float get_step_size(const PortInfo *info)
{
    const float range = info->maximum - info->minimum;
    if (info->flags & PORT_IS_INTEGER)
        return 1;
    if (info->flags & PORT_IS_LOGARITHMIC)
        return 0.25F;
    return range > 1 ? ceilf(range / MAX_SLIDER_STEPS) : range / MAX_SLIDER_STEPS;
}

static float value_to_step(const PortInfo *info, float value)
{
    return (info->flags & PORT_IS_LOGARITHMIC ? log2f(value) : value) / get_step_size(info);
}

static float step_to_value(const PortInfo *info, float step)
{
    const float value = rintf(step) * get_step_size(info);
    return info->flags & PORT_IS_LOGARITHMIC ? rintf(exp2f(value)) : value;
}

void set_port_in_gesture(Gui *gui, uint32_t port, float value)
{
    connection_touch(&gui->connection, port, true);
    connection_set_port(&gui->connection, port, value);
    connection_touch(&gui->connection, port, false);
}

static void step_port(Gui *gui, uint32_t port, int step_count)
{
    const PortInfo *info = get_port_info(gui, port);
    set_port_in_gesture(gui, port,
                        step_to_value(info, value_to_step(info, gui->connection.values[port]) + (float)step_count));
}

static void handle_scroll_or_reset(Gui *gui, const HitRegion *region, Input input)
{
    if (input.type == INPUT_SCROLL)
        step_port(gui, region->index, input.notches);
    else if (input.type == INPUT_RESET)
        set_port_in_gesture(gui, region->index, get_port_info(gui, region->index)->initial);
}

static void handle_switch_input(Gui *gui, const HitRegion *region, Input input)
{
    if (input.type == INPUT_PRESS)
        set_port_in_gesture(gui, region->index, 1 - gui->connection.values[region->index]);
    handle_scroll_or_reset(gui, region, input);
}

static void choose_value(Gui *gui, const HitRegion *owner, int choice)
{
    set_port_in_gesture(gui, owner->index, (float)choice);
}

static void handle_menu_input(Gui *gui, const HitRegion *region, Input input)
{
    const PortInfo *info = get_port_info(gui, region->index);
    if (input.type == INPUT_PRESS)
        open_menu(gui, region, info->labels, (int)info->maximum + 1, (int)gui->connection.values[region->index],
                  choose_value);
    else
        handle_scroll_or_reset(gui, region, input);
}

static void handle_slider_input(Gui *gui, const HitRegion *region, Input input)
{
    const PortInfo *info = get_port_info(gui, region->index);
    if (input.type == INPUT_PRESS || input.type == INPUT_RELEASE)
        connection_touch(&gui->connection, region->index, input.type == INPUT_PRESS);
    if (input.type == INPUT_PRESS || input.type == INPUT_DRAG) {
        const float low = value_to_step(info, info->minimum), high = value_to_step(info, info->maximum);
        const float share = (float)((input.x - region->box.x) / region->box.width);
        connection_set_port(&gui->connection, region->index, step_to_value(info, low + share * (high - low)));
    }
    handle_scroll_or_reset(gui, region, input);
}

static void handle_stepper_input(Gui *gui, const HitRegion *region, Input input)
{
    if (input.type == INPUT_PRESS)
        step_port(gui, region->index, input.x < region->box.x + region->box.width / 2 ? -1 : 1);
    handle_scroll_or_reset(gui, region, input);
}

static HitRegion make_port_region(const Gui *gui, Box box, uint32_t port, InputHandler *handle_input)
{
    return (HitRegion){box, get_port_info(gui, port)->name, get_port_info(gui, port)->comment, handle_input,
                       .index = (int)port};
}

void draw_port_switch(Gui *gui, cairo_t *cr, Box box, uint32_t port, const char *text)
{
    const bool on = gui->connection.values[port] > 0;
    draw_field(gui, cr, make_port_region(gui, box, port, handle_switch_input), on);
    Box inside = box_inset(box, GAP, 0);
    fill_rounded(cr, box_inset(cut_left(&inside, 8), 0, (box.height - 8) / 2), on ? LIME_COLOUR : WINDOW_COLOUR, 1);
    cut_left(&inside, 6);
    draw_text(cr, inside, (TextStyle){}, "%s", text);
}

static void draw_value(cairo_t *cr, Box box, const PortInfo *info, float value)
{
    const TextStyle style = {.alignment = ALIGN_CENTRE};
    if (info->unit)
        draw_text(cr, box, style, "%ld %s", lrintf(value), strcmp(info->unit, "db") == 0 ? "dB" : info->unit);
    else if (info->flags & PORT_IS_INTEGER)
        draw_text(cr, box, style, "%d", (int)value);
    else
        draw_text(cr, box, style, "%s", format_decimal(value, 2).text);
}

static void draw_slider(Gui *gui, cairo_t *cr, Box box, uint32_t port)
{
    const PortInfo *info = get_port_info(gui, port);
    const float value = gui->connection.values[port], low = value_to_step(info, info->minimum);
    draw_field(gui, cr, make_port_region(gui, box, port, handle_slider_input), false);
    Box filled = box;
    filled.width *= (value_to_step(info, value) - low) / (value_to_step(info, info->maximum) - low);
    clip_to(cr, filled);
    fill_rounded(cr, box, ACTIVE_COLOUR, 1);
    cairo_restore(cr);
    draw_value(cr, box, info, value);
}

static void draw_stepper(Gui *gui, cairo_t *cr, Box box, uint32_t port)
{
    draw_field(gui, cr, make_port_region(gui, box, port, handle_stepper_input), false);
    const TextStyle style = {.size = 13, .colour = FAINT_COLOUR, .alignment = ALIGN_CENTRE};
    draw_text(cr, cut_left(&box, 20), style, "−");
    draw_text(cr, cut_right(&box, 20), style, "+");
    draw_value(cr, box, get_port_info(gui, port), gui->connection.values[port]);
}

static void draw_port_control(Gui *gui, cairo_t *cr, Box box, uint32_t port)
{
    const PortInfo *info = get_port_info(gui, port);
    const float value = gui->connection.values[port];
    if (info->flags & PORT_IS_TOGGLE)
        draw_port_switch(gui, cr, box, port, value > 0 ? "On" : "Off");
    else if (info->labels)
        draw_menu_field(gui, cr, make_port_region(gui, box, port, handle_menu_input), info->labels[(int)value]);
    else if (rintf(value_to_step(info, info->maximum) - value_to_step(info, info->minimum)) <= MAX_SLIDER_STEPS)
        draw_slider(gui, cr, box, port);
    else
        draw_stepper(gui, cr, box, port);
}

void draw_port_cell(Gui *gui, cairo_t *cr, Box *row, double share, uint32_t port)
{
    draw_port_control(gui, cr, draw_cell_caption(cr, row, share, get_port_info(gui, port)->name), port);
}
