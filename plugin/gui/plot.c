// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/plot.h"

#include <math.h>

#include "plugin/gui/widgets.h"

double plot_get_x(Plot plot, double step_position)
{
    return plot.box.x + (step_position - plot.left) / plot.span * plot.box.width;
}

static double plot_get_y(Plot plot, double hertz)
{
    return plot.box.y + plot.box.height * (1 - voxlime_band_at_hz(hertz) / VOXLIME_BANDS);
}

double plot_get_step_position(Plot plot, double x)
{
    return plot.left + (x - plot.box.x) / plot.box.width * plot.span;
}

double moment_get_step_position(Moment moment, double seconds)
{
    return (double)(moment.step - moment.decision->decision) + 0.5 + seconds / VOXLIME_DECISION_SECONDS;
}

void draw_spectrogram(cairo_t *cr, Plot plot, History *history)
{
    if (!is_exposed(cr, plot.box))
        return;
    clip_to(cr, plot.box);
    if (plot.left < 0 || plot.left + plot.span > (double)history_get_buffer(history)->end)
        fill_box(cr, plot.box, PLOT_COLOUR, 1);
    cairo_translate(cr, plot.box.x, plot.box.y);
    history_paint(history, cr, plot.left, plot.box.width / plot.span, plot.box.height);
    cairo_restore(cr);
}

void draw_hertz_axis(cairo_t *cr, Plot plot)
{
    static const int ticks[] = {100, 250, 500, 1000, 2000, 4000, 6000};
    constexpr double line = 14;
    const Box margin = {plot.box.x - AXIS_WIDTH, plot.box.y, AXIS_WIDTH - 7, line};
    if (!is_exposed(cr, margin))
        return;
    draw_text(cr, margin, RIGHT_CAPTION, "Hz");
    double free_above = INFINITY;
    for (size_t i = 0; i < sizeof ticks / sizeof *ticks; ++i) {
        const double y = plot_get_y(plot, ticks[i]);
        if (y > free_above || y < plot.box.y + 1.4 * line)
            continue;
        free_above = y - line;
        fill_box(cr, (Box){plot.box.x - 4, y, 4, 1}, FAINT_COLOUR, 1);
        draw_text(cr, (Box){margin.x, y - line / 2, margin.width, line}, RIGHT_CAPTION, "%d", ticks[i]);
    }
}

static Box compute_box(Plot plot, Moment moment, double start, double end, double low, double high)
{
    const double left = plot_get_x(plot, moment_get_step_position(moment, start)), top = plot_get_y(plot, high);
    return (Box){left, top, plot_get_x(plot, moment_get_step_position(moment, end)) - left,
                 plot_get_y(plot, low) - top};
}

Box get_window_box(Plot plot, Moment moment)
{
    const VoxlimeEdges *edges = &moment.explanation->explanation.edges;
    return compute_box(plot, moment, edges->seconds[0], edges->seconds[edges->time_blocks], 0, INFINITY);
}

Box get_block_box(Plot plot, Moment moment, uint32_t component)
{
    const VoxlimeEdges *edges = &moment.explanation->explanation.edges;
    const double *seconds = &edges->seconds[component / edges->band_blocks];
    const float *hertz = &edges->hertz[component % edges->band_blocks];
    return compute_box(plot, moment, seconds[0], seconds[1], hertz[0], hertz[1]);
}

Box get_area_box(Plot plot, Moment moment, VoxlimeArea area)
{
    const VoxlimeEdges *edges = &moment.explanation->explanation.edges;
    return compute_box(plot, moment, edges->seconds[area.first_time_block], edges->seconds[area.end_time_block],
                       edges->hertz[area.first_band_block], edges->hertz[area.end_band_block]);
}

static void add_line(cairo_t *cr, double x, double y, double width, double height)
{
    cairo_move_to(cr, x, y);
    cairo_rel_line_to(cr, width, height);
}

/// Strokes the boundary of the union of the ranked blocks, so that a fine grid shows areas and not a mesh.
static void stroke_ranking(cairo_t *cr, Plot plot, Moment moment, const VoxlimeRanking *ranking, uint32_t colour)
{
    const uint32_t band_blocks = moment.explanation->explanation.edges.band_blocks;
    const uint32_t component_count = moment.explanation->explanation.fit.components;
    const double mean_width = get_window_box(plot, moment).width * band_blocks / component_count;
    const double line_width = snap_to_pixels(cr, (Box){.width = mean_width < 14 ? 1 : 2}).width, inset = line_width / 2;
    bool is_ranked[VOXLIME_MAX_COMPONENTS] = {};
    for (uint32_t rank = 0; rank < ranking->count; ++rank)
        is_ranked[ranking->components[rank]] = true;
    for (uint32_t rank = 0; rank < ranking->count; ++rank) {
        const uint32_t component = ranking->components[rank], band = component % band_blocks;
        const Box box = snap_to_pixels(cr, get_block_box(plot, moment, component));
        if (component < band_blocks || !is_ranked[component - band_blocks])
            add_line(cr, box.x + inset, box.y, 0, box.height);
        if (component + band_blocks >= component_count || !is_ranked[component + band_blocks])
            add_line(cr, box.x + box.width - inset, box.y, 0, box.height);
        if (band == 0 || !is_ranked[component - 1])
            add_line(cr, box.x, box.y + box.height - inset, box.width, 0);
        if (band + 1 == band_blocks || !is_ranked[component + 1])
            add_line(cr, box.x, box.y + inset, box.width, 0);
    }
    set_colour(cr, colour, 1);
    cairo_set_line_width(cr, line_width);
    cairo_stroke(cr);
}

void draw_ranked_blocks(cairo_t *cr, Plot plot, Moment moment)
{
    const VoxlimeExplanation *fit = &moment.explanation->explanation.fit;
    clip_to(cr, plot.box);
    if (voxlime_explanation_has_effect(fit, VOXLIME_SUPPORTING))
        stroke_ranking(cr, plot, moment, &fit->supporting, SUPPORTING_COLOUR);
    cairo_set_dash(cr, (const double[]){5, 3}, 2, 0);
    if (voxlime_explanation_has_effect(fit, VOXLIME_OPPOSING))
        stroke_ranking(cr, plot, moment, &fit->opposing, OPPOSING_COLOUR);
    cairo_restore(cr);
}

static void describe_block(const Gui *gui, cairo_t *cr, Moment moment, uint32_t component, Box bounds)
{
    const VoxlimeEdges *edges = &moment.explanation->explanation.edges;
    const double *seconds = &edges->seconds[component / edges->band_blocks];
    const float *hertz = &edges->hertz[component % edges->band_blocks];
    const float weight = moment.explanation->explanation.fit.weights[component];
    const bool has_effect = fabsf(weight) >= 0.005F;
    const char *effect = weight > 0 ? "supports voice" : "opposes voice";
    const uint32_t colour = weight > 0 ? SUPPORTING_COLOUR : OPPOSING_COLOUR;
    char title[96], detail[128];
    (void)snprintf(title, sizeof title, "%s: %s", format_signed(weight).text, has_effect ? effect : "no effect");
    (void)snprintf(detail, sizeof detail, "%ld–%ld Hz, %s–%s", lrintf(hertz[0]), lrintf(hertz[1]),
                   format_clock(seconds[0], true).text, format_clock(seconds[1], true).text);
    draw_tooltip(gui, cr, bounds, has_effect ? colour : TEXT_COLOUR, title, detail);
}

void draw_hovered_block(const Gui *gui, cairo_t *cr, Plot plot, Moment moment, Box bounds)
{
    if (!box_contains(plot.box, gui->pointer_x, gui->pointer_y))
        return;
    for (uint32_t component = 0; component < moment.explanation->explanation.fit.components; ++component) {
        const Box box = get_block_box(plot, moment, component);
        if (!box_contains(box, gui->pointer_x, gui->pointer_y))
            continue;
        clip_to(cr, plot.box);
        outline_box(cr, box, 1, 0xFFFFFF, 1);
        cairo_restore(cr);
        describe_block(gui, cr, moment, component, bounds);
        return;
    }
}
