// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/feature_words.h"

#include <stdio.h>
#include <string.h>

/// `phrases` describe values below `low`, up to `high`, and above it. The bounds are about the training data's
/// terciles.
typedef struct {
    const char *phrases[3];
    double low, high;
} Wording;

// clang-format off
static const Wording wordings[VOXLIME_TOTAL_FEATURE_COUNT] = {
    [VOXLIME_FIRST_MID_LEVEL] =
    {{"little melody", "some melody", "singable melody"}, 0.52, 0.61},
    {{"legato playing", "mixed articulation", "staccato playing"}, 0.47, 0.64},
    {{"simple rhythm", "moderately complex rhythm", "complex rhythm"}, 0.43, 0.48},
    {{"loose pulse", "fairly steady pulse", "steady pulse"}, 0.55, 0.65},
    {{"consonant sound", "some dissonance", "dissonant sound"}, 0.43, 0.51},
    {{"weak tonal centre", "fairly clear tonal centre", "clear tonal centre"}, 0.63, 0.67},
    {{"major feel", "between major and minor", "minor feel"}, 0.55, 0.59},
    {{"few dominants", "some dominants", "many dominants"}, 0.23, 0.37},
    {{"few subdominants", "some subdominants", "many subdominants"}, 0.2, 0.34},
    [VOXLIME_DANCEABILITY] =
    {{"hard to dance to", "fairly danceable", "danceable"}, 1.1, 1.35},
    {{"rarely at full volume", "often at full volume", "always at full volume"}, 0.8, 0.95},
    {{"slow chord changes", "regular chord changes", "fast chord changes"}, 0.042, 0.065},
    {{"even dynamics", "moderate dynamics", "wide dynamics"}, 3, 4.3},
    {{"mellow tone", "tone with some edge", "edgy tone"}, 0.037, 0.058},
    {{"few different chords", "several different chords", "many different chords"}, 0.003, 0.012},
    {{"few overtones", "some overtones", "rich overtones"}, 0.48, 0.54},
    {{"dark timbre", "moderately bright timbre", "bright timbre"}, 850, 1350},
    {{"sparse arrangement", "fairly full arrangement", "dense arrangement"}, 10.5, 16},
    {{"bottom-heavy mix", "balanced mix", "light mix"}, -9e-9, -6e-9},
    {{"little treble", "moderate treble", "strong treble"}, 0.00023, 0.00087},
    {{"quiet bass", "moderately loud bass", "loud bass"}, 0.007, 0.018},
    {{"recessed upper mids", "moderate upper mids", "forward upper mids"}, 0.0029, 0.005},
    {{"thin lower mids", "moderate lower mids", "warm lower mids"}, 0.01, 0.014},
    {{"pure tone", "slightly gritty tone", "gritty tone"}, 6.8, 7.4},
    {{"sustained notes", "moderately busy playing", "busy playing"}, 0.064, 0.088},
    {{"weight in the low register", "weight in the middle register", "weight in the high register"}, 900, 1500},
    {{"muffled top end", "fairly open top end", "airy top end"}, 3.15e6, 4.2e6},
    {{"slow succession of notes", "moderate succession of notes", "quick succession of notes"}, 3.2, 4.3},
    {{"short track", "track of medium length", "long track"}, 150, 240},
    {{"slow tempo", "mid tempo", "fast tempo"}, 105, 130},
    {{"soft beats", "moderately loud beats", "loud beats"}, 0.035, 0.053},
    {{"instrumental", "some singing", "singing"}, 0.5, 0.5},
    [VOXLIME_BEAT_REGULARITY_LOW] =
    {{"no steady beat in the bass", "loose beat in the bass", "tight beat in the bass"}, 0.25, 0.41},
    {{"free timing", "loose timing", "tight timing"}, 0.31, 0.5},
    {{"no steady beat in the treble", "loose beat in the treble", "tight beat in the treble"}, 0.33, 0.56},
    {{"bass rhythm that keeps changing", "bass rhythm that partly repeats", "looping bass rhythm"}, 0.33, 0.55},
    {{"rhythm that keeps changing", "rhythm that partly repeats", "looping rhythm"}, 0.36, 0.56},
    {{"treble rhythm that keeps changing", "treble rhythm that partly repeats", "looping treble rhythm"}, 0.37, 0.61},
    {{"smooth bass notes", "fairly punchy bass notes", "punchy bass notes"}, 5.8, 7.6},
    {{"soft attacks", "moderate attacks", "hard attacks"}, 4, 5.7},
    {{"smooth treble", "fairly crisp treble hits", "crisp treble hits"}, 3.9, 6.6},
    {{"little low percussion", "some low percussion", "much low percussion"}, 0.28, 0.34},
    {{"little midrange percussion", "some midrange percussion", "much midrange percussion"}, 0.29, 0.39},
    {{"little high percussion", "some high percussion", "much high percussion"}, 0.42, 0.51},
    {{"blurred bass notes", "fairly distinct bass notes", "distinct bass notes"}, 13.3, 15.5},
    {{"blurred low notes", "fairly distinct low notes", "distinct low notes"}, 13, 15.7},
    {{"thick midrange", "fairly clear midrange notes", "clear midrange notes"}, 12.9, 15.5},
    {{"noisy or distorted high notes", "fairly clean high notes", "clean high notes"}, 12.1, 14.3},
    {{"hissy treble, as of cymbals", "mixed hiss and ring in the treble", "ringing treble"}, 11.1, 13},
    {{"little sub-bass", "some sub-bass", "deep sub-bass"}, 0.033, 0.13},
    {{"bass-light mix", "mix with moderate bass", "bass-heavy mix"}, 0.24, 0.39},
    {{"unclear key", "fairly clear key", "clear key"}, 0.61, 0.77},
    {{"minor harmony", "mixed major and minor harmony", "major harmony"}, -0.024, 0.12},
    {{"loose intonation", "fairly exact intonation", "exact intonation"}, 0.45, 0.65},
};
// clang-format on

/// Expands a column name such as "sub-glob": "some subdominant-dominant progressions". `glob` is the major dominant.
static void describe_progression(const char *column, double value, char *words, size_t size)
{
    size_t length = (size_t)snprintf(words, size, "%s", value > 0 ? "some" : "no");
    for (const char *part = column; *part && length < size; part += strspn(part, "-")) {
        const char *function = *part == 's' ? "subdominant" : *part == 't' ? "tonic" : "dominant";
        length += (size_t)snprintf(words + length, size - length, "%c%s", part == column ? ' ' : '-', function);
        part += strcspn(part, "-");
    }
    if (length < size)
        (void)snprintf(words + length, size - length, " progressions");
}

void describe_feature_value(VoxlimeFeature feature, double value, char *words, size_t size)
{
    const Wording *wording = &wordings[feature];
    if (*wording->phrases)
        (void)snprintf(words, size, "%s", wording->phrases[(value >= wording->low) + (value > wording->high)]);
    else
        describe_progression(voxlime_feature_names[feature], value, words, size);
}
