// SPDX-License-Identifier: GPL-3.0-or-later
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "tagging/harmony/chroma.h"
#include "tagging/harmony/functions.h"
#include "tests/support/check.h"

enum { C = 0, D = 2, E = 4, F = 5, G = 7, A = 9 };

constexpr uint32_t RATE = 11025;
constexpr size_t TRIADS = 24;
constexpr VoxlimeFeatureSet HARMONY = VOXLIME_CHORDS | VOXLIME_HARMONIC_FEATURES;

static float samples[TRIADS * RATE];

/// Adds a second of a triad with overtones, in an inversion that depends on its root.
static void add_triad(size_t second, int root, bool minor, double cents)
{
    const int intervals[] = {0, minor ? 3 : 4, 7};
    for (size_t note = 0; note < COUNT_OF(intervals); ++note) {
        const double hertz = 261.63 * exp2(((root + intervals[note]) % 12 + cents / 100) / 12);
        for (int overtone = 1; overtone <= 5; ++overtone)
            for (size_t i = 0; i < RATE; ++i)
                samples[second * RATE + i] += 0.1 / overtone * sin(2 * M_PI * hertz * overtone * i / RATE);
    }
}

static VoxlimeFeatures extract_chords(VoxlimeExtractor *extractor, size_t seconds, size_t block)
{
    VoxlimeFeatures features;
    voxlime_extractor_reset(extractor);
    for (size_t done = 0; done < seconds * RATE; done += block)
        assert_true(voxlime_extractor_feed(extractor, samples + done, block, nullptr));
    assert_true(voxlime_extractor_finish(extractor, &features, nullptr));
    return features;
}

TEST(recognises_every_triad_at_any_tuning)
{
    VoxlimeExtractor *extractor = voxlime_extractor_new(RATE, HARMONY, nullptr);
    for (int cents = -45; cents <= 45; cents += 45) {
        memset(samples, 0, sizeof samples);
        for (size_t i = 0; i < TRIADS; ++i)
            add_triad(i, (int)(5 * i % 12), i >= 12, cents);
        const VoxlimeFeatures features = extract_chords(extractor, TRIADS, cents ? RATE : 21);
        assert_int_equal(features.chord_count, TRIADS);
        for (size_t i = 0; i < TRIADS; ++i) {
            assert_int_equal(features.chords[i].root, 5 * i % 12);
            assert_int_equal(features.chords[i].minor, i >= 12);
            assert_near(features.chords[i].start, i, 0.12);
            assert_near(features.chords[i].end, i + 1, 0.12);
        }
    }
    voxlime_extractor_free(extractor);
}

TEST(recognises_no_chord_in_silence_or_noise)
{
    uint64_t random = 1;
    memset(samples, 0, sizeof samples);
    add_triad(0, G, false, 0);
    add_triad(7, E, true, 0);
    for (size_t i = 4 * RATE; i < 7 * RATE; ++i)
        samples[i] = 0.3F * random_signed(&random);
    VoxlimeExtractor *extractor = voxlime_extractor_new(RATE, HARMONY, nullptr);
    const VoxlimeFeatures features = extract_chords(extractor, 8, RATE);
    assert_int_equal(features.chord_count, 2);
    assert_near(features.chords[0].end, 1, 0.25);
    assert_near(features.chords[1].start, 7, 0.25);
    voxlime_extractor_free(extractor);
}

static void ignore_frame(void *, ChromaFrame)
{
}

TEST(finds_the_tuning)
{
    // Played four times too fast, the notes lie two octaves up.
    memset(samples, 0, sizeof samples);
    for (size_t second = 0; second < 8; ++second)
        add_triad(second, A, false, -2400 - 31);
    Chroma *chroma = chroma_new(ignore_frame, nullptr, nullptr);
    chroma_feed(chroma, samples, 8 * RATE);
    assert_true(chroma_finish(chroma, nullptr));
    assert_near(chroma_get_tuning(chroma), -0.31, 0.02);
    chroma_free(chroma);
}

static double get_pattern_share(const double *values, const char *pattern)
{
    return values[voxlime_name_index(voxlime_feature_names, pattern) - VOXLIME_FIRST_HARMONIC];
}

TEST(counts_patterns_among_their_possible_positions)
{
    // The rules know no key, and give sub, sub, dom, glob, tonic, dom, tonic.
    const VoxlimeChord chords[] = {
        {.root = A, .minor = true}, {.root = G}, {.root = F}, {.root = G}, {.root = C}, {.root = A, .minor = true},
        {.root = D, .minor = true}};
    double values[HARMONIC_FEATURES];
    compute_harmonic_features(chords, COUNT_OF(chords), values);
    const struct {
        const char *pattern;
        double get_pattern_share;
    } expected[] = {{"Dominants", 3.0 / 7}, {"Subdominants", 2.0 / 7}, {"sub-sub", 1.0 / 6},
                    {"sub-dom", 1.0 / 6},   {"dom-tonic", 1.0 / 6},    {"sub-sub-dom", 1.0 / 5}};
    double rest = 0;
    for (int i = 0; i < HARMONIC_FEATURES; ++i)
        rest += values[i];
    for (size_t i = 0; i < COUNT_OF(expected); ++i) {
        assert_near(get_pattern_share(values, expected[i].pattern), expected[i].get_pattern_share, 1e-12);
        rest -= expected[i].get_pattern_share;
    }
    assert_near(rest, 0, 1e-12);

    for (size_t count = 0; count < 2; ++count) {
        compute_harmonic_features(chords, count, values);
        assert_all_near(values, ((double[HARMONIC_FEATURES]){}), HARMONIC_FEATURES, 0);
    }
}

TEST(functions_follow_the_ontology)
{
    // By the qualities of a chord and the next; then by the semitones from the next root up to this one.
    static const char *const table[2][2] = {{"-ss--sdg--d-", "-ss--sdgs-d-"}, {"--s-ds-d---d", "--s-ds-d--dd"}};
    for (int qualities = 0; qualities < 4; ++qualities)
        for (int root = 0; root < 12; ++root)
            for (int next = 0; next < 12; ++next) {
                const HarmonicFunction function =
                    classify_harmonic_function((VoxlimeChord){.root = root, .minor = qualities / 2},
                                               (VoxlimeChord){.root = next, .minor = qualities % 2});
                assert_int_equal("-sdg"[function], table[qualities / 2][qualities % 2][(12 + root - next) % 12]);
            }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recognises_every_triad_at_any_tuning),
        cmocka_unit_test(recognises_no_chord_in_silence_or_noise),
        cmocka_unit_test(finds_the_tuning),
        cmocka_unit_test(counts_patterns_among_their_possible_positions),
        cmocka_unit_test(functions_follow_the_ontology),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
