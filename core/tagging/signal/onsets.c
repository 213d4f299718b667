// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/onsets.h"

#include <math.h>
#include <string.h>

#include "base/float_array.h"
#include "base/memory.h"
#include "tagging/signal/novelty.h"
#include "tagging/signal/statistics.h"

constexpr size_t ONSET_FRAME = 1024;
constexpr size_t SPAN = 5; // Frames that the smoothing and the threshold look back over.
constexpr double MEAN_SHARE = 0.1;
constexpr float MIN_STRENGTH = 0.02F;

struct Onsets {
    Novelty novelty;
    float bin_numbers[ONSET_FRAME / 2];
    Stft frames;
    FloatArray contents, novelties; ///< Of the section so far.
    struct {
        float highest_content, highest_novelty;
        float mixed[SPAN], smoothed[SPAN];
        size_t frames, run, count;
    } picked;
};

VECTORISED static float compute_high_frequency_content(const Onsets *onsets, const float *magnitudes)
{
    return dot_product(magnitudes, onsets->bin_numbers, ONSET_FRAME / 2);
}

/// Whether `strength` exceeds the recent median by a share of the recent mean: then most of them lie that far below.
static bool exceeds_threshold(float strength, const float *recent)
{
    const double threshold = strength - MEAN_SHARE * compute_mean(recent, SPAN);
    size_t below = 0;
    for (size_t i = 0; i < SPAN; ++i)
        below += recent[i] < threshold;
    return strength > MIN_STRENGTH && below > SPAN / 2;
}

/// Scales the values by the highest in the track so far.
static void normalise_section(FloatArray *array, float *highest)
{
    *highest = fmaxf(*highest, find_peak(array->values, array->count));
    for (size_t i = 0; *highest > 0 && i < array->count; ++i)
        array->values[i] /= *highest;
}

static void pick_section(Onsets *onsets)
{
    if (onsets->contents.failed || onsets->novelties.failed)
        return;
    auto const picked = &onsets->picked;
    normalise_section(&onsets->contents, &picked->highest_content);
    normalise_section(&onsets->novelties, &picked->highest_novelty);
    for (size_t i = 0; i < onsets->contents.count; ++i) {
        const size_t slot = picked->frames++ % SPAN;
        picked->mixed[slot] = (onsets->contents.values[i] + onsets->novelties.values[i]) / 2;
        picked->smoothed[slot] = (float)compute_mean(picked->mixed, SPAN);
        // An onset is a run of at least two frames that stand out.
        picked->run = exceeds_threshold(picked->smoothed[slot], picked->smoothed) ? picked->run + 1 : 0;
        picked->count += picked->run == 2;
    }
    float_array_clear(&onsets->contents);
    float_array_clear(&onsets->novelties);
}

static void add_frame(void *user, const Frame *frame)
{
    Onsets *onsets = user;
    float_array_push(&onsets->contents, compute_high_frequency_content(onsets, frame->magnitudes));
    float_array_push(&onsets->novelties, novelty_compute(&onsets->novelty, frame, ONSET_FRAME));
    if (onsets->contents.count == SECTION_SAMPLES / (ONSET_FRAME / 2))
        pick_section(onsets);
}

Onsets *onsets_new(VoxlimeError *error)
{
    Onsets *onsets = nullptr;
    if (!ALLOCATE(onsets, 1, error) || !stft_init(&onsets->frames, ONSET_FRAME, HANN, add_frame, onsets, error)) {
        onsets_free(onsets);
        return nullptr;
    }
    for (size_t bin = 0; bin < ONSET_FRAME / 2; ++bin)
        onsets->bin_numbers[bin] = (float)bin;
    return onsets;
}

void onsets_free(Onsets *onsets)
{
    if (!onsets)
        return;
    stft_release(&onsets->frames);
    float_array_release(&onsets->contents);
    float_array_release(&onsets->novelties);
    free(onsets);
}

void onsets_reset(Onsets *onsets)
{
    memset(&onsets->novelty, 0, sizeof onsets->novelty);
    memset(&onsets->picked, 0, sizeof onsets->picked);
    stft_reset(&onsets->frames);
    float_array_clear(&onsets->contents);
    float_array_clear(&onsets->novelties);
}

void onsets_feed(Onsets *onsets, const float *samples, size_t count)
{
    stft_feed(&onsets->frames, samples, count);
}

bool onsets_finish(Onsets *onsets, size_t *count, VoxlimeError *error)
{
    stft_finish(&onsets->frames);
    pick_section(onsets);
    *count = onsets->picked.count;
    return float_array_check(&onsets->contents, error) && float_array_check(&onsets->novelties, error);
}
