// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/harmony/chords.h"

#include <math.h>

#include "base/float_array.h"
#include "base/memory.h"
#include "tagging/harmony/chroma.h"
#include "tagging/harmony/functions.h"
#include "tagging/harmony/key.h"
#include "tagging/signal/statistics.h"

// The states are the major triads from C, the minor triads from C, and no chord.
constexpr int NO_CHORD = 2 * PITCH_CLASSES;
constexpr int STATES = NO_CHORD + 1;

// A frame's fit to a triad is a correlation, plus a bonus for the root in the bass.
constexpr float BASS_BONUS = 0.2F;
constexpr float NO_CHORD_FIT = 0.3F;
constexpr float CHANGE_COST = 0.9F;

/// What one note adds to each pitch class above its own: overtones lie on the fifth, third and seventh.
static const float NOTE[PITCH_CLASSES] = {[0] = 1, [7] = 0.25F, [4] = 0.08F, [10] = 0.04F};

/// How the best paths came into one frame: each state was kept, or else entered from the previous frame's best.
typedef struct {
    uint32_t kept : STATES;
    uint32_t previous_best : 5;
} Step;

struct Chords {
    Chroma *chroma;
    KeyEstimator key_estimator;
    size_t sample_count;
    float templates[NO_CHORD][PITCH_CLASSES];
    struct {
        float totals[STATES]; ///< Relative to the best.
        int best;
        size_t decoded_count, pending_count; ///< Frames whose state is known, and those in `steps`.
    } search;
    Step steps[CHROMA_SECTION];
    FloatArray changes; ///< The first frame and the state of each run.
    VoxlimeChord *runs;
};

static void make_template(int triad, float *template)
{
    const int intervals[] = {0, triad < PITCH_CLASSES ? 4 : 3, 7};
    for (size_t note = 0; note < COUNT_OF(intervals); ++note)
        for (int pitch = 0; pitch < PITCH_CLASSES; ++pitch)
            template[(triad + intervals[note] + pitch) % PITCH_CLASSES] += NOTE[pitch];
    standardise_profile(template);
}

static void fit_frame(const Chords *chords, ChromaFrame frame, float *fits)
{
    for (int triad = 0; triad < NO_CHORD; ++triad) {
        float fit = BASS_BONUS * frame.bass[triad % PITCH_CLASSES];
        for (int pitch = 0; pitch < PITCH_CLASSES; ++pitch)
            fit += chords->templates[triad][pitch] * frame.treble[pitch];
        fits[triad] = frame.audible ? fit : NO_CHORD_FIT / 2;
    }
    fits[NO_CHORD] = NO_CHORD_FIT;
}

/// Backtracks the best path through the pending frames, and appends its state changes to `changes`.
static void backtrack_path(Chords *chords)
{
    auto const search = &chords->search;
    FloatArray *changes = &chords->changes;
    uint8_t path[CHROMA_SECTION];
    for (size_t frame = search->pending_count, state = search->best; frame-- > 0;) {
        path[frame] = state;
        state = chords->steps[frame].kept >> state & 1 ? state : chords->steps[frame].previous_best;
    }
    for (size_t frame = 0; frame < search->pending_count; ++frame)
        if (changes->count == 0 || changes->values[changes->count - 1] != path[frame]) {
            float_array_push(changes, (float)(search->decoded_count + frame));
            float_array_push(changes, path[frame]);
        }
    search->decoded_count += search->pending_count;
    search->pending_count = 0;
}

/// One step of Viterbi's search.
static void on_frame(void *user, ChromaFrame frame)
{
    Chords *chords = user;
    auto const search = &chords->search;
    float fits[STATES];
    standardise_profile(frame.treble);
    standardise_profile(frame.bass);
    fit_frame(chords, frame, fits);
    key_estimator_add_frame(&chords->key_estimator, &frame, find_max_index(fits, NO_CHORD));
    const float best_total = search->totals[search->best];
    Step step = {.previous_best = search->best};
    for (int state = 0; state < STATES; ++state) {
        step.kept |= (uint32_t)(search->totals[state] - best_total >= -CHANGE_COST) << state;
        search->totals[state] = fmaxf(search->totals[state] - best_total, -CHANGE_COST) + fits[state];
    }
    for (int state = 0; state < STATES; ++state)
        search->best = search->totals[state] > search->totals[search->best] ? state : search->best;
    chords->steps[search->pending_count++] = step;
    if (search->pending_count == CHROMA_SECTION)
        backtrack_path(chords);
}

Chords *chords_new(VoxlimeError *error)
{
    Chords *chords = nullptr;
    if (!ALLOCATE(chords, 1, error) || !(chords->chroma = chroma_new(on_frame, chords, error))) {
        chords_free(chords);
        return nullptr;
    }
    for (int triad = 0; triad < NO_CHORD; ++triad)
        make_template(triad, chords->templates[triad]);
    chords_reset(chords);
    return chords;
}

void chords_free(Chords *chords)
{
    if (!chords)
        return;
    chroma_free(chords->chroma);
    float_array_release(&chords->changes);
    free(chords->runs);
    free(chords);
}

void chords_reset(Chords *chords)
{
    chroma_reset(chords->chroma);
    chords->key_estimator = (KeyEstimator){};
    chords->sample_count = 0;
    chords->search = (typeof(chords->search)){.best = NO_CHORD};
    float_array_clear(&chords->changes);
}

void chords_feed(Chords *chords, const float *samples, size_t count)
{
    chroma_feed(chords->chroma, samples, count);
    chords->sample_count += count;
}

static double get_frame_start(float frame)
{
    return fmax((frame - 0.5) * CHROMA_HOP / FEATURE_RATE, 0);
}

/// Returns how many runs have a chord.
static size_t list_runs(const FloatArray *changes, double duration, VoxlimeChord *runs)
{
    size_t count = 0;
    for (size_t i = 0; i < changes->count; i += 2) {
        const int state = (int)changes->values[i + 1];
        if (state != NO_CHORD)
            runs[count++] =
                (VoxlimeChord){.start = get_frame_start(changes->values[i]),
                               .end = i + 2 < changes->count ? get_frame_start(changes->values[i + 2]) : duration,
                               .root = state % PITCH_CLASSES,
                               .minor = state >= PITCH_CLASSES};
    }
    return count;
}

const KeyEstimator *chords_get_key_estimator(const Chords *chords)
{
    return &chords->key_estimator;
}

bool chords_finish(Chords *chords, VoxlimeFeatures *features, VoxlimeError *error)
{
    if (!chroma_finish(chords->chroma, error))
        return false;
    backtrack_path(chords);
    free(chords->runs);
    if (!ALLOCATE(chords->runs, chords->changes.count / 2, error) || !float_array_check(&chords->changes, error))
        return false;
    features->chords = chords->runs;
    features->chord_count = list_runs(&chords->changes, (double)chords->sample_count / FEATURE_RATE, chords->runs);
    compute_harmonic_features(features->chords, features->chord_count, &features->values[VOXLIME_FIRST_HARMONIC]);
    key_estimator_finish(&chords->key_estimator, features);
    features->values[VOXLIME_TUNING_STRENGTH] = chroma_get_tuning_strength(chords->chroma);
    return true;
}
