// SPDX-License-Identifier: GPL-3.0-or-later
// The tempo, the key, the merging of short chords and the extended features, on synthetic music.
#include "base/memory.h"
#include "base/random.h"
#include "tagging/harmony/chord_merging.h"
#include "tests/support/check.h"
#include "tests/support/music.h"

constexpr uint32_t RATE = 44100;

/// Frees the samples.
static VoxlimeFeatures measure_track(Track track)
{
    const VoxlimeFeatures features =
        track_extract_features(track, VOXLIME_EXTENDED_FEATURES | VOXLIME_FEATURE(VOXLIME_BPM));
    free(track.samples);
    return features;
}

/// A kick on every beat, a snare on every second beat, and a hi-hat on every half beat.
static Track make_drum_kit(double bpm, double seconds)
{
    const Track track = track_new(RATE, seconds);
    uint64_t seed = 4;
    for (size_t i = 0; i < track.count; ++i) {
        const double beats = (double)i / RATE * bpm / 60;
        const double time = (beats - floor(beats)) * 60 / bpm;
        const double kick = sin(2 * M_PI * (50 * time + 3 * (1 - exp(-30 * time)))) * exp(-18 * time);
        const double snare = (int)beats % 2 * random_signed(&seed) * exp(-25 * time) / 2;
        const double hi_hat = 0.15 * random_signed(&seed) * exp(-80 * fmod(time, 30 / bpm));
        track.samples[i] = (float)(0.4 * (kick + snare + hi_hat));
    }
    return track;
}

static Track make_noise(double seconds)
{
    const Track track = track_new(RATE, seconds);
    track_add_noise(track, 0.2);
    return track;
}

static Track make_sustained_triad(double root, bool minor)
{
    const Track track = track_new(RATE, 10);
    track_add_triad(track, root, minor, 0, INFINITY);
    return track;
}

TEST(a_drum_kit_has_its_tempo_in_the_right_octave_and_no_key)
{
    const double tempi[] = {72, 90, 128, 150, 165, 174, 196};
    for (size_t i = 0; i < COUNT_OF(tempi); ++i) {
        const VoxlimeFeatures features = measure_track(make_drum_kit(tempi[i], 12));
        assert_near(features.tempo.bpm, tempi[i], 0.2);
        assert_near(features.values[VOXLIME_BPM], features.tempo.bpm, 0);
        assert_true(features.tempo.confidence > 0.5F && features.tempo.confidence <= 1);
        assert_string_equal(voxlime_key_get_name(features.key), "");
    }
}

TEST(a_slow_click_keeps_the_silence_between_its_beats)
{
    const Track track = track_new(RATE, 15);
    track_add_drum(track, 62);
    assert_near(measure_track(track).tempo.bpm, 62, 0.2);
}

TEST(noise_and_sustained_chords_have_no_pulse)
{
    const Track tracks[] = {make_noise(4), make_noise(20), make_sustained_triad(3, false),
                            make_sustained_triad(-14, true)};
    for (size_t i = 0; i < COUNT_OF(tracks); ++i) {
        const VoxlimeFeatures features = measure_track(tracks[i]);
        assert_near(features.tempo.bpm, 0, 0);
        assert_near(features.tempo.confidence, 0, 0);
        assert_true(features.values[VOXLIME_BPM] > 0);
        assert_int_equal(features.key.confidence > 0, i >= 2);
    }
}

TEST(folding_chooses_the_octave_in_or_nearest_to_the_range)
{
    const float cases[][4] = {
        {87, 90, 180, 174},   {174, 70, 140, 87},  {120, 60, 240, 120}, {45, 170, 185, 180}, {50, 60, 240, 100},
        {118, 120, 130, 118}, {66, 120, 130, 132}, {0, 90, 180, 0},     {87, 0, 0, 87},
    };
    for (size_t i = 0; i < COUNT_OF(cases); ++i)
        assert_near(voxlime_tempo_fold((VoxlimeTempo){cases[i][0], 1}, cases[i][1], cases[i][2]).bpm, cases[i][3], 0);
}

TEST(a_cadence_has_its_key_in_any_tuning)
{
    const struct {
        double tonic; ///< Semitones above A.
        bool minor;
        const char *name;
    } cases[] = {{3, false, "C major"}, {4.3, true, "C# minor"}, {0.8, false, "Bb major"}, {0, true, "A minor"}};
    const int degrees[] = {0, 5, 7, 0};
    for (size_t i = 0; i < COUNT_OF(cases); ++i) {
        const Track track = track_new(RATE, 6);
        for (int chord = 0; chord < 4; ++chord)
            track_add_triad(track, cases[i].tonic + degrees[chord], cases[i].minor && degrees[chord] != 7, 1.5 * chord,
                            1.5 * chord + 1.5);
        const VoxlimeFeatures features = measure_track(track);
        assert_string_equal(voxlime_key_get_name(features.key), cases[i].name);
        assert_true(features.key.confidence > 0.4F && features.key.confidence <= 1);
        assert_int_equal(features.values[VOXLIME_MAJORNESS] < 0, cases[i].minor);
        assert_true(features.values[VOXLIME_KEY_STRENGTH] > 0.7 && features.values[VOXLIME_TUNING_STRENGTH] > 0.9);
    }
}

TEST(chords_shorter_than_a_beat_are_merged)
{
    // With beats of 0.5 s: a passing chord, a chord of almost a beat, a short last chord and an isolated one.
    VoxlimeChord chords[] = {{0, 2, 0, false},   {2, 2.2, 7, false}, {2.2, 4, 0, false}, {4, 4.45, 5, false},
                             {4.45, 6, 9, true}, {6, 6.1, 2, false}, {8, 8.2, 4, false}};
    const VoxlimeChord expected[] = {{0, 3.95, 0, false}, {3.95, 4.45, 5, false}, {4.45, 6.1, 9, true}};
    assert_int_equal(merge_short_chords(chords, COUNT_OF(chords), 0.5), COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); ++i) {
        assert_near(chords[i].start, expected[i].start, 0.003);
        assert_near(chords[i].end, expected[i].end, 0.003);
        assert_int_equal(chords[i].root, expected[i].root);
    }
}

TEST(extended_features_separate_drums_noise_and_tones_at_any_duration)
{
    const VoxlimeFeatures drums = measure_track(make_drum_kit(120, 12));
    const VoxlimeFeatures noise = measure_track(make_noise(12));
    const VoxlimeFeatures triad = measure_track(make_sustained_triad(3, false));
    for (int band = 0; band < 3; ++band) {
        assert_true(drums.values[VOXLIME_BEAT_REGULARITY_LOW + band] > 0.8);
        assert_true(drums.values[VOXLIME_BAR_REPETITION_LOW + band] > 0.8);
        assert_true(noise.values[VOXLIME_BEAT_REGULARITY_LOW + band] < 0.3);
        assert_true(drums.values[VOXLIME_ATTACK_STRENGTH_LOW + band] >
                    2 * noise.values[VOXLIME_ATTACK_STRENGTH_LOW + band]);
    }
    assert_near(noise.values[VOXLIME_PERCUSSIVE_SHARE_HIGH], 0.5, 0.05);
    assert_true(drums.values[VOXLIME_PERCUSSIVE_SHARE_HIGH] > 0.8 &&
                triad.values[VOXLIME_PERCUSSIVE_SHARE_MIDDLE] < 0.2);
    assert_true(triad.values[VOXLIME_SPECTRAL_CONTRAST_LOW] > 2 * noise.values[VOXLIME_SPECTRAL_CONTRAST_LOW]);
    assert_near(noise.values[VOXLIME_SUB_BASS_SHARE], 3.0 / 352, 0.002);
    assert_near(noise.values[VOXLIME_BASS_SHARE], 8.0 / 352, 0.002);

    const VoxlimeFeatures longer = measure_track(make_drum_kit(120, 36));
    for (int feature = VOXLIME_FEATURE_COUNT; feature < VOXLIME_KEY_STRENGTH; ++feature)
        assert_near(longer.values[feature], drums.values[feature], 0.05 * drums.values[feature]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drum_kit_has_its_tempo_in_the_right_octave_and_no_key),
        cmocka_unit_test(a_slow_click_keeps_the_silence_between_its_beats),
        cmocka_unit_test(noise_and_sustained_chords_have_no_pulse),
        cmocka_unit_test(folding_chooses_the_octave_in_or_nearest_to_the_range),
        cmocka_unit_test(a_cadence_has_its_key_in_any_tuning),
        cmocka_unit_test(chords_shorter_than_a_beat_are_merged),
        cmocka_unit_test(extended_features_separate_drums_noise_and_tones_at_any_duration),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
