// SPDX-License-Identifier: GPL-3.0-or-later
#include <stdlib.h>

#include "plugin/lv2/inline_display.h"
#include "plugin/lv2/spectrogram_buffer.h"
#include "tests/gui/synthetic_records.h"
#include "tests/support/check.h"

static void push(void *display, const VoxlimeRecord *record)
{
    assert_int_equal(inline_display_push(display, record), record->type == VOXLIME_RECORD_DECISION);
}

/// Positive for orange, negative for blue.
static int get_red_minus_blue(const LV2_Inline_Display_Image_Surface *surface, int x, int y)
{
    const uint32_t pixel = ((const uint32_t *)surface->data)[y * surface->width + x];
    return (int)(pixel >> 16 & 0xFF) - (int)(pixel & 0xFF);
}

static int get_brightness(const LV2_Inline_Display_Image_Surface *surface, int x, int y)
{
    return surface->data[y * surface->stride + 4 * x + 1];
}

TEST(the_strip_shows_evidence_by_band_and_probability_by_time)
{
    InlineDisplay *display = inline_display_new();
    generate_records(0, 10 * PHRASE_DECISIONS, push, display);
    const LV2_Inline_Display_Image_Surface *surface = inline_display_render(display, 108, 112);
    assert_int_equal(surface->height, 81);
    assert_true(get_red_minus_blue(surface, 50, 38) > 20);
    assert_true(get_red_minus_blue(surface, 50, 23) < -20);
    assert_true(get_brightness(surface, 25, 70) > 200);
    assert_true(get_brightness(surface, 80, 70) < 30);
    inline_display_free(display);
}

TEST(the_gain_display_shows_reduction_from_the_top_and_voice_at_the_bottom)
{
    InlineDisplay *display = inline_display_new_for_gain();
    assert_false(inline_display_push_gain(display, 0, 12, false));
    for (int column = 0; column < 16; ++column)
        assert_true(inline_display_push_gain(display, 6, 12, true));
    const LV2_Inline_Display_Image_Surface *surface = inline_display_render(display, 108, 112);
    assert_int_equal(surface->height, 36);
    assert_true(get_red_minus_blue(surface, 80, 13) > 200);
    assert_true(get_red_minus_blue(surface, 80, 17) < 0);
    assert_true(get_red_minus_blue(surface, 30, 2) < 0);
    assert_true(get_brightness(surface, 80, 34) > 200);
    assert_true(get_brightness(surface, 30, 34) < 30);
    inline_display_free(display);
}

TEST(the_strip_fits_the_maximum_size)
{
    InlineDisplay *display = inline_display_new();
    assert_null(inline_display_render(display, 0, 0));
    assert_int_equal(inline_display_render(display, 200, 30)->height, 30);
    assert_in_range(inline_display_render(display, UINT32_MAX, UINT32_MAX)->width, 1, 4096);
    inline_display_free(display);
}

static void add(void *buffer, const VoxlimeRecord *record)
{
    spectrogram_add_record(buffer, record);
}

TEST(a_stopped_transport_does_not_scroll_the_song_away)
{
    static SpectrogramBuffer buffer;
    generate_records(0, 100, add, &buffer);
    VoxlimeRecord silence = {.type = VOXLIME_RECORD_MEL};
    for (int cell = 0; cell < VOXLIME_DECISION_FRAMES * VOXLIME_BANDS; ++cell)
        silence.mel[cell / VOXLIME_BANDS][cell % VOXLIME_BANDS] = VOXLIME_LOG_FLOOR;
    for (int decision = 100; decision < 1000; ++decision) {
        silence.time = decision * VOXLIME_DECISION_SECONDS;
        spectrogram_add_record(&buffer, &silence);
    }
    assert_in_range(buffer.end, 101, 101 + 2 * WINDOW_RADIUS_STEPS);
    const int64_t resumed = buffer.end;
    generate_records(20, 30, add, &buffer);
    assert_true(spectrogram_get_step(&buffer, resumed)->starts_pass);
    assert_int_equal(spectrogram_get_step(&buffer, resumed)->decision, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_strip_shows_evidence_by_band_and_probability_by_time),
        cmocka_unit_test(the_gain_display_shows_reduction_from_the_top_and_voice_at_the_bottom),
        cmocka_unit_test(the_strip_fits_the_maximum_size),
        cmocka_unit_test(a_stopped_transport_does_not_scroll_the_song_away),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
