// SPDX-License-Identifier: GPL-3.0-or-later
// The ducker, the MIDI output, the totals and frozen moments, on the demo's clip.
#include <stdlib.h>
#include <string.h>

#include "tests/engine/fixture.h"
#include "tests/support/check.h"

constexpr uint32_t RATE = 8000;
constexpr size_t CLIP_FRAMES = 28 * RATE;
/// The clip, then silence for the ducker's latency.
constexpr size_t FRAME_COUNT = CLIP_FRAMES + 2 * RATE;

static float clip[FRAME_COUNT], ones[FRAME_COUNT], output[FRAME_COUNT], other_output[FRAME_COUNT];
static VoxlimeRegions regions;

static void add_region_record(void *, const VoxlimeRecord *record)
{
    assert_true(voxlime_regions_add(&regions, record, nullptr));
}

static int load_clip(void **)
{
    const MonoAudio audio = read_mono_audio("demo/clip.opus");
    assert_true(voxlime_resample(audio.samples, CLIP_FRAMES / RATE * audio.rate, audio.rate, RATE, clip, nullptr));
    free(audio.samples);
    for (size_t i = 0; i < FRAME_COUNT; ++i)
        ones[i] = 1;
    VoxlimeModel *model = voxlime_model_builtin(VOXLIME_CNN, nullptr);
    VoxlimeSettings settings = voxlime_default_settings();
    settings.explain_every = 0;
    VoxlimeAnalyser *analyser =
        voxlime_analyser_new(RATE, model, &settings, (VoxlimeListener){.record = add_region_record}, nullptr);
    voxlime_analyser_begin(analyser, 0);
    assert_true(voxlime_analyser_feed(analyser, clip, FRAME_COUNT, nullptr));
    assert_true(voxlime_analyser_finish(analyser, nullptr));
    voxlime_analyser_free(analyser);
    voxlime_model_free(model);
    return regions.count > 0 ? 0 : -1;
}

static EngineFixture *create_offline_fixture(size_t plugin)
{
    EngineFixture *fixture =
        fixture_new((EngineOptions){.plugin = &plugin_table[plugin], .rate = RATE, .has_client = true});
    fixture->ports[PORT_FREEWHEEL] = 1;
    if (plugin != PLUGIN_DUCK)
        fixture->ports[PORT_EXPLAIN_EVERY] = 0;
    return fixture;
}

/// Returns the fraction of the clip on which `gains` is reduced exactly where the library finds voice.
static double measure_agreement(const float *gains)
{
    size_t agreeing = 0, next = 0;
    for (size_t i = 0; i < CLIP_FRAMES; ++i) {
        const double time = (double)i / RATE;
        next += next < regions.count && time >= regions.items[next].end;
        agreeing += (gains[i] < 0.5F) == (next < regions.count && time >= regions.items[next].start);
    }
    return (double)agreeing / CLIP_FRAMES;
}

TEST(the_gain_follows_the_side_chain_and_a_render_repeats_at_any_block_size)
{
    for (Timing timing = 0; timing < TIMING_COUNT; ++timing) {
        EngineFixture *fixture = create_offline_fixture(PLUGIN_DUCK);
        fixture->ports[PORT_DUCK_TIMING] = timing;
        fixture_run(fixture, ones, clip, output, FRAME_COUNT, 4096);
        const size_t latency = (size_t)fixture->ports[PORT_DUCK_LATENCY];
        assert_int_equal(latency, timing == TIMING_ALIGNED ? 7 * RATE / 4 : 0);
        assert_true(measure_agreement(output + latency) > (timing == TIMING_ALIGNED ? 0.95 : 0.75));
        engine_deactivate(fixture->engine);
        engine_activate(fixture->engine);
        fixture_run(fixture, ones, clip, other_output, FRAME_COUNT, 61);
        assert_all_near(other_output, output, FRAME_COUNT, 0);
        assert_near(fixture->ports[PORT_ERROR], ERROR_NONE, 0);
        fixture_free(fixture);
    }
}

TEST(the_main_input_is_the_key_until_the_side_chain_has_a_signal)
{
    static const float silence[FRAME_COUNT];
    EngineFixture *fixture = create_offline_fixture(PLUGIN_DUCK);
    fixture_run(fixture, clip, silence, output, FRAME_COUNT, 512);
    const size_t latency = (size_t)fixture->ports[PORT_DUCK_LATENCY];
    for (size_t i = 0; i < CLIP_FRAMES; ++i)
        other_output[i] = output[i + latency] / clip[i];
    assert_true(measure_agreement(other_output) > 0.95);
    assert_near(fixture->ports[PORT_DUCK_USES_SIDECHAIN], 0, 0);

    fixture_run(fixture, silence, ones, nullptr, 1, 1);
    static EngineState saved;
    engine_get_state(fixture->engine, &saved);
    fixture_free(fixture);
    fixture = create_offline_fixture(PLUGIN_DUCK);
    engine_set_state(fixture->engine, &saved);
    fixture_run(fixture, clip, silence, output, FRAME_COUNT, 512);
    assert_all_near(output + latency, clip, CLIP_FRAMES, 0);
    assert_near(fixture->ports[PORT_DUCK_USES_SIDECHAIN], 1, 0);
    fixture_free(fixture);
}

TEST(a_depth_of_zero_leaves_the_samples_exact)
{
    EngineFixture *fixture = create_offline_fixture(PLUGIN_DUCK);
    fixture->ports[PORT_DUCK_DEPTH] = 0;
    fixture_run(fixture, clip, nullptr, output, FRAME_COUNT, 512);
    assert_memory_equal(output + (size_t)fixture->ports[PORT_DUCK_LATENCY], clip, CLIP_FRAMES * sizeof *clip);
    fixture_free(fixture);
}

TEST(midi_notes_and_totals_match_the_regions)
{
    for (Timing timing = 0; timing < TIMING_COUNT; ++timing) {
        EngineFixture *fixture = create_offline_fixture(PLUGIN_MONO);
        fixture->buffers.has_midi_output = true;
        fixture->ports[PORT_MIDI_TIMING] = timing;
        bool is_note_on = false;
        size_t note_count = 0, controller_count = 0;
        for (size_t frame = 0; frame < FRAME_COUNT; frame += 8) {
            fixture_run(fixture, clip + frame, nullptr, nullptr, 8, 8);
            const MidiOutput *midi = engine_get_midi(fixture->engine);
            for (const MidiEvent *event = midi->events; event < midi->events + midi->event_count; ++event) {
                controller_count += event->bytes[0] == MIDI_CONTROL_CHANGE;
                if (event->bytes[0] != MIDI_CONTROL_CHANGE)
                    assert_int_equal(event->bytes[0], (is_note_on = !is_note_on) ? MIDI_NOTE_ON : MIDI_NOTE_OFF);
                note_count += event->bytes[0] == MIDI_NOTE_ON;
            }
            for (size_t i = 0; i < 8; ++i)
                output[frame + i] = !is_note_on;
        }
        assert_false(is_note_on);
        assert_true(controller_count > 50);
        if (timing == TIMING_ALIGNED) {
            assert_int_equal(note_count, regions.count);
            assert_true(measure_agreement(output + 3 * RATE / 2) > 0.998);
        } else {
            assert_true(measure_agreement(output) > 0.75);
        }
        fixture_send(fixture, (Message){.type = MESSAGE_FINISH});
        assert_near(fixture->ports[PORT_REGION_COUNT], (double)regions.count, 0);
        assert_near(fixture->ports[PORT_FIRST_VOICE], regions.items[0].start, 1e-3);
        assert_near(fixture->ports[PORT_VOICE_SHARE] * FRAME_COUNT / RATE,
                    voxlime_regions_summarize(&regions).voice_seconds, 0.3);
        fixture_send(fixture, (Message){.type = MESSAGE_RESET_TOTALS});
        fixture_send(fixture, (Message){.type = MESSAGE_FINISH});
        assert_near(fixture->ports[PORT_FIRST_VOICE], -1, 0);
        fixture_free(fixture);
    }
}

TEST(bypass_clears_the_results_and_ends_the_note)
{
    EngineFixture *fixture = create_offline_fixture(PLUGIN_MONO);
    fixture->buffers.has_midi_output = true;
    fixture->ports[PORT_THRESHOLD] = 0;
    fixture_run(fixture, clip, nullptr, nullptr, 5 * RATE, 512);
    assert_near(fixture->ports[PORT_VOICE], 1, 0);
    fixture->ports[PORT_ENABLE] = 0;
    fixture_run(fixture, clip, nullptr, nullptr, 512, 512);
    const MidiOutput *midi = engine_get_midi(fixture->engine);
    assert_true(midi->event_count > 0 && midi->events[midi->event_count - 1].bytes[0] == MIDI_NOTE_OFF);
    assert_near(fixture->ports[PORT_VOICE], 0, 0);
    fixture->ports[PORT_ENABLE] = 1;
    fixture_send(fixture, (Message){.type = MESSAGE_FINISH});
    assert_near(fixture->ports[PORT_VOICE], 0, 0);
    assert_near(fixture->ports[PORT_REGION_COUNT], 1, 0);
    fixture_free(fixture);
}

TEST(an_inverted_channel_does_not_cancel_the_voice)
{
    for (size_t i = 0; i < FRAME_COUNT; ++i)
        output[i] = -clip[i];
    EngineFixture *fixture = create_offline_fixture(PLUGIN_STEREO);
    fixture->buffers.inputs[0] = clip;
    fixture->buffers.inputs[1] = output;
    engine_begin_block(fixture->engine, &fixture->buffers, FRAME_COUNT);
    engine_end_block(fixture->engine);
    fixture_send(fixture, (Message){.type = MESSAGE_FINISH});
    assert_near(fixture->ports[PORT_VOICE_SHARE] * FRAME_COUNT / RATE,
                voxlime_regions_summarize(&regions).voice_seconds, 0.5);
    fixture_free(fixture);
}

/// Ends the pass, and returns the last explanation at `position` among the messages of `type`; all zeros if none.
static VoxlimeRecord collect_explanation(EngineFixture *fixture, MessageType type, int64_t position)
{
    fixture_send(fixture, (Message){.type = MESSAGE_FINISH});
    VoxlimeRecord found = {}, record;
    for (const Message *message; (message = engine_peek_message(fixture->engine)); engine_skip_message(fixture->engine))
        if (message->type == type && message->position == position &&
            voxlime_record_parse(message->text, strlen(message->text), &record, nullptr) &&
            record.type == VOXLIME_RECORD_EXPLANATION)
            found = record;
    return found;
}

TEST(a_frozen_moment_is_explained_again_and_played)
{
    const int64_t position = llround(32 * VOXLIME_DECISION_SECONDS * RATE);
    const Message inspect = {.type = MESSAGE_INSPECT, .position = position};
    EngineFixture *fixture = create_offline_fixture(PLUGIN_MONO);
    fixture->ports[PORT_EXPLAIN_EVERY] = 32;
    fixture_run(fixture, clip + 10 * RATE, nullptr, nullptr, 6 * RATE, 512);
    // The transport returns to zero, and stays stopped for longer than the history.
    fixture_send(fixture, (Message){.type = MESSAGE_POSITION, .has_position = true, .has_speed = true});
    const VoxlimeRecord original = collect_explanation(fixture, MESSAGE_RECORD, position);
    fixture_send(fixture, (Message){.type = MESSAGE_POSITION, .has_position = true, .has_speed = true});
    fixture_run(fixture, nullptr, nullptr, nullptr, 40 * RATE, 4096);

    fixture_send(fixture, inspect);
    const VoxlimeRecord repeated = collect_explanation(fixture, MESSAGE_MOMENT, position);
    assert_int_equal(repeated.explanation.fit.components, 24);
    assert_all_near(repeated.explanation.fit.weights, original.explanation.fit.weights, 24, 2e-4);
    fixture_send(fixture, (Message){.type = MESSAGE_SET, .parameter = PARAMETER_GRID, .text = "3x2"});
    fixture_send(fixture, inspect);
    assert_int_equal(collect_explanation(fixture, MESSAGE_MOMENT, position).explanation.fit.components, 6);
    fixture_send(fixture, (Message){.type = MESSAGE_INSPECT, .position = 100 * RATE});
    assert_int_equal(collect_explanation(fixture, MESSAGE_MOMENT, 100 * RATE).explanation.fit.components, 0);

    fixture_send(fixture, (Message){.type = MESSAGE_AUDITION, .position = position});
    fixture_send(fixture, (Message){.type = MESSAGE_FINISH});
    fixture->ports[PORT_FREEWHEEL] = 0;
    fixture_run(fixture, nullptr, nullptr, output, 2 * RATE, 512);
    const size_t length = (size_t)(CLIP_SECONDS * RATE);
    assert_all_near(output + RATE / 4, clip + 10 * RATE + position - length / 2 + RATE / 4, RATE, 0);
    assert_near(output[length], 0, 0);
    fixture_free(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gain_follows_the_side_chain_and_a_render_repeats_at_any_block_size),
        cmocka_unit_test(the_main_input_is_the_key_until_the_side_chain_has_a_signal),
        cmocka_unit_test(a_depth_of_zero_leaves_the_samples_exact),
        cmocka_unit_test(midi_notes_and_totals_match_the_regions),
        cmocka_unit_test(bypass_clears_the_results_and_ends_the_note),
        cmocka_unit_test(an_inverted_channel_does_not_cancel_the_voice),
        cmocka_unit_test(a_frozen_moment_is_explained_again_and_played),
    };
    return cmocka_run_group_tests(tests, load_clip, nullptr);
}
