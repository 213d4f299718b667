// SPDX-License-Identifier: GPL-3.0-or-later
// Each signal feature on a sound whose value follows from the definition.
#include "base/memory.h"
#include "base/random.h"
#include "tagging/signal/danceability.h"
#include "tests/support/check.h"
#include "tests/support/music.h"

constexpr uint32_t RATE = 44100;
constexpr double BIN_HZ = RATE / 2048.0;

/// Frees the track.
static VoxlimeFeatures measure_track(Track track)
{
    const VoxlimeFeatures features =
        track_extract_features(track, VOXLIME_SIGNAL_FEATURES & ~VOXLIME_FEATURE(VOXLIME_VOCAL_INSTRUMENTAL));
    free(track.samples);
    return features;
}

static VoxlimeFeatures measure_sine(double hertz)
{
    const Track track = track_new(RATE, 20);
    track_add_sine(track, hertz, 0.3, 0, INFINITY);
    return measure_track(track);
}

TEST(a_sine_is_found_at_its_frequency)
{
    const VoxlimeFeatures sine = measure_sine(1000);
    assert_near(sine.values[VOXLIME_SPECTRAL_CENTROID], 1000, 5);
    assert_near(sine.values[VOXLIME_SPECTRAL_ROLLOFF], 1000, 1.5 * BIN_HZ);
    assert_near(sine.values[VOXLIME_ZERO_CROSSING_RATE], 2 * 1000.0 / RATE, 2e-4);
    assert_near(sine.values[VOXLIME_SPECTRAL_COMPLEXITY], 1, 0.05);
    assert_near(sine.values[VOXLIME_SPECTRAL_FLUX], 0, 0.003);
    assert_near(sine.values[VOXLIME_DYNAMIC_COMPLEXITY], 0, 0.01);
    assert_near(sine.values[VOXLIME_LENGTH], 20, 0);
}

TEST(a_sine_has_the_standard_level_after_the_equal_loudness_filter)
{
    // The filter takes 8.3 dB from 1 kHz, and the window spreads a sine's power over 1.61 bins.
    const double squared_amplitude = 2 * pow(10, (-25.46 + 8.3) / 10);
    const VoxlimeFeatures sine = measure_sine(1000);
    const double energy = sine.values[VOXLIME_ENERGY_MIDDLE_HIGH];
    assert_near(energy / squared_amplitude, 1.61, 0.03);
    assert_near(sine.values[VOXLIME_BEATS_LOUDNESS] / energy, 1, 0.03);
    const double variance = BIN_HZ * BIN_HZ * 1025 * (1025 * 1025 - 1) / 12;
    assert_near(sine.values[VOXLIME_SPECTRAL_DECREASE] * variance / energy, 1000 - RATE / 4.0, 10);
}

TEST(each_band_holds_only_its_own_sine)
{
    const VoxlimeFeature bands[] = {VOXLIME_ENERGY_LOW, VOXLIME_ENERGY_MIDDLE_LOW, VOXLIME_ENERGY_MIDDLE_HIGH,
                                    VOXLIME_ENERGY_HIGH};
    const double hertz[] = {80, 400, 2000, 9000};
    for (size_t own = 0; own < COUNT_OF(bands); ++own) {
        const VoxlimeFeatures sine = measure_sine(hertz[own]);
        for (size_t other = 0; other < COUNT_OF(bands); ++other)
            assert_near(sine.values[bands[other]] / sine.values[bands[own]], own == other, 0.002);
    }
}

TEST(noise_is_flat)
{
    const Track track = track_new(RATE, 20);
    track_add_noise(track, 0.3);
    const VoxlimeFeatures noise = measure_track(track);
    assert_near(noise.values[VOXLIME_ZERO_CROSSING_RATE], 0.5, 0.005);
    assert_near(noise.values[VOXLIME_SPECTRAL_ROLLOFF], 0.85 * RATE / 2, 100);
    assert_near(noise.values[VOXLIME_ENERGY_HIGH] / noise.values[VOXLIME_ENERGY_MIDDLE_HIGH], 16000 / 3200.0, 0.1);
    const VoxlimeFeatures sine = measure_sine(1000);
    assert_in_range((int)noise.values[VOXLIME_SPECTRAL_ENTROPY], 8, 9); // At most log2 1025.
    assert_true(sine.values[VOXLIME_SPECTRAL_ENTROPY] < 3);
    assert_true(noise.values[VOXLIME_SPECTRAL_SPREAD] > 4 * sine.values[VOXLIME_SPECTRAL_SPREAD]);
}

TEST(harmonics_are_counted_and_make_a_pitch_salient)
{
    const Track track = track_new(RATE, 10);
    for (int harmonic = 1; harmonic <= 10; ++harmonic)
        track_add_sine(track, harmonic * 20 * BIN_HZ, 0.05, 0, INFINITY);
    const VoxlimeFeatures tone = measure_track(track);
    assert_near(tone.values[VOXLIME_SPECTRAL_COMPLEXITY], 10, 0.1);
    assert_near(tone.values[VOXLIME_PITCH_SALIENCE], 0.9, 0.01); // Nine of the ten have a neighbour above.
    assert_true(measure_sine(1000).values[VOXLIME_PITCH_SALIENCE] < 0.05);
}

TEST(a_step_in_level_sets_loudness_and_dynamic_complexity)
{
    const Track track = track_new(RATE, 20);
    track_add_sine(track, 1000, 0.5, 0, 10);
    track_add_sine(track, 1000, 0.05, 10, 20);
    const VoxlimeFeatures step = measure_track(track);
    assert_near(step.values[VOXLIME_DYNAMIC_COMPLEXITY], 10, 0.1);
    const double mean = (9 + pow(0.505, 0.67) + 9 * pow(0.01, 0.67)) / 19;
    assert_near(step.values[VOXLIME_LOUDNESS], 0.5 + 0.5 * tanh(2 * (10 * log10(mean) + 5) / 3 - 1), 1e-4);
}

TEST(drums_give_their_tempo_and_onset_rate)
{
    const double tempi[] = {84, 97, 120, 143};
    for (size_t i = 0; i < COUNT_OF(tempi); ++i) {
        const Track track = track_new(RATE, 20);
        track_add_drum(track, tempi[i]);
        const VoxlimeFeatures drum = measure_track(track);
        assert_near(drum.values[VOXLIME_BPM] / tempi[i], 1, 0.01);
        assert_near(drum.values[VOXLIME_ONSET_RATE], tempi[i] / 60, 0.06);
    }
}

TEST(chord_changes_are_counted_in_any_tuning_and_across_a_long_track)
{
    const struct {
        double detuning;
        int chords;
    } cases[] = {{0, 4}, {0.4, 4}, {-0.3, 25}};
    const int roots[] = {3, 0, 8, 5, 8, 0}; // C, Am, F, Dm and back: no other triad lies between two neighbours.
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        const Track track = track_new(RATE, 4 * cases[i].chords);
        for (int chord = 0; chord < cases[i].chords; ++chord)
            track_add_triad(track, roots[chord % 6] + cases[i].detuning, chord % 2, 4 * chord, 4 * chord + 4);
        const double frames = ceil((double)track.count / 2048) + 1;
        const VoxlimeFeatures features = measure_track(track);
        assert_near(features.values[VOXLIME_CHORDS_CHANGES_RATE] * frames, cases[i].chords - 1, 1e-9);
        assert_near(features.values[VOXLIME_CHORDS_NUMBER_RATE] * frames, 4, 1e-9);
    }
}

/// Of an hour of envelope, in which each value keeps `memory` of the one before.
static double compute_danceability(float memory)
{
    Danceability *dance = danceability_new(nullptr);
    uint64_t seed = 3;
    float value = 0;
    for (int i = 0; i < 360000; ++i)
        danceability_add(dance, 1000 + (value = memory * value + random_signed(&seed)));
    const double result = danceability_finish(dance);
    free(dance);
    return result;
}

TEST(danceability_is_the_inverse_of_the_known_exponents)
{
    assert_near(1 / compute_danceability(0), 0.5, 0.03);
    assert_near(1 / compute_danceability(1), 1.5, 0.06);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sine_is_found_at_its_frequency),
        cmocka_unit_test(a_sine_has_the_standard_level_after_the_equal_loudness_filter),
        cmocka_unit_test(each_band_holds_only_its_own_sine),
        cmocka_unit_test(noise_is_flat),
        cmocka_unit_test(harmonics_are_counted_and_make_a_pitch_salient),
        cmocka_unit_test(a_step_in_level_sets_loudness_and_dynamic_complexity),
        cmocka_unit_test(drums_give_their_tempo_and_onset_rate),
        cmocka_unit_test(chord_changes_are_counted_in_any_tuning_and_across_a_long_track),
        cmocka_unit_test(danceability_is_the_inverse_of_the_known_exponents),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
