// SPDX-License-Identifier: GPL-3.0-or-later
// An immediate-mode GUI on any cairo surface, independent of X11. Drawing registers the hit regions, so the layout is
// computed in one function for both.
#pragma once

#include "plugin/gui/connection.h"
#include "plugin/gui/paint.h"

typedef enum { INPUT_MOVE, INPUT_LEAVE, INPUT_PRESS, INPUT_DRAG, INPUT_RELEASE, INPUT_RESET, INPUT_SCROLL } InputType;

/// gui_handle_input() takes pixels, and converts a move with the button down to INPUT_DRAG. Handlers get points.
typedef struct {
    InputType type;
    double x, y;
    int notches; ///< Of the wheel; up is positive.
} Input;

typedef struct Gui Gui;
typedef struct HitRegion HitRegion;
typedef void InputHandler(Gui *gui, const HitRegion *region, Input input);

struct HitRegion {
    Box box;
    const char *name;
    const char *help;           ///< Shown while the pointer is over it. May be null.
    InputHandler *handle_input; ///< May be null.
    int index;
    bool follows_pointer; ///< Requires a redraw when the pointer moves within it.
};

typedef struct {
    const PortTable *ports;
    double width, height;         ///< When first opened.
    double min_width, min_height; ///< A smaller window reduces the scale.
    size_t state_size;            ///< The state starts as zeros.
    /// The output ports whose changes require a redraw, up to NO_PORT. May be null.
    const uint32_t *redrawing_meters;
    void (*receive)(Gui *gui, PortEventResult result); ///< Takes a record. May be null.
    void (*draw)(Gui *gui, cairo_t *cr, Box box);
    void (*advance)(Gui *gui, double seconds); ///< May be null.
    void (*release)(Gui *gui);                 ///< May be null.
} View;

extern const View voice_view, tags_view, duck_view;

/// A menu or a dialog. While there is one, a click outside it only closes it.
typedef struct {
    void (*draw)(Gui *gui, cairo_t *cr);
    HitRegion owner;
    void *state; ///< Released with free().
} Overlay;

constexpr int MAX_HIT_REGIONS = 128;

struct Gui {
    const View *view;
    void *state;
    Connection connection;
    Overlay overlay;
    char track_name[128]; ///< From the title of the host's window; empty if it has none.

    Box bounds;
    double scale; ///< Pixels per point.
    bool all_damaged;
    Box damage;

    double pointer_x, pointer_y;
    HitRegion held; ///< Its `handle_input` is null while the button is up.
    HitRegion regions[MAX_HIT_REGIONS];
    int region_count;
    bool is_collecting_regions;
};

/// Returns null if allocation fails.
Gui *gui_new(const View *view, Host host);
void gui_free(Gui *gui);

void gui_resize(Gui *gui, int pixel_width, int pixel_height, double screen_scale);
void gui_handle_port_event(Gui *gui, uint32_t index, uint32_t size, uint32_t format, const void *buffer);
void gui_handle_input(Gui *gui, Input input);
void gui_advance(Gui *gui, double seconds);
/// Redraws the damaged area of a surface that holds the previous frame. Returns that area in pixels; it may be empty.
Box gui_draw(Gui *gui, cairo_surface_t *surface);

// For views and widgets:

/// Marks `box` for a redraw that leaves the hit regions unchanged.
void gui_damage(Gui *gui, Box box);
/// Registers a hit region above the earlier ones. Returns true if it is hovered or being dragged.
bool gui_add_region(Gui *gui, HitRegion region);
/// Returns the hit region under the pointer, or null.
const HitRegion *gui_get_hovered_region(const Gui *gui);
/// Replaces the current overlay. A zeroed `overlay` closes it.
void gui_show_overlay(Gui *gui, Overlay overlay);
