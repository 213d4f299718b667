// SPDX-License-Identifier: GPL-3.0-or-later
// A mock host, plugin and mouse for a Gui that draws to an image surface.
#pragma once

#include "plugin/gui/gui.h"

typedef struct {
    Gui *gui;
    cairo_surface_t *surface;
    int64_t sequence; ///< Of the plugin's next message.
    // What the Gui has sent:
    int64_t requested_position; ///< Of the last message.
    float ports[MAX_PORTS];
    int messages[MESSAGE_TYPE_COUNT];
    char parameters[PARAMETER_COUNT][PARAMETER_CAPACITY];
    int controls_held;
} GuiFixture;

GuiFixture *fixture_new(const View *view);
void fixture_free(GuiFixture *fixture);

void fixture_resize(GuiFixture *fixture, int width, int height, double scale);
/// Advances by one frame, and draws. Returns the pixels that changed.
Box fixture_draw(GuiFixture *fixture);

void fixture_send(GuiFixture *fixture, Message message);
void fixture_send_record(GuiFixture *fixture, MessageType type, const VoxlimeRecord *record);
void fixture_send_value(GuiFixture *fixture, uint32_t port, float value);

/// Returns the topmost hit region with this name, or null.
const HitRegion *fixture_find(GuiFixture *fixture, const char *name);
/// Sends `input`, whose x and y are fractions of the named hit region's size. A press is followed by a release.
void fixture_send_input(GuiFixture *fixture, const char *name, Input input);
void fixture_click(GuiFixture *fixture, const char *name);

/// The number of pixels of exactly this colour in a box given in points.
int fixture_count_pixels(GuiFixture *fixture, Box box, uint32_t rgb);
