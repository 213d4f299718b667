// SPDX-License-Identifier: GPL-3.0-or-later
// The detector's view: the sentence on top, the spectrogram beside the inspector, and the controls below.
#include <math.h>
#include <string.h>

#include "plugin/gui/frame.h"
#include "plugin/gui/inspector.h"
#include "plugin/gui/spectrogram_view.h"
#include "plugin/gui/voice_controls.h"
#include "plugin/gui/voice_state.h"
#include "plugin/gui/widgets.h"

typedef struct {
    Box header, spectrogram, inspector, controls, footer;
} Layout;

static Layout compute_layout(const Gui *gui)
{
    Box box = gui->bounds;
    Layout layout;
    layout.header = cut_top(&box, HEADER_HEIGHT);
    layout.footer = cut_bottom(&box, FOOTER_HEIGHT);
    cut_bottom(&box, 2);
    layout.controls = box_inset(cut_bottom(&box, get_voice_controls_height(gui)), GAP, 0);
    cut_bottom(&box, 10);
    cut_top(&box, 2);
    cut_right(&box, 12);
    layout.inspector = cut_right(&box, fmin(0.24 * box.width + 6, 380));
    cut_right(&box, 16);
    cut_left(&box, 4);
    layout.spectrogram = box;
    return layout;
}

static void receive(Gui *gui, PortEventResult result)
{
    if (result.starts_replay)
        history_restart(get_history(gui));
    VoxlimeRecord record;
    if (!voxlime_record_parse(result.record, strlen(result.record), &record, nullptr))
        return;
    History *history = get_history(gui);
    if (result.is_moment) {
        history_replace_selected(history, &record);
        gui->all_damaged = true;
        return;
    }
    const Moment before = history_get_moment(history);
    history_add(history, &record);
    const Moment after = history_get_moment(history);
    gui->all_damaged |= after.step != before.step || after.explanation != before.explanation;
}

static void advance(Gui *gui, double seconds)
{
    VoiceViewState *state = gui->state;
    const float *values = gui->connection.values;
    const bool is_lamp_lit = values[PORT_ENABLE] > 0 && values[PORT_VOICE_EARLY] > values[PORT_THRESHOLD];
    const long voice_percent = lrintf(100 * values[PORT_VOICE_SHARE]);
    gui->all_damaged |= is_lamp_lit != state->is_lamp_lit || voice_percent != state->voice_percent;
    state->voice_percent = voice_percent;
    state->is_lamp_lit = is_lamp_lit;
    frozen_moment_advance(&state->frozen_moment, &state->history, &gui->connection, seconds);
    if (history_advance(get_history(gui), seconds))
        gui_damage(gui, get_scrolling_box(compute_layout(gui).spectrogram));
}

static void release(Gui *gui)
{
    history_release(get_history(gui));
}

static void toggle_freeze(Gui *gui, const HitRegion *, Input input)
{
    History *history = get_history(gui);
    if (input.type == INPUT_PRESS)
        history_freeze(history, !history->frozen);
}

static void handle_play_input(Gui *gui, const HitRegion *, Input input)
{
    if (input.type == INPUT_PRESS)
        frozen_moment_play(get_history(gui), &gui->connection);
}

static void draw_lamp(Gui *gui, cairo_t *cr, Box box)
{
    const bool is_lit = ((const VoiceViewState *)gui->state)->is_lamp_lit;
    gui_add_region(
        gui, (HitRegion){.box = box,
                         .name = "Voice lamp",
                         .help = "Lit while the early output hears a voice. It leads the sentence and the plot."});
    fill_rounded(cr, box, is_lit ? LIME_COLOUR : WINDOW_COLOUR, 1);
    draw_text(cr, box,
              (TextStyle){
                  .size = 11, .colour = is_lit ? WINDOW_COLOUR : FAINT_COLOUR, .alignment = ALIGN_CENTRE, .bold = true},
              "VOICE");
}

/// Draws the decision, and below it the reason, which follows the sentence's first colon.
static void draw_sentence(cairo_t *cr, Box box, Moment moment)
{
    const bool has_voice = moment.decision && moment.decision->voice;
    char sentence[VOXLIME_SENTENCE_BYTES] = "Waiting for sound";
    if (moment.explanation) {
        voxlime_record_sentence(moment.explanation, 0, sentence);
    } else if (moment.decision) {
        const VoxlimeRecord record = {VOXLIME_RECORD_DECISION, .decision = {moment.decision->probability, has_voice}};
        voxlime_record_sentence(&record, 0, sentence);
    }
    const uint32_t colour = has_voice ? TEXT_COLOUR : FAINT_COLOUR;
    char *separator = strstr(sentence, ": ");
    box = box_inset(box, 0, -6);
    if (separator) {
        *separator = '\0';
        draw_text(cr, cut_bottom(&box, box.height / 2), (TextStyle){.size = 13, .colour = colour}, "%s", separator + 2);
    }
    draw_text(cr, box, (TextStyle){.size = 13, .colour = colour, .bold = true}, "%s", sentence);
}

static void draw_warnings(Gui *gui, cairo_t *cr, Box *row, Moment moment)
{
    const float *values = gui->connection.values;
    if (values[PORT_ENABLE] == 0)
        draw_badge(gui, cr, row, FAINT_COLOUR, "Bypassed", port_get_info(&voice_ports, PORT_ENABLE)->comment);
    if (values[PORT_SKIPPED] > 0) {
        Label label;
        (void)snprintf(label.text, sizeof label.text, "%d skipped", (int)values[PORT_SKIPPED]);
        draw_badge(
            gui, cr, row, WARNING_COLOUR, label.text,
            "Explanations were left out to keep up; no decision was. Raise Explain every, or use a coarser grid.");
    }
    VoxlimeArea area;
    if (moment.explanation && voxlime_record_find_area(moment.explanation, &area) &&
        moment.explanation->explanation.fit.r2 < POOR_FIT)
        draw_badge(gui, cr, row, WARNING_COLOUR, "Poor fit",
                   "The blocks' effects do not add up here, so the weights are only a rough guide.");
}

static void draw_headline(Gui *gui, cairo_t *cr, Box box, const History *history)
{
    if (!is_exposed(cr, box))
        return;
    Box row = draw_header(gui, cr, box);
    const HitRegion freeze = {cut_right(&row, 70), "Freeze",
                              "Holds the display while the analysis continues. Click again to go live.",
                              .handle_input = toggle_freeze};
    draw_button(gui, cr, freeze, history->frozen);
    cut_right(&row, GAP);
    if (history->frozen) {
        const HitRegion play = {
            cut_right(&row, 56), "Play",
            "With the transport stopped, plays the selected window, or the part that Listen selects.",
            .handle_input = handle_play_input};
        draw_button(gui, cr, play, false);
        cut_right(&row, GAP);
    }
    draw_lamp(gui, cr, cut_left(&row, 56));
    cut_left(&row, 12);
    const Moment moment = history_get_moment(history);
    draw_warnings(gui, cr, &row, moment);
    draw_sentence(cr, row, moment);
}

static void draw_status(Gui *gui, cairo_t *cr, Box box)
{
    if (!is_exposed(cr, box))
        return;
    const Connection *connection = &gui->connection;
    const char *model = connection->status[STATUS_MODEL_NAME], *log = connection->status[STATUS_LOG_FILE];
    char status[PARAMETER_CAPACITY + 256];
    (void)snprintf(status, sizeof status, "%s%.100s%sLag: %s s%s%s", model[0] ? "Model: " : "", model,
                   model[0] ? "   ·   " : "", format_decimal(connection->values[PORT_LAG], 1).text,
                   log[0] ? "   ·   Log: " : "", log);
    draw_footer(gui, cr, box, status);
}

static void draw(Gui *gui, cairo_t *cr, Box)
{
    const Layout layout = compute_layout(gui);
    draw_headline(gui, cr, layout.header, get_history(gui));
    draw_voice_controls(gui, cr, layout.controls);
    draw_spectrogram_view(gui, cr, layout.spectrogram, get_history(gui));
    draw_inspector(gui, cr, layout.inspector, get_history(gui));
    draw_status(gui, cr, layout.footer);
}

const View voice_view = {
    .ports = &voice_ports,
    .width = 1040,
    .height = 620,
    .min_width = 920,
    .min_height = 480,
    .state_size = sizeof(VoiceViewState),
    .redrawing_meters = (const uint32_t[]){PORT_SKIPPED, PORT_REGION_COUNT, PORT_FIRST_VOICE, NO_PORT},
    .receive = receive,
    .draw = draw,
    .advance = advance,
    .release = release,
};
