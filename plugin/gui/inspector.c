// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/inspector.h"

#include <math.h>

#include "plugin/gui/plot.h"
#include "plugin/gui/widgets.h"

constexpr double LINE_HEIGHT = 18;
constexpr double COLOUR_BAR_HEIGHT = 16;

/// The scale is the same for every window of a grid, so that a small weight never looks like a large one.
static void fill_with_weight(cairo_t *cr, Box box, float weight, float full_scale)
{
    fill_box(cr, box, weight > 0 ? SUPPORTING_COLOUR : OPPOSING_COLOUR, 0.65 * fminf(fabsf(weight) / full_scale, 1));
}

static void draw_colour_bar(cairo_t *cr, Box row, float full_scale)
{
    constexpr int swatch_count = 21;
    draw_text(cr, cut_left(&row, 38), CAPTION, "%s", format_signed(-full_scale).text);
    draw_text(cr, cut_right(&row, 38), RIGHT_CAPTION, "%s", format_signed(full_scale).text);
    Box bar = box_inset(row, 0, 5);
    fill_box(cr, bar, FIELD_COLOUR, 1);
    for (int index = 0; index < swatch_count; ++index)
        fill_with_weight(cr, cut_left(&bar, row.width / swatch_count),
                         full_scale * (2 * (float)index / (swatch_count - 1) - 1), full_scale);
}

static void draw_weights(cairo_t *cr, Plot plot, Moment moment)
{
    const bool has_labels = plot.box.width >= 30 * moment.explanation->explanation.edges.time_blocks;
    const VoxlimeExplanation *fit = &moment.explanation->explanation.fit;
    for (uint32_t component = 0; component < fit->components; ++component) {
        const Box box = get_block_box(plot, moment, component);
        const float weight = fit->weights[component];
        fill_with_weight(cr, box, weight, get_full_scale_weight(fit->components));
        outline_box(cr, (Box){box.x, box.y, box.width + 1, box.height + 1}, 1, PLOT_COLOUR, 0.5);
        const TextStyle style = {.size = box.width < 38 ? 8.5 : 10, .colour = 0xFFFFFF, .alignment = ALIGN_CENTRE};
        if (!has_labels || box.width < 30 || box.height < 14 || fabsf(weight) < 0.005F)
            continue;
        const double width = fmin(box.width - 2, 40);
        fill_box(cr, box_inset(box, (box.width - width) / 2, (box.height - 14) / 2), PLOT_COLOUR, 0.7);
        draw_text(cr, box, style, "%s", format_signed(weight).text);
    }
}

/// Draws white brackets at the corners of the area that the sentence names.
static void draw_named_area(cairo_t *cr, Plot plot, Moment moment)
{
    VoxlimeArea area;
    if (!voxlime_record_find_area(moment.explanation, &area))
        return;
    const Box box = get_area_box(plot, moment, area);
    const double width = fmin(12, box.width / 3), height = fmin(12, box.height / 3);
    clip_to(cr, plot.box);
    for (int corner = 0; corner < 4; ++corner) {
        const bool is_right = corner & 1, is_bottom = corner & 2;
        fill_box(cr, (Box){box.x + is_right * (box.width - width), box.y + is_bottom * (box.height - 3), width, 3},
                 0xFFFFFF, 1);
        fill_box(cr, (Box){box.x + is_right * (box.width - 3), box.y + is_bottom * (box.height - height), 3, height},
                 0xFFFFFF, 1);
    }
    cairo_restore(cr);
}

/// Labels each half second of the timeline from `start` to `start + seconds`.
static void draw_window_axis(cairo_t *cr, Box box, double start, double seconds)
{
    for (int index = 0; index < 2 * seconds; ++index) {
        const double time = (ceil(2 * start) + index) / 2, x = box.x + box.width * (time - start) / seconds;
        if (time > start + seconds)
            return;
        fill_box(cr, (Box){x, box.y, 1, 4}, FAINT_COLOUR, 1);
        draw_text(cr, box_clamp_to((Box){x - 24, box.y + 4, 48, 14}, box_inset(box, -8, 0)), CENTRED_CAPTION, "%s",
                  format_clock(time, true).text);
    }
}

static void draw_statistic(Gui *gui, cairo_t *cr, Box *rows, const char *name, Label value, const char *help)
{
    const Box row = cut_top(rows, LINE_HEIGHT);
    gui_add_region(gui, (HitRegion){.box = row, .name = name, .help = help});
    draw_text(cr, row, CAPTION, "%s", name);
    draw_text(cr, row, (TextStyle){.size = 11, .alignment = ALIGN_RIGHT}, "%s", value.text);
}

static void draw_statistics(Gui *gui, cairo_t *cr, Box rows, const VoxlimeExplanation *fit)
{
    draw_statistic(gui, cr, &rows, "Without the supporting blocks",
                   format_percentage(fit->probability - fit->supporting.drop),
                   "The detector's probability, measured again with the top supporting blocks masked.");
    draw_statistic(gui, cr, &rows, "Without the opposing blocks",
                   format_percentage(fit->probability - fit->opposing.drop),
                   "The detector's probability, measured again with the top opposing blocks masked.");
    draw_statistic(gui, cr, &rows, "Fit (R²)", format_decimal(fit->r2, 2),
                   port_get_info(&voice_ports, PORT_R2)->comment);
}

void draw_inspector(Gui *gui, cairo_t *cr, Box box, History *history)
{
    if (!is_exposed(cr, box))
        return;
    const Moment moment = history_get_moment(history);
    const Box title = cut_top(&box, 24);
    if (moment.decision)
        draw_text(cr, title, CAPTION, "Weights in the window at %s",
                  format_clock((double)moment.decision->decision * VOXLIME_DECISION_SECONDS, true).text);
    const Box statistics = cut_bottom(&box, 3 * LINE_HEIGHT);
    const Box colour_bar = cut_bottom(&box, COLOUR_BAR_HEIGHT);
    const Box axis = cut_bottom(&box, 20);
    if (!moment.explanation) {
        fill_box(cr, box, PLOT_COLOUR, 1);
        draw_text(cr, box, CENTRED_CAPTION, "%s", moment.decision ? "No explanation for this moment" : "");
        return;
    }
    const VoxlimeEdges *edges = &moment.explanation->explanation.edges;
    const double seconds = fmin(fmax(edges->seconds[edges->time_blocks] - edges->seconds[0], 0.1), 2);
    const Plot plot = {box, moment_get_step_position(moment, edges->seconds[0]), seconds / VOXLIME_DECISION_SECONDS};
    gui_add_region(gui, (HitRegion){box, "Weights",
                                    "How much each block adds to the probability of voice. White corners mark the area "
                                    "that the sentence names.",
                                    .follows_pointer = true});
    draw_spectrogram(cr, plot, history);
    // Neighbouring explanations have tinted the image; desaturate it so that only this one gives colour.
    cairo_set_operator(cr, CAIRO_OPERATOR_HSL_SATURATION);
    fill_box(cr, box, 0x808080, 1);
    cairo_set_operator(cr, CAIRO_OPERATOR_OVER);
    draw_weights(cr, plot, moment);
    draw_ranked_blocks(cr, plot, moment);
    draw_named_area(cr, plot, moment);
    draw_window_axis(cr, axis, edges->seconds[0], seconds);
    draw_colour_bar(cr, colour_bar, get_full_scale_weight(moment.explanation->explanation.fit.components));
    draw_statistics(gui, cr, statistics, &moment.explanation->explanation.fit);
    draw_hovered_block(gui, cr, plot, moment, box);
}
