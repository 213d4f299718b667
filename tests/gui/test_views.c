// SPDX-License-Identifier: GPL-3.0-or-later
#include <stdlib.h>
#include <string.h>

#include "core/base/random.h"
#include "plugin/gui/plot.h"
#include "plugin/gui/voice_state.h"
#include "tests/gui/fixture.h"
#include "tests/gui/synthetic_records.h"
#include "tests/support/check.h"
#include "tests/support/records.h"

static void send_live(void *fixture, const VoxlimeRecord *record)
{
    fixture_send_record(fixture, MESSAGE_RECORD, record);
}

static void send_history(void *fixture, const VoxlimeRecord *record)
{
    fixture_send_record(fixture, MESSAGE_HISTORY, record);
}

static GuiFixture *create_fixture_with_records(int64_t decisions)
{
    GuiFixture *fixture = fixture_new(&voice_view);
    generate_records(0, decisions, send_live, fixture);
    return fixture;
}

static int64_t get_displayed_decision(const GuiFixture *fixture)
{
    return history_get_moment(get_history(fixture->gui)).decision->decision;
}

TEST(blocks_are_outlined_over_the_audio_that_they_describe)
{
    GuiFixture *fixture = create_fixture_with_records(300);
    fixture_click(fixture, "Spectrogram");
    const History *history = get_history(fixture->gui);
    const VoxlimeRecord *record = history_get_moment(history).explanation;
    assert_near(record->time, 300 * VOXLIME_DECISION_SECONDS - 5, 2 * VOXLIME_DECISION_SECONDS);

    // Ten seconds fill the width, and the four rows of blocks lie above the probability's graph.
    const Box plot = fixture_find(fixture, "Spectrogram")->box;
    const double start = record->explanation.edges.seconds[SUPPORTING_BLOCK / 4] - 299.5 * VOXLIME_DECISION_SECONDS;
    const Box block = {plot.x + plot.width * (1 + start / 10) - 1, plot.y + 0.35 * plot.height,
                       plot.width * 0.25 / 10 + 2, 0.27 * plot.height};
    const int outline = fixture_count_pixels(fixture, block, SUPPORTING_COLOUR);
    assert_true(outline > 200);
    assert_true(fixture_count_pixels(fixture, plot, SUPPORTING_COLOUR) < 1.2 * outline);
    assert_int_equal(fixture_count_pixels(fixture, block, OPPOSING_COLOUR), 0);
    assert_true(fixture_count_pixels(fixture, plot, OPPOSING_COLOUR) > 50);
    fixture_free(fixture);
}

TEST(any_moment_of_thirty_seconds_can_be_frozen_while_the_analysis_goes_on)
{
    GuiFixture *fixture = create_fixture_with_records(400);
    fixture_send_input(fixture, "Overview", (Input){INPUT_PRESS, .x = 0.001, .y = 0.5});
    const int64_t frozen = get_displayed_decision(fixture);
    assert_near((400 - frozen) * VOXLIME_DECISION_SECONDS, 30, 0.3);
    fixture_draw(fixture);
    generate_records(1000, 1300, send_live, fixture);
    assert_int_equal(get_displayed_decision(fixture), frozen);
    assert_near(fixture_draw(fixture).width, 0, 0);
    fixture_click(fixture, "Freeze");
    assert_in_range(get_displayed_decision(fixture), 1290, 1299);
    fixture_free(fixture);
}

TEST(hovering_over_a_block_opens_its_tooltip)
{
    GuiFixture *fixture = create_fixture_with_records(50);
    const Box weights = fixture_find(fixture, "Weights")->box;
    const int before = fixture_count_pixels(fixture, weights, WINDOW_COLOUR);
    fixture_send_input(fixture, "Weights", (Input){INPUT_MOVE, .x = 2.5 / 6, .y = 2.5 / 4});
    assert_true(fixture_count_pixels(fixture, weights, WINDOW_COLOUR) > before + 2000);
    gui_handle_input(fixture->gui, (Input){.type = INPUT_LEAVE});
    assert_int_equal(fixture_count_pixels(fixture, weights, WINDOW_COLOUR), before);
    fixture_free(fixture);
}

TEST(a_poor_fit_and_skipped_explanations_each_get_a_sign)
{
    GuiFixture *fixture = create_fixture_with_records(50);
    assert_null(fixture_find(fixture, "Badge"));
    VoxlimeRecord record = *history_get_moment(get_history(fixture->gui)).explanation;
    record.explanation.fit.r2 = 0.2F;
    send_live(fixture, &record);
    fixture->gui->all_damaged = true;
    const int one = fixture_count_pixels(fixture, fixture->gui->bounds, WARNING_COLOUR);
    assert_true(one > 300);
    fixture_send_value(fixture, PORT_SKIPPED, 7);
    assert_true(fixture_count_pixels(fixture, fixture->gui->bounds, WARNING_COLOUR) > one + 300);
    fixture_free(fixture);
}

TEST(a_ranking_without_an_effect_gets_no_outline_and_no_poor_fit_badge)
{
    GuiFixture *fixture = create_fixture_with_records(50);
    VoxlimeRecord record = *history_get_moment(get_history(fixture->gui)).explanation;
    record.explanation.fit.r2 = record.explanation.fit.supporting.drop = record.explanation.fit.opposing.drop = 0;
    send_live(fixture, &record);
    assert_null(fixture_find(fixture, "Badge"));
    const Box weights = fixture_find(fixture, "Weights")->box;
    assert_int_equal(fixture_count_pixels(fixture, weights, SUPPORTING_COLOUR), 0);
    assert_int_equal(fixture_count_pixels(fixture, weights, OPPOSING_COLOUR), 0);
    fixture_free(fixture);
}

TEST(the_lamp_follows_the_early_output)
{
    GuiFixture *fixture = create_fixture_with_records(14); // The displayed decision has voice.
    const Box lamp = fixture_find(fixture, "Voice lamp")->box;
    assert_int_equal(fixture_count_pixels(fixture, lamp, LIME_COLOUR), 0);
    fixture_send_value(fixture, PORT_VOICE_EARLY, 0.8F);
    assert_true(fixture_count_pixels(fixture, lamp, LIME_COLOUR) > 500);
    fixture_send_value(fixture, PORT_THRESHOLD, 0.9F);
    assert_int_equal(fixture_count_pixels(fixture, lamp, LIME_COLOUR), 0);
    fixture_free(fixture);
}

static void send_with_speech_after_first_phrase(void *fixture, const VoxlimeRecord *record)
{
    VoxlimeRecord copy = *record;
    if (copy.type == VOXLIME_RECORD_DECISION) {
        copy.decision.has_speech = true;
        copy.decision.speech = copy.time > (PHRASE_DECISIONS - 1) * VOXLIME_DECISION_SECONDS ? 0.9F : 0.1F;
    }
    send_live(fixture, &copy);
}

TEST(singing_and_speech_regions_have_different_colours)
{
    GuiFixture *fixture = fixture_new(&voice_view);
    generate_records(0, 2 * PHRASE_DECISIONS, send_with_speech_after_first_phrase, fixture);
    Box right = fixture_find(fixture, "Spectrogram")->box;
    const Box left = cut_left(&right, right.width / 2);
    assert_true(fixture_count_pixels(fixture, left, VOICE_COLOUR) > 500);
    assert_true(fixture_count_pixels(fixture, right, SPEECH_COLOUR) > 500);
    assert_int_equal(fixture_count_pixels(fixture, left, SPEECH_COLOUR), 0);
    assert_int_equal(fixture_count_pixels(fixture, right, VOICE_COLOUR), 0);
    fixture_free(fixture);
}

static void advance_one_second(GuiFixture *fixture)
{
    for (int frame = 0; frame < 30; ++frame)
        gui_advance(fixture->gui, 1.0 / 30);
}

TEST(a_frozen_moment_is_played_on_request_and_explained_again_after_a_change)
{
    GuiFixture *fixture = create_fixture_with_records(50);
    fixture_send_value(fixture, PORT_SEED, 1);
    advance_one_second(fixture);
    fixture_click(fixture, "Freeze");
    fixture_send_value(fixture, PORT_LISTEN, LISTEN_SUPPORTING);
    advance_one_second(fixture);
    assert_int_equal(fixture->messages[MESSAGE_INSPECT], 0);
    const History *history = get_history(fixture->gui);
    VoxlimeRecord record = *history_get_moment(history).explanation;
    fixture_click(fixture, "Play");
    assert_int_equal(fixture->messages[MESSAGE_AUDITION], 1);
    assert_int_equal(fixture->requested_position, record.position);

    fixture_click(fixture, "Resolution");
    fixture_click(fixture, "Detailed (12 × 9)");
    advance_one_second(fixture);
    assert_int_equal(fixture->messages[MESSAGE_INSPECT], 1);
    assert_int_equal(fixture->requested_position, record.position);
    record.explanation.fit.r2 = 0.625F;
    fixture_send_record(fixture, MESSAGE_MOMENT, &record);
    const VoxlimeRecord other = explanation_record(1);
    fixture_send_record(fixture, MESSAGE_MOMENT, &other);
    assert_near(history_get_moment(history).explanation->explanation.fit.r2, 0.625, 0);
    fixture_free(fixture);
}

TEST(totals_are_redrawn_when_they_change_and_reset_on_request)
{
    GuiFixture *fixture = fixture_new(&voice_view);
    fixture_draw(fixture);
    fixture_send_value(fixture, PORT_REGION_COUNT, 3);
    assert_near(fixture_draw(fixture).width, voice_view.width, 0);
    fixture_send_value(fixture, PORT_VOICE_SHARE, 0.001F);
    assert_near(fixture_draw(fixture).width, 0, 0);
    fixture_send_value(fixture, PORT_VOICE_SHARE, 0.4F);
    assert_near(fixture_draw(fixture).width, voice_view.width, 0);
    fixture_click(fixture, "Reset");
    assert_int_equal(fixture->messages[MESSAGE_RESET_TOTALS], 1);
    fixture_free(fixture);
}

TEST(the_ducker_plots_its_gain_reduction_and_stops_drawing_when_idle)
{
    GuiFixture *fixture = fixture_new(&duck_view);
    const Box plot = fixture_find(fixture, "Plot")->box;
    fixture_send_value(fixture, PORT_DUCK_REDUCTION, 9); // Half of the plot's range at the default depth.
    advance_one_second(fixture);
    advance_one_second(fixture);
    const double expected = plot.width / 4 * plot.height / 2;
    assert_near(fixture_count_pixels(fixture, plot, GAIN_REDUCTION_COLOUR), expected, expected / 8);
    fixture_send_value(fixture, PORT_DUCK_REDUCTION, 0);
    gui_advance(fixture->gui, 60);
    assert_int_equal(fixture_count_pixels(fixture, plot, GAIN_REDUCTION_COLOUR), 0);
    advance_one_second(fixture);
    assert_near(fixture_draw(fixture).width, 0, 0);
    fixture_free(fixture);
}

TEST(history_is_asked_for_on_opening_and_after_a_loss_and_replaces_what_was_there)
{
    GuiFixture *fixture = create_fixture_with_records(40);
    for (int frame = 0; frame < 100; ++frame)
        gui_advance(fixture->gui, 0.1);
    assert_int_equal(fixture->messages[MESSAGE_GET_HISTORY], 1);
    fixture->sequence += 5;
    generate_records(45, 60, send_live, fixture);
    fixture_draw(fixture);
    assert_int_equal(fixture->messages[MESSAGE_GET_HISTORY], 2);
    generate_records(0, 60, send_history, fixture);
    assert_int_equal(history_get_buffer(get_history(fixture->gui))->end, 60);
    fixture_free(fixture);
}

TEST(early_frames_join_a_replay_without_a_break)
{
    GuiFixture *fixture = fixture_new(&voice_view);
    generate_records(0, 40, send_history, fixture);
    for (int decision = 40; decision < 60; ++decision) {
        VoxlimeRecord record = {VOXLIME_RECORD_MEL, .time = (decision + 9) * VOXLIME_DECISION_SECONDS};
        fixture_send_record(fixture, MESSAGE_PREVIEW, &record);
        record.time = decision * VOXLIME_DECISION_SECONDS;
        send_live(fixture, &record);
    }
    const SpectrogramBuffer *buffer = history_get_buffer(get_history(fixture->gui));
    assert_int_equal(buffer->end, 69);
    assert_int_equal(buffer->pass_start, 0);
    assert_true(spectrogram_get_step(buffer, 42)->has_signal);
    fixture_free(fixture);
}

TEST(only_the_spectrogram_is_drawn_between_decisions_and_nothing_at_rest)
{
    GuiFixture *fixture = create_fixture_with_records(40);
    fixture_draw(fixture);
    generate_records(40, 42, send_live, fixture);
    assert_near(fixture_draw(fixture).width, voice_view.width, 0);
    const Box moving = fixture_draw(fixture);
    assert_true(moving.width > 0 && moving.width * moving.height < voice_view.width * voice_view.height / 2);
    for (int frame = 0; frame < 20; ++frame)
        fixture_draw(fixture);
    assert_near(fixture_draw(fixture).width, 0, 0);
    fixture_free(fixture);
}

TEST(random_records_clicks_and_sizes_never_spoil_the_drawing)
{
    uint64_t random = 1;
    GuiFixture *fixture = create_fixture_with_records(30);
    for (int round = 0; round < 300; ++round) {
        VoxlimeRecord record = random_record((VoxlimeRecordType)(1 + round % 3), &random);
        record.time = (double)(round / 3 + 30) * VOXLIME_DECISION_SECONDS; // NOLINT(bugprone-integer-division)
        send_live(fixture, &record);
        if (round % 20 == 0)
            fixture_resize(fixture, 1 + (int)random_below(&random, 700), 1 + (int)random_below(&random, 500), 1);
        gui_handle_input(fixture->gui,
                         (Input){(InputType)random_below(&random, INPUT_SCROLL + 1), random_below(&random, 700),
                                 random_below(&random, 500), round % 2 ? 1 : -1});
        fixture_draw(fixture);
    }
    gui_show_overlay(fixture->gui, (Overlay){});
    fixture_resize(fixture, 1040, 620, 1);
    fixture_send(fixture, (Message){.type = MESSAGE_STATUS, .status[STATUS_ERROR] = "drawn last"});
    assert_true(fixture_count_pixels(fixture, fixture->gui->bounds, ERROR_COLOUR) > 1000);
    fixture_free(fixture);
}

static int measure_bar_area(GuiFixture *fixture, bool is_reliable, float prior, float shap, uint32_t colour)
{
    static VoxlimeTags tags = {.group_count = 1, .tag_count = 1, .groups = {{.name = "genre", .count = 1}}};
    tags.tags[0] = (VoxlimeTag){"disco",           0.7F,
                                .prior = prior,    .reliable = is_reliable,
                                .reason_count = 1, .reasons = {{"BPM", "118 BPM", 118, shap}}};
    char *line = voxlime_tags_to_json(&tags, nullptr, 1, nullptr);
    fixture_send(fixture, (Message){.type = MESSAGE_RECORD, .text = line});
    free(line);
    fixture_send(fixture, (Message){.type = MESSAGE_RECORD, .text = "{"});
    return fixture_count_pixels(fixture, (Box){0, 0, tags_view.width, tags_view.height / 2}, colour);
}

TEST(shap_bars_have_the_colour_of_their_sign_and_the_length_of_their_value)
{
    GuiFixture *fixture = fixture_new(&tags_view);
    const int whole = measure_bar_area(fixture, true, 0.1F, 0.4F, SUPPORTING_COLOUR);
    assert_true(whole > 200);
    assert_near(measure_bar_area(fixture, true, 0.1F, -0.2F, OPPOSING_COLOUR), whole / 2.0, whole / 15.0);
    assert_int_equal(measure_bar_area(fixture, true, 0.1F, -0.2F, SUPPORTING_COLOUR), 0);
    fixture_free(fixture);
}

TEST(a_tag_near_chance_is_not_drawn)
{
    GuiFixture *fixture = fixture_new(&tags_view);
    assert_int_equal(measure_bar_area(fixture, false, 0.1F, 0.4F, SUPPORTING_COLOUR), 0);
    assert_int_equal(measure_bar_area(fixture, true, 0.8F, 0.4F, SUPPORTING_COLOUR), 0);
    fixture_free(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_outlined_over_the_audio_that_they_describe),
        cmocka_unit_test(any_moment_of_thirty_seconds_can_be_frozen_while_the_analysis_goes_on),
        cmocka_unit_test(hovering_over_a_block_opens_its_tooltip),
        cmocka_unit_test(a_poor_fit_and_skipped_explanations_each_get_a_sign),
        cmocka_unit_test(a_ranking_without_an_effect_gets_no_outline_and_no_poor_fit_badge),
        cmocka_unit_test(the_lamp_follows_the_early_output),
        cmocka_unit_test(singing_and_speech_regions_have_different_colours),
        cmocka_unit_test(a_frozen_moment_is_played_on_request_and_explained_again_after_a_change),
        cmocka_unit_test(totals_are_redrawn_when_they_change_and_reset_on_request),
        cmocka_unit_test(the_ducker_plots_its_gain_reduction_and_stops_drawing_when_idle),
        cmocka_unit_test(history_is_asked_for_on_opening_and_after_a_loss_and_replaces_what_was_there),
        cmocka_unit_test(early_frames_join_a_replay_without_a_break),
        cmocka_unit_test(only_the_spectrogram_is_drawn_between_decisions_and_nothing_at_rest),
        cmocka_unit_test(random_records_clicks_and_sizes_never_spoil_the_drawing),
        cmocka_unit_test(shap_bars_have_the_colour_of_their_sign_and_the_length_of_their_value),
        cmocka_unit_test(a_tag_near_chance_is_not_drawn),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
