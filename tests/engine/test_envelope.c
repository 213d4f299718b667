// SPDX-License-Identifier: GPL-3.0-or-later
// The ducker's gain for given trigger events.
#include "plugin/engine/ducker.h"
#include "tests/support/check.h"

constexpr uint32_t RATE = 10000;
constexpr uint32_t FRAME_COUNT = 5 * RATE;
constexpr uint32_t MILLISECOND = RATE / 1000;

static float gains[FRAME_COUNT];

static Controls make_controls(Timing timing)
{
    return (Controls){{[PORT_ENABLE] = 1,
                       [PORT_DUCK_TIMING] = timing,
                       [PORT_DUCK_DEPTH] = 20,
                       [PORT_DUCK_ATTACK] = 100,
                       [PORT_DUCK_HOLD] = 200,
                       [PORT_DUCK_RELEASE] = 300}};
}

/// Fills `gains` for a voice from 1 s to 2 s, with the latency removed. `change` may edit the controls of each block.
static void render_gains(Controls controls, VoiceClass voice_class, void (*change)(Controls *, uint32_t clock))
{
    ThreadQueues queues = {.trigger_valid_until = INT64_MAX / 2};
    assert_true(queues_init(&queues, RATE, 2));
    const TriggerEvent events[] = {{.clock = RATE, .has_voice = true, .voice_class = voice_class}, {.clock = 2 * RATE}};
    ring_push(&queues.triggers, events, sizeof events);
    Ducker *ducker = ducker_new(&queues);
    for (uint32_t clock = 0; clock < FRAME_COUNT; clock += 100) {
        if (change)
            change(&controls, clock);
        const uint32_t latency = ducker_begin_block(ducker, &controls, clock, false);
        Slice slice = {.frames = 100};
        for (uint32_t i = 0; i < slice.frames; ++i)
            slice.samples[0][i] = 1;
        ducker_process(ducker, clock, &slice);
        for (uint32_t i = 0; i < slice.frames; ++i)
            gains[(clock + i + (change ? 0 : FRAME_COUNT - latency)) % FRAME_COUNT] = slice.samples[0][i];
    }
    ducker_free(ducker);
    queues_release(&queues);
}

/// Checks a ramp from `idle` to `active` that starts at `start` milliseconds, the hold and the release.
static void expect_envelope(uint32_t start, double idle, double active)
{
    assert_near(gains[(start - 1) * MILLISECOND], idle, 1e-6);
    assert_near(gains[(start + 50) * MILLISECOND], sqrt(0.1), 0.005);
    assert_near(gains[(start + 100) * MILLISECOND], active, 1e-6);
    assert_near(gains[2199 * MILLISECOND], active, 1e-6);
    assert_near(gains[2350 * MILLISECOND], sqrt(0.1), 0.005);
    assert_near(gains[2501 * MILLISECOND], idle, 1e-6);
}

TEST(aligned_timing_completes_the_attack_at_the_onset_and_live_timing_starts_it_there)
{
    for (Timing timing = 0; timing < TIMING_COUNT; ++timing) {
        Controls controls = make_controls(timing);
        const uint32_t start = timing == TIMING_ALIGNED ? 900 : 1000;
        render_gains(controls, VOICE_SINGING, nullptr);
        expect_envelope(start, 1, 0.1);
        controls.values[PORT_DUCK_MODE] = DUCK_MODE_GATE;
        render_gains(controls, VOICE_SINGING, nullptr);
        expect_envelope(start, 0.1, 1);
    }
}

TEST(the_trigger_selects_the_type_of_voice)
{
    static const bool expected[TRIGGER_COUNT][3] = {{true, true, true}, {true, true, false}, {true, false, true}};
    Controls controls = make_controls(TIMING_LIVE);
    for (TriggerType trigger = 0; trigger < TRIGGER_COUNT; ++trigger) {
        for (VoiceClass voice_class = VOICE_UNCLASSIFIED; voice_class <= VOICE_SPEECH; ++voice_class) {
            controls.values[PORT_DUCK_TRIGGER] = trigger;
            render_gains(controls, voice_class, nullptr);
            assert_near(gains[1500 * MILLISECOND], expected[trigger][voice_class] ? 0.1 : 1, 1e-6);
        }
    }
}

static void toggle_controls(Controls *controls, uint32_t clock)
{
    controls->values[PORT_DUCK_DEPTH] = clock / 700 % 2 ? MAX_DEPTH_DB : 0;
    controls->values[PORT_DUCK_MODE] = (float)(clock / 1100 % 2);
    controls->values[PORT_ENABLE] = clock / 2300 % 3 > 0;
    controls->values[PORT_DUCK_TIMING] = clock < 2 * RATE || clock / 1900 % 2 ? TIMING_LIVE : TIMING_ALIGNED;
}

TEST(no_change_of_a_control_makes_a_step)
{
    render_gains(make_controls(TIMING_LIVE), VOICE_SINGING, toggle_controls);
    assert_all_near(gains + 1, gains, FRAME_COUNT - 1, 0.03);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aligned_timing_completes_the_attack_at_the_onset_and_live_timing_starts_it_there),
        cmocka_unit_test(the_trigger_selects_the_type_of_voice),
        cmocka_unit_test(no_change_of_a_control_makes_a_step),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
