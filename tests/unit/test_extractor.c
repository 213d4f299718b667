// SPDX-License-Identifier: GPL-3.0-or-later
// Invariants of the extractor that hold for all features.
#include <float.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/random.h"
#include "tests/support/check.h"
#include "tests/support/music.h"

constexpr VoxlimeFeatureSet EVERY_FEATURE = VOXLIME_ALL_FEATURES | VOXLIME_EXTENDED_FEATURES;

static Track make_song(uint32_t rate)
{
    const Track track = track_new(rate, 8.3);
    track_add_triad(track, 10, false, 0, 4);
    track_add_triad(track, 3, false, 4, INFINITY);
    track_add_drum(track, 110);
    return track;
}

static void expect_error(Track track, const char *cause)
{
    VoxlimeError error = {};
    VoxlimeFeatures features;
    VoxlimeExtractor *extractor = voxlime_extractor_new(track.rate, VOXLIME_ALL_FEATURES, &error);
    assert_true(voxlime_extractor_feed(extractor, track.samples, track.count, &error));
    assert_false(voxlime_extractor_finish(extractor, &features, &error));
    assert_non_null(strstr(error.message, cause));
    voxlime_extractor_free(extractor);
    free(track.samples);
}

TEST(block_size_and_an_earlier_track_change_nothing)
{
    const uint32_t rates[] = {44100, 48000, 22050, 37813};
    const uint32_t largest_blocks[] = {1, 700, 50000};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(rates); ++i) {
        const Track track = make_song(rates[i]);
        const VoxlimeFeatures whole = track_extract_features(track, EVERY_FEATURE);
        VoxlimeExtractor *extractor = voxlime_extractor_new(track.rate, EVERY_FEATURE, nullptr);
        assert_true(voxlime_extractor_feed(extractor, track.samples + 999, track.count / 2, nullptr));
        for (size_t j = 0; j < COUNT_OF(largest_blocks); ++j) {
            voxlime_extractor_reset(extractor);
            for (size_t done = 0, size = 0; done < track.count; done += size) {
                size = random_below(&seed, largest_blocks[j] + 1);
                size = MIN(size, track.count - done);
                assert_true(voxlime_extractor_feed(extractor, track.samples + done, size, nullptr));
            }
            VoxlimeFeatures parts;
            assert_true(voxlime_extractor_finish(extractor, &parts, nullptr));
            assert_all_near(parts.values, whole.values, VOXLIME_TOTAL_FEATURE_COUNT, 0);
        }
        voxlime_extractor_free(extractor);
        free(track.samples);
    }
}

static size_t read_track(void *user, float *mono, size_t count)
{
    Track *remaining = user;
    count = MIN((int64_t)count, (int64_t)remaining->count);
    memcpy(mono, remaining->samples, count * sizeof *mono);
    remaining->samples += count;
    remaining->count -= count;
    return count;
}

TEST(threads_change_nothing)
{
    const Track track = make_song(96000);
    const VoxlimeFeatures fed = track_extract_features(track, EVERY_FEATURE);
    VoxlimeExtractor *extractor = voxlime_extractor_new(track.rate, EVERY_FEATURE, nullptr);
    const unsigned threads[] = {1, 2, 100};
    for (size_t i = 0; i < COUNT_OF(threads); ++i) {
        Track remaining = track;
        VoxlimeFeatures read;
        voxlime_extractor_reset(extractor);
        assert_true(voxlime_extractor_read(extractor, read_track, &remaining, threads[i], nullptr));
        assert_true(voxlime_extractor_finish(extractor, &read, nullptr));
        assert_all_near(read.values, fed.values, VOXLIME_TOTAL_FEATURE_COUNT, 0);
        assert_false(voxlime_extractor_read(extractor, read_track, &remaining, threads[i], nullptr));
    }
    voxlime_extractor_free(extractor);
    free(track.samples);
}

typedef enum { PADDING_ZEROS, PADDING_NOISE, PADDING_SHAPED_DITHER, PADDING_DC, PADDING_COUNT } Padding;

static Track pad_track(Track track, Padding padding, size_t leading_count, size_t trailing_count)
{
    Track padded = {.rate = track.rate, .count = leading_count + track.count + trailing_count};
    assert_true(ALLOCATE(padded.samples, padded.count, nullptr));
    uint64_t seed = 7;
    for (size_t i = 0; i < padded.count; ++i) {
        const float noise = 1.7e-4F * random_signed(&seed); // -80 dBFS
        const float values[] = {0, noise, (i % 2 ? 8 : -8) * fabsf(noise), 0.02F + noise};
        padded.samples[i] = values[padding];
    }
    memcpy(padded.samples + leading_count, track.samples, track.count * sizeof *track.samples);
    return padded;
}

TEST(inaudible_padding_changes_only_the_length_and_the_chord_times)
{
    const Track song = make_song(44100);
    // With silence at its ends, the song does not mask the steps of the DC level.
    const Track track = pad_track(song, PADDING_ZEROS, 4410, 4410);
    const VoxlimeFeatures expected = track_extract_features(song, EVERY_FEATURE);
    VoxlimeExtractor *extractor = voxlime_extractor_new(track.rate, EVERY_FEATURE | VOXLIME_CHORDS, nullptr);
    for (unsigned round = 0; round < 2 * PADDING_COUNT; ++round) {
        // The longer padding exceeds the gate's look-ahead, and makes it restart the stages.
        const size_t leading_count = (round < PADDING_COUNT ? 1 : 23) * track.rate + 137 * round;
        const Track padded = pad_track(track, round % PADDING_COUNT, leading_count, 3 * track.rate);
        Track remaining = padded;
        VoxlimeFeatures actual;
        voxlime_extractor_reset(extractor);
        assert_true(voxlime_extractor_read(extractor, read_track, &remaining, 1 + round % 2, nullptr));
        assert_true(voxlime_extractor_finish(extractor, &actual, nullptr));
        assert_near(actual.values[VOXLIME_LENGTH], (double)padded.count / track.rate, 0);
        actual.values[VOXLIME_LENGTH] = expected.values[VOXLIME_LENGTH];
        for (int feature = 0; feature < VOXLIME_TOTAL_FEATURE_COUNT; ++feature)
            assert_near(actual.values[feature], expected.values[feature], 0.002 * fabs(expected.values[feature]));
        const double start = (double)leading_count / track.rate + 0.1;
        assert_int_equal(actual.chord_count, 2);
        assert_near(actual.chords[0].start, start, 0.001);
        assert_near(actual.chords[1].start, start + 4, 0.15);
        assert_near(actual.chords[1].end, start + 8.3, 0.01);
        free(padded.samples);
    }
    voxlime_extractor_free(extractor);
    free(track.samples);
    free(song.samples);
}

TEST(a_long_gap_splits_a_chord_and_does_not_dilute_the_features)
{
    VoxlimeFeatures features[2];
    for (int round = 0; round < 2; ++round) {
        const double gap = round ? 30 : 3;
        const Track track = track_new(22050, 8 + gap);
        track_add_triad(track, 3, false, 0, 4);
        memcpy(track.samples + track.count - 4 * track.rate, track.samples, 4 * track.rate * sizeof *track.samples);
        VoxlimeExtractor *extractor =
            voxlime_extractor_new(track.rate, VOXLIME_CHORDS | VOXLIME_FEATURE(VOXLIME_ENERGY_MIDDLE_LOW), nullptr);
        assert_true(voxlime_extractor_feed(extractor, track.samples, track.count, nullptr));
        assert_true(voxlime_extractor_finish(extractor, &features[round], nullptr));
        assert_int_equal(features[round].chord_count, 2);
        assert_near(features[round].chords[0].end, 4, 0.01);
        assert_near(features[round].chords[1].start, 4 + gap, 0.01);
        voxlime_extractor_free(extractor);
        free(track.samples);
    }
    assert_near(features[1].values[VOXLIME_ENERGY_MIDDLE_LOW] / features[0].values[VOXLIME_ENERGY_MIDDLE_LOW], 1, 1e-4);
}

TEST(the_level_of_the_input_does_not_matter)
{
    const Track track = make_song(44100);
    const VoxlimeFeatures plain = track_extract_features(track, EVERY_FEATURE);
    const float steps[] = {0.003F, 1e7F, 5e4F}; // Down to -50 dB, up to 16-bit and then 32-bit integers.
    for (size_t step = 0; step < COUNT_OF(steps); ++step) {
        for (size_t i = 0; i < track.count; ++i)
            track.samples[i] *= steps[step];
        const VoxlimeFeatures scaled = track_extract_features(track, EVERY_FEATURE);
        for (int feature = 0; feature < VOXLIME_TOTAL_FEATURE_COUNT; ++feature)
            assert_near(scaled.values[feature], plain.values[feature], 0.002 * fabs(plain.values[feature]));
    }
    free(track.samples);
}

TEST(a_feature_alone_equals_itself_among_all_and_the_rest_are_zero)
{
    const Track track = make_song(44100);
    const VoxlimeFeatures all = track_extract_features(track, EVERY_FEATURE);
    for (int requested = 0; requested < VOXLIME_FEATURE_COUNT; ++requested) {
        VoxlimeFeatures expected = {};
        expected.values[requested] = all.values[requested];
        const VoxlimeFeatures alone = track_extract_features(track, VOXLIME_FEATURE(requested));
        assert_all_near(alone.values, expected.values, VOXLIME_TOTAL_FEATURE_COUNT, 0);
    }
    free(track.samples);
}

TEST(silence_and_short_tracks_are_rejected)
{
    expect_error(track_new(44100, 0), "too short");
    const Track brief = track_new(48000, 2.99);
    track_add_noise(brief, 0.3);
    expect_error(brief, "too short");
    expect_error(track_new(44100, 5), "silent");
    const Track dither = track_new(44100, 5);
    track_add_noise(dither, 1.0 / 32768);
    expect_error(dither, "silent");
    const Track click = track_new(44100, 5);
    click.samples[50000] = 1;
    expect_error(click, "silent except for");
}

TEST(misuse_is_rejected)
{
    VoxlimeError error = {};
    assert_null(voxlime_extractor_new(100, EVERY_FEATURE, &error));
    assert_non_null(strstr(error.message, "sample rate"));
    VoxlimeExtractor *extractor = voxlime_extractor_new(8000, VOXLIME_CHORDS, &error);
    const float sample = 0;
    assert_false(voxlime_extractor_feed(extractor, nullptr, 1, &error));
    assert_int_equal(error.status, VOXLIME_INVALID_ARGUMENT);
    assert_false(voxlime_extractor_read(extractor, nullptr, nullptr, 1, &error));
    assert_false(voxlime_extractor_finish(extractor, nullptr, &error));
    assert_false(voxlime_extractor_feed(extractor, &sample, 8000UL * 3600 * VOXLIME_MAX_FEATURE_HOURS + 1, &error));
    assert_non_null(strstr(error.message, "longer"));
    assert_false(voxlime_extractor_finish(extractor, &(VoxlimeFeatures){}, &error));
    assert_false(voxlime_extractor_feed(extractor, &sample, 1, &error));
    assert_non_null(strstr(error.message, "reset"));
    voxlime_extractor_free(extractor);
}

TEST(special_float_audio_gives_finite_values)
{
    const float special_values[] = {NAN, INFINITY, -FLT_MAX, 0x1p31F, FLT_TRUE_MIN, 0, 1};
    uint64_t seed = 5;
    for (size_t round = 0; round < 4 * COUNT_OF(special_values); ++round) {
        // From the shortest track to one that is silent except for its first 2.1 s.
        const Track track = track_new(round % 2 ? 8000 : 44100, round == 5 ? 50 : 3 + (double)round / 9);
        track_add_sine(track, 50 + random_below(&seed, 3000), 0.5, 0, 2.1);
        const size_t stride = 2 + random_below(&seed, 1U << round % 15);
        for (size_t i = track.rate / 2; i < track.count; i += stride)
            track.samples[i] = special_values[round % COUNT_OF(special_values)];
        const VoxlimeFeatures features = track_extract_features(track, EVERY_FEATURE);
        for (int feature = 0; feature < VOXLIME_TOTAL_FEATURE_COUNT; ++feature)
            if (!isfinite(features.values[feature]))
                fail_msg("%s is not finite in round %zu", voxlime_feature_names[feature], round);
        free(track.samples);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(block_size_and_an_earlier_track_change_nothing),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(inaudible_padding_changes_only_the_length_and_the_chord_times),
        cmocka_unit_test(a_long_gap_splits_a_chord_and_does_not_dilute_the_features),
        cmocka_unit_test(the_level_of_the_input_does_not_matter),
        cmocka_unit_test(a_feature_alone_equals_itself_among_all_and_the_rest_are_zero),
        cmocka_unit_test(silence_and_short_tracks_are_rejected),
        cmocka_unit_test(misuse_is_rejected),
        cmocka_unit_test(special_float_audio_gives_finite_values),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
