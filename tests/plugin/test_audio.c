// SPDX-License-Identifier: GPL-3.0-or-later
// The audio path, under each host behaviour.
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "plugin/lv2/inline_display.h"
#include "tests/plugin/support/test_signals.h"

static const char *const plugin_uris[] = {VOXLIME_MONO_URI, VOXLIME_STEREO_URI, VOXLIME_TAGS_URI};
constexpr uint32_t MAX_BLOCK = 9000;

/// Any bit pattern, so NaNs with payloads, infinities and denormals too.
static void expect_bit_exact(Host *host, uint64_t *random)
{
    static uint32_t original[2][MAX_BLOCK];
    static float buffers[4][MAX_BLOCK];
    // Separate, in place, and with the channels' buffers crossed.
    float *const layouts[][2] = {{buffers[2], buffers[3]}, {buffers[0], buffers[1]}, {buffers[1], buffers[0]}};
    for (int trial = 0; trial < 24; ++trial) {
        const uint32_t frames = random_below(random, trial % 2 ? 4 : MAX_BLOCK);
        for (size_t i = 0; i < 2 * MAX_BLOCK; ++i)
            original[i % 2][i / 2] = (uint32_t)random_next(random);
        memcpy(buffers, original, sizeof original);
        float *const *outputs = layouts[trial % 3];
        host_run(host, (float *[]){buffers[0], buffers[1]}, outputs, frames);
        for (uint32_t c = 0; c < host->channels; ++c)
            assert_memory_equal(outputs[c], original[c], frames * sizeof(float));
    }
}

TEST(passes_audio_bit_for_bit)
{
    uint64_t random = 1;
    for (size_t i = 0; i < 3; ++i) {
        Host *host = host_new(plugin_uris[i], 48000);
        expect_bit_exact(host, &random);
        host->ports[PORT_ENABLE] = 0;
        expect_bit_exact(host, &random);
        if (host->table == &voice_ports)
            assert_near(host->ports[PORT_LATENCY], 0, 0);
        host_free(host);
    }
}

TEST(needs_no_feature_and_then_leaves_the_atom_ports_alone)
{
    uint64_t random = 2;
    const LV2_Feature *const *lists[] = {nullptr, (const LV2_Feature *[]){&(LV2_Feature){}, nullptr}};
    for (size_t i = 0; i < 2; ++i) {
        Host *host = host_new_with_features(plugin_uris[i], RATE, lists[i]);
        lilv_instance_connect_port(host->instance, PORT_CONTROL, (void *)"x");
        host->ports[PORT_FREEWHEEL] = 1;
        host->ports[PORT_DETECTOR] = VOXLIME_TREE;
        expect_bit_exact(host, &random);
        play_song(host, 5, 512);
        assert_int_equal(host->next_sequence, 0);
        assert_true(host->ports[PORT_LAG] > 0);
        host_free(host);
    }
}

TEST(runs_with_only_audio_connected)
{
    uint64_t random = 3;
    Host *host = host_new(VOXLIME_STEREO_URI, 48000);
    for (uint32_t port = 0; port < VOICE_PORT_COUNT; ++port)
        lilv_instance_connect_port(host->instance, plugin_get_port_index(host->info, port), nullptr);
    expect_bit_exact(host, &random);
    host_free(host);
}

TEST(takes_the_stated_rates_and_no_others)
{
    const double refused[] = {0, 7999, 384001, NAN};
    for (size_t i = 0; i < 4; ++i)
        assert_null(lilv_plugin_instantiate(find_plugin(VOXLIME_MONO_URI), refused[i], nullptr));
    const uint32_t taken[] = {22050, 44101, 384000};
    for (size_t i = 0; i < 3; ++i) {
        Host *host = host_new_offline(VOXLIME_MONO_URI, taken[i]);
        play_song(host, 0.5, 4096);
        host_finish(host);
        assert_int_equal(summarise_records(host->lines[MESSAGE_RECORD]).counts[VOXLIME_RECORD_DECISION], 4);
        host_free(host);
    }
}

TEST(never_allocates_locks_or_waits_while_live)
{
    if (!HAS_INTERPOSER)
        skip();
    Host *host = host_new(VOXLIME_STEREO_URI, RATE);
    host_connect_midi(host);
    for (int round = 0; round < 12; ++round) {
        host->ports[PORT_LISTEN] = (float)(round % LISTEN_COUNT);
        host->ports[PORT_WRITE_LOG] = round % 5 == 0;
        host->ports[PORT_DETECTOR] = (float)(round % VOXLIME_DETECTOR_COUNT);
        host_locate(host, round * 1000, (float)(round % 2));
        host_set(host, PARAMETER_GRID, round % 2 ? "4x4" : "bad");
        host_send(host, (Message){.type = MESSAGE_GET_HISTORY});
        play_song(host, 1.5, 64);
        host_finish(host);
        host_reactivate(host);
    }
    assert_true(summarise_records(host->lines[MESSAGE_RECORD]).counts[VOXLIME_RECORD_EXPLANATION] > 0);
    assert_memory_equal(&host->counts, &(CallCounts){}, sizeof host->counts);

    host->ports[PORT_FREEWHEEL] = 1; // Shows that the interposer sees into the plugin.
    host_finish(host);
    assert_true(host->counts.waits > 0);
    host_free(host);
}

TEST(the_ducker_never_allocates_locks_or_waits_while_live)
{
    if (!HAS_INTERPOSER)
        skip();
    Host *host = host_new(VOXLIME_DUCK_URI, RATE);
    for (int round = 0; round < 4; ++round) {
        host->ports[PORT_DUCK_TIMING] = (float)(round % 2);
        host->ports[PORT_DUCK_MODE] = round >= 2;
        play_song(host, 1, 64);
        host_finish(host);
        host_reactivate(host);
    }
    assert_memory_equal(&host->counts, &(CallCounts){}, sizeof host->counts);
    host_free(host);
}

TEST(the_midi_port_carries_a_note_and_the_controller)
{
    Host *host = host_new_offline(VOXLIME_STEREO_URI, RATE);
    host_connect_midi(host);
    host->ports[PORT_MIDI_TIMING] = TIMING_ALIGNED;
    host->ports[PORT_THRESHOLD] = 0;
    host->ports[PORT_DETECTOR] = VOXLIME_FOREST;
    play_song(host, 3, 700);
    host_finish(host);
    assert_true(host->midi_count > 3);
    assert_memory_equal(host->midi[0].bytes, ((uint8_t[]){0xB0, 16}), 2);
    assert_memory_equal(host->midi[1].bytes, ((uint8_t[]){0x90, 60, 100}), 3);
    assert_int_equal(host->midi[1].clock, 3 * RATE / 2);
    assert_memory_equal(host->midi[host->midi_count - 1].bytes, ((uint8_t[]){0x80, 60, 0}), 3);
    host_free(host);
}

TEST(keeps_messages_through_a_trial_capacity_and_drops_those_that_never_fit)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    host->notify_capacity = 8;
    play_song(host, 4, 512);
    assert_int_equal(host->next_sequence, 0);
    host->notify_capacity = 4096;
    host_finish(host);
    assert_int_equal(host->gaps, 0);
    assert_int_equal(summarise_records(host->lines[MESSAGE_RECORD]).counts[VOXLIME_RECORD_MEL], 32);

    host_clear_lines(host);
    host->notify_capacity = 512;
    play_song(host, 4, 512);
    host_finish(host);
    const Summary summary = summarise_records(host->lines[MESSAGE_RECORD]);
    assert_int_equal(summary.counts[VOXLIME_RECORD_MEL], 0);
    assert_int_equal(summary.counts[VOXLIME_RECORD_DECISION], 32);
    assert_true(host->gaps > 0);
    host_free(host);
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

TEST(feeds_the_inline_display)
{
    int calls = 0;
    const LV2_Feature map = {LV2_URID__map, get_urid_map()};
    const LV2_Feature queue = {LV2_INLINE_DISPLAY__queue_draw, &(LV2_Inline_Display){&calls, count_call}};
    Host *host = host_new_with_features(VOXLIME_MONO_URI, RATE, (const LV2_Feature *[]){&map, &queue, nullptr});
    host->ports[PORT_EXPLAIN_EVERY] = 0;
    play_song(host, 2, 512);
    host_finish(host);
    assert_true(calls > 0);
    const LV2_Inline_Display_Interface *display =
        lilv_instance_get_extension_data(host->instance, LV2_INLINE_DISPLAY__interface);
    assert_int_equal(display->render(lilv_instance_get_handle(host->instance), 100, 112)->width, 100);
    host_free(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_audio_bit_for_bit),
        cmocka_unit_test(needs_no_feature_and_then_leaves_the_atom_ports_alone),
        cmocka_unit_test(runs_with_only_audio_connected),
        cmocka_unit_test(takes_the_stated_rates_and_no_others),
        DIRECTORY_TEST(never_allocates_locks_or_waits_while_live),
        cmocka_unit_test(the_ducker_never_allocates_locks_or_waits_while_live),
        cmocka_unit_test(the_midi_port_carries_a_note_and_the_controller),
        cmocka_unit_test(keeps_messages_through_a_trial_capacity_and_drops_those_that_never_fit),
        cmocka_unit_test(feeds_the_inline_display),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
