// SPDX-License-Identifier: GPL-3.0-or-later
// The ducker's view: the gain reduction and its reason, a plot of the last seconds, and the controls.
#include <math.h>

#include "plugin/gui/frame.h"
#include "plugin/gui/port_control.h"
#include "plugin/gui/widgets.h"
#include "plugin/lv2/colours.h"

constexpr int POINTS_PER_SECOND = 20;
constexpr int PLOT_SECONDS = 8;
constexpr int POINT_COUNT = PLOT_SECONDS * POINTS_PER_SECOND;
constexpr double AXIS_WIDTH = 46;

typedef struct {
    float reduction_db, probability;
} PlotPoint;

typedef struct {
    PlotPoint points[POINT_COUNT]; ///< The oldest first.
    double seconds_since_point;
} DuckViewState;

static void advance(Gui *gui, double seconds)
{
    DuckViewState *state = gui->state;
    const float *values = gui->connection.values;
    const PlotPoint newest = {values[PORT_DUCK_REDUCTION], values[PORT_DUCK_PROBABILITY]};
    state->seconds_since_point = fmin(state->seconds_since_point + seconds, PLOT_SECONDS);
    while (state->seconds_since_point >= 1.0 / POINTS_PER_SECOND) {
        state->seconds_since_point -= 1.0 / POINTS_PER_SECOND;
        for (int index = 0; index < POINT_COUNT; ++index) {
            const PlotPoint next = index + 1 < POINT_COUNT ? state->points[index + 1] : newest;
            PlotPoint *point = &state->points[index];
            gui->all_damaged |= point->reduction_db != next.reduction_db || point->probability != next.probability;
            *point = next;
        }
    }
}

static double get_point_x(Box box, int index)
{
    return box.x + box.width * index / (POINT_COUNT - 1);
}

static void draw_plot(Gui *gui, cairo_t *cr, Box box)
{
    const DuckViewState *state = gui->state;
    const float *values = gui->connection.values;
    Box legend = cut_top(&box, 22);
    cut_left(&legend, AXIS_WIDTH);
    draw_legend_entry(cr, &legend, GAIN_REDUCTION_COLOUR, "Gain reduction");
    draw_legend_line(cr, &legend, LIME_COLOUR, "Probability");
    draw_legend_line(cr, &legend, FAINT_COLOUR, "Threshold");

    const float range_db = 6 * (floorf(values[PORT_DUCK_DEPTH] / 6) + 1);
    Box axis = box_inset(cut_left(&box, AXIS_WIDTH), 2, 0);
    draw_text(cr, cut_top(&axis, 14), RIGHT_CAPTION, "0 dB");
    draw_text(cr, cut_bottom(&axis, 14), RIGHT_CAPTION, "−%d", (int)range_db);
    gui_add_region(gui, (HitRegion){.box = box, .name = "Plot", .help = "The last 8 seconds."});
    fill_box(cr, box, PLOT_COLOUR, 1);
    clip_to(cr, box);
    cairo_move_to(cr, box.x, box.y);
    for (int index = 0; index < POINT_COUNT; ++index)
        cairo_line_to(cr, get_point_x(box, index), box.y + box.height * state->points[index].reduction_db / range_db);
    cairo_line_to(cr, box.x + box.width, box.y);
    set_colour(cr, GAIN_REDUCTION_COLOUR, 1);
    cairo_fill(cr);

    box = box_inset(box, 0, 2);
    fill_box(cr, (Box){box.x, box.y + box.height * (1 - values[PORT_DUCK_THRESHOLD]), box.width, 1}, FAINT_COLOUR, 0.8);
    for (int index = 0; index < POINT_COUNT; ++index)
        cairo_line_to(cr, get_point_x(box, index), box.y + box.height * (1 - state->points[index].probability));
    cairo_set_line_width(cr, 1.6);
    set_colour(cr, LIME_COLOUR, 1);
    cairo_stroke(cr);
    cairo_restore(cr);
}

/// Returns the cause of the current gain, to be followed by the name of the key input.
static const char *describe_reason(const float *values)
{
    const bool needs_speech = values[PORT_DUCK_TRIGGER] == TRIGGER_SPEECH;
    switch ((DuckReason)values[PORT_DUCK_REASON]) {
    case REASON_SINGING:
        return "Singing in";
    case REASON_SPEECH:
        return "Speech in";
    case REASON_HOLDING:
        return "Holding after a voice in";
    case REASON_IGNORED_VOICE:
        return needs_speech ? "Ignoring singing in" : "Ignoring speech in";
    case REASON_ANALYSIS_LATE:
        return "Late analysis of";
    case REASON_BYPASSED:
        return "Bypassed: not analysing";
    default:
        return "No voice in";
    }
}

static void draw_reason(Gui *gui, cairo_t *cr, Box row)
{
    const float *values = gui->connection.values;
    const float reduction_db = values[PORT_DUCK_REDUCTION];
    const bool is_reducing = reduction_db >= 0.05F;
    draw_text(cr, cut_left(&row, 92),
              (TextStyle){.size = 16, .colour = is_reducing ? GAIN_REDUCTION_COLOUR : FAINT_COLOUR, .bold = true},
              "%s dB", format_decimal(-reduction_db, 1).text);
    draw_text(cr, row, (TextStyle){.size = 13}, "%s the %s", describe_reason(values),
              values[PORT_DUCK_USES_SIDECHAIN] > 0 ? "side chain" : "main input");
}

static void draw_controls(Gui *gui, cairo_t *cr, Box box)
{
    box = draw_card(cr, box);
    Box upper = cut_top(&box, CONTROL_ROW_HEIGHT);
    for (uint32_t port = PORT_DUCK_MODE; port <= PORT_DUCK_KEY; ++port)
        draw_port_cell(gui, cr, &upper, port == PORT_DUCK_KEY ? 1 : 1 / (PORT_DUCK_KEY + 1.5 - port), port);
    for (uint32_t port = PORT_DUCK_DEPTH; port <= PORT_DUCK_THRESHOLD; ++port)
        draw_port_cell(gui, cr, &box, 1.0 / (PORT_DUCK_THRESHOLD + 1 - port), port);
}

static void draw(Gui *gui, cairo_t *cr, Box box)
{
    draw_reason(gui, cr, draw_header(gui, cr, cut_top(&box, HEADER_HEIGHT)));
    const Box footer = cut_bottom(&box, FOOTER_HEIGHT);
    draw_controls(gui, cr, box_inset(cut_bottom(&box, get_card_height(2)), GAP, 0));
    cut_bottom(&box, 10);
    cut_right(&box, 12);
    draw_plot(gui, cr, box);
    const float *values = gui->connection.values;
    const bool lacks_look_ahead = values[PORT_DUCK_USES_LIVE_TRIGGER] > 0 && values[PORT_DUCK_TIMING] == TIMING_ALIGNED;
    char status[128];
    (void)snprintf(status, sizeof status, "%s   ·   Latency: %d samples",
                   lacks_look_ahead                           ? "Live trigger: Ardour's side chain has no look-ahead"
                   : values[PORT_DUCK_MODE] == DUCK_MODE_GATE ? "Lowers the signal without voice"
                                                              : "Lowers the signal during voice",
                   (int)values[PORT_DUCK_LATENCY]);
    draw_footer(gui, cr, footer, status);
}

const View duck_view = {
    .ports = &duck_ports,
    .width = 620,
    .height = 310,
    .min_width = 580,
    .min_height = 250,
    .state_size = sizeof(DuckViewState),
    .redrawing_meters = (const uint32_t[]){PORT_DUCK_REASON, PORT_DUCK_USES_SIDECHAIN, PORT_DUCK_USES_LIVE_TRIGGER,
                                           PORT_DUCK_LATENCY, NO_PORT},
    .draw = draw,
    .advance = advance,
};
