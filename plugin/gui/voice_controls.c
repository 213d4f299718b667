// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/voice_controls.h"

#include <string.h>

#include "plugin/gui/parameter_control.h"
#include "plugin/gui/port_control.h"
#include "plugin/gui/totals.h"
#include "plugin/gui/voice_state.h"
#include "plugin/gui/widgets.h"

static const char *const resolution_labels[] = {"Standard (6 × 4)", "Detailed (12 × 9)"};
static const char *const resolution_grids[] = {"", "12x9"};
constexpr int RESOLUTION_COUNT = sizeof resolution_grids / sizeof *resolution_grids;

/// Sets the grid, and the kind, fill, sample count and top count that suit it.
static void choose_resolution(Gui *gui, const HitRegion *, int choice)
{
    VoxlimeSettings settings = voxlime_default_settings();
    if (resolution_grids[choice][0] && voxlime_grid_parse(resolution_grids[choice], &settings.grid, nullptr))
        voxlime_settings_scale(&settings);
    set_port_in_gesture(gui, PORT_KIND, (float)settings.kind);
    set_port_in_gesture(gui, PORT_FILL, (float)settings.fill);
    set_port_in_gesture(gui, PORT_SAMPLES, (float)settings.samples);
    set_port_in_gesture(gui, PORT_TOP, (float)settings.top);
    connection_set_parameter(&gui->connection, PARAMETER_GRID, resolution_grids[choice]);
}

/// Returns the index in `resolution_grids` of the current grid, or -1 for another grid or kind.
static int find_resolution(const Connection *connection)
{
    const char *grid = connection->parameters[PARAMETER_GRID];
    if (strcmp(grid, "6x4") == 0 || (!grid[0] && connection->values[PORT_KIND] == VOXLIME_TIME_FREQUENCY))
        return 0;
    return strcmp(grid, resolution_grids[1]) == 0 ? 1 : -1;
}

static void handle_resolution_input(Gui *gui, const HitRegion *region, Input input)
{
    if (input.type == INPUT_PRESS)
        open_menu(gui, region, resolution_labels, RESOLUTION_COUNT, find_resolution(&gui->connection),
                  choose_resolution);
    else if (input.type == INPUT_RESET)
        choose_resolution(gui, region, 0);
}

static void toggle_advanced(Gui *gui, const HitRegion *, Input input)
{
    VoiceViewState *state = gui->state;
    state->shows_advanced ^= input.type == INPUT_PRESS;
}

static void draw_detection(Gui *gui, cairo_t *cr, Box box)
{
    box = draw_card(cr, box);
    Box upper = cut_top(&box, CONTROL_ROW_HEIGHT);
    draw_port_cell(gui, cr, &upper, 0.5, PORT_DETECTOR);
    draw_port_cell(gui, cr, &upper, 1, PORT_THRESHOLD);
    draw_model_control(gui, cr, draw_cell_caption(cr, &box, 1, "Model file"));
}

static void draw_explanation(Gui *gui, cairo_t *cr, Box box)
{
    box = draw_card(cr, box);
    Box upper = cut_top(&box, CONTROL_ROW_HEIGHT);
    const int resolution = find_resolution(&gui->connection);
    const HitRegion menu = {draw_cell_caption(cr, &upper, 1, "Resolution"), "Resolution",
                            "The number of blocks in time and frequency. Detailed locates the voice more precisely.",
                            .handle_input = handle_resolution_input};
    draw_menu_field(gui, cr, menu, resolution < 0 ? "Custom" : resolution_labels[resolution]);
    const HitRegion toggle = {draw_cell_caption(cr, &box, 1, "LIME parameters"), "Advanced",
                              "Shows or hides the explanation's parameters.", .handle_input = toggle_advanced};
    draw_button(gui, cr, toggle, ((const VoiceViewState *)gui->state)->shows_advanced);
}

static void draw_monitoring(Gui *gui, cairo_t *cr, Box box)
{
    box = draw_card(cr, box);
    Box upper = cut_top(&box, CONTROL_ROW_HEIGHT);
    draw_port_cell(gui, cr, &upper, 0.36, PORT_LISTEN);
    draw_port_cell(gui, cr, &upper, 0.56, PORT_MIDI_TIMING);
    draw_port_cell(gui, cr, &upper, 1, PORT_WRITE_LOG);
    draw_label_control(gui, cr, draw_cell_caption(cr, &box, 0.36, "Log label"));
    draw_log_directory_control(gui, cr, draw_cell_caption(cr, &box, 1, "Log directory"));
}

static void draw_advanced(Gui *gui, cairo_t *cr, Box box)
{
    Box row = draw_card(cr, box);
    draw_port_cell(gui, cr, &row, 0.14, PORT_KIND);
    draw_grid_control(gui, cr, draw_cell_caption(cr, &row, 0.1, "Grid"));
    draw_port_cell(gui, cr, &row, 0.11, PORT_SAMPLES);
    draw_port_cell(gui, cr, &row, 0.155, PORT_TOP);
    draw_port_cell(gui, cr, &row, 0.16, PORT_EXPLAIN_EVERY);
    draw_port_cell(gui, cr, &row, 0.3, PORT_FILL);
    draw_port_cell(gui, cr, &row, 0.33, PORT_SAMPLER);
    draw_port_cell(gui, cr, &row, 0.63, PORT_SELECTION);
    draw_port_cell(gui, cr, &row, 1, PORT_SEED);
}

double get_voice_controls_height(const Gui *gui)
{
    const VoiceViewState *state = gui->state;
    return get_card_height(2) + (state->shows_advanced ? GAP + get_card_height(1) : 0);
}

void draw_voice_controls(Gui *gui, cairo_t *cr, Box box)
{
    if (!is_exposed(cr, box))
        return;
    // The main cards stay at the bottom, so that the Advanced button does not move when it is clicked.
    Box cards = cut_bottom(&box, get_card_height(2));
    draw_detection(gui, cr, cut_left(&cards, 0.22 * box.width));
    draw_explanation(gui, cr, cut_left(&cards, 0.175 * box.width));
    draw_monitoring(gui, cr, cut_left(&cards, 0.335 * box.width));
    draw_totals(gui, cr, cards);
    if (((const VoiceViewState *)gui->state)->shows_advanced)
        draw_advanced(gui, cr, cut_top(&box, get_card_height(1)));
}
