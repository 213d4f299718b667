// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/history.h"

#include <math.h>
#include <string.h>

constexpr int IMAGE_WIDTH = SPECTROGRAM_STEPS * VOXLIME_DECISION_FRAMES;
/// The outer bands are doubled, so that smoothing does not wrap from one to the other.
constexpr int IMAGE_HEIGHT = VOXLIME_BANDS + 2;
static const double spans_in_seconds[] = {HISTORY_SECONDS, 20, 15, 10, 7, 5, 3};
constexpr int DEFAULT_SPAN_INDEX = 3;
constexpr int MAX_SPAN_INDEX = 6;
/// With a larger lag, the view jumps instead of scrolling.
constexpr double MAX_SCROLL_LAG_STEPS = 12;

void history_release(History *history)
{
    cairo_surface_destroy(history->image);
}

static const RecordBuffer *get_displayed_records(const History *history)
{
    return history->frozen ? &history->snapshot : &history->live;
}

const SpectrogramBuffer *history_get_buffer(const History *history)
{
    return &get_displayed_records(history)->buffer;
}

void history_restart(History *history)
{
    memset(&history->live.buffer, 0, sizeof history->live.buffer);
    if (!history->frozen)
        history->painted_end = 0;
}

void history_add(History *history, const VoxlimeRecord *record)
{
    RecordBuffer *live = &history->live;
    const int64_t old_end = live->buffer.end, step = spectrogram_add_record(&live->buffer, record);
    if (step < 0 || record->type == VOXLIME_RECORD_DECISION)
        return;
    for (int64_t added = old_end; added < live->buffer.end; ++added)
        live->explanations[added % SPECTROGRAM_STEPS].type = VOXLIME_RECORD_MEL;
    const bool explains = record->type == VOXLIME_RECORD_EXPLANATION;
    if (explains)
        live->explanations[step % SPECTROGRAM_STEPS] = *record;
    const int64_t first_changed = explains ? step - WINDOW_RADIUS_STEPS : step;
    if (!history->frozen && first_changed < history->painted_end)
        history->painted_end = first_changed;
}

bool history_advance(History *history, double seconds)
{
    const double end = (double)history->live.buffer.end, behind = end - history->right_edge;
    if (history->frozen || behind == 0)
        return false;
    // About real time at one step behind, which hides the bursts in which records come.
    const double speed = (0.75 + 0.2 * behind) / VOXLIME_DECISION_SECONDS;
    history->right_edge =
        behind < 0 || behind > MAX_SCROLL_LAG_STEPS ? end : fmin(end, history->right_edge + speed * seconds);
    return true;
}

static const VoxlimeRecord *get_explanation(const RecordBuffer *recording, int64_t step)
{
    if (!spectrogram_get_step(&recording->buffer, step))
        return nullptr;
    const VoxlimeRecord *record = &recording->explanations[step % SPECTROGRAM_STEPS];
    return record->type == VOXLIME_RECORD_EXPLANATION ? record : nullptr;
}

static bool is_decided(const SpectrogramBuffer *buffer, int64_t step)
{
    return spectrogram_get_step(buffer, step) && spectrogram_get_step(buffer, step)->has_decision;
}

/// The nearest explained step whose window holds `step`, else the nearest decided one. None is after `last`.
static int64_t find_nearest_step(const RecordBuffer *recording, int64_t step, int64_t last)
{
    for (int64_t distance = 0; distance < WINDOW_RADIUS_STEPS; ++distance) {
        if (get_explanation(recording, step - distance))
            return step - distance;
        if (step + distance <= last && get_explanation(recording, step + distance))
            return step + distance;
    }
    for (int64_t distance = 0; distance < SPECTROGRAM_STEPS; ++distance) {
        if (is_decided(&recording->buffer, step - distance))
            return step - distance;
        if (is_decided(&recording->buffer, step + distance))
            return step + distance;
    }
    return -1;
}

static int64_t find_newest_step(const RecordBuffer *recording)
{
    int64_t step = recording->buffer.end - 1 - WINDOW_RADIUS_STEPS;
    while (spectrogram_get_step(&recording->buffer, step) && !is_decided(&recording->buffer, step))
        --step;
    return find_nearest_step(recording, step, step);
}

Moment history_get_moment(const History *history)
{
    const int64_t step = history->frozen ? history->selected : find_newest_step(&history->live);
    return (Moment){step, spectrogram_get_step(history_get_buffer(history), step),
                    get_explanation(get_displayed_records(history), step)};
}

void history_freeze(History *history, bool frozen)
{
    if (frozen && !history->frozen) {
        history->snapshot = history->live;
        history->selected = find_newest_step(&history->snapshot);
    } else if (!frozen && history->frozen) {
        history->painted_end = 0;
        history->right_edge = (double)history->live.buffer.end;
    }
    history->frozen = frozen;
}

double history_get_span(const History *history)
{
    return spans_in_seconds[DEFAULT_SPAN_INDEX + history->zoom] / VOXLIME_DECISION_SECONDS;
}

static void keep_selection_in_view(History *history)
{
    const double end = (double)history->snapshot.buffer.end, selected = (double)history->selected;
    const double span = history_get_span(history);
    if (selected < history->right_edge - span || selected + 1 > history->right_edge)
        history->right_edge = selected + span / 2;
    history->right_edge = fmin(fmax(history->right_edge, end - HISTORY_STEPS + span), end);
}

void history_select(History *history, double step_position)
{
    history_freeze(history, true);
    const double end = (double)history->snapshot.buffer.end;
    history->selected =
        find_nearest_step(&history->snapshot, (int64_t)fmax(fmin(step_position, end), end - HISTORY_STEPS), INT64_MAX);
    keep_selection_in_view(history);
}

void history_replace_selected(History *history, const VoxlimeRecord *record)
{
    const Moment moment = history_get_moment(history);
    if (history->frozen && moment.decision && record->type == VOXLIME_RECORD_EXPLANATION &&
        record->position == moment.decision->position)
        history->snapshot.explanations[moment.step % SPECTROGRAM_STEPS] = *record;
}

void history_zoom(History *history, int notches)
{
    const double before = history_get_span(history), selected = (double)history->selected;
    history->zoom = (int)fmin(fmax(history->zoom + notches, -DEFAULT_SPAN_INDEX), MAX_SPAN_INDEX - DEFAULT_SPAN_INDEX);
    if (!history->frozen)
        return;
    history->right_edge = selected + (history->right_edge - selected) * history_get_span(history) / before;
    keep_selection_in_view(history);
}

static void repaint_step(cairo_t *image, const SpectrogramBuffer *buffer, int64_t step)
{
    uint32_t pixels[IMAGE_HEIGHT][VOXLIME_DECISION_FRAMES];
    spectrogram_paint_step(buffer, step, pixels[1], VOXLIME_DECISION_FRAMES);
    memcpy(pixels[0], pixels[1], sizeof *pixels);
    memcpy(pixels[IMAGE_HEIGHT - 1], pixels[IMAGE_HEIGHT - 2], sizeof *pixels);
    cairo_surface_t *column = cairo_image_surface_create_for_data(
        (unsigned char *)pixels, CAIRO_FORMAT_RGB24, VOXLIME_DECISION_FRAMES, IMAGE_HEIGHT, sizeof *pixels);
    const double x = (double)(step % SPECTROGRAM_STEPS) * VOXLIME_DECISION_FRAMES;
    cairo_set_source_surface(image, column, x, 0);
    cairo_rectangle(image, x, 0, VOXLIME_DECISION_FRAMES, IMAGE_HEIGHT);
    cairo_fill(image);
    cairo_surface_finish(column);
    cairo_surface_destroy(column);
}

/// Returns the oldest step that the image holds.
static int64_t update_image(History *history, cairo_t *cr)
{
    const SpectrogramBuffer *buffer = history_get_buffer(history);
    const int64_t oldest = buffer->end > SPECTROGRAM_STEPS - WINDOW_RADIUS_STEPS
                               ? buffer->end - SPECTROGRAM_STEPS + WINDOW_RADIUS_STEPS
                               : 0;
    if (!history->image)
        history->image =
            cairo_surface_create_similar(cairo_get_target(cr), CAIRO_CONTENT_COLOR, IMAGE_WIDTH, IMAGE_HEIGHT);
    cairo_t *image = cairo_create(history->image);
    for (int64_t step = history->painted_end > oldest ? history->painted_end : oldest; step < buffer->end; ++step)
        repaint_step(image, buffer, step);
    cairo_destroy(image);
    history->painted_end = buffer->end;
    return oldest;
}

void history_paint(History *history, cairo_t *cr, double left, double step_width, double height)
{
    const double oldest = fmax(left, (double)update_image(history, cr));
    const double steps = (double)history->painted_end - oldest;
    if (steps <= 0 || step_width <= 0 || height <= 0)
        return;
    cairo_pattern_t *pattern = cairo_pattern_create_for_surface(history->image);
    const cairo_matrix_t to_image = {.xx = VOXLIME_DECISION_FRAMES / step_width,
                                     .yy = VOXLIME_BANDS / height,
                                     .x0 = fmod(left, SPECTROGRAM_STEPS) * VOXLIME_DECISION_FRAMES,
                                     .y0 = 1};
    cairo_pattern_set_matrix(pattern, &to_image);
    cairo_pattern_set_extend(pattern, CAIRO_EXTEND_REPEAT);
    cairo_pattern_set_filter(pattern, CAIRO_FILTER_BILINEAR);
    cairo_save(cr);
    cairo_set_antialias(cr, CAIRO_ANTIALIAS_NONE);
    cairo_set_source(cr, pattern);
    cairo_rectangle(cr, (oldest - left) * step_width, -1, fmin(steps * step_width, INT16_MAX / 8), height + 2);
    cairo_fill(cr);
    cairo_restore(cr);
    cairo_pattern_destroy(pattern);
}
