// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/harmony/functions.h"

#include <string.h>

#include "tagging/harmony/chroma.h"

/// Occurrences of each function after each two others. Before the first chord, the functions count as none.
typedef struct {
    size_t of[FUNCTION_COUNT][FUNCTION_COUNT][FUNCTION_COUNT];
} Triples;

HarmonicFunction classify_harmonic_function(VoxlimeChord chord, VoxlimeChord next)
{
    switch ((PITCH_CLASSES + chord.root - next.root) % PITCH_CLASSES) {
    case 1:
        return chord.minor ? FUNCTION_NONE : FUNCTION_SUB;
    case 2:
    case 5:
        return FUNCTION_SUB;
    case 4:
    case 11:
        return chord.minor ? FUNCTION_DOM : FUNCTION_NONE;
    case 6:
        return chord.minor ? FUNCTION_NONE : FUNCTION_DOM;
    case 7:
        return chord.minor ? FUNCTION_DOM : FUNCTION_GLOB;
    case 8:
        return !chord.minor && next.minor ? FUNCTION_SUB : FUNCTION_NONE;
    case 10:
        return !chord.minor || next.minor ? FUNCTION_DOM : FUNCTION_NONE;
    default:
        return FUNCTION_NONE;
    }
}

static Triples count_triples(const VoxlimeChord *chords, size_t count)
{
    Triples triples = {};
    HarmonicFunction first = FUNCTION_NONE;
    HarmonicFunction second = FUNCTION_NONE;
    for (size_t i = 0; i < count; ++i) {
        HarmonicFunction third = i + 1 < count ? classify_harmonic_function(chords[i], chords[i + 1]) : FUNCTION_NONE;
        if (third == FUNCTION_NONE && (second == FUNCTION_DOM || second == FUNCTION_GLOB))
            third = FUNCTION_TONIC;
        ++triples.of[first][second][third];
        first = second;
        second = third;
    }
    return triples;
}

/// The share of a pattern that is spelt like its column: "sub-dom-tonic".
static double compute_pattern_share(const Triples *triples, size_t chord_count, const char *pattern)
{
    // By the functions' order, the first letters of their names.
    static const char INITIALS[] = "nsdgt";
    int expected[3] = {-1, -1, -1};
    size_t length = 0;
    for (const char *word = pattern; *word; word += strcspn(word, "-"), word += *word == '-', ++length) {
        memmove(expected, expected + 1, 2 * sizeof *expected);
        expected[2] = (int)(strchr(INITIALS, *word) - INITIALS);
    }
    size_t found = 0;
    for (int first = 0; first < FUNCTION_COUNT; ++first)
        for (int second = 0; second < FUNCTION_COUNT; ++second)
            if ((length < 3 || first == expected[0]) && (length < 2 || second == expected[1]))
                found += triples->of[first][second][expected[2]];
    return chord_count < length ? 0 : (double)found / (double)(chord_count - length + 1);
}

void compute_harmonic_features(const VoxlimeChord *chords, size_t count, double *values)
{
    const Triples triples = count_triples(chords, count);
    values[0] = compute_pattern_share(&triples, count, "dom") + compute_pattern_share(&triples, count, "glob");
    values[1] = compute_pattern_share(&triples, count, "sub");
    for (int i = 2; i < HARMONIC_FEATURES; ++i)
        values[i] = compute_pattern_share(&triples, count, voxlime_feature_names[VOXLIME_FIRST_HARMONIC + i]);
}
