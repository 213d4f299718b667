// SPDX-License-Identifier: GPL-3.0-or-later
// Polarity correction in the stereo downmix.
#include "base/integers.h"
#include "base/random.h"
#include "tests/support/check.h"
#include <voxlime.h>

enum { RATE = 8000, FRAMES = 20 * RATE };

static float stereo[FRAMES][2], actual[FRAMES], expected[FRAMES];

/// Noise whose channels share a component. `get_gain` gives that component's gain in the right channel.
static void fill_stereo(float (*get_gain)(int frame))
{
    uint64_t random = 1;
    for (int i = 0; i < FRAMES; ++i) {
        const float centre = random_signed(&random);
        stereo[i][0] = centre + 0.5F * random_signed(&random);
        stereo[i][1] = get_gain(i) * centre + 0.5F * random_signed(&random);
    }
}

static float get_unit_gain(int)
{
    return 1;
}

static float get_zero_gain(int)
{
    return 0;
}

static float get_alternating_gain(int frame)
{
    return frame / (3 * RATE + 1) % 2 ? -1 : 0.7F;
}

static void downmix_from(size_t first, int64_t origin, size_t block_frames, float *mono)
{
    VoxlimeDownmixer downmixer;
    voxlime_downmixer_begin(&downmixer, RATE, origin + (int64_t)first);
    for (size_t i = first; i < FRAMES; i += block_frames)
        voxlime_downmixer_process(&downmixer, (const float *[]){stereo[i], stereo[i] + 1}, 2, 2,
                                  MIN(block_frames, FRAMES - i), mono + i);
}

static void average_channels(float *mono)
{
    voxlime_downmix((const float *[]){stereo[0], stereo[0] + 1}, 2, 2, FRAMES, mono);
}

TEST(correlated_and_uncorrelated_channels_are_averaged_bit_for_bit)
{
    for (int is_correlated = 0; is_correlated < 2; ++is_correlated) {
        fill_stereo(is_correlated ? get_unit_gain : get_zero_gain);
        stereo[5][0] = stereo[5][1] = -0.0F;
        stereo[7][0] = NAN;
        stereo[8][1] = 3e38F;
        average_channels(expected);
        downmix_from(0, 0, FRAMES, actual);
        assert_memory_equal(actual, expected, sizeof actual);
    }
}

TEST(an_inverted_channel_is_corrected_after_one_block)
{
    fill_stereo(get_unit_gain);
    average_channels(expected);
    for (int i = 0; i < FRAMES; ++i)
        stereo[i][1] = -stereo[i][1];
    downmix_from(0, 0, FRAMES, actual);
    assert_all_near(actual + RATE / 16, expected + RATE / 16, FRAMES - RATE / 16, 0);
}

TEST(output_is_independent_of_block_size_and_of_input_before_the_history)
{
    fill_stereo(get_alternating_gain);
    const size_t history_frames = (size_t)(VOXLIME_DOWNMIX_SECONDS_BEFORE * RATE);
    constexpr int64_t origin = -54321;
    downmix_from(0, origin, FRAMES, expected);
    average_channels(actual);
    assert_memory_not_equal(actual, expected, sizeof actual);
    for (size_t first = 0, block_frames = 1; first < FRAMES / 2; first += 7919, block_frames += 211) {
        downmix_from(first, origin, block_frames, actual);
        const size_t start = first ? first + history_frames : 0;
        assert_memory_equal(actual + start, expected + start, (FRAMES - start) * sizeof *actual);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(correlated_and_uncorrelated_channels_are_averaged_bit_for_bit),
        cmocka_unit_test(an_inverted_channel_is_corrected_after_one_block),
        cmocka_unit_test(output_is_independent_of_block_size_and_of_input_before_the_history),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
