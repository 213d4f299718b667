// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/paint.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

constexpr double CORNER_RADIUS = 4;
constexpr int MAX_TEXT = 4400;

Box cut_left(Box *box, double width)
{
    box->x += width;
    box->width -= width;
    return (Box){box->x - width, box->y, width, box->height};
}

Box cut_right(Box *box, double width)
{
    box->width -= width;
    return (Box){box->x + box->width, box->y, width, box->height};
}

Box cut_top(Box *box, double height)
{
    box->y += height;
    box->height -= height;
    return (Box){box->x, box->y - height, box->width, height};
}

Box cut_bottom(Box *box, double height)
{
    box->height -= height;
    return (Box){box->x, box->y + box->height, box->width, height};
}

Box box_inset(Box box, double horizontal, double vertical)
{
    return (Box){box.x + horizontal, box.y + vertical, box.width - 2 * horizontal, box.height - 2 * vertical};
}

bool box_contains(Box box, double x, double y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

Box box_clamp_to(Box box, Box bounds)
{
    box.x = fmax(bounds.x, fmin(box.x, bounds.x + bounds.width - box.width));
    box.y = fmax(bounds.y, fmin(box.y, bounds.y + bounds.height - box.height));
    return box;
}

bool is_exposed(cairo_t *cr, Box box)
{
    double left, top, right, bottom;
    cairo_clip_extents(cr, &left, &top, &right, &bottom);
    return box.x < right && box.x + box.width > left && box.y < bottom && box.y + box.height > top;
}

Box snap_to_pixels(cairo_t *cr, Box box)
{
    cairo_matrix_t matrix;
    cairo_get_matrix(cr, &matrix);
    const double scale = matrix.xx;
    const double left = round(box.x * scale), top = round(box.y * scale);
    const double width = fmax(round((box.x + box.width) * scale) - left, box.width > 0);
    const double height = fmax(round((box.y + box.height) * scale) - top, box.height > 0);
    return (Box){left / scale, top / scale, width / scale, height / scale};
}

static void add_box(cairo_t *cr, Box box)
{
    box = snap_to_pixels(cr, box);
    cairo_rectangle(cr, box.x, box.y, box.width, box.height);
}

void clip_to(cairo_t *cr, Box box)
{
    cairo_save(cr);
    add_box(cr, box);
    cairo_clip(cr);
}

void set_colour(cairo_t *cr, uint32_t rgb, double alpha)
{
    cairo_set_source_rgba(cr, (rgb >> 16) / 255.0, (rgb >> 8 & 0xFF) / 255.0, (rgb & 0xFF) / 255.0, alpha);
}

void fill_box(cairo_t *cr, Box box, uint32_t rgb, double alpha)
{
    set_colour(cr, rgb, alpha);
    add_box(cr, box);
    cairo_fill(cr);
}

void fill_rounded(cairo_t *cr, Box box, uint32_t rgb, double alpha)
{
    if (!is_exposed(cr, box))
        return;
    box = snap_to_pixels(cr, box);
    const double radius = fmin(CORNER_RADIUS, fmin(box.width, box.height) / 2);
    const Box centres = box_inset(box, radius, radius);
    cairo_new_sub_path(cr);
    cairo_arc(cr, centres.x + centres.width, centres.y, radius, -M_PI_2, 0);
    cairo_arc(cr, centres.x + centres.width, centres.y + centres.height, radius, 0, M_PI_2);
    cairo_arc(cr, centres.x, centres.y + centres.height, radius, M_PI_2, M_PI);
    cairo_arc(cr, centres.x, centres.y, radius, M_PI, 3 * M_PI_2);
    set_colour(cr, rgb, alpha);
    cairo_fill(cr);
}

void outline_box(cairo_t *cr, Box box, double thickness, uint32_t rgb, double alpha)
{
    box = snap_to_pixels(cr, box);
    thickness = snap_to_pixels(cr, (Box){.width = thickness}).width;
    add_box(cr, box);
    add_box(cr, box_inset(box, thickness, thickness));
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
    set_colour(cr, rgb, alpha);
    cairo_fill(cr);
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_WINDING);
}

/// Returns the size in points.
static double set_font(cairo_t *cr, TextStyle style)
{
    const double size = style.size > 0 ? style.size : 12;
    cairo_select_font_face(cr, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cr, size);
    return size;
}

typedef struct {
    cairo_glyph_t *glyphs;
    int count;
    double width;
} Line;

/// Unlike cairo_show_text(), this rejects invalid UTF-8 without putting `cr` in an error state.
static bool shape_text(cairo_t *cr, const char *text, Line *line)
{
    *line = (Line){};
    if (cairo_scaled_font_text_to_glyphs(cairo_get_scaled_font(cr), 0, 0, text, -1, &line->glyphs, &line->count,
                                         nullptr, nullptr, nullptr) != CAIRO_STATUS_SUCCESS)
        return false;
    if (line->count > 0) {
        cairo_text_extents_t last;
        cairo_glyph_extents(cr, &line->glyphs[line->count - 1], 1, &last);
        line->width = line->glyphs[line->count - 1].x + last.x_advance;
    }
    return true;
}

double measure_text_width(cairo_t *cr, TextStyle style, const char *text)
{
    set_font(cr, style);
    Line line;
    shape_text(cr, text, &line);
    cairo_glyph_free(line.glyphs);
    return line.width;
}

/// Returns the glyphs that fit in `width`, with one replaced by an ellipsis. The result points into `line`.
static Line truncate_line(cairo_t *cr, Line line, double width, bool keep_end)
{
    Line ellipsis;
    if (!shape_text(cr, "…", &ellipsis) || ellipsis.count == 0)
        return (Line){};
    const double available_width = width - ellipsis.width;
    if (keep_end) {
        while (line.count > 2 && line.width - line.glyphs[1].x > available_width)
            ++line.glyphs, --line.count;
        line.glyphs[0] = (cairo_glyph_t){ellipsis.glyphs->index, line.glyphs[1].x - ellipsis.width, 0};
        line.width -= line.glyphs[0].x;
    } else {
        while (line.count > 1 && line.glyphs[line.count - 1].x > available_width)
            --line.count;
        line.glyphs[line.count - 1].index = ellipsis.glyphs->index;
        line.width = line.glyphs[line.count - 1].x + ellipsis.width;
    }
    cairo_glyph_free(ellipsis.glyphs);
    return line;
}

static bool shape_as_ascii(cairo_t *cr, char *text, Line *line)
{
    for (char *byte = text; *byte; ++byte)
        if ((unsigned char)*byte > 127)
            *byte = '?';
    return shape_text(cr, text, line);
}

double draw_text(cairo_t *cr, Box box, TextStyle style, const char *format, ...)
{
    if (!is_exposed(cr, box))
        return 0;
    char text[MAX_TEXT];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    const double size = set_font(cr, style);
    Line whole;
    if (!shape_text(cr, text, &whole) && !shape_as_ascii(cr, text, &whole))
        return 0;
    const bool fits = whole.count < 2 || whole.width <= box.width + 0.5;
    const Line line = fits ? whole : truncate_line(cr, whole, box.width, style.keep_end);
    const Box origin = snap_to_pixels(cr, (Box){.x = box.x + (box.width - line.width) * style.alignment / 2,
                                                .y = box.y + box.height / 2 + size * 0.36});
    for (int i = line.count - 1; i >= 0; --i) {
        line.glyphs[i].x += origin.x - line.glyphs[0].x;
        line.glyphs[i].y = origin.y;
    }
    set_colour(cr, style.colour ? style.colour : TEXT_COLOUR, 1);
    cairo_show_glyphs(cr, line.glyphs, line.count);
    cairo_glyph_free(whole.glyphs);
    return line.width;
}

Label format_clock(double seconds, bool tenths)
{
    const long long count = llround(fabs(seconds) * 10);
    Label label;
    const int length = snprintf(label.text, sizeof label.text, "%s%lld:%02lld", seconds < 0 && count > 0 ? "−" : "",
                                count / 600, count / 10 % 60);
    if (tenths)
        (void)snprintf(label.text + length, sizeof label.text - length, ".%lld", count % 10);
    return label;
}

Label format_decimal(double value, int decimals)
{
    const int unit = (int)lround(pow(10, decimals));
    const int count = (int)lround(fmin(fabs(value), 1e6) * unit);
    Label label;
    (void)snprintf(label.text, sizeof label.text, "%s%d.%0*d", value < 0 && count > 0 ? "−" : "", count / unit,
                   decimals, count % unit);
    return label;
}

Label format_signed(double value)
{
    Label label;
    (void)snprintf(label.text, sizeof label.text, "%s%.24s", value >= 0.005 ? "+" : "", format_decimal(value, 2).text);
    return label;
}

Label format_percentage(double fraction)
{
    Label label;
    (void)snprintf(label.text, sizeof label.text, "%ld%%", lrint(fmin(fmax(fraction, 0), 1) * 100));
    return label;
}
