// SPDX-License-Identifier: GPL-3.0-or-later
// The Listen control.
#include <stdlib.h>
#include <string.h>

#include "tests/plugin/support/test_signals.h"

constexpr size_t FRAMES = 10 * RATE;
static float output[FRAMES], other[FRAMES];

/// The caller frees the host.
static Host *render_song(Listen listen, bool freewheeling, uint32_t block, int64_t position, float *into)
{
    Host *host = host_new_offline(VOXLIME_STEREO_URI, RATE);
    host->ports[PORT_DETECTOR] = VOXLIME_FOREST;
    host->ports[PORT_SAMPLES] = 32;
    host->ports[PORT_FREEWHEEL] = freewheeling;
    host->ports[PORT_LISTEN] = listen;
    host_locate(host, position, 1);
    float *song = make_song(RATE, (double)FRAMES / RATE);
    host_play(host, song, into, FRAMES, block);
    free(song);
    return host;
}

static double compute_energy(const float *samples, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; ++i)
        sum += (double)samples[i] * samples[i];
    return sum;
}

TEST(the_three_parts_add_up_to_the_input_at_the_reported_latency)
{
    size_t latency = 0;
    memset(other, 0, sizeof other);
    for (Listen listen = LISTEN_SUPPORTING; listen < LISTEN_COUNT; ++listen) {
        Host *host = render_song(listen, true, 512, 0, output);
        latency = (size_t)host->ports[PORT_LATENCY];
        host_free(host);
        assert_true(compute_energy(output, FRAMES) > 0.01);
        for (size_t i = 0; i < FRAMES; ++i)
            other[i] += output[i];
    }
    float *song = make_song(RATE, (double)FRAMES / RATE);
    assert_in_range(latency, 2.4 * RATE, 2.6 * RATE);
    assert_all_near(other + latency, song, FRAMES - latency, 1e-5);
    free(song);
}

TEST(it_plays_what_the_explanations_say_wherever_the_timeline_is)
{
    constexpr int64_t position = 1000 * RATE;
    Host *host = render_song(LISTEN_SUPPORTING, true, 512, position, output);
    host_finish(host);
    VoxlimeAudition *audition = voxlime_audition_new(RATE, 1, 0, nullptr);
    voxlime_audition_begin(audition, position);
    const char *lines = host->lines[MESSAGE_RECORD];
    for (VoxlimeRecord record; next_record(&lines, &record);)
        voxlime_audition_add(audition, &record);
    float *song = make_song(RATE, (double)FRAMES / RATE);
    voxlime_audition_process(audition, VOXLIME_PART_SUPPORTING, (const float *[]){song}, (float *[]){other}, FRAMES);

    const size_t delay = (size_t)host->ports[PORT_LATENCY] - voxlime_audition_latency(audition);
    for (size_t i = delay; i < FRAMES; ++i)
        output[i] -= other[i - delay];
    assert_true(compute_energy(output, FRAMES) <
                1e-3 * compute_energy(other, FRAMES)); // The log rounds weights and times.
    voxlime_audition_free(audition);
    host_free(host);
    free(song);
}

TEST(a_render_is_the_same_at_any_block_size_announced_or_not)
{
    host_free(render_song(LISTEN_SUPPORTING, true, 7, 0, output));
    host_free(render_song(LISTEN_SUPPORTING, false, 8192, 0, other));
    assert_all_near(output, other, FRAMES, 0);
}

TEST(explanations_stay_within_their_pass)
{
    float *song = make_song(RATE, 4);
    double first_pass_energy = 0;
    for (Listen listen = LISTEN_SUPPORTING; listen <= LISTEN_OPPOSING; ++listen) {
        Host *host = render_song(listen, true, 512, 0, output);
        host->ports[PORT_EXPLAIN_EVERY] = 0;
        host_locate(host, 0, 1);
        host_play(host, song, output, 4 * RATE, 512);
        const size_t second_pass = (size_t)host->ports[PORT_LATENCY] + RATE / 20; // After the frame across the jump.
        first_pass_energy += compute_energy(output, second_pass);
        assert_near(compute_energy(output + second_pass, RATE), 0, 0);
        host_free(host);
    }
    assert_true(first_pass_energy > 0);
    free(song);
}

TEST(switching_makes_no_click_and_off_is_exact_again)
{
    constexpr size_t frames = 14 * RATE;
    constexpr uint32_t block = 100;
    static float tone[frames], played[frames];
    for (size_t i = 0; i < frames; ++i)
        tone[i] = (float)sin(2 * M_PI * 47 * (double)i / RATE);
    Host *host = host_new_offline(VOXLIME_MONO_URI, RATE);
    host->ports[PORT_EXPLAIN_EVERY] = 0; // All is "the rest".
    const Listen plan[14] = {0, 3, 3, 3, 3, 1, 3, 2, 0, 3, 3, 3, 0, 0};
    for (size_t i = 0; i < frames; i += block) {
        const bool flickers = i / RATE == 11 && i / block % 3 == 0;
        host->ports[PORT_LISTEN] = flickers ? LISTEN_OFF : plan[i / RATE];
        host_play(host, tone + i, played + i, block, block);
    }
    const double natural_step = 2 * M_PI * 47 / RATE;
    assert_all_near(played + 1, played, frames - 1, 1.5 * natural_step);
    assert_true(compute_energy(played + 4 * RATE, RATE) > 0.49 * RATE);
    assert_all_near(played + 13 * RATE, tone + 13 * RATE, RATE, 0);
    assert_near(host->ports[PORT_LATENCY], 0, 0);
    host_free(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_three_parts_add_up_to_the_input_at_the_reported_latency),
        cmocka_unit_test(it_plays_what_the_explanations_say_wherever_the_timeline_is),
        cmocka_unit_test(a_render_is_the_same_at_any_block_size_announced_or_not),
        cmocka_unit_test(explanations_stay_within_their_pass),
        cmocka_unit_test(switching_makes_no_click_and_off_is_exact_again),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
