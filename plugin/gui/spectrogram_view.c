// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/spectrogram_view.h"

#include <math.h>

#include "plugin/gui/plot.h"
#include "plugin/gui/voice_state.h"
#include "plugin/gui/widgets.h"

constexpr double LEGEND_HEIGHT = 24;
constexpr double REGION_HEIGHT = 6;
constexpr double TIME_AXIS_HEIGHT = 20;
constexpr double OVERVIEW_HEIGHT = 32;

static Plot get_main_plot(const History *history, Box box)
{
    return (Plot){box, history->right_edge - history_get_span(history), history_get_span(history)};
}

static Plot get_overview_plot(const History *history, Box box)
{
    const double end = history->frozen ? (double)history_get_buffer(history)->end : history->right_edge;
    return (Plot){box, end - HISTORY_STEPS, HISTORY_STEPS};
}

enum { MAIN_PLOT, OVERVIEW_PLOT };

static void handle_plot_input(Gui *gui, const HitRegion *region, Input input)
{
    History *history = get_history(gui);
    const Plot plot = (region->index == MAIN_PLOT ? get_main_plot : get_overview_plot)(history, region->box);
    const double x = fmin(fmax(input.x, plot.box.x), plot.box.x + plot.box.width);
    if (input.type == INPUT_PRESS || input.type == INPUT_DRAG)
        history_select(history, plot_get_step_position(plot, x));
    else if (input.type == INPUT_SCROLL)
        history_zoom(history, input.notches);
    else if (input.type == INPUT_RESET)
        history_freeze(history, false);
}

static void draw_legend(cairo_t *cr, Box row)
{
    if (!is_exposed(cr, row))
        return;
    draw_legend_entry(cr, &row, SUPPORTING_COLOUR, "Supports voice");
    draw_legend_entry(cr, &row, OPPOSING_COLOUR, "Opposes voice");
    draw_legend_entry(cr, &row, VOICE_COLOUR, "Singing");
    draw_legend_entry(cr, &row, SPEECH_COLOUR, "Speech");
    draw_legend_line(cr, &row, LIME_COLOUR, "Probability");
    draw_legend_line(cr, &row, FAINT_COLOUR, "Threshold");
}

static bool has_voice(const SpectrogramBuffer *buffer, int64_t step)
{
    return spectrogram_get_step(buffer, step) && spectrogram_get_step(buffer, step)->voice;
}

static void draw_voice_regions(cairo_t *cr, Plot plot, const SpectrogramBuffer *buffer, double alpha)
{
    int64_t step = (int64_t)floor(plot.left);
    while (has_voice(buffer, step - 1)) // A region's type depends on its part outside the plot too.
        --step;
    clip_to(cr, plot.box);
    for (; (double)step < plot.left + plot.span; ++step) {
        const int64_t first = step;
        float speech_sum = 0;
        for (; has_voice(buffer, step); ++step)
            speech_sum += spectrogram_get_step(buffer, step)->speech;
        if (step == first)
            continue;
        const VoxlimeRegion region = {.speech = speech_sum / (float)(step - first)};
        const double left = plot_get_x(plot, (double)first);
        fill_box(cr, (Box){left, plot.box.y, plot_get_x(plot, (double)step) - left, plot.box.height},
                 voxlime_region_get_type(&region) == VOXLIME_SPEECH ? SPEECH_COLOUR : VOICE_COLOUR, alpha);
    }
    cairo_restore(cr);
}

static double get_probability_y(Box box, double probability)
{
    return box.y + 3 + (box.height - 6) * (1 - probability);
}

static void draw_curve(cairo_t *cr, Plot plot, const SpectrogramBuffer *buffer)
{
    clip_to(cr, plot.box);
    bool joined = false;
    for (int64_t step = (int64_t)floor(plot.left) - 1; (double)step < plot.left + plot.span + 1; ++step) {
        const SpectrogramStep *point = spectrogram_get_step(buffer, step);
        const bool decided = point && point->has_decision;
        if (decided)
            (joined && !point->starts_pass ? cairo_line_to : cairo_move_to)(
                cr, plot_get_x(plot, (double)step + 0.5), get_probability_y(plot.box, point->probability));
        joined = decided;
    }
    cairo_set_line_width(cr, 1.6);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_BEVEL);
    set_colour(cr, LIME_COLOUR, 1);
    cairo_stroke(cr);
    cairo_restore(cr);
}

static void draw_probability(cairo_t *cr, Plot plot, const SpectrogramBuffer *buffer, double threshold)
{
    fill_box(cr, plot.box, PLOT_COLOUR, 1);
    draw_voice_regions(cr, (Plot){cut_top(&plot.box, REGION_HEIGHT), plot.left, plot.span}, buffer, 1);
    draw_voice_regions(cr, plot, buffer, 0.1);
    const Box box = plot.box;
    const double threshold_y = get_probability_y(box, threshold);
    fill_box(cr, (Box){box.x, threshold_y, box.width, 1}, FAINT_COLOUR, 0.6);
    draw_curve(cr, plot, buffer);
    for (int whole = 0; whole <= 1; ++whole)
        draw_text(cr, (Box){box.x - AXIS_WIDTH, get_probability_y(box, whole) - 7, AXIS_WIDTH - 5, 14}, RIGHT_CAPTION,
                  "%d%%", 100 * whole);
}

/// Labels the timeline's seconds, and marks each jump with a line that rises to `top`.
static void draw_time_axis(cairo_t *cr, Plot plot, const SpectrogramBuffer *buffer, double top)
{
    constexpr double label_width = 48;
    const double min_interval = plot.span * VOXLIME_DECISION_SECONDS * label_width / plot.box.width;
    const double interval = min_interval <= 1 ? 1 : min_interval <= 2 ? 2 : 5;
    double free_from = -INFINITY;
    clip_to(cr, (Box){plot.box.x, top, plot.box.width, plot.box.y + plot.box.height - top});
    for (int64_t step = (int64_t)floor(plot.left); (double)step < plot.left + plot.span; ++step) {
        const Moment moment = {step, spectrogram_get_step(buffer, step), nullptr};
        if (!moment.decision)
            continue;
        if (moment.decision->starts_pass && step > 0)
            fill_box(cr, (Box){plot_get_x(plot, (double)step), top, 1, plot.box.y - top}, WARNING_COLOUR, 0.8);
        const double start = ((double)moment.decision->decision - 0.5) * VOXLIME_DECISION_SECONDS;
        const double tick = ceil(start / interval) * interval,
                     x = plot_get_x(plot, moment_get_step_position(moment, tick));
        if (tick >= start + VOXLIME_DECISION_SECONDS || x < free_from)
            continue;
        free_from = x + 0.8 * label_width;
        fill_box(cr, (Box){x, plot.box.y, 1, 4}, FAINT_COLOUR, 1);
        draw_text(cr, (Box){x - label_width, plot.box.y + 4, 2 * label_width, 14}, CENTRED_CAPTION, "%s",
                  format_clock(tick, false).text);
    }
    cairo_restore(cr);
}

static void draw_cursor(cairo_t *cr, Plot plot, Moment moment)
{
    const Box line = {plot_get_x(plot, (double)moment.step + 0.5), plot.box.y, 1, plot.box.height};
    if (moment.decision && box_contains(plot.box, line.x, line.y))
        fill_box(cr, line, TEXT_COLOUR, 0.8);
}

static void draw_overview(Gui *gui, cairo_t *cr, Box box, History *history, Plot shown)
{
    const Plot plot = get_overview_plot(history, box);
    gui_add_region(gui, (HitRegion){box, "Overview", "The last 30 seconds. Click or drag to inspect any moment.",
                                    handle_plot_input, .index = OVERVIEW_PLOT});
    draw_text(cr, (Box){box.x - AXIS_WIDTH, box.y, AXIS_WIDTH - 7, box.height}, RIGHT_CAPTION, "30 s");
    if (!is_exposed(cr, box))
        return;
    draw_spectrogram(cr, plot, history);
    draw_voice_regions(cr, (Plot){{box.x, box.y, box.width, 3}, plot.left, plot.span}, history_get_buffer(history), 1);
    const double left = plot_get_x(plot, shown.left);
    outline_box(cr, (Box){left, box.y, plot_get_x(plot, shown.left + shown.span) - left, box.height}, 1, LIME_COLOUR,
                1);
    if (history->frozen)
        draw_cursor(cr, plot, history_get_moment(history));
}

static void draw_explained_window(cairo_t *cr, Plot plot, Moment moment)
{
    clip_to(cr, plot.box);
    outline_box(cr, get_window_box(plot, moment), 1, TEXT_COLOUR, 0.55);
    cairo_restore(cr);
    draw_ranked_blocks(cr, plot, moment);
}

Box get_scrolling_box(Box box)
{
    cut_left(&box, AXIS_WIDTH);
    cut_top(&box, LEGEND_HEIGHT);
    cut_bottom(&box, OVERVIEW_HEIGHT);
    return box;
}

void draw_spectrogram_view(Gui *gui, cairo_t *cr, Box box, History *history)
{
    const SpectrogramBuffer *buffer = history_get_buffer(history);
    const Moment moment = history_get_moment(history);
    Box rest = get_scrolling_box(box);
    const Box moving = rest;
    draw_legend(cr, (Box){rest.x, box.y, rest.width, LEGEND_HEIGHT});
    const Plot axis = get_main_plot(history, cut_bottom(&rest, TIME_AXIS_HEIGHT));
    gui_add_region(gui, (HitRegion){rest, "Spectrogram",
                                    "Click to freeze and inspect a moment; right-click to go live. The wheel zooms.",
                                    handle_plot_input, .index = MAIN_PLOT, .follows_pointer = true});
    const Plot graph = get_main_plot(history, cut_bottom(&rest, fmin(fmax(rest.height / 4.5, 52), 130)));
    cut_bottom(&rest, 4);
    const Plot spectrogram = get_main_plot(history, rest);

    draw_spectrogram(cr, spectrogram, history);
    draw_hertz_axis(cr, spectrogram);
    draw_probability(cr, graph, buffer, gui->connection.values[PORT_THRESHOLD]);
    draw_time_axis(cr, axis, buffer, rest.y);
    draw_cursor(cr, graph, moment);
    draw_overview(gui, cr, (Box){moving.x, moving.y + moving.height, moving.width, OVERVIEW_HEIGHT}, history, axis);
    if (moment.explanation) {
        draw_explained_window(cr, spectrogram, moment);
        draw_hovered_block(gui, cr, spectrogram, moment, rest);
    }
}
