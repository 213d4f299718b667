// SPDX-License-Identifier: GPL-3.0-or-later
// The detection of unannounced renders, on a simulated clock.
#include "plugin/engine/offline_detector.h"
#include "tests/support/check.h"

typedef struct {
    OfflineDetector offline_detector;
    double now;
    bool was_offline;
} Simulation;

/// Delivers `seconds` of audio in blocks of 10 ms, at `speed` times real time.
static void deliver_audio(Simulation *simulation, double seconds, double speed)
{
    constexpr double block = 0.01;
    for (long i = 0; i < lround(seconds / block); ++i) {
        offline_detector_observe_block(&simulation->offline_detector, simulation->now, block, 4);
        simulation->was_offline |= simulation->offline_detector.offline;
        simulation->now += block / speed;
    }
}

TEST(bursts_dropouts_and_a_fast_clock_are_live)
{
    Simulation host = {};
    deliver_audio(&host, 12 * 3600, 1.01);
    for (int burst = 0; burst < 1000; ++burst) {
        deliver_audio(&host, 3, INFINITY);
        host.now += 3;
    }
    for (int dropout = 1; dropout <= 8; ++dropout) {
        deliver_audio(&host, 30, 1);
        host.now += dropout;
        deliver_audio(&host, dropout, INFINITY);
    }
    assert_false(host.was_offline);
}

TEST(a_render_is_offline_until_the_host_keeps_time_again)
{
    const double speeds[] = {2, 10, 2000};
    for (size_t i = 0; i < 3; ++i) {
        Simulation host = {};
        deliver_audio(&host, 60, 1);
        host.now += 3600;
        deliver_audio(&host, 3.9, speeds[i]);
        assert_false(host.was_offline);
        deliver_audio(&host, speeds[i] > 2 ? 7.5 : 20, speeds[i]);
        assert_true(host.offline_detector.offline);
        host.now += 1; // A stall, and then a wait for the analysis.
        deliver_audio(&host, 1, 2000);
        host.now += 5;
        offline_detector_exclude_wait_time(&host.offline_detector, 5);
        deliver_audio(&host, 1, 2000);
        assert_true(host.offline_detector.offline);
        deliver_audio(&host, 0.8, 1);
        assert_false(host.offline_detector.offline);
    }
}

TEST(a_jump_ends_a_render_but_short_loops_do_not_hide_one)
{
    Simulation host = {};
    for (int loop = 0; loop < 5; ++loop) {
        offline_detector_observe_jump(&host.offline_detector);
        deliver_audio(&host, 1, 2000);
    }
    assert_true(host.was_offline);
    deliver_audio(&host, 5, 2000);
    offline_detector_observe_jump(&host.offline_detector);
    deliver_audio(&host, 0.01, 1);
    assert_false(host.offline_detector.offline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bursts_dropouts_and_a_fast_clock_are_live),
        cmocka_unit_test(a_render_is_offline_until_the_host_keeps_time_again),
        cmocka_unit_test(a_jump_ends_a_render_but_short_loops_do_not_hide_one),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
