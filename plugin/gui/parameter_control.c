// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/parameter_control.h"

#include <string.h>

#include "plugin/gui/file_chooser.h"
#include "plugin/gui/widgets.h"

/// The first stands for the kind's own grid.
static const char *const grids[] = {"Default", "3x2", "4x4", "6x4", "8x4", "6x8", "8x8", "12x8", "12x9"};
constexpr int GRID_COUNT = sizeof grids / sizeof *grids;

static void choose_grid(Gui *gui, const HitRegion *, int choice)
{
    connection_set_parameter(&gui->connection, PARAMETER_GRID, choice ? grids[choice] : "");
}

static void reset_parameter(Gui *gui, const HitRegion *region, Input input)
{
    if (input.type == INPUT_PRESS || input.type == INPUT_RESET)
        connection_set_parameter(&gui->connection, region->index, "");
}

static void handle_parameter_input(Gui *gui, const HitRegion *region, Input input)
{
    const Connection *connection = &gui->connection;
    const char *value = connection->parameters[region->index];
    if (input.type == INPUT_RESET)
        reset_parameter(gui, region, input);
    if (input.type != INPUT_PRESS)
        return;
    if (region->index == PARAMETER_GRID) {
        int current = value[0] ? GRID_COUNT - 1 : 0;
        while (value[0] && current >= 0 && strcmp(grids[current], value) != 0)
            --current;
        open_menu(gui, region, grids, GRID_COUNT, current, choose_grid);
    } else if (region->index == PARAMETER_LOG_DIRECTORY) {
        open_file_chooser(gui, PARAMETER_LOG_DIRECTORY, connection->status[STATUS_LOG_DIRECTORY]);
    } else if (!connection_request_file(connection, PARAMETER_MODEL)) {
        open_file_chooser(gui, PARAMETER_MODEL, value);
    }
}

static void draw_path(Gui *gui, cairo_t *cr, HitRegion region, const char *text, const char *reset_help)
{
    if (gui->connection.parameters[region.index][0]) {
        const Box box = cut_right(&region.box, FIELD_HEIGHT);
        draw_button(gui, cr, (HitRegion){box, "×", reset_help, reset_parameter, .index = region.index}, false);
        cut_right(&region.box, 2);
    }
    draw_field(gui, cr, region, false);
    draw_text(cr, box_inset(region.box, 7, 0), (TextStyle){.size = 11.5, .keep_end = true}, "%s", text);
}

void draw_model_control(Gui *gui, cairo_t *cr, Box box)
{
    const char *path = gui->connection.parameters[PARAMETER_MODEL], *slash = strrchr(path, '/');
    const HitRegion region = {box, "Model file", "Loads a model of your own, in place of the built-in one.",
                              handle_parameter_input, .index = PARAMETER_MODEL};
    draw_path(gui, cr, region,
              slash     ? slash + 1
              : path[0] ? path
                        : "Built-in model",
              "Goes back to the built-in model.");
}

void draw_log_directory_control(Gui *gui, cairo_t *cr, Box box)
{
    const HitRegion region = {box, "Log directory", "Where logs, labels and markers are written. Click to change it.",
                              handle_parameter_input, .index = PARAMETER_LOG_DIRECTORY};
    draw_path(gui, cr, region, gui->connection.status[STATUS_LOG_DIRECTORY], "Goes back to the default directory.");
}

void draw_grid_control(Gui *gui, cairo_t *cr, Box box)
{
    const char *grid = gui->connection.parameters[PARAMETER_GRID];
    const HitRegion region = {
        box, "Grid", "Blocks in time by blocks in frequency, in place of the kind's own. Fine grids cost more.",
        handle_parameter_input, .index = PARAMETER_GRID};
    draw_menu_field(gui, cr, region, grid[0] ? grid : grids[0]);
}

/// Hosts do not pass key presses reliably, so the label is chosen from a list. The track's name follows these.
static const char *const common_labels[] = {"None", "Mix", "Lead vocal", "Backing vocals", "Dialogue"};
constexpr int COMMON_LABEL_COUNT = sizeof common_labels / sizeof *common_labels;

static void choose_label(Gui *gui, const HitRegion *, int choice)
{
    const char *label = choice < COMMON_LABEL_COUNT ? common_labels[choice] : gui->track_name;
    connection_set_parameter(&gui->connection, PARAMETER_LABEL, choice ? label : "");
}

static void handle_label_input(Gui *gui, const HitRegion *region, Input input)
{
    const char *labels[COMMON_LABEL_COUNT + 1] = {[COMMON_LABEL_COUNT] = gui->track_name};
    memcpy((void *)labels, (const void *)common_labels, sizeof common_labels);
    if (input.type == INPUT_PRESS)
        open_menu(gui, region, labels, COMMON_LABEL_COUNT + (gui->track_name[0] != '\0'), -1, choose_label);
    else
        reset_parameter(gui, region, input);
}

void draw_label_control(Gui *gui, cairo_t *cr, Box box)
{
    const char *label = gui->connection.parameters[PARAMETER_LABEL];
    const HitRegion region = {box, "Log label",
                              "Appended to the names of log files. In Ardour, the list ends with the track's name.",
                              handle_label_input, .index = PARAMETER_LABEL};
    draw_menu_field(gui, cr, region, label[0] ? label : common_labels[0]);
}
