// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/harmony/chord_merging.h"

#include "tagging/harmony/chroma.h"

/// Boundaries lie on chroma frames, so a chord of exactly one beat may be measured this much shorter.
constexpr double RESOLUTION_SECONDS = (double)CHROMA_HOP / FEATURE_RATE;
/// Keeps a chord of one beat from printing as less when its times are rounded to milliseconds.
constexpr double ROUNDING_SECONDS = 0.002;

static double get_duration(const VoxlimeChord *chord)
{
    return chord->end - chord->start;
}

static bool is_followed_by(const VoxlimeChord *chord, const VoxlimeChord *next)
{
    return next->start - chord->end < ROUNDING_SECONDS;
}

/// Replaces `chord` with the longer of it and `next`, extended over both.
static void merge_pair(VoxlimeChord *chord, const VoxlimeChord *next)
{
    const VoxlimeChord *longer = get_duration(chord) >= get_duration(next) ? chord : next;
    *chord = (VoxlimeChord){.start = chord->start, .end = next->end, .root = longer->root, .minor = longer->minor};
}

/// Extends each chord that is within the resolution of one beat to a full beat, if a neighbour stays longer than that.
static void extend_to_beat(VoxlimeChord *chords, size_t count, double beat_seconds)
{
    for (size_t i = 0; i + 1 < count; ++i) {
        VoxlimeChord *chord = &chords[i];
        VoxlimeChord *next = chord + 1;
        if (!is_followed_by(chord, next) || next->end - chord->start < 2 * beat_seconds)
            continue;
        if (get_duration(chord) < beat_seconds)
            chord->end = next->start = chord->start + beat_seconds;
        else if (get_duration(next) < beat_seconds)
            chord->end = next->start = next->end - beat_seconds;
    }
}

size_t merge_short_chords(VoxlimeChord *chords, size_t count, double beat_seconds)
{
    const double min_duration = beat_seconds - RESOLUTION_SECONDS;
    size_t merged_count = 0;
    for (size_t i = 0; i < count; ++i) {
        VoxlimeChord chord = chords[i];
        while (get_duration(&chord) < min_duration && i + 1 < count && is_followed_by(&chord, &chords[i + 1]))
            merge_pair(&chord, &chords[++i]);
        const bool is_short = get_duration(&chord) < min_duration;
        VoxlimeChord *previous = merged_count ? &chords[merged_count - 1] : nullptr;
        if (previous && is_followed_by(previous, &chord) &&
            (is_short || (previous->root == chord.root && previous->minor == chord.minor)))
            merge_pair(previous, &chord);
        else if (!is_short)
            chords[merged_count++] = chord;
    }
    extend_to_beat(chords, merged_count, beat_seconds + ROUNDING_SECONDS);
    return merged_count;
}
