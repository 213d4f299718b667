// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/random.h"
#include "tests/support/check.h"
#include "tests/support/records.h"

constexpr int RATE = 16000;
constexpr int FRAMES = 2 * RATE;
constexpr double MINUS_110_DB = 3.16e-6;

static float input[FRAMES], output[FRAMES], other[FRAMES];

static void fill_noise(uint64_t seed)
{
    for (int i = 0; i < FRAMES; ++i)
        input[i] = random_signed(&seed);
}

/// The window spans 0.25 to 1.75 s. Support lies at 662-1803 Hz, 0.5-0.75 s; opposition at 1803-3950 Hz, 1-1.25 s.
static VoxlimeRecord two_patches(void)
{
    VoxlimeRecord record = explanation_record(1);
    rank_component(&record, 5, 0.3F);
    rank_component(&record, 14, -0.2F);
    return record;
}

static void render(VoxlimePart part, float *samples)
{
    const VoxlimeRecord record = two_patches();
    memcpy(samples, input, sizeof input);
    assert_true(voxlime_audition_render(&record, part, RATE, 1, 0, samples, FRAMES, nullptr));
}

/// The amplitude of one frequency in `output`, over a tenth of a second.
static double amplitude(double hertz, double seconds)
{
    double real = 0;
    double imaginary = 0;
    for (int i = (int)(seconds * RATE); i < (int)(seconds * RATE) + RATE / 10; ++i) {
        real += output[i] * cos(2 * M_PI * hertz * i / RATE);
        imaginary += output[i] * sin(2 * M_PI * hertz * i / RATE);
    }
    return 20 * hypot(real, imaginary) / RATE;
}

TEST(everything_kept_is_the_input)
{
    static const uint32_t rates[] = {8000, 44100, 96000, 384000};
    static const size_t lengths[] = {0, 1, 700, FRAMES / 2};
    const VoxlimeRecord record = two_patches();
    fill_noise(1);
    for (size_t i = 0; i < COUNT_OF(rates) * COUNT_OF(lengths); ++i) {
        memcpy(output, input, sizeof input);
        assert_true(voxlime_audition_render(&record, VOXLIME_PART_ALL, rates[i / COUNT_OF(lengths)], 2, -333, output,
                                            lengths[i % COUNT_OF(lengths)], nullptr));
        assert_all_near(output, input, FRAMES, MINUS_110_DB);
    }
}

TEST(the_three_parts_add_up_to_the_input)
{
    fill_noise(2);
    render(VOXLIME_PART_REST, output);
    for (int part = VOXLIME_PART_SUPPORTING; part <= VOXLIME_PART_OPPOSING; ++part) {
        render(part, other);
        for (int i = 0; i < FRAMES; ++i)
            output[i] += other[i];
    }
    assert_all_near(output, input, FRAMES, MINUS_110_DB);
}

TEST(each_part_keeps_its_own_time_and_band)
{
    for (int i = 0; i < FRAMES; ++i)
        input[i] = (float)(sin(2 * M_PI * 1000 * i / RATE) + sin(2 * M_PI * 3000 * i / RATE));
    for (int part = 0; part < VOXLIME_PART_ALL; ++part) {
        render(part, output);
        assert_near(amplitude(1000, 0.52), part == VOXLIME_PART_SUPPORTING, 1e-3);
        assert_near(amplitude(1000, 0.63), part == VOXLIME_PART_SUPPORTING, 1e-3);
        assert_near(amplitude(3000, 1.1), part == VOXLIME_PART_OPPOSING, 1e-3);
        assert_near(amplitude(1000, 0.38), part == VOXLIME_PART_REST, 1e-3);
        assert_near(amplitude(1000, 0.77), part == VOXLIME_PART_REST, 1e-3);
        assert_near(amplitude(3000, 0.6), part == VOXLIME_PART_REST, 1e-3);
    }
}

static void assert_part_is_silent(const VoxlimeRecord *record, VoxlimePart part)
{
    static const float silence[FRAMES];
    memcpy(output, input, sizeof input);
    assert_true(voxlime_audition_render(record, part, RATE, 1, 0, output, FRAMES, nullptr));
    assert_all_near(output, silence, FRAMES, 0);
}

TEST(parts_are_silent_without_voice_or_without_a_measured_effect)
{
    fill_noise(5);
    VoxlimeRecord record = two_patches();
    record.explanation.voice = false;
    assert_part_is_silent(&record, VOXLIME_PART_SUPPORTING);
    record = two_patches();
    record.explanation.fit.supporting.drop = record.explanation.fit.opposing.drop = 0;
    assert_part_is_silent(&record, VOXLIME_PART_SUPPORTING);
    assert_part_is_silent(&record, VOXLIME_PART_OPPOSING);
}

TEST(a_stream_is_the_same_sound_after_its_latency)
{
    fill_noise(3);
    input[9000] = input[9001] = 0;
    render(VOXLIME_PART_SUPPORTING, other);
    VoxlimeAudition *audition = voxlime_audition_new(RATE, 1, 0.5, nullptr);
    const int64_t latency = voxlime_audition_latency(audition);
    const VoxlimeRecord record = two_patches();
    uint64_t random = 4;
    for (int pass = 0; pass < 2; ++pass) {
        memcpy(output, input, sizeof input);
        output[9000] = NAN;
        output[9001] = -INFINITY;
        voxlime_audition_begin(audition, 0);
        for (int64_t done = 0, count = 0; done < FRAMES; done += count) {
            count = random_below(&random, 300);
            count = MIN(count, FRAMES - done);
            if (done < 15000 && done + count >= 15000) // Long after the sound that it describes went in.
                voxlime_audition_add(audition, &record);
            voxlime_audition_process(audition, VOXLIME_PART_SUPPORTING, (const float *[]){output + done},
                                     (float *[]){output + done}, count);
        }
        assert_memory_equal(output + latency, other, (FRAMES - latency) * sizeof(float));
    }
    voxlime_audition_free(audition);
}

TEST(switching_parts_makes_no_click)
{
    constexpr double step = 2 * M_PI * 50 / RATE;
    constexpr int block = 1000;
    for (int i = 0; i < FRAMES; ++i)
        input[i] = (float)sin(step * i);
    VoxlimeAudition *audition = voxlime_audition_new(RATE, 1, 0, nullptr);
    for (int done = 0; done < FRAMES; done += block)
        voxlime_audition_process(audition, done / block % VOXLIME_PART_COUNT, (const float *[]){input + done},
                                 (float *[]){output + done}, block);
    assert_all_near(output + 1, output, FRAMES - 1, 1.1 * step);
    assert_true(amplitude(50, 0.15) > 0.9);
    voxlime_audition_free(audition);
}

TEST(sizes_past_the_limits_are_refused)
{
    assert_null(voxlime_audition_new(VOXLIME_MAX_RATE + 1, 1, 0, nullptr));
    assert_null(voxlime_audition_new(RATE, 0, 0, nullptr));
    assert_null(voxlime_audition_new(RATE, 1, NAN, nullptr));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_kept_is_the_input),
        cmocka_unit_test(the_three_parts_add_up_to_the_input),
        cmocka_unit_test(each_part_keeps_its_own_time_and_band),
        cmocka_unit_test(parts_are_silent_without_voice_or_without_a_measured_effect),
        cmocka_unit_test(a_stream_is_the_same_sound_after_its_latency),
        cmocka_unit_test(switching_parts_makes_no_click),
        cmocka_unit_test(sizes_past_the_limits_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
