// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/gui.h"

#include <math.h>
#include <stdlib.h>

constexpr double OFFSCREEN_POSITION = -1e6;

Gui *gui_new(const View *view, Host host)
{
    Gui *gui = calloc(1, sizeof *gui);
    if (!gui || !(gui->state = calloc(1, view->state_size))) {
        free(gui);
        return nullptr;
    }
    gui->view = view;
    gui->pointer_x = gui->pointer_y = OFFSCREEN_POSITION;
    connection_init(&gui->connection, host);
    gui_resize(gui, (int)view->width, (int)view->height, 1);
    return gui;
}

void gui_free(Gui *gui)
{
    if (!gui)
        return;
    if (gui->view->release)
        gui->view->release(gui);
    free(gui->overlay.state);
    free(gui->state);
    free(gui);
}

void gui_resize(Gui *gui, int pixel_width, int pixel_height, double screen_scale)
{
    const double width = fmax(pixel_width, 1), height = fmax(pixel_height, 1);
    const double max_scale = fmin(width / gui->view->min_width, height / gui->view->min_height);
    gui->scale = fmax(0.1, fmin(screen_scale, max_scale));
    gui->bounds = (Box){0, 0, width / gui->scale, height / gui->scale};
    gui->all_damaged = true;
}

void gui_handle_port_event(Gui *gui, uint32_t index, uint32_t size, uint32_t format, const void *buffer)
{
    const PortEventResult result = connection_receive(&gui->connection, index, size, format, buffer);
    gui->all_damaged |= result.changed;
    for (const uint32_t *port = gui->view->redrawing_meters; port && *port != NO_PORT; ++port)
        gui->all_damaged |= *port == result.changed_meter;
    if (result.record && gui->view->receive)
        gui->view->receive(gui, result);
}

void gui_advance(Gui *gui, double seconds)
{
    connection_advance(&gui->connection, seconds);
    if (gui->view->advance)
        gui->view->advance(gui, seconds);
}

const HitRegion *gui_get_hovered_region(const Gui *gui)
{
    if (gui->held.handle_input)
        return &gui->held;
    for (int i = gui->region_count - 1; i >= 0; --i)
        if (box_contains(gui->regions[i].box, gui->pointer_x, gui->pointer_y))
            return &gui->regions[i];
    return nullptr;
}

static void dispatch_input(Gui *gui, const HitRegion *region, Input input)
{
    if (region && region->handle_input)
        region->handle_input(gui, region, input);
    gui->all_damaged = true;
}

void gui_handle_input(Gui *gui, Input input)
{
    const HitRegion *before = gui_get_hovered_region(gui);
    input.x /= gui->scale;
    input.y /= gui->scale;
    gui->pointer_x = input.type == INPUT_LEAVE ? OFFSCREEN_POSITION : input.x;
    gui->pointer_y = input.y;
    const HitRegion *region = gui_get_hovered_region(gui);
    if (input.type == INPUT_MOVE && gui->held.handle_input)
        input.type = INPUT_DRAG;
    if (input.type == INPUT_MOVE || input.type == INPUT_LEAVE) {
        gui->all_damaged |= region != before || (region && region->follows_pointer);
    } else if (input.type == INPUT_RELEASE) {
        dispatch_input(gui, &gui->held, input);
        gui->held = (HitRegion){};
    } else {
        if (input.type == INPUT_PRESS && region && region != &gui->held)
            gui->held = *region;
        dispatch_input(gui, region, input);
    }
}

void gui_damage(Gui *gui, Box box)
{
    if (gui->damage.width > 0)
        gui->all_damaged |= box.x != gui->damage.x || box.y != gui->damage.y || box.height != gui->damage.height;
    gui->damage = box;
}

bool gui_add_region(Gui *gui, HitRegion region)
{
    if (gui->is_collecting_regions && gui->region_count < MAX_HIT_REGIONS)
        gui->regions[gui->region_count++] = region;
    if (gui->held.handle_input)
        return gui->held.handle_input == region.handle_input && gui->held.index == region.index;
    return box_contains(region.box, gui->pointer_x, gui->pointer_y);
}

void gui_show_overlay(Gui *gui, Overlay overlay)
{
    free(gui->overlay.state);
    gui->overlay = overlay;
    // The hit regions may point into the freed state; the next draw registers them again.
    gui->region_count = 0;
    gui->held = (HitRegion){};
    gui->all_damaged = true;
}

static void dismiss_overlay(Gui *gui, const HitRegion *, Input input)
{
    if (input.type == INPUT_PRESS || input.type == INPUT_RESET)
        gui_show_overlay(gui, (Overlay){});
}

static void draw_layers(Gui *gui, cairo_t *cr)
{
    const double pointer_x = gui->pointer_x;
    if (gui->overlay.draw)
        gui->pointer_x = OFFSCREEN_POSITION;
    fill_box(cr, gui->bounds, WINDOW_COLOUR, 1);
    gui->view->draw(gui, cr, gui->bounds);
    gui->pointer_x = pointer_x;
    if (gui->overlay.draw) {
        gui_add_region(gui, (HitRegion){.box = gui->bounds, .name = "Outside", .handle_input = dismiss_overlay});
        gui->overlay.draw(gui, cr);
    }
}

Box gui_draw(Gui *gui, cairo_surface_t *surface)
{
    if (!gui->all_damaged && gui->damage.width <= 0)
        return (Box){};
    cairo_t *cr = cairo_create(surface);
    cairo_scale(cr, gui->scale, gui->scale);
    const Box area = snap_to_pixels(cr, gui->all_damaged ? gui->bounds : gui->damage);
    gui->is_collecting_regions = gui->all_damaged;
    if (gui->is_collecting_regions)
        gui->region_count = 0;
    gui->all_damaged = false;
    gui->damage = (Box){};
    clip_to(cr, area);
    draw_layers(gui, cr);
    cairo_restore(cr);
    cairo_destroy(cr);
    return (Box){round(area.x * gui->scale), round(area.y * gui->scale), round(area.width * gui->scale),
                 round(area.height * gui->scale)};
}
