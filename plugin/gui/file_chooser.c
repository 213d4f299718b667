// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/file_chooser.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "plugin/gui/widgets.h"

constexpr int MAX_ENTRIES = 4096;
constexpr int VISIBLE_ROWS = 12;
constexpr double ROW_HEIGHT = 22;
constexpr double BUTTON_WIDTH = 72;

typedef struct {
    char name[NAME_MAX + 1];
    bool is_directory;
} Entry;

typedef struct {
    Parameter parameter;
    char directory[PARAMETER_CAPACITY]; ///< With no slash at its end, so the root is empty.
    const char *notice;
    int count, first_visible;
    Entry entries[MAX_ENTRIES];
} FileChooser;

static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    return a->is_directory != b->is_directory ? b->is_directory - a->is_directory : strcasecmp(a->name, b->name);
}

static bool is_model_name(const char *name)
{
    const char *extension = strrchr(name, '.');
    return extension && strcasecmp(extension, ".safetensors") == 0;
}

/// If the directory cannot be read, the chooser is unchanged.
static bool enter_directory(FileChooser *chooser, const char *directory)
{
    DIR *stream = opendir(directory[0] ? directory : "/");
    chooser->notice = stream ? "" : "That directory cannot be read.";
    if (!stream)
        return false;
    (void)snprintf(chooser->directory, sizeof chooser->directory, "%s", strcmp(directory, "/") == 0 ? "" : directory);
    chooser->count = chooser->first_visible = 0;
    const int descriptor = dirfd(stream);
    for (const struct dirent *found; descriptor >= 0 && chooser->count < MAX_ENTRIES && (found = readdir(stream));) {
        struct stat status;
        if (found->d_name[0] == '.' || fstatat(descriptor, found->d_name, &status, 0) != 0)
            continue;
        Entry *entry = &chooser->entries[chooser->count];
        entry->is_directory = S_ISDIR(status.st_mode);
        (void)snprintf(entry->name, sizeof entry->name, "%s", found->d_name);
        chooser->count += entry->is_directory || (chooser->parameter == PARAMETER_MODEL && is_model_name(entry->name));
    }
    closedir(stream);
    if (chooser->count == MAX_ENTRIES)
        chooser->notice = "Too many entries to list them all.";
    qsort(chooser->entries, chooser->count, sizeof *chooser->entries, compare_entries);
    return true;
}

/// Enters the nearest directory above `path` that can be read.
static void enter_parent_directory(FileChooser *chooser, const char *path)
{
    char directory[PARAMETER_CAPACITY];
    (void)snprintf(directory, sizeof directory, "%s", path);
    for (char *slash; (slash = strrchr(directory, '/'));) {
        *slash = '\0';
        if (enter_directory(chooser, directory))
            return;
    }
}

static const char *get_home_directory(void)
{
    const char *home = getenv("HOME");
    return home ? home : "";
}

static void accept_path(Gui *gui, const char *path)
{
    const FileChooser *chooser = gui->overlay.state;
    connection_set_parameter(&gui->connection, chooser->parameter, path[0] ? path : "/");
    gui_show_overlay(gui, (Overlay){});
}

static void scroll_to(FileChooser *chooser, double first)
{
    chooser->first_visible = (int)fmax(0, fmin(round(first), chooser->count - VISIBLE_ROWS));
}

static void handle_list_input(Gui *gui, const HitRegion *, Input input)
{
    FileChooser *chooser = gui->overlay.state;
    if (input.type == INPUT_SCROLL)
        scroll_to(chooser, chooser->first_visible - 3 * input.notches);
}

static void handle_entry_input(Gui *gui, const HitRegion *region, Input input)
{
    FileChooser *chooser = gui->overlay.state;
    handle_list_input(gui, region, input);
    if (input.type != INPUT_PRESS || region->index >= chooser->count)
        return;
    const Entry *entry = &chooser->entries[region->index];
    char path[PARAMETER_CAPACITY];
    if (snprintf(path, sizeof path, "%s/%s", chooser->directory, entry->name) >= (int)sizeof path)
        chooser->notice = "That path is too long.";
    else if (entry->is_directory)
        enter_directory(chooser, path);
    else
        accept_path(gui, path);
}

static void handle_scrollbar_input(Gui *gui, const HitRegion *region, Input input)
{
    FileChooser *chooser = gui->overlay.state;
    if (input.type == INPUT_PRESS || input.type == INPUT_DRAG)
        scroll_to(chooser, (input.y - region->box.y) / region->box.height * chooser->count - VISIBLE_ROWS / 2.0);
}

enum { BUTTON_UP, BUTTON_HOME, BUTTON_CANCEL, BUTTON_CHOOSE };

static void handle_button_input(Gui *gui, const HitRegion *region, Input input)
{
    FileChooser *chooser = gui->overlay.state;
    if (input.type != INPUT_PRESS)
        return;
    if (region->index == BUTTON_UP)
        enter_parent_directory(chooser, chooser->directory);
    else if (region->index == BUTTON_HOME)
        enter_directory(chooser, get_home_directory());
    else if (region->index == BUTTON_CHOOSE)
        accept_path(gui, chooser->directory);
    else
        gui_show_overlay(gui, (Overlay){});
}

static void draw_row_button(Gui *gui, cairo_t *cr, Box *row, double width, const char *name, int button)
{
    draw_button(gui, cr, (HitRegion){cut_right(row, width), name, .handle_input = handle_button_input, .index = button},
                button == BUTTON_CHOOSE);
    cut_right(row, GAP);
}

static void draw_list(Gui *gui, cairo_t *cr, const FileChooser *chooser, Box box)
{
    fill_rounded(cr, box, WINDOW_COLOUR, 1);
    if (chooser->count == 0)
        draw_text(cr, box, CENTRED_CAPTION, "%s",
                  chooser->parameter == PARAMETER_MODEL ? "No directories or .safetensors files here"
                                                        : "No directories here");
    if (chooser->count > VISIBLE_ROWS) {
        const Box bar = cut_right(&box, 14);
        gui_add_region(gui, (HitRegion){bar, "Scrollbar", .handle_input = handle_scrollbar_input});
        const double row = bar.height / chooser->count;
        const Box thumb = {bar.x + 3, bar.y + row * chooser->first_visible, 8, fmax(12, row * VISIBLE_ROWS)};
        fill_rounded(cr, box_clamp_to(thumb, bar), FAINT_COLOUR, 1);
    }
    for (size_t i = chooser->first_visible; i < MAX_ENTRIES && (int)i < chooser->count && box.height > ROW_HEIGHT / 2;
         ++i) {
        const Entry *entry = &chooser->entries[i];
        const Box row = cut_top(&box, ROW_HEIGHT);
        if (gui_add_region(gui, (HitRegion){row, entry->name, .handle_input = handle_entry_input, .index = (int)i}))
            fill_rounded(cr, row, HOVER_COLOUR, 1);
        draw_text(cr, box_inset(row, GAP, 0), (TextStyle){.colour = entry->is_directory ? TEXT_COLOUR : LIME_COLOUR},
                  "%s%s", entry->name, entry->is_directory ? "/" : "");
    }
}

static void draw_file_chooser(Gui *gui, cairo_t *cr)
{
    const FileChooser *chooser = gui->overlay.state;
    const bool selects_directory = chooser->parameter == PARAMETER_LOG_DIRECTORY;
    constexpr double width = 560;
    constexpr double height = VISIBLE_ROWS * ROW_HEIGHT + 3 * FIELD_HEIGHT + 7 * GAP;
    const Box dialog = box_inset(gui->bounds, (gui->bounds.width - width) / 2, (gui->bounds.height - height) / 2);
    fill_box(cr, gui->bounds, 0, 0.6);
    fill_rounded(cr, box_inset(dialog, -1, -1), LINE_COLOUR, 1);
    fill_rounded(cr, dialog, CARD_COLOUR, 1);
    gui_add_region(gui, (HitRegion){dialog, "Dialog", .handle_input = handle_list_input});

    Box box = box_inset(dialog, 2 * GAP, 1.5 * GAP);
    draw_text(cr, cut_top(&box, FIELD_HEIGHT), (TextStyle){.size = 14, .bold = true}, "%s",
              selects_directory ? "Choose the directory for logs" : "Choose a model file");
    cut_top(&box, GAP);
    Box row = cut_top(&box, FIELD_HEIGHT);
    draw_row_button(gui, cr, &row, BUTTON_WIDTH, "Home", BUTTON_HOME);
    draw_row_button(gui, cr, &row, BUTTON_WIDTH, "Up", BUTTON_UP);
    draw_text(cr, row, (TextStyle){.keep_end = true}, "%s/", chooser->directory);
    cut_top(&box, GAP);
    draw_list(gui, cr, chooser, cut_top(&box, VISIBLE_ROWS * ROW_HEIGHT));

    row = cut_bottom(&box, FIELD_HEIGHT);
    if (selects_directory)
        draw_row_button(gui, cr, &row, 2 * BUTTON_WIDTH, "Use this directory", BUTTON_CHOOSE);
    draw_row_button(gui, cr, &row, BUTTON_WIDTH, "Cancel", BUTTON_CANCEL);
    draw_text(cr, row, (TextStyle){.colour = WARNING_COLOUR}, "%s", chooser->notice);
}

void open_file_chooser(Gui *gui, Parameter parameter, const char *start)
{
    FileChooser *chooser = calloc(1, sizeof *chooser);
    if (!chooser)
        return;
    chooser->parameter = parameter;
    if (start[0] != '/')
        start = get_home_directory();
    if (!enter_directory(chooser, start))
        enter_parent_directory(chooser, start);
    gui_show_overlay(gui, (Overlay){.draw = draw_file_chooser, .state = chooser});
}
