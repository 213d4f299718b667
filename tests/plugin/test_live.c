// SPDX-License-Identifier: GPL-3.0-or-later
// Hosts that keep time, or fail to. No test here fails for being slow.
#include <stdlib.h>

#include "tests/plugin/support/test_signals.h"

static Host *create_live_host(void)
{
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    host->ports[PORT_FREEWHEEL] = 0;
    return host;
}

TEST(bursty_input_never_makes_the_plugin_wait)
{
    if (!HAS_INTERPOSER)
        skip();
    Host *host = create_live_host();
    host->ports[PORT_WRITE_LOG] = 1;
    host->ports[PORT_LISTEN] = LISTEN_REST;
    for (int burst = 0; burst < 3; ++burst) {
        play_song(host, 1, 64);
        sleep_for(1);
    }
    host_finish(host);
    assert_int_equal(host->counts.waits, 0);
    host_free(host);
}

TEST(an_idle_host_ends_the_pass_and_may_go_on)
{
    Host *host = create_live_host();
    host->ports[PORT_EXPLAIN_EVERY] = 0;
    play_song(host, 1, 512);
    host_wait_for_messages(host, MESSAGE_RECORD, 1 + 2 * 8 + 1);
    play_song(host, 1, 512);
    host_finish(host);
    const Summary summary = summarise_records(host->lines[MESSAGE_RECORD]);
    assert_all_near(summary.starts, ((int64_t[]){0, RATE}), 2, 0);
    assert_all_near(summary.ends, ((int64_t[]){RATE, 2 * RATE}), 2, 0);
    host_free(host);
}

/// Too slow for audio that comes all at once.
static Host *create_overloaded_host(void)
{
    Host *host = create_live_host();
    host->ports[PORT_DETECTOR] = VOXLIME_FOREST;
    host->ports[PORT_SAMPLES] = HAS_INTERPOSER ? 16384 : 2048; // The sanitizers are slow enough.
    host->ports[PORT_EXPLAIN_EVERY] = 1;
    return host;
}

TEST(overload_thins_explanations_and_counts_them_but_keeps_decisions)
{
    Host *host = create_overloaded_host();
    play_song(host, 12, 512);
    host_finish(host);
    const Summary summary = summarise_records(host->lines[MESSAGE_RECORD]);
    assert_int_equal(summary.counts[VOXLIME_RECORD_DECISION], 94);
    assert_true(summary.skipped > 0);
    assert_int_equal(summary.skipped + summary.counts[VOXLIME_RECORD_EXPLANATION], 94);
    assert_near(host->ports[PORT_SKIPPED], summary.skipped, 0);
    host_free(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DIRECTORY_TEST(bursty_input_never_makes_the_plugin_wait),
        cmocka_unit_test(an_idle_host_ends_the_pass_and_may_go_on),
        cmocka_unit_test(overload_thins_explanations_and_counts_them_but_keeps_decisions),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
