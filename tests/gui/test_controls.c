// SPDX-License-Identifier: GPL-3.0-or-later
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plugin/gui/widgets.h"
#include "tests/gui/fixture.h"
#include "tests/support/check.h"

static void change_and_reset(GuiFixture *fixture, const PortInfo *info)
{
    fixture_send_input(fixture, info->name, (Input){INPUT_PRESS, .x = 0.9, .y = 0.5});
    if (info->labels)
        fixture_click(fixture, info->labels[info->initial == 1 ? 0 : 1]);
    if (fixture->ports[info->first] == info->initial)
        fail_msg("%s did not change", info->name);
    assert_near(port_clamp(info, fixture->ports[info->first]), fixture->ports[info->first], 0);
    fixture_send_input(fixture, info->name, (Input){INPUT_RESET, .x = 0.5, .y = 0.5});
    assert_near(fixture->ports[info->first], info->initial, 0);
    assert_int_equal(fixture->controls_held, 0);
}

TEST(every_setting_answers_the_mouse_at_any_size)
{
    const int sizes[][3] = {{1040, 620, 1}, {690, 330, 1}, {2080, 1240, 2}};
    const View *views[] = {&voice_view, &tags_view, &duck_view};
    for (int i = 0; i < 9; ++i) {
        const PortTable *ports = views[i / 3]->ports;
        GuiFixture *fixture = fixture_new(views[i / 3]);
        fixture_resize(fixture, sizes[i % 3][0], sizes[i % 3][1], sizes[i % 3][2]);
        if (views[i / 3] == &voice_view)
            fixture_click(fixture, "Advanced");
        for (const PortInfo *info = ports->rows; info < ports->rows + ports->row_count; ++info)
            if (info->role == ROLE_SETTING && info->first != PORT_FREEWHEEL)
                change_and_reset(fixture, info);
        fixture_free(fixture);
    }
}

TEST(a_slider_follows_a_drag_past_its_ends_and_the_wheel_steps_it)
{
    GuiFixture *fixture = fixture_new(&voice_view);
    fixture_click(fixture, "Advanced");
    const Box box = fixture_find(fixture, "Samples")->box;
    gui_handle_input(fixture->gui, (Input){INPUT_PRESS, .x = box.x + 1, .y = box.y + 1});
    assert_near(fixture->ports[PORT_SAMPLES], VOXLIME_MIN_SAMPLES, 0);
    assert_int_equal(fixture->controls_held, 1);
    gui_handle_input(fixture->gui, (Input){INPUT_MOVE, .x = 5000});
    gui_handle_input(fixture->gui, (Input){INPUT_RELEASE, .x = 5000});
    assert_near(fixture->ports[PORT_SAMPLES], VOXLIME_MAX_SAMPLES, 0);
    fixture_send_input(fixture, "Samples", (Input){INPUT_SCROLL, 0.5, 0.5, -1});
    assert_near(fixture->ports[PORT_SAMPLES], VOXLIME_MAX_SAMPLES / 2.0, 0);
    fixture_free(fixture);
}

TEST(a_click_outside_a_menu_only_closes_it)
{
    GuiFixture *fixture = fixture_new(&voice_view);
    fixture_click(fixture, "Listen");
    assert_non_null(fixture_find(fixture, "The rest"));
    fixture_click(fixture, "Write log");
    assert_null(fixture_find(fixture, "The rest"));
    assert_near(fixture->ports[PORT_WRITE_LOG] + fixture->ports[PORT_LISTEN], 0, 0);
    fixture_click(fixture, "Advanced");
    fixture_click(fixture, "Grid");
    fixture_click(fixture, "8x8");
    assert_string_equal(fixture->parameters[PARAMETER_GRID], "8x8");
    fixture_free(fixture);
}

TEST(values_out_of_range_are_drawn_as_the_plugin_takes_them)
{
    GuiFixture *fixture = fixture_new(&voice_view);
    for (uint32_t port = 0; port < MAX_PORTS + 8; ++port)
        fixture_send_value(fixture, port, port % 2 ? NAN : 1e30F);
    assert_non_null(fixture_find(fixture, "Listen"));
    assert_in_range(fixture->gui->connection.values[PORT_LISTEN], 0, LISTEN_COUNT - 1);
    fixture_free(fixture);
}

TEST(the_file_chooser_picks_a_directory_and_a_model_whatever_their_names)
{
    char root[] = "/tmp/voxlime-XXXXXX", expected[256];
    assert_non_null(mkdtemp(root));
    assert_int_equal(chdir(root) | mkdir("caf\xE9 %s", 0700) | setenv("HOME", root, true), 0);
    assert_int_equal(mknod("caf\xE9 %s/a.safetensors", S_IFREG | 0600, 0), 0);
    GuiFixture *fixture = fixture_new(&voice_view);

    (void)snprintf(expected, sizeof expected, "%s/not/made/yet", root);
    fixture_send(fixture, (Message){.type = MESSAGE_STATUS, .status[STATUS_LOG_DIRECTORY] = expected});
    fixture_click(fixture, "Log directory");
    fixture_click(fixture, "caf\xE9 %s");
    assert_null(fixture_find(fixture, "a.safetensors"));
    // The button is drawn after the name, so the name has not stopped the drawing.
    assert_true(fixture_count_pixels(fixture, fixture_find(fixture, "Use this directory")->box, ACTIVE_COLOUR) > 0);
    fixture_click(fixture, "Use this directory");
    (void)snprintf(expected, sizeof expected, "%s/caf\xE9 %%s", root);
    assert_string_equal(fixture->parameters[PARAMETER_LOG_DIRECTORY], expected);
    fixture_click(fixture, "×");
    assert_string_equal(fixture->parameters[PARAMETER_LOG_DIRECTORY], "");

    fixture_click(fixture, "Model file");
    fixture_click(fixture, "caf\xE9 %s");
    fixture_click(fixture, "a.safetensors");
    (void)snprintf(expected, sizeof expected, "%s/caf\xE9 %%s/a.safetensors", root);
    assert_string_equal(fixture->parameters[PARAMETER_MODEL], expected);
    fixture_free(fixture);
    assert_int_equal(unlink(expected) | rmdir("caf\xE9 %s") | chdir("/") | rmdir(root), 0);
}

static LV2UI_Request_Value_Status answer_request(LV2UI_Feature_Handle answer, LV2_URID, LV2_URID,
                                                 const LV2_Feature *const *)
{
    return *(LV2UI_Request_Value_Status *)answer;
}

TEST(the_hosts_file_dialog_comes_first)
{
    LV2UI_Request_Value_Status answer = LV2UI_REQUEST_VALUE_SUCCESS;
    const LV2UI_Request_Value dialog = {&answer, answer_request};
    GuiFixture *fixture = fixture_new(&voice_view);
    fixture->gui->connection.host.request_value = &dialog;
    fixture_click(fixture, "Model file");
    assert_null(fixture_find(fixture, "Cancel"));
    answer = LV2UI_REQUEST_VALUE_ERR_UNSUPPORTED;
    fixture_click(fixture, "Model file");
    assert_non_null(fixture_find(fixture, "Cancel"));
    fixture_free(fixture);
}

TEST(an_error_shows_until_it_is_cleared)
{
    GuiFixture *fixture = fixture_new(&voice_view);
    fixture_send(fixture, (Message){.type = MESSAGE_STATUS, .status[STATUS_ERROR] = "No space left on device"});
    assert_true(fixture_count_pixels(fixture, fixture->gui->bounds, ERROR_COLOUR) > 1000);
    fixture_send(fixture, (Message){.type = MESSAGE_STATUS});
    assert_int_equal(fixture_count_pixels(fixture, fixture->gui->bounds, ERROR_COLOUR), 0);
    fixture_free(fixture);
}

TEST(lime_parameters_are_hidden_until_advanced_and_resolution_sets_them)
{
    GuiFixture *fixture = fixture_new(&voice_view);
    static const char *const names[] = {"Kind", "Grid",    "Samples",   "Top components",
                                        "Fill", "Sampler", "Selection", "Seed"};
    for (size_t index = 0; index < sizeof names / sizeof *names; ++index)
        assert_null(fixture_find(fixture, names[index]));
    fixture_click(fixture, "Resolution");
    fixture_click(fixture, "Detailed (12 × 9)");
    assert_string_equal(fixture->parameters[PARAMETER_GRID], "12x9");
    assert_near(fixture->ports[PORT_SAMPLES], 4096, 0);
    assert_near(fixture->ports[PORT_TOP], 14, 0);
    fixture_click(fixture, "Resolution");
    fixture_click(fixture, "Standard (6 × 4)");
    assert_string_equal(fixture->parameters[PARAMETER_GRID], "");
    assert_near(fixture->ports[PORT_SAMPLES], 1024, 0);
    assert_near(fixture->ports[PORT_TOP], 3, 0);
    fixture_free(fixture);
}

TEST(the_log_label_can_be_the_track_name)
{
    GuiFixture *fixture = fixture_new(&voice_view);
    (void)snprintf(fixture->gui->track_name, sizeof fixture->gui->track_name, "Vox 2");
    fixture_click(fixture, "Log label");
    fixture_click(fixture, "Vox 2");
    assert_string_equal(fixture->parameters[PARAMETER_LABEL], "Vox 2");
    fixture_click(fixture, "Log label");
    fixture_click(fixture, "None");
    assert_string_equal(fixture->parameters[PARAMETER_LABEL], "");
    fixture_free(fixture);
}

TEST(the_wheel_visits_increasing_values_over_each_ducker_range)
{
    GuiFixture *fixture = fixture_new(&duck_view);
    for (uint32_t port = PORT_DUCK_DEPTH; port <= PORT_DUCK_THRESHOLD; ++port) {
        const PortInfo *info = port_get_info(&duck_ports, port);
        const Box box = fixture_find(fixture, info->name)->box;
        fixture_send_value(fixture, port, info->minimum);
        fixture->ports[port] = info->minimum;
        while (fixture->ports[port] < info->maximum) {
            const float previous = fixture->ports[port];
            gui_handle_input(fixture->gui, (Input){INPUT_SCROLL, box.x + 1, box.y + 1, 1});
            assert_true(fixture->ports[port] > previous);
        }
    }
    fixture_free(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_setting_answers_the_mouse_at_any_size),
        cmocka_unit_test(a_slider_follows_a_drag_past_its_ends_and_the_wheel_steps_it),
        cmocka_unit_test(a_click_outside_a_menu_only_closes_it),
        cmocka_unit_test(values_out_of_range_are_drawn_as_the_plugin_takes_them),
        cmocka_unit_test(the_file_chooser_picks_a_directory_and_a_model_whatever_their_names),
        cmocka_unit_test(the_hosts_file_dialog_comes_first),
        cmocka_unit_test(lime_parameters_are_hidden_until_advanced_and_resolution_sets_them),
        cmocka_unit_test(the_log_label_can_be_the_track_name),
        cmocka_unit_test(the_wheel_visits_increasing_values_over_each_ducker_range),
        cmocka_unit_test(an_error_shows_until_it_is_cleared),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
