// SPDX-License-Identifier: GPL-3.0-or-later
// A figure for print: white, with the supporting and opposing colours of the report and the plugin.
#include "host/output/figure.h"

#include <cairo.h>
#include <endian.h>
#include <math.h>
#include <stdarg.h>
#include <zlib.h>

#include "host/output/output_file.h"
#include "plugin/lv2/colours.h"

constexpr int FRAMES = VOXLIME_WINDOW_FRAMES;
constexpr int CELLS = FRAMES * VOXLIME_BANDS;

// In points, each of which is SCALE pixels.
constexpr int SCALE = 2;
enum {
    WIDTH = 345,
    HEIGHT = 240,
    LEFT = 62,
    RIGHT = 16,
    ABOVE = 30,
    BELOW = 44,
    HEADING = 74,
    COLOUR_BAR_COLUMN = 66,
    COLUMN = LEFT + WIDTH + RIGHT,
    ROW = ABOVE + HEIGHT + BELOW,
};

enum { INK = 0x1B1F27, MUTED = 0x5B6472, PAPER = 0xFFFFFF };

typedef struct {
    cairo_t *cairo;
    const VoxlimeMoment *moment;
    double start_seconds, end_seconds;
    float intensities[CELLS]; ///< Of the spectrogram.
    bool has_area;            ///< Whether the title names an area.
    VoxlimeArea area;
} Figure;

typedef enum { FROM_LEFT, CENTRED, FROM_RIGHT } Alignment;

static void set_colour(cairo_t *cairo, uint32_t colour, double opacity)
{
    cairo_set_source_rgba(cairo, (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0, (colour & 255) / 255.0, opacity);
}

static void set_font(cairo_t *cairo, double size, uint32_t colour)
{
    cairo_set_font_size(cairo, size);
    set_colour(cairo, colour, 1);
}

[[gnu::format(printf, 5, 6)]] static void draw_text(cairo_t *cairo, double x, double y, Alignment alignment,
                                                    const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-security.VAList): the analyser does not know the va_start of C23.
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, text, &extents);
    cairo_move_to(cairo, x - extents.x_advance * alignment / 2, y);
    cairo_show_text(cairo, text);
}

static double get_x(const Figure *figure, double seconds)
{
    return WIDTH * ((seconds - figure->start_seconds) / (figure->end_seconds - figure->start_seconds));
}

static double get_y(double hertz)
{
    return HEIGHT * (1 - voxlime_band_at_hz(hertz) / VOXLIME_BANDS);
}

/// Moves the origin to the top left of a panel's plot.
static void begin_panel(const Figure *figure, int panel, const char *title)
{
    cairo_identity_matrix(figure->cairo);
    cairo_scale(figure->cairo, SCALE, SCALE);
    const int row = panel / 2;
    cairo_translate(figure->cairo, LEFT + panel % 2 * COLUMN, HEADING + ABOVE + row * ROW);
    set_font(figure->cairo, 12, INK);
    draw_text(figure->cairo, 0, -9, FROM_LEFT, "(%c) %s", 'a' + panel, title);
}

static void draw_axes(const Figure *figure)
{
    static const int marked_hertz[] = {200, 500, 1000, 2000, 4000, 8000};
    cairo_t *cairo = figure->cairo;
    set_font(cairo, 10, MUTED);
    cairo_set_line_width(cairo, 0.5);
    cairo_rectangle(cairo, 0, 0, WIDTH, HEIGHT);
    cairo_stroke(cairo);
    for (size_t i = 0; i < sizeof marked_hertz / sizeof *marked_hertz; ++i) {
        cairo_rectangle(cairo, -4, get_y(marked_hertz[i]), 4, 0.5);
        cairo_fill(cairo);
        draw_text(cairo, -7, get_y(marked_hertz[i]) + 4, FROM_RIGHT, "%d", marked_hertz[i]);
    }
    const double start = fmax(figure->start_seconds, 0);
    for (long quarter = lround(ceil(4 * start)); get_x(figure, (double)quarter / 4) <= WIDTH; ++quarter) {
        const double x = get_x(figure, (double)quarter / 4);
        cairo_rectangle(cairo, x, HEIGHT, 0.5, 4);
        cairo_fill(cairo);
        draw_text(cairo, x, HEIGHT + 16, CENTRED, "%.2f", (double)quarter / 4);
    }
    draw_text(cairo, WIDTH / 2.0, HEIGHT + 31, CENTRED, "Time (s)");
    cairo_save(cairo);
    cairo_rotate(cairo, -M_PI / 2);
    draw_text(cairo, -HEIGHT / 2.0, -42, CENTRED, "Frequency (Hz, mel scale)");
    cairo_restore(cairo);
}

/// Fills each cell with an opacity of `scale` times its value. Negative values are not drawn.
static void draw_cells(cairo_t *cairo, const float *values, double scale)
{
    constexpr double width = (double)WIDTH / FRAMES;
    constexpr double height = (double)HEIGHT / VOXLIME_BANDS;
    for (int frame = 0; frame < FRAMES; ++frame)
        for (int band = 0; band < VOXLIME_BANDS; ++band) {
            const float value = values[frame * VOXLIME_BANDS + band];
            if (value <= 0)
                continue;
            set_colour(cairo, INK, scale * value);
            cairo_rectangle(cairo, frame * width, HEIGHT - (band + 1) * height, width, height);
            cairo_fill(cairo);
        }
}

/// Adds the rectangle of `area` to the path, and returns it.
static cairo_rectangle_t add_area_path(const Figure *figure, VoxlimeArea area)
{
    const VoxlimeEdges *edges = &figure->moment->record.explanation.edges;
    cairo_rectangle_t box = {.x = get_x(figure, edges->seconds[area.first_time_block]),
                             .y = get_y(edges->hertz[area.end_band_block])};
    box.width = get_x(figure, edges->seconds[area.end_time_block]) - box.x;
    box.height = get_y(edges->hertz[area.first_band_block]) - box.y;
    cairo_rectangle(figure->cairo, box.x, box.y, box.width, box.height);
    return box;
}

static cairo_rectangle_t add_component_path(const Figure *figure, uint32_t component)
{
    const uint32_t time = component / figure->moment->record.explanation.edges.band_blocks;
    const uint32_t band = component % figure->moment->record.explanation.edges.band_blocks;
    return add_area_path(figure, (VoxlimeArea){.first_time_block = time,
                                               .end_time_block = time + 1,
                                               .first_band_block = band,
                                               .end_band_block = band + 1});
}

static void set_weight_colour(cairo_t *cairo, double weight)
{
    set_colour(cairo, weight > 0 ? SUPPORTING_COLOUR : OPPOSING_COLOUR,
               sqrt(fmin(fabs(weight) / FULL_SCALE_WEIGHT, 1)));
}

/// Tints each component by its weight, prints the weights that fit and do not round to 0, and outlines the area.
static void draw_weights(const Figure *figure)
{
    const VoxlimeExplanation *fit = &figure->moment->record.explanation.fit;
    cairo_t *cairo = figure->cairo;
    const double font_size = fmax(6, fmin(10, WIDTH / 3.6 / figure->moment->record.explanation.edges.time_blocks));
    for (uint32_t i = 0; i < fit->components; ++i) {
        const cairo_rectangle_t box = add_component_path(figure, i);
        set_weight_colour(cairo, fit->weights[i]);
        cairo_fill_preserve(cairo);
        cairo_set_line_width(cairo, fmin(fmin(box.width, box.height) / 40, 0.5));
        set_colour(cairo, INK, 0.4);
        cairo_stroke(cairo);
        set_font(cairo, font_size, INK);
        if (box.width >= fmax(20, 3 * font_size) && box.height >= 11 && fabsf(fit->weights[i]) >= 0.005F)
            draw_text(cairo, box.x + box.width / 2, box.y + box.height / 2 + 3, CENTRED, "%.2f", fit->weights[i]);
    }
    if (!figure->has_area)
        return;
    add_area_path(figure, figure->area);
    set_colour(cairo, INK, 1);
    cairo_set_line_width(cairo, 2);
    cairo_stroke(cairo);
}

/// Draws to the right of the current panel. Positions are linear in opacity.
static void draw_colour_bar(cairo_t *cairo)
{
    static const double tick_weights[] = {-FULL_SCALE_WEIGHT, -0.2, -0.05, 0, 0.01, 0.05, 0.2, FULL_SCALE_WEIGHT};
    constexpr double left = WIDTH + 14;
    constexpr double width = 12;
    for (int y = 0; y < HEIGHT; ++y) {
        const double opacity = 1 - (2.0 * y + 1) / HEIGHT;
        set_weight_colour(cairo, FULL_SCALE_WEIGHT * opacity * fabs(opacity));
        cairo_rectangle(cairo, left, y, width, 1);
        cairo_fill(cairo);
    }
    set_font(cairo, 10, MUTED);
    cairo_set_line_width(cairo, 0.5);
    cairo_rectangle(cairo, left, 0, width, HEIGHT);
    cairo_stroke(cairo);
    draw_text(cairo, left, -9, FROM_LEFT, "Weight");
    for (size_t i = 0; i < sizeof tick_weights / sizeof *tick_weights; ++i) {
        const double weight = tick_weights[i];
        const double y = HEIGHT * (1 - copysign(sqrt(fabs(weight) / FULL_SCALE_WEIGHT), weight)) / 2;
        cairo_rectangle(cairo, left + width, y, 4, 0.5);
        cairo_fill(cairo);
        draw_text(cairo, left + width + 7, y + 4, FROM_LEFT, weight == 0 ? "%g" : "%+g", weight);
    }
}

/// Returns the ranked components of `direction`, or none if masking them had no measurable effect.
static VoxlimeRanking get_effective_ranking(const Figure *figure, VoxlimeDirection direction)
{
    const VoxlimeExplanation *fit = &figure->moment->record.explanation.fit;
    if (!voxlime_explanation_has_effect(fit, direction))
        return (VoxlimeRanking){};
    return direction == VOXLIME_SUPPORTING ? fit->supporting : fit->opposing;
}

static void add_ranking_path(const Figure *figure, VoxlimeDirection direction)
{
    const VoxlimeRanking ranking = get_effective_ranking(figure, direction);
    for (uint32_t rank = 0; rank < ranking.count; ++rank)
        add_component_path(figure, ranking.components[rank]);
}

static void outline_ranking(const Figure *figure, VoxlimeDirection direction, double fill_opacity)
{
    const uint32_t colour = direction == VOXLIME_SUPPORTING ? SUPPORTING_COLOUR : OPPOSING_COLOUR;
    add_ranking_path(figure, direction);
    set_colour(figure->cairo, colour, fill_opacity);
    cairo_fill_preserve(figure->cairo);
    set_colour(figure->cairo, colour, 1);
    cairo_set_line_width(figure->cairo, 1.5);
    cairo_stroke(figure->cairo);
}

/// The spectrogram shows only through the ranked components. The title gives the measured effect of masking them.
static void draw_ranking_panel(const Figure *figure)
{
    const VoxlimeExplanation *fit = &figure->moment->record.explanation.fit;
    const bool is_opposing = figure->has_area && figure->area.direction == VOXLIME_OPPOSING;
    const VoxlimeRanking ranking = get_effective_ranking(figure, is_opposing ? VOXLIME_OPPOSING : VOXLIME_SUPPORTING);
    char title[96] = "No supporting component has a measurable effect";
    if (ranking.count > 0)
        (void)snprintf(title, sizeof title, "Masking the top %u (%s): %.0f%% → %.0f%%", (unsigned)ranking.count,
                       is_opposing ? "blue" : "orange", 100 * fit->probability,
                       100 * fmin(fmax(fit->probability - ranking.drop, 0), 1));
    begin_panel(figure, 2, title);
    cairo_save(figure->cairo);
    add_ranking_path(figure, VOXLIME_SUPPORTING);
    add_ranking_path(figure, VOXLIME_OPPOSING);
    cairo_clip(figure->cairo);
    draw_cells(figure->cairo, figure->intensities, 1);
    cairo_restore(figure->cairo);
    outline_ranking(figure, VOXLIME_OPPOSING, 0.2);
    outline_ranking(figure, VOXLIME_SUPPORTING, 0.2);
    draw_axes(figure);
}

/// Describes the components of the area that the title names.
static void draw_subtitle(const Figure *figure)
{
    const VoxlimeRecord *record = &figure->moment->record;
    const VoxlimeArea *area = &figure->area;
    set_font(figure->cairo, 11, INK);
    if (!figure->has_area) {
        draw_text(figure->cairo, LEFT, 49, FROM_LEFT,
                  "No area is named, since masking does not measurably support one.");
        return;
    }
    double total_weight = 0;
    unsigned count = 0;
    for (uint32_t time = area->first_time_block; time < area->end_time_block; ++time)
        for (uint32_t band = area->first_band_block; band < area->end_band_block; ++band, ++count)
            total_weight += record->explanation.fit.weights[time * record->explanation.edges.band_blocks + band];
    draw_text(figure->cairo, LEFT, 49, FROM_LEFT,
              "That area is outlined in (b): %u of %u components, with a total weight of %+.2f (fit: R² %.2f).", count,
              record->explanation.fit.components, total_weight, record->explanation.fit.r2);
}

static void draw_heading(const Figure *figure)
{
    const VoxlimeRecord *record = &figure->moment->record;
    char sentence[VOXLIME_SENTENCE_BYTES];
    voxlime_record_sentence(record, 0, sentence);
    cairo_scale(figure->cairo, SCALE, SCALE);
    set_font(figure->cairo, 14, INK);
    draw_text(figure->cairo, LEFT, 29, FROM_LEFT, "%s", sentence);
    draw_subtitle(figure);
    set_font(figure->cairo, 10, MUTED);
    draw_text(figure->cairo, LEFT, 66, FROM_LEFT,
              "%s at %.2f s · %u %s masks · %s fill · orange supports voice, blue opposes it",
              voxlime_detector_names[record->detector], record->time, record->explanation.fit.samples,
              voxlime_sampler_names[record->settings.sampler], voxlime_fill_names[record->settings.fill]);
}

static void draw_saliency(const Figure *figure, const float *saliency, VoxlimeSaliencyRule rule)
{
    char title[80];
    const int length = snprintf(title, sizeof title, "Positive saliency (%s)",
                                rule == VOXLIME_SALIENCY_GRADIENT ? "gradient" : "deconvnet");
    if (get_effective_ranking(figure, VOXLIME_SUPPORTING).count > 0)
        (void)snprintf(title + length, sizeof title - (size_t)length, ": %.1f%% agreement",
                       100 * voxlime_agreement(figure->moment, saliency));
    begin_panel(figure, 3, title);
    float maximum = 0;
    for (int cell = 0; cell < CELLS; ++cell)
        maximum = fmaxf(maximum, saliency[cell]);
    if (maximum > 0)
        draw_cells(figure->cairo, saliency, 1.0 / maximum);
    outline_ranking(figure, VOXLIME_SUPPORTING, 0);
    draw_axes(figure);
}

static void draw_panels(const Figure *figure)
{
    begin_panel(figure, 0, "Mel spectrogram");
    draw_cells(figure->cairo, figure->intensities, 1);
    draw_axes(figure);
    begin_panel(figure, 1, "Components and their weights");
    draw_cells(figure->cairo, figure->intensities, 0.25);
    draw_weights(figure);
    draw_axes(figure);
    draw_colour_bar(figure->cairo);
    draw_ranking_panel(figure);
}

typedef struct {
    FILE *stream;
    size_t size;
} PngWriter;

static void write_software_chunk(FILE *stream)
{
    static const char type_and_data[] = "tEXtSoftware\0" OUTPUT_CREATOR;
    constexpr uint32_t size = sizeof type_and_data - 1;
    (void)fwrite(&(uint32_t){htobe32(size - 4)}, 4, 1, stream);
    (void)fwrite(type_and_data, size, 1, stream);
    (void)fwrite(&(uint32_t){htobe32(crc32(0, (const Bytef *)type_and_data, size))}, 4, 1, stream);
}

/// Inserts the Software chunk after the header chunk, since cairo cannot write PNG metadata.
static cairo_status_t write_png_bytes(void *user, const unsigned char *bytes, unsigned count)
{
    constexpr size_t header_size = 33;
    PngWriter *writer = user;
    for (unsigned i = 0; i < count; ++i) {
        (void)putc(bytes[i], writer->stream);
        if (++writer->size == header_size)
            write_software_chunk(writer->stream);
    }
    return CAIRO_STATUS_SUCCESS;
}

bool figure_write(FILE *stream, const VoxlimeMoment *moment, const VoxlimeModel *model, VoxlimeSaliencyRule rule,
                  VoxlimeError *error)
{
    float saliency[CELLS];
    const bool is_network = voxlime_model_detector(model) == VOXLIME_CNN;
    if (is_network && !voxlime_saliency(model, moment->log_mel, rule, saliency, error))
        return false;

    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, SCALE * (2 * COLUMN + COLOUR_BAR_COLUMN),
                                                          SCALE * (HEADING + 2 * ROW));
    const VoxlimeEdges *edges = &moment->record.explanation.edges;
    Figure figure = {.cairo = cairo_create(surface),
                     .moment = moment,
                     .start_seconds = edges->seconds[0],
                     .end_seconds = edges->seconds[edges->time_blocks]};
    figure.has_area = voxlime_record_find_area(&moment->record, &figure.area);
    voxlime_spectrogram_map_levels(voxlime_spectrogram_update_reference(VOXLIME_LOG_FLOOR, moment->log_mel, FRAMES),
                                   moment->log_mel, FRAMES, figure.intensities);
    cairo_select_font_face(figure.cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    set_colour(figure.cairo, PAPER, 1);
    cairo_paint(figure.cairo);
    draw_heading(&figure);
    draw_panels(&figure);
    if (is_network)
        draw_saliency(&figure, saliency, rule);

    cairo_status_t status = cairo_status(figure.cairo);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_write_to_png_stream(surface, write_png_bytes, &(PngWriter){.stream = stream});
    cairo_destroy(figure.cairo);
    cairo_surface_destroy(surface);
    return status == CAIRO_STATUS_SUCCESS || voxlime_fail(error, "%s", cairo_status_to_string(status));
}
