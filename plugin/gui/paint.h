// SPDX-License-Identifier: GPL-3.0-or-later
// Drawing primitives: colours, boxes and text. Lengths are in points: pixels at a scale of 1.
#pragma once

#include <cairo.h>
#include <stdint.h>

constexpr uint32_t WINDOW_COLOUR = 0x14171D;
constexpr uint32_t CARD_COLOUR = 0x1C2028;
constexpr uint32_t FIELD_COLOUR = 0x2A303B;
constexpr uint32_t HOVER_COLOUR = 0x373F4D;
constexpr uint32_t ACTIVE_COLOUR = 0x3F6B45;
constexpr uint32_t LINE_COLOUR = 0x3A414E;
constexpr uint32_t TEXT_COLOUR = 0xE8EBF0;
constexpr uint32_t FAINT_COLOUR = 0x9099A8;
constexpr uint32_t LIME_COLOUR = 0xA6E06A;
constexpr uint32_t WARNING_COLOUR = 0xF0E442;
constexpr uint32_t ERROR_COLOUR = 0xA8323A;

/// The spacing between adjacent widgets.
constexpr double GAP = 8;

typedef struct {
    double x, y, width, height;
} Box;

/// Each takes a strip off one side of `box`, and returns the strip.
Box cut_left(Box *box, double width);
Box cut_right(Box *box, double width);
Box cut_top(Box *box, double height);
Box cut_bottom(Box *box, double height);

Box box_inset(Box box, double horizontal, double vertical);
bool box_contains(Box box, double x, double y);
/// Returns `box` translated by the minimum distance that puts it within `bounds`.
Box box_clamp_to(Box box, Box bounds);

/// False when drawing in `box` would all be clipped away.
bool is_exposed(cairo_t *cr, Box box);
/// The box with its sides on whole pixels, where they are sharp and quick to draw.
Box snap_to_pixels(cairo_t *cr, Box box);
/// Saves the state and clips; end with cairo_restore().
void clip_to(cairo_t *cr, Box box);

void set_colour(cairo_t *cr, uint32_t rgb, double alpha);
void fill_box(cairo_t *cr, Box box, uint32_t rgb, double alpha);
void fill_rounded(cairo_t *cr, Box box, uint32_t rgb, double alpha);
/// A line along the inside of the box.
void outline_box(cairo_t *cr, Box box, double thickness, uint32_t rgb, double alpha);

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } Alignment;

/// Zero fields mean ordinary text: 12 points, TEXT_COLOUR.
typedef struct {
    double size;
    uint32_t colour;
    Alignment alignment;
    bool bold;
    bool keep_end; ///< Truncates the start instead of the end, for paths.
} TextStyle;

constexpr TextStyle CAPTION = {.size = 10.5, .colour = FAINT_COLOUR};
constexpr TextStyle CENTRED_CAPTION = {.size = 10.5, .colour = FAINT_COLOUR, .alignment = ALIGN_CENTRE};
constexpr TextStyle RIGHT_CAPTION = {.size = 10.5, .colour = FAINT_COLOUR, .alignment = ALIGN_RIGHT};

/// One line, centred in the box's height and shortened to its width. Accepts invalid UTF-8. Returns the width drawn.
[[gnu::format(printf, 4, 5)]] double draw_text(cairo_t *cr, Box box, TextStyle style, const char *format, ...);
double measure_text_width(cairo_t *cr, TextStyle style, const char *text);

typedef struct {
    char text[32];
} Label;

/// "1:05", or "1:05.3" with tenths.
Label format_clock(double seconds, bool tenths);
/// With a sign, a real minus and a decimal point in any locale: "+0.25", "−0.03".
Label format_signed(double value);
/// Formats `fraction`, clamped to the range 0 to 1, as "37%".
Label format_percentage(double fraction);
/// With a decimal point in any locale.
Label format_decimal(double value, int decimals);
