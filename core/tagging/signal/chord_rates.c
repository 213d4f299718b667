// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/chord_rates.h"

#include <string.h>

#include "tagging/signal/statistics.h"

constexpr double MIN_SHARE = 0.01;

static size_t rotate_bin(size_t bin, size_t bins)
{
    return bin + bins < PROFILE_BINS ? bin + bins : bin + bins - PROFILE_BINS;
}

/// Templates of major and minor triads have the same mean and norm, so the best correlation is the largest sum.
static size_t find_best_triad(const float *profile)
{
    float notes[PROFILE_BINS];
    for (size_t bin = 0; bin < PROFILE_BINS; ++bin)
        notes[bin] = 3 * profile[bin] + 2 * (profile[rotate_bin(bin, 1)] + profile[rotate_bin(bin, PROFILE_BINS - 1)]) +
                     profile[rotate_bin(bin, 2)] + profile[rotate_bin(bin, PROFILE_BINS - 2)];
    float scores[2 * PROFILE_BINS];
    for (size_t root = 0; root < PROFILE_BINS; ++root) {
        const float fifth = notes[root] + notes[rotate_bin(root, 7 * BINS_PER_SEMITONE)];
        scores[root] = fifth + notes[rotate_bin(root, 4 * BINS_PER_SEMITONE)];
        scores[PROFILE_BINS + root] = fifth + notes[rotate_bin(root, 3 * BINS_PER_SEMITONE)];
    }
    return find_max_index(scores, 2 * PROFILE_BINS) / BINS_PER_SEMITONE;
}

void chord_rates_add(void *user, const float *profile)
{
    ChordRates *rates = user;
    memcpy(rates->recent[rates->profiles++ % CHORD_WINDOW], profile, sizeof rates->recent[0]);
    if (rates->profiles < CHORD_WINDOW / 2)
        return;
    float sum[PROFILE_BINS] = {};
    for (size_t frame = 0; frame < CHORD_WINDOW; ++frame)
        for (size_t bin = 0; bin < PROFILE_BINS; ++bin)
            sum[bin] += rates->recent[frame][bin];
    if (find_peak(sum, PROFILE_BINS) == 0)
        return;
    const size_t triad = find_best_triad(sum);
    rates->changes += rates->decided++ && triad != rates->triad;
    rates->triad = triad;
    ++rates->frames_of[triad];
}

void chord_rates_finish(ChordRates *rates, double *values)
{
    const double frames = (double)rates->profiles;
    static const float silence[PROFILE_BINS];
    for (size_t i = 1; i < CHORD_WINDOW / 2; ++i)
        chord_rates_add(rates, silence);
    int common = 0;
    for (size_t triad = 0; triad < TRIADS; ++triad)
        common += (double)rates->frames_of[triad] > MIN_SHARE * frames;
    values[VOXLIME_CHORDS_CHANGES_RATE] = (double)rates->changes / frames;
    values[VOXLIME_CHORDS_NUMBER_RATE] = common / frames;
}
