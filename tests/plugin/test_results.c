// SPDX-License-Identifier: GPL-3.0-or-later
// What comes out of the ports, and where passes begin and end.
#include <stdlib.h>
#include <string.h>

#include "tests/plugin/support/test_signals.h"

static void write_record(void *stream, const VoxlimeRecord *record)
{
    assert_true(voxlime_record_write(record, stream, nullptr));
}

static char *make_library_log(uint32_t rate, VoxlimeDetector detector, const VoxlimeSettings *settings, double seconds)
{
    char *log = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&log, &size);
    float *song = make_song(rate, seconds);
    VoxlimeModel *model = voxlime_model_builtin(detector, nullptr);
    const VoxlimeListener listener = {.user = stream, .record = write_record};
    VoxlimeAnalyser *analyser = voxlime_analyser_new(rate, model, settings, listener, nullptr);
    voxlime_analyser_begin(analyser, 0);
    assert_true(voxlime_analyser_feed(analyser, song, (size_t)(seconds * rate), nullptr));
    assert_true(voxlime_analyser_finish(analyser, nullptr));
    voxlime_analyser_free(analyser);
    voxlime_model_free(model);
    free(song);
    fclose(stream);
    return log;
}

TEST(default_ports_give_the_library_defaults)
{
    const VoxlimeSettings settings = voxlime_default_settings();
    char *expected = make_library_log(44100, VOXLIME_CNN, &settings, 0.5);
    Host *host = host_new(VOXLIME_STEREO_URI, 44100);
    host->ports[PORT_FREEWHEEL] = 1;
    play_song(host, 0.5, 512);
    host_finish(host);
    assert_string_equal(host->lines[MESSAGE_RECORD], expected);
    host_free(host);
    free(expected);
}

TEST(freewheeling_gives_the_library_log_at_every_block_size)
{
    const VoxlimeSettings settings = {
        VOXLIME_SPECTRAL, VOXLIME_FILL_SILENCE, VOXLIME_SAMPLER_COIN, VOXLIME_SELECT_FORWARD, 40, 2, 7, 3, 0.25F, {}};
    char *expected = make_library_log(RATE, VOXLIME_TREE, &settings, 16);
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    const float values[] = {
        0.25F, VOXLIME_SPECTRAL, 40, 2, 7, VOXLIME_FILL_SILENCE, VOXLIME_SAMPLER_COIN, VOXLIME_SELECT_FORWARD, 3};
    memcpy(&host->ports[PORT_THRESHOLD], values, sizeof values);
    const uint32_t blocks[] = {1, 64, 1001, 8192, 8192};
    for (size_t i = 0; i < 5; ++i) {
        play_song(host, 16, blocks[i]);
        host_finish(host);
        assert_string_equal(host->lines[MESSAGE_RECORD], expected);
        host_clear_lines(host);
    }
    assert_int_equal(host->gaps, 0);
    host_free(host);
    free(expected);
}

static VoxlimeRecord find_last_record(const char *lines, VoxlimeRecordType type)
{
    VoxlimeRecord last = {};
    for (VoxlimeRecord record; next_record(&lines, &record);)
        if (record.type == type)
            last = record;
    assert_int_equal(last.type, type);
    return last;
}

TEST(control_outputs_show_the_latest_records_and_survive_activation)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    host->ports[PORT_DETECTOR] = VOXLIME_FOREST;
    play_song(host, 1.5, 512);
    host_finish(host);
    host_reactivate(host);
    host_finish(host);
    const VoxlimeRecord decision = find_last_record(host->lines[MESSAGE_RECORD], VOXLIME_RECORD_DECISION);
    const VoxlimeExplanation fit =
        find_last_record(host->lines[MESSAGE_RECORD], VOXLIME_RECORD_EXPLANATION).explanation.fit;
    assert_near(host->ports[PORT_PROBABILITY], decision.decision.probability, 1e-4);
    assert_near(host->ports[PORT_VOICE], decision.decision.voice, 0);
    assert_near(host->ports[PORT_LAG], 1.5 - decision.time, 1e-3);
    assert_near(host->ports[PORT_R2], fit.r2, 1e-4);
    assert_all_near(host->ports + PORT_WEIGHTS, fit.weights, fit.components, 1e-4);
    float mask[PORT_COMPONENTS] = {};
    assert_true(fit.supporting.count > 0);
    for (uint32_t i = 0; i < fit.supporting.count; ++i)
        mask[fit.supporting.components[i]] = voxlime_explanation_has_effect(&fit, VOXLIME_SUPPORTING);
    assert_all_near(host->ports + PORT_MASK, mask, PORT_COMPONENTS, 0);
    host_free(host);
}

TEST(bad_port_values_become_the_nearest_good_ones)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    const float values[] = {1e30F, NAN, -1, -INFINITY, INFINITY, NAN, 2.4F, -7, 9, NAN, NAN, NAN};
    memcpy(&host->ports[PORT_DETECTOR], values, sizeof values);
    play_song(host, 0.2, 512);
    host_finish(host);
    const VoxlimeRecord header = find_last_record(host->lines[MESSAGE_RECORD], VOXLIME_RECORD_HEADER);
    VoxlimeSettings expected = voxlime_default_settings();
    expected.samples = VOXLIME_MIN_SAMPLES;
    expected.top = VOXLIME_MAX_TOP;
    expected.fill = VOXLIME_FILL_WINDOW_MINIMUM;
    expected.selection = VOXLIME_SELECT_FORWARD;
    assert_true(voxlime_settings_equal(&header.settings, &expected));
    assert_int_equal(header.detector, VOXLIME_TREE);
    assert_near(host->ports[PORT_ERROR], ERROR_NONE, 0);
    host_free(host);
}

TEST(loops_bypass_and_deactivation_cut_passes)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    host_locate(host, 80000, 1);
    play_song(host, 1, 512);
    host_locate(host, 88000, 1); // Where it is already.
    play_song(host, 1, 512);
    lv2_atom_forge_frame_time(&host->forge, 100); // A loop in mid-block.
    protocol_write(&host->protocol, &host->forge, &(Message){.type = MESSAGE_POSITION, .position = 500, .speed = 1});
    play_song(host, 1, 512);
    host->ports[PORT_ENABLE] = 0;
    play_song(host, 1, 512);
    host->ports[PORT_ENABLE] = 1;
    play_song(host, 1, 512);
    host_reactivate(host);
    play_song(host, 1, 512);
    host_finish(host);
    const Summary summary = summarise_records(host->lines[MESSAGE_RECORD]);
    assert_int_equal(summary.counts[VOXLIME_RECORD_END], 4);
    assert_all_near(summary.starts, ((int64_t[]){80000, 500, 16400, 24400}), 4, 0);
    assert_all_near(summary.ends, ((int64_t[]){96100, 8400, 24400, 32400}), 4, 0);
    host_free(host);
}

TEST(history_is_the_last_30_seconds_after_their_header)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    host->ports[PORT_EXPLAIN_EVERY] = 16;
    host_locate(host, 0, 1);
    play_song(host, 40, 4096);
    host_locate(host, 40 * RATE, 0);
    play_silence(host, 40, 4096);
    host_send(host, (Message){.type = MESSAGE_GET_HISTORY});
    host_finish(host);

    const char *lines = host->lines[MESSAGE_HISTORY];
    VoxlimeRecord header, first;
    assert_true(next_record(&lines, &header) && header.type == VOXLIME_RECORD_HEADER && header.position == 0);
    assert_true(next_record(&lines, &first));
    assert_near(first.time, 10 - VOXLIME_SECONDS_AFTER, 0.3);
    assert_near(find_last_record(lines, VOXLIME_RECORD_DECISION).time, 40, 0.2);
    host_free(host);
}

TEST(mel_frames_come_early_only_while_live)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    play_song(host, 1, 512);
    host_finish(host);
    assert_int_equal(host->received[MESSAGE_PREVIEW], 0);
    host->ports[PORT_FREEWHEEL] = 0;
    play_song(host, 1, 512);
    host_finish(host);
    assert_int_equal(summarise_records(host->lines[MESSAGE_PREVIEW]).counts[VOXLIME_RECORD_MEL], 8);
    host_free(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_ports_give_the_library_defaults),
        cmocka_unit_test(freewheeling_gives_the_library_log_at_every_block_size),
        cmocka_unit_test(control_outputs_show_the_latest_records_and_survive_activation),
        cmocka_unit_test(bad_port_values_become_the_nearest_good_ones),
        cmocka_unit_test(loops_bypass_and_deactivation_cut_passes),
        cmocka_unit_test(history_is_the_last_30_seconds_after_their_header),
        cmocka_unit_test(mel_frames_come_early_only_while_live),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
