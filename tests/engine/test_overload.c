// SPDX-License-Identifier: GPL-3.0-or-later
// An analysis that is blocked on purpose, so that no result depends on the machine's speed.
#include <stdlib.h>
#include <unistd.h>

#include "tests/engine/fixture.h"
#include "tests/support/check.h"

constexpr uint32_t RATE = 8000;

static atomic_bool is_blocked, was_cancelled;
static atomic_size_t fed_count;

static void *create_stub(AnalysisContext context)
{
    is_blocked = true;
    was_cancelled = false;
    fed_count = 0;
    return context.worker;
}

static void ignore_call(void *)
{
}

static void ignore_pass(void *, const Pass *)
{
}

static void feed_after_unblocking(void *, const float *, size_t count)
{
    while (is_blocked)
        usleep(1000);
    fed_count += count;
}

/// Works for up to a minute, unless it is cancelled.
static void feed_until_cancelled(void *worker, const float *, size_t count)
{
    fed_count += count;
    for (int step = 0; step < 60000 && !(was_cancelled = worker_should_skip(worker, INFINITY)); ++step)
        usleep(1000);
}

static EngineFixture *create_fixture(size_t plugin, void (*feed)(void *, const float *, size_t), double timeout_seconds)
{
    static AnalysisClass stub = {
        .create = create_stub, .destroy = ignore_call, .begin = ignore_pass, .finish = ignore_call};
    stub.ports = plugin_table[plugin].ports;
    stub.feed = feed;
    return fixture_new((EngineOptions){
        .plugin = &plugin_table[plugin], .rate = RATE, .analysis_class = &stub, .timeout_seconds = timeout_seconds});
}

static void finish_pass(EngineFixture *fixture)
{
    const float was_freewheeling = fixture->ports[PORT_FREEWHEEL];
    fixture->ports[PORT_FREEWHEEL] = 1;
    fixture_send(fixture, (Message){.type = MESSAGE_FINISH});
    fixture->ports[PORT_FREEWHEEL] = was_freewheeling;
}

TEST(an_offline_wait_times_out_once_and_the_loss_is_reported)
{
    EngineFixture *fixture = create_fixture(PLUGIN_MONO, feed_after_unblocking, 0.02);
    fixture->ports[PORT_FREEWHEEL] = 1;
    fixture_run(fixture, nullptr, nullptr, nullptr, 20 * RATE, 512);
    assert_int_equal(fed_count, 0);
    assert_near(fixture->ports[PORT_ERROR], ERROR_OVERRUN, 0);
    is_blocked = false;
    fixture_free(fixture);
}

TEST(a_loss_is_reported_at_once_and_until_the_next_complete_pass)
{
    EngineFixture *fixture = create_fixture(PLUGIN_MONO, feed_after_unblocking, 0);
    fixture_run(fixture, nullptr, nullptr, nullptr, (AUDIO_QUEUE_SECONDS + 1) * RATE, 500);
    assert_near(fixture->ports[PORT_ERROR], ERROR_OVERRUN, 0);
    is_blocked = false;
    finish_pass(fixture);
    assert_int_equal(fed_count, AUDIO_QUEUE_SECONDS * RATE);
    const float speeds[] = {0, 0, 1};
    for (size_t i = 0; i < 3; ++i) {
        fixture_send(fixture, (Message){.type = MESSAGE_POSITION, .has_speed = true, .speed = speeds[i]});
        fixture_run(fixture, nullptr, nullptr, nullptr, 500, 500);
        finish_pass(fixture);
        assert_near(fixture->ports[PORT_ERROR], speeds[i] == 0 ? ERROR_OVERRUN : ERROR_NONE, 0);
    }
    fixture_free(fixture);
}

TEST(removal_cancels_the_work_in_progress_and_drops_the_queue)
{
    EngineFixture *fixture = create_fixture(PLUGIN_MONO, feed_until_cancelled, 0);
    fixture_run(fixture, nullptr, nullptr, nullptr, 2 * RATE, 512);
    while (fed_count == 0)
        usleep(1000);
    fixture_free(fixture);
    assert_true(was_cancelled);
    assert_in_range(fed_count, 1, RATE / 8);
}

TEST(varispeed_is_not_taken_for_a_render)
{
    EngineFixture *fixture = create_fixture(PLUGIN_MONO, feed_after_unblocking, 0.02);
    fixture->ports[PORT_LISTEN] = LISTEN_REST;
    // The scale is 8, so these 12 s of audio are 1.5 s of the engine's time, however fast they come.
    fixture_send(fixture, (Message){.type = MESSAGE_POSITION, .has_speed = true, .speed = 1, .time_scale = 8});
    fixture_run(fixture, nullptr, nullptr, nullptr, 12 * RATE, 512);
    assert_false(engine_is_offline(fixture->engine));
    is_blocked = false;
    fixture_free(fixture);
}

TEST(a_gate_holds_and_then_opens_when_the_analysis_is_late)
{
    static float ones[RATE], output[RATE];
    for (size_t i = 0; i < RATE; ++i)
        ones[i] = 1;
    EngineFixture *fixture = create_fixture(PLUGIN_DUCK, feed_after_unblocking, 0.02);
    fixture->ports[PORT_DUCK_MODE] = DUCK_MODE_GATE;
    fixture->ports[PORT_DUCK_TIMING] = TIMING_LIVE;
    fixture->ports[PORT_DUCK_DEPTH] = 20;
    fixture_run(fixture, ones, nullptr, output, RATE, 100);
    assert_near(output[0], 0.1, 1e-6);
    assert_near(output[6 * RATE / 10], 0.1, 1e-6);
    assert_near(output[RATE - 1], 1, 0);
    assert_all_near(output + 1, output, RATE - 1, 0.003);
    assert_near(fixture->ports[PORT_ERROR], ERROR_LATE, 0);
    assert_near(fixture->ports[PORT_DUCK_REASON], REASON_ANALYSIS_LATE, 0);
    is_blocked = false;
    fixture_free(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_offline_wait_times_out_once_and_the_loss_is_reported),
        cmocka_unit_test(a_loss_is_reported_at_once_and_until_the_next_complete_pass),
        cmocka_unit_test(removal_cancels_the_work_in_progress_and_drops_the_queue),
        cmocka_unit_test(varispeed_is_not_taken_for_a_render),
        cmocka_unit_test(a_gate_holds_and_then_opens_when_the_analysis_is_late),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
