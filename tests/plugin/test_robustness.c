// SPDX-License-Identifier: GPL-3.0-or-later
// Damaged messages and states, failing allocations, and a long and erratic session.
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "tests/plugin/support/state.h"
#include "tests/plugin/support/test_signals.h"

static void expect_normal_operation(Host *host)
{
    for (Parameter parameter = 0; parameter < PARAMETER_COUNT; ++parameter)
        host_set(host, parameter, "");
    host_finish(host);
    host_finish(host); // The first may have met the answer to a damaged message.
    host_clear_lines(host);
    play_song(host, 1, 512);
    host_finish(host);
    assert_int_equal(summarise_records(host->lines[MESSAGE_RECORD]).counts[VOXLIME_RECORD_EXPLANATION], 4);
    assert_string_equal(host->status[STATUS_ERROR], "");
}

/// Forges a few messages, and damages words of them. The sequence's own size stays honest: it is the host's.
static size_t forge_damaged(Host *host, uint64_t *random)
{
    static const uint32_t boundary_values[] = {0, 1, 7, 8, 0x7FFFFFFF, 0x80000000, 0xFFFFFFF8, 0xFFFFFFFF, 0x7FC00000};
    for (uint32_t i = random_below(random, 3); i < 3; ++i)
        host_send(host, (Message){.type = 1 + random_below(random, MESSAGE_TYPE_COUNT - 1),
                                  .parameter = random_below(random, PARAMETER_COUNT),
                                  .position = (int64_t)random_next(random) >> random_below(random, 64),
                                  .speed = (float)random_below(random, 2),
                                  .text = "2x3"});
    const uint32_t words = (host->forge.offset - sizeof(LV2_Atom_Sequence)) / 4;
    for (uint32_t i = random_below(random, 4); i > 0; --i) {
        const uint32_t word =
            random_below(random, 2) ? boundary_values[random_below(random, 9)] : random_below(random, 64);
        memcpy(host->control + sizeof(LV2_Atom_Sequence) + 4 * random_below(random, words), &word, sizeof word);
    }
    return host->forge.offset;
}

TEST(damaged_messages_are_harmless)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    float *song = make_song(RATE, 1), output[16];
    uint64_t random = 1;
    for (int trial = 0; trial < 600; ++trial) {
        // In a buffer of its own size, so that the sanitizer sees any read beyond it.
        const size_t size = forge_damaged(host, &random);
        void *exact = malloc(size);
        assert_non_null(exact);
        lilv_instance_connect_port(host->instance, PORT_CONTROL, memcpy(exact, host->control, size));
        host_play(host, song + trial, output, 16, 16);
        assert_all_near(output, song + trial, 16, 0);
        host_clear_lines(host);
        free(exact);
    }
    lilv_instance_connect_port(host->instance, PORT_CONTROL, host->control);
    for (int i = 0; i < 20; ++i) // Lets the answers drain.
        play_silence(host, 0.01, 80);
    expect_normal_operation(host);
    host_free(host);
    free(song);
}

TEST(damaged_states_are_harmless)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    const LV2_URID types[] = {host->protocol.forge.String, host->protocol.forge.Path, host->protocol.forge.Int, 0};
    uint64_t random = 2;
    size_t refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
        const size_t size = 1 + random_below(&random, trial % 4 ? 12 : 2 * PARAMETER_CAPACITY);
        char *bytes = malloc(size);
        for (size_t i = 0; bytes && i < size; ++i)
            bytes[i] = "0123456789x,%s\xFF-"[random_below(&random, size < 20 ? 17 : 16)];
        const Property property = {host->protocol.parameters[random_below(&random, PARAMETER_COUNT)],
                                   types[random_below(&random, 4)], bytes, size};
        refused += restore_property(host, property) != LV2_STATE_SUCCESS;
        free(bytes);
        host_finish(host);
    }
    assert_in_range(refused, 100, 300);
    expect_normal_operation(host);
    host_free(host);
}

/// Without lilv in between, which does not survive a failed allocation itself.
static void run_briefly(const LV2_Descriptor *descriptor, float *song)
{
    const LV2_Feature map = {LV2_URID__map, get_urid_map()};
    LV2_Handle plugin = descriptor->instantiate(descriptor, RATE, "", (const LV2_Feature *[]){&map, nullptr});
    if (!plugin)
        return;
    static float output[RATE / 4];
    float on = 1, tree = VOXLIME_TREE, few = 32;
    descriptor->connect_port(plugin, PORT_FREEWHEEL, &on);
    descriptor->connect_port(plugin, PORT_WRITE_LOG, &on);
    descriptor->connect_port(plugin, PORT_DETECTOR, &tree);
    descriptor->connect_port(plugin, PORT_SAMPLES, &few);
    descriptor->connect_port(plugin, VOICE_AUDIO_INDEX, song);
    descriptor->connect_port(plugin, VOICE_AUDIO_INDEX + 1, output);
    descriptor->activate(plugin);
    descriptor->run(plugin, RATE / 4);
    descriptor->cleanup(plugin);
    assert_all_near(output, song, RATE / 4, 0);
}

TEST(each_allocation_may_fail)
{
    if (!HAS_INTERPOSER)
        skip();
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    float *song = make_song(RATE, 0.25);
    long count = 0;
    do {
        interposer_fail_allocation_after(count++);
        run_briefly(lilv_instance_get_descriptor(host->instance), song);
    } while (interposer_has_failed_allocation());
    interposer_fail_allocation_after(-1);
    assert_true(count > 50);
    host_free(host);
    free(song);
}

typedef struct {
    int64_t end;      ///< Of the latest pass.
    int64_t decision; ///< The next one due.
} Progress;

/// Passes must abut, and decisions must lie on the one grid with none missing.
static void check_positions(Host *host, Progress *progress)
{
    for (const char *line = host->lines[MESSAGE_RECORD]; line && *line; line = strchr(line, '\n') + 1) {
        const int64_t position = strtoll(strstr(line, "\"position\":") + strlen("\"position\":"), nullptr, 10);
        const char *type = line + strlen("{\"type\":\"");
        if (strncmp(type, "header", 6) == 0)
            assert_int_equal(position, progress->end);
        if (strncmp(type, "end", 3) == 0)
            progress->end = position;
        if (strncmp(type, "decision", 8) == 0)
            assert_near(position, (double)progress->decision++ * VOXLIME_DECISION_SECONDS * RATE, 0.51);
    }
    host_clear_lines(host);
}

static void reset_controls(Host *host)
{
    for (uint32_t port = PORT_DETECTOR; port < PORT_PROBABILITY; ++port)
        host->ports[port] = port_get_info(&voice_ports, port)->initial;
    host->ports[PORT_DETECTOR] = VOXLIME_TREE;
    host->ports[PORT_SAMPLES] = 32;
    host->ports[PORT_EXPLAIN_EVERY] = 32;
}

static void inject_fault(Host *host, uint64_t *random)
{
    static const float bad[] = {NAN, INFINITY, -INFINITY, -1, 1e30F, 0.5F, 1e-42F};
    const uint32_t port = PORT_DETECTOR + random_below(random, PORT_PROBABILITY - PORT_DETECTOR);
    const float value = bad[random_below(random, 7)];
    switch (random_below(random, 4)) {
    case 0:
        host_reactivate(host);
        break;
    case 1:
        restore_property(host, make_text_property(host, PARAMETER_GRID, random_below(random, 2) ? "2x3" : "nonsense"));
        break;
    default:
        host->ports[port] = port == PORT_LISTEN && value > 0 ? -value : value; // Listening is meant to alter audio.
    }
}

static size_t measure_heap_usage(Host *host)
{
    restore_property(host, make_text_property(host, PARAMETER_GRID, ""));
    const int64_t answered = (int64_t)host->received[MESSAGE_STATUS];
    host_send(host, (Message){.type = MESSAGE_GET});
    host_wait_for_messages(host, MESSAGE_STATUS, answered + 1);
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

TEST(a_long_erratic_session_neither_grows_nor_drifts)
{
    const char *chosen = getenv("SOAK_MINUTES");
    const int64_t total = (int64_t)((chosen ? strtod(chosen, nullptr) : HAS_INTERPOSER ? 15 : 2) * 60 * RATE);
    static float output[8192];
    float *song = make_song(RATE, 10);
    Host *host = host_new_offline(VOXLIME_STEREO_URI, RATE);
    host_locate(host, 0, 1);
    Progress progress = {};
    uint64_t random = 3;
    size_t early_heap = 0;
    for (int64_t done = 0; done < total;) {
        reset_controls(host);
        if (!early_heap && done > total / 4)
            early_heap = measure_heap_usage(host);
        if (random_below(&random, 30) == 0)
            inject_fault(host, &random);
        uint32_t frames = 1 + random_below(&random, 2U << random_below(&random, 13));
        frames = frames < total - done ? frames : (uint32_t)(total - done);
        const float *input = song + done % (8 * RATE);
        host_play(host, input, output, frames, frames);
        assert_all_near(output, input, frames, 0);
        check_positions(host, &progress);
        done += frames;
    }
    reset_controls(host);
    host_finish(host);
    check_positions(host, &progress);
    assert_int_equal(progress.end, total);
    assert_int_equal(host->gaps, 0);
    const size_t late_heap = measure_heap_usage(host);
    print_message("heap after a quarter: %zu kB, at the end: %zu kB\n", early_heap >> 10, late_heap >> 10);
    assert_true(late_heap < early_heap + (256 << 10));
    host_free(host);
    free(song);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DIRECTORY_TEST(damaged_messages_are_harmless),
        DIRECTORY_TEST(damaged_states_are_harmless),
        DIRECTORY_TEST(each_allocation_may_fail),
        DIRECTORY_TEST(a_long_erratic_session_neither_grows_nor_drifts),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
