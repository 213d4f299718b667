// SPDX-License-Identifier: GPL-3.0-or-later
// The tagger's view: tempo and key, then a column per tag group with the SHAP values of its leading reliable tags.
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "plugin/gui/frame.h"
#include "plugin/gui/parameter_control.h"
#include "plugin/gui/widgets.h"
#include "plugin/lv2/colours.h"

constexpr uint32_t MAX_SHOWN_TAGS = VOXLIME_MAX_HEADLINES;
constexpr double TITLE_HEIGHT = 24;
constexpr double ESTIMATE_HEIGHT = 30;
constexpr double REASON_HEIGHT = 17;
/// The SHAP value that fills a bar, unless a displayed value is larger.
constexpr float MIN_BAR_SCALE = 0.5F;

typedef struct {
    VoxlimeTags shown;
    VoxlimeTags parsed; ///< Separate, so that a parse error leaves `shown` unchanged.
} TagsState;

static void receive_record(Gui *gui, PortEventResult result)
{
    TagsState *state = gui->state;
    if (!voxlime_tags_from_json(result.record, strlen(result.record), &state->parsed, nullptr))
        return;
    state->shown = state->parsed;
    gui->all_damaged = true;
}

static const VoxlimeTag *get_ranked_tag(const VoxlimeTags *tags, const VoxlimeTagGroup *group, uint32_t rank)
{
    return &tags->tags[tags->ranking[group->first + rank]];
}

static void draw_reason(cairo_t *cr, Box row, const VoxlimeReason *reason, float bar_scale)
{
    draw_text(cr, cut_right(&row, 42), RIGHT_CAPTION, "%s", format_signed(reason->shap).text);
    const Box track = cut_right(&row, 0.26 * row.width);
    draw_text(cr, row, (TextStyle){.size = 11}, "%s", reason->words);
    const double zero = track.x + track.width / 2, length = track.width / 2 * fabsf(reason->shap) / bar_scale;
    const Box bar = {reason->shap > 0 ? zero : zero - length, track.y + 3, length, track.height - 6};
    fill_box(cr, bar, reason->shap > 0 ? SUPPORTING_COLOUR : OPPOSING_COLOUR, 1);
    fill_box(cr, (Box){zero, track.y, 1, track.height}, FAINT_COLOUR, 1);
}

static void draw_tag(Gui *gui, cairo_t *cr, Box box, const VoxlimeTag *tag, float bar_scale)
{
    fill_rounded(cr, box, CARD_COLOUR, 1);
    box = box_inset(box, 10, 4);
    Box title = cut_top(&box, TITLE_HEIGHT);
    const TextStyle style = {.size = 14, .colour = tag->headline ? TEXT_COLOUR : FAINT_COLOUR, .bold = tag->headline};
    const Box reliability = cut_right(&title, 140);
    gui_add_region(gui, (HitRegion){.box = reliability,
                                    .name = "Reliability",
                                    .help = "ROC-AUC on music that the tagger did not learn from: 0.5 is chance."});
    draw_text(cr, reliability, RIGHT_CAPTION, "reliability %s", format_decimal(tag->reliability, 2).text);
    draw_text(cr, title, style, "%s  %ld%%", tag->name, lrintf(tag->probability * 100));

    Box meter = cut_top(&box, 3);
    fill_box(cr, meter, FIELD_COLOUR, 1);
    meter.width *= fminf(fmaxf(tag->probability, 0), 1);
    fill_box(cr, meter, tag->headline ? LIME_COLOUR : FAINT_COLOUR, 1);
    cut_top(&box, 4);
    for (uint32_t i = 0; i < tag->reason_count && box.height >= REASON_HEIGHT; ++i)
        draw_reason(cr, cut_top(&box, REASON_HEIGHT), &tag->reasons[i], bar_scale);
}

static void draw_group(Gui *gui, cairo_t *cr, Box box, const VoxlimeTags *tags, const VoxlimeTagGroup *group)
{
    draw_text(cr, cut_top(&box, TITLE_HEIGHT), CAPTION, "Top %s tags", group->name);
    const VoxlimeTag *shown[MAX_SHOWN_TAGS];
    uint32_t count = 0;
    float bar_scale = MIN_BAR_SCALE;
    for (uint32_t rank = 0; rank < MIN(group->count, MAX_SHOWN_TAGS); ++rank) {
        const VoxlimeTag *tag = get_ranked_tag(tags, group, rank);
        if (!tag->reliable || tag->probability <= tag->prior)
            continue;
        shown[count++] = tag;
        for (uint32_t i = 0; i < tag->reason_count; ++i)
            bar_scale = fmaxf(bar_scale, fabsf(tag->reasons[i].shap));
    }
    const double height = box.height / MAX_SHOWN_TAGS - GAP;
    if (count == 0)
        draw_text(cr, cut_top(&box, TITLE_HEIGHT), (TextStyle){.size = 13, .colour = FAINT_COLOUR},
                  "None above chance");
    for (uint32_t i = 0; i < count; ++i) {
        draw_tag(gui, cr, cut_top(&box, height), shown[i], bar_scale);
        cut_top(&box, GAP);
    }
}

static void draw_estimate(cairo_t *cr, Box box, const char *label, const char *value, float confidence)
{
    fill_rounded(cr, box, CARD_COLOUR, 1);
    box = box_inset(box, 10, 0);
    draw_text(cr, cut_left(&box, 48), CAPTION, "%s", label);
    if (!*value) {
        draw_text(cr, box, (TextStyle){.size = 14, .colour = FAINT_COLOUR}, "none");
        return;
    }
    draw_text(cr, cut_right(&box, 140), RIGHT_CAPTION, "confidence %ld%%", lrintf(100 * confidence));
    draw_text(cr, box, (TextStyle){.size = 14, .bold = true}, "%s", value);
}

static void draw_tempo_and_key(cairo_t *cr, Box row, const VoxlimeTags *tags)
{
    char tempo[32] = "";
    if (tags->tempo.bpm > 0)
        (void)snprintf(tempo, sizeof tempo, "%ld BPM", lrintf(tags->tempo.bpm));
    draw_estimate(cr, box_inset(cut_left(&row, row.width / 2), GAP / 2, 0), "Tempo", tempo, tags->tempo.confidence);
    draw_estimate(cr, box_inset(row, GAP / 2, 0), "Key", voxlime_key_get_name(tags->key), tags->key.confidence);
}

static void draw_headline(Gui *gui, cairo_t *cr, Box row, const VoxlimeTags *tags)
{
    draw_model_control(gui, cr, cut_right(&row, 140));
    cut_right(&row, GAP);
    if (gui->connection.values[PORT_ENABLE] == 0)
        draw_badge(gui, cr, &row, FAINT_COLOUR, "Bypassed", port_get_info(gui->view->ports, PORT_ENABLE)->comment);
    const TextStyle style = {.size = 15};
    const char *separator = "";
    for (const VoxlimeTagGroup *group = tags->groups; group < tags->groups + tags->group_count; ++group) {
        if (group->count == 0 || !get_ranked_tag(tags, group, 0)->headline)
            continue;
        cut_left(&row, draw_text(cr, row, style, "%s%s", separator, get_ranked_tag(tags, group, 0)->name));
        separator = ", ";
    }
    if (!separator[0] && tags->group_count > 0)
        draw_text(cr, row, (TextStyle){.size = 15, .colour = FAINT_COLOUR}, "No tag stands out");
}

static void draw_view(Gui *gui, cairo_t *cr, Box box)
{
    const VoxlimeTags *tags = &((const TagsState *)gui->state)->shown;
    draw_headline(gui, cr, draw_header(gui, cr, cut_top(&box, HEADER_HEIGHT)), tags);
    const Box footer = cut_bottom(&box, FOOTER_HEIGHT);
    char status[128] = "";
    if (tags->group_count == 0) {
        draw_text(cr, box, (TextStyle){.size = 13, .colour = FAINT_COLOUR, .alignment = ALIGN_CENTRE}, "%s",
                  tags->message[0] ? tags->message : "Waiting for sound");
    } else {
        Box legend = box_inset(cut_bottom(&box, 14), 12, 0);
        draw_legend_entry(cr, &legend, SUPPORTING_COLOUR, "Speaks for the tag");
        draw_legend_entry(cr, &legend, OPPOSING_COLOUR, "Speaks against it");
        draw_text(cr, legend, RIGHT_CAPTION, "SHAP values, in log-odds");
        box = box_inset(box, GAP, 0);
        cut_top(&box, GAP);
        draw_tempo_and_key(cr, cut_top(&box, ESTIMATE_HEIGHT), tags);
        const double width = box.width / tags->group_count;
        for (uint32_t i = 0; i < tags->group_count; ++i)
            draw_group(gui, cr, box_inset(cut_left(&box, width), GAP / 2, 0), tags, &tags->groups[i]);
        (void)snprintf(status, sizeof status, "Heard from %s to %s", format_clock(tags->start, false).text,
                       format_clock(tags->end, false).text);
    }
    draw_footer(gui, cr, footer, status);
}

const View tags_view = {
    .ports = &tags_ports,
    .width = 780,
    .height = 500,
    .min_width = 700,
    .min_height = 410,
    .state_size = sizeof(TagsState),
    .receive = receive_record,
    .draw = draw_view,
};
