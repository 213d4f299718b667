// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/gui/fixture.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/check.h"

static LV2_URID map_uri(LV2_URID_Map_Handle, const char *uri)
{
    LV2_URID hash = 5381;
    while (*uri)
        hash = hash * 33 + (unsigned char)*uri++;
    return hash;
}

static void handle_write(LV2UI_Controller controller, uint32_t index, uint32_t size, uint32_t format,
                         const void *buffer)
{
    GuiFixture *fixture = controller;
    const uint32_t port = plugin_get_port_number(fixture->gui->connection.host.plugin, index);
    if (format == 0) {
        assert_in_range(port, 0, MAX_PORTS - 1);
        assert_int_equal(size, sizeof(float));
        memcpy(&fixture->ports[port], buffer, size);
        return;
    }
    assert_int_equal(port, PORT_CONTROL);
    assert_int_equal(format, map_uri(nullptr, LV2_ATOM__eventTransfer));
    assert_true(size >= lv2_atom_total_size(buffer));
    const Message message = protocol_read(&fixture->gui->connection.protocol, buffer);
    ++fixture->messages[message.type];
    fixture->requested_position = message.position;
    if (message.type != MESSAGE_SET)
        return;
    (void)snprintf(fixture->parameters[message.parameter], PARAMETER_CAPACITY, "%s", message.text);
    fixture_send(fixture, message);
}

static void handle_touch(LV2UI_Feature_Handle handle, uint32_t, bool held)
{
    GuiFixture *fixture = handle;
    fixture->controls_held += held ? 1 : -1;
}

GuiFixture *fixture_new(const View *view)
{
    static LV2_URID_Map map = {nullptr, map_uri};
    static LV2UI_Touch touch;
    const PluginInfo *plugin = &plugin_table[PLUGIN_STEREO];
    while (plugin->ports != view->ports)
        ++plugin;
    GuiFixture *fixture = calloc(1, sizeof *fixture);
    if (!fixture ||
        !(fixture->gui = gui_new(view, (Host){handle_write, fixture, &map, .touch = &touch, .plugin = plugin})))
        abort();
    touch = (LV2UI_Touch){fixture, handle_touch};
    memcpy(fixture->ports, fixture->gui->connection.values, sizeof fixture->ports);
    fixture_resize(fixture, (int)view->width, (int)view->height, 1);
    return fixture;
}

void fixture_free(GuiFixture *fixture)
{
    gui_free(fixture->gui);
    cairo_surface_destroy(fixture->surface);
    free(fixture);
}

void fixture_resize(GuiFixture *fixture, int width, int height, double scale)
{
    cairo_surface_destroy(fixture->surface);
    fixture->surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    gui_resize(fixture->gui, width, height, scale);
}

Box fixture_draw(GuiFixture *fixture)
{
    gui_advance(fixture->gui, 1.0 / 30);
    return gui_draw(fixture->gui, fixture->surface);
}

void fixture_send(GuiFixture *fixture, Message message)
{
    static uint64_t buffer[NOTIFY_CAPACITY / sizeof(uint64_t)];
    const Connection *connection = &fixture->gui->connection;
    LV2_Atom_Forge forge = connection->protocol.forge;
    lv2_atom_forge_set_buffer(&forge, (uint8_t *)buffer, sizeof buffer);
    if (message.type != MESSAGE_SET)
        message.sequence = fixture->sequence++;
    assert_true(protocol_write(&connection->protocol, &forge, &message));
    gui_handle_port_event(fixture->gui, PORT_NOTIFY, forge.offset, connection->event_transfer, buffer);
}

void fixture_send_record(GuiFixture *fixture, MessageType type, const VoxlimeRecord *record)
{
    char line[VOXLIME_MAX_RECORD_BYTES];
    assert_true(voxlime_record_format(record, line, nullptr) > 0);
    fixture_send(fixture, (Message){.type = type, .position = record->position, .text = line});
}

void fixture_send_value(GuiFixture *fixture, uint32_t port, float value)
{
    gui_handle_port_event(fixture->gui, plugin_get_port_index(fixture->gui->connection.host.plugin, port), sizeof value,
                          0, &value);
}

const HitRegion *fixture_find(GuiFixture *fixture, const char *name)
{
    fixture_draw(fixture);
    for (int i = fixture->gui->region_count - 1; i >= 0; --i)
        if (strcmp(fixture->gui->regions[i].name, name) == 0)
            return &fixture->gui->regions[i];
    return nullptr;
}

void fixture_send_input(GuiFixture *fixture, const char *name, Input input)
{
    const HitRegion *region = fixture_find(fixture, name);
    if (!region) {
        fail_msg("nothing is called %s", name);
        return;
    }
    input.x = (region->box.x + input.x * region->box.width) * fixture->gui->scale;
    input.y = (region->box.y + input.y * region->box.height) * fixture->gui->scale;
    gui_handle_input(fixture->gui, input);
    if (input.type == INPUT_PRESS)
        gui_handle_input(fixture->gui, (Input){INPUT_RELEASE, .x = input.x, .y = input.y});
}

void fixture_click(GuiFixture *fixture, const char *name)
{
    fixture_send_input(fixture, name, (Input){INPUT_PRESS, .x = 0.5, .y = 0.5});
}

int fixture_count_pixels(GuiFixture *fixture, Box box, uint32_t rgb)
{
    fixture_draw(fixture);
    cairo_surface_flush(fixture->surface);
    const uint32_t *pixels = (void *)cairo_image_surface_get_data(fixture->surface);
    const int stride = cairo_image_surface_get_stride(fixture->surface) / (int)sizeof *pixels;
    int count = 0;
    for (int y = 0; y < cairo_image_surface_get_height(fixture->surface); ++y)
        for (int x = 0; x < cairo_image_surface_get_width(fixture->surface); ++x)
            count += (pixels[y * stride + x] & 0xFFFFFF) == rgb &&
                     box_contains(box, x / fixture->gui->scale, y / fixture->gui->scale);
    return count;
}
