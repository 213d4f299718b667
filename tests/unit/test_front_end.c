// SPDX-License-Identifier: GPL-3.0-or-later
// Downmix, resampling and log-mel frames.
#include <samplerate.h>

#include "base/memory.h"
#include "base/random.h"
#include "tests/support/check.h"

TEST(a_bad_sample_silences_only_its_own_channel)
{
    const float interleaved[] = {0.5F, 0.25F, NAN, 0.5F, -INFINITY, INFINITY, 3e38F, 3e38F};
    float mono[4];
    voxlime_downmix((const float *[]){interleaved, interleaved + 1}, 2, 2, 4, mono);
    assert_all_near(mono, ((float[]){0.375F, 0.25F, 0, 1e10F}), 4, 0);
}

static void check_against_libsamplerate(uint32_t from, uint32_t to)
{
    const size_t count = from / 10;
    float *noise = allocate(2 * count, sizeof(float), nullptr); // Silence follows, as it does for ours.
    float *ours = allocate(to / 10 + 2, sizeof(float), nullptr);
    float *theirs = allocate(to / 10, sizeof(float), nullptr);
    uint64_t random = from;
    for (size_t i = 0; i < count; ++i)
        noise[i] = random_signed(&random);
    SRC_DATA data = {noise, theirs, 2 * (long)count, to / 10, .src_ratio = (double)to / from};
    assert_int_equal(src_simple(&data, SRC_SINC_MEDIUM_QUALITY, 1), 0);
    assert_true(voxlime_resample(noise, count, from, to, ours, nullptr));
    assert_all_near(ours, theirs, to / 10 - 2, 1e-4);
    free(noise);
    free(ours);
    free(theirs);
}

TEST(every_rate_matches_libsamplerate_on_white_noise)
{
    const uint32_t rates[] = {8000, 11025, 16000, 32000, 47999, 48000, 88200, 96000, 176400, 192000, 384000};
    for (size_t i = 0; i < COUNT_OF(rates); ++i) {
        check_against_libsamplerate(rates[i], VOXLIME_RATE);
        check_against_libsamplerate(rates[i], 44100);
    }
    check_against_libsamplerate(44100, VOXLIME_RATE);
}

TEST(rates_beyond_the_limits_are_refused)
{
    float sample = 0;
    assert_false(voxlime_resample(&sample, 0, VOXLIME_MIN_RATE - 1, VOXLIME_RATE, &sample, nullptr));
    assert_false(voxlime_resample(&sample, 0, VOXLIME_MAX_RATE + 1, VOXLIME_RATE, &sample, nullptr));
}

TEST(a_tone_peaks_in_the_band_that_holds_it)
{
    static float tone[10 * VOXLIME_HOP];
    float log_mel[10][VOXLIME_BANDS];
    for (int band = 4; band < VOXLIME_BANDS - 1; band += 3) {
        for (size_t i = 0; i < COUNT_OF(tone); ++i)
            tone[i] = (float)sin(2 * M_PI * voxlime_band_edge_hz(band + 0.5) * (double)i / VOXLIME_RATE);
        assert_true(voxlime_log_mel(tone, COUNT_OF(tone), (float *)log_mel, nullptr));
        for (int other = 0; other < VOXLIME_BANDS; ++other)
            assert_true(log_mel[5][other] <= log_mel[5][band]);
    }
}

TEST(a_frequency_gives_back_its_band)
{
    for (int band = 0; band <= VOXLIME_BANDS; ++band)
        assert_near(voxlime_band_at_hz(voxlime_band_edge_hz(band)), band, 1e-9);
    assert_near(voxlime_band_at_hz(voxlime_band_edge_hz(40.5)), 40.5, 0.01);
    assert_near(voxlime_band_at_hz(0), 0, 0);
    assert_near(voxlime_band_at_hz(INFINITY), VOXLIME_BANDS, 0);
}

TEST(frames_are_centred_and_filters_sum_to_one)
{
    // A click has a flat spectrum, as high as the window is where it falls.
    static float click[10 * VOXLIME_HOP] = {[5 * VOXLIME_HOP] = 1};
    float log_mel[10][VOXLIME_BANDS];
    assert_true(voxlime_log_mel(click, COUNT_OF(click), (float *)log_mel, nullptr));
    for (int band = 0; band < VOXLIME_BANDS; ++band) {
        assert_near(log_mel[3][band], VOXLIME_LOG_FLOOR, 0);
        assert_near(log_mel[4][band], log(0.5 - 0.5 * cos(2 * M_PI * (512 + VOXLIME_HOP) / 1023)), 1e-4);
        assert_near(log_mel[5][band], 0, 1e-4);
    }
}

TEST(training_gets_the_detectors_own_filters)
{
    static float noise[4 * VOXLIME_HOP];
    static float filters[VOXLIME_BANDS][VOXLIME_BINS];
    float magnitudes[4][VOXLIME_BINS];
    float log_mel[4][VOXLIME_BANDS];
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(noise); ++i)
        noise[i] = random_signed(&random);
    voxlime_mel_filters(1, (float *)filters);
    assert_true(voxlime_spectrogram(noise, COUNT_OF(noise), (float *)magnitudes, nullptr));
    assert_true(voxlime_log_mel(noise, COUNT_OF(noise), (float *)log_mel, nullptr));
    for (int band = 0; band < VOXLIME_BANDS; ++band) {
        double sum = 0;
        for (int bin = 0; bin < VOXLIME_BINS; ++bin)
            sum += filters[band][bin] * magnitudes[2][bin];
        assert_near(log_mel[2][band], log(sum), 1e-5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_sample_silences_only_its_own_channel),
        cmocka_unit_test(every_rate_matches_libsamplerate_on_white_noise),
        cmocka_unit_test(rates_beyond_the_limits_are_refused),
        cmocka_unit_test(a_tone_peaks_in_the_band_that_holds_it),
        cmocka_unit_test(a_frequency_gives_back_its_band),
        cmocka_unit_test(frames_are_centred_and_filters_sum_to_one),
        cmocka_unit_test(training_gets_the_detectors_own_filters),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
