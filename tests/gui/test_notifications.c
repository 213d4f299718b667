// SPDX-License-Identifier: GPL-3.0-or-later
// A host need only send the outputs that gui.ttl lists, so it must list each one that changes what a view draws.
#include <stdlib.h>
#include <string.h>

#include "tests/gui/fixture.h"
#include "tests/support/check.h"

static const char turtle[] = {
#embed "../../plugin/gui/gui.ttl"
    , '\0'};

static uint64_t draw_and_hash(GuiFixture *fixture)
{
    gui_advance(fixture->gui, 0.2);
    fixture->gui->all_damaged = true;
    fixture_draw(fixture);
    cairo_surface_flush(fixture->surface);
    const uint32_t *pixels = (void *)cairo_image_surface_get_data(fixture->surface);
    const int count =
        cairo_image_surface_get_height(fixture->surface) * cairo_image_surface_get_width(fixture->surface);
    uint64_t hash = 0;
    for (int index = 0; index < count; ++index)
        hash = hash * 31 + pixels[index];
    return hash;
}

static void assert_subscribed(const PortTable *ports, uint32_t port)
{
    for (const PluginInfo *plugin = plugin_table; plugin < plugin_table + PLUGIN_COUNT; ++plugin) {
        char expected[192];
        (void)snprintf(expected, sizeof expected, "ui:plugin <%s> ; lv2:symbol \"%s\"", plugin->uri,
                       port_get_names(ports, port).symbol);
        if (plugin->ports == ports && !strstr(turtle, expected))
            fail_msg("gui.ttl lacks: %s", expected);
    }
}

/// Returns the number of rows of outputs that the view draws.
static int check_view(const View *view)
{
    GuiFixture *fixture = fixture_new(view);
    int drawn_count = 0;
    for (const PortInfo *info = view->ports->rows; info < view->ports->rows + view->ports->row_count; ++info) {
        if (info->role != ROLE_METER)
            continue;
        gui_advance(fixture->gui, 60); // Scrolls earlier values out of any plot.
        const uint64_t before = draw_and_hash(fixture);
        fixture_send_value(fixture, info->first, info->maximum);
        if (draw_and_hash(fixture) != before) {
            assert_subscribed(view->ports, info->first);
            ++drawn_count;
        }
        if (info->first == PORT_ERROR) // The error would cover the footer.
            fixture_send_value(fixture, PORT_ERROR, ERROR_NONE);
    }
    fixture_free(fixture);
    return drawn_count;
}

TEST(each_view_subscribes_to_the_outputs_that_it_draws)
{
    assert_int_equal(check_view(&voice_view), 7);
    assert_int_equal(check_view(&duck_view), 7);
    assert_true(check_view(&tags_view) >= 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_view_subscribes_to_the_outputs_that_it_draws)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
