// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/rhythm.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "tagging/signal/beat_tracker.h"
#include "tagging/signal/novelty.h"
#include "tagging/signal/statistics.h"

// A beat's loudness is the energy of the 50 ms from the largest sample within 50 ms of it.
constexpr size_t BEAT_LENGTH = 2208;
constexpr int64_t SEARCH_STEPS = 4;

constexpr size_t SECTION_STEPS = SECTION_SAMPLES / BEAT_STEP;

constexpr double BPM_BIN = 2;
constexpr size_t BPM_BINS = 160;
constexpr double BPM_RADIUS = 5;

struct Rhythm {
    Novelty novelty;
    float window[BEAT_LENGTH];
    Framer framer;
    FloatArray novelties;
    /// The beats are known only at the end of a section and no audio is kept, so every step is measured as if it held
    /// one.
    FloatArray peaks, energies;
    FloatArray beats;
    /// Of the sections so far.
    struct {
        size_t gaps[MAX_BEAT_GAP + 1]; ///< How often two beats lay so many steps apart.
        size_t beats;
        double energy;
        bool failed;
    } totals;
};

VECTORISED static float compute_energy_from_peak(const float *samples, float peak, const float *window)
{
    int32_t start = BEAT_STEP;
    for (int32_t i = 0; i < (int32_t)BEAT_STEP; ++i) {
        const int32_t index = fabsf(samples[i]) == peak ? i : (int32_t)BEAT_STEP;
        start = index < start ? index : start;
    }
    float windowed[BEAT_LENGTH];
    for (size_t i = 0; i < BEAT_LENGTH; ++i)
        windowed[i] = samples[start + i] * window[i];
    // By Parseval's theorem, the sum of the squared magnitudes from 0 Hz to half the rate.
    const float offset = vector_sum(windowed, BEAT_LENGTH);
    return (BEAT_LENGTH * dot_product(windowed, windowed, BEAT_LENGTH) + offset * offset) / 2;
}

static float get_beat_energy(const Rhythm *rhythm, int64_t beat)
{
    const int64_t end = MIN(beat + SEARCH_STEPS, (int64_t)rhythm->peaks.count);
    const int64_t first = MAX(MIN(beat - SEARCH_STEPS, end - 1), 0);
    return rhythm->energies.values[first + find_max_index(rhythm->peaks.values + first, end - first)];
}

static void close_section(Rhythm *rhythm, size_t steps)
{
    auto const totals = &rhythm->totals;
    FloatArray *beats = &rhythm->beats;
    float_array_clear(beats);
    normalise_peak(rhythm->novelties.values, steps);
    totals->failed = totals->failed || rhythm->novelties.failed || rhythm->peaks.failed || rhythm->energies.failed ||
                     !track_beats(rhythm->novelties.values, steps, beats, nullptr);
    for (size_t i = 0; !totals->failed && i < beats->count; ++i) {
        if (i > 0)
            ++totals->gaps[(size_t)(beats->values[i - 1] - beats->values[i])];
        totals->energy += get_beat_energy(rhythm, (int64_t)beats->values[i]);
        ++totals->beats;
    }
    float_array_drop(&rhythm->novelties, steps);
    float_array_drop(&rhythm->peaks, steps);
    float_array_drop(&rhythm->energies, steps);
}

/// Samples and frames arrive apart, so either may be the last to fill a section.
static void close_if_full(Rhythm *rhythm)
{
    if (MIN((int64_t)rhythm->novelties.count, (int64_t)rhythm->energies.count) >= (int64_t)SECTION_STEPS + SEARCH_STEPS)
        close_section(rhythm, SECTION_STEPS);
}

static void measure_step(void *user, const float *samples)
{
    Rhythm *rhythm = user;
    const float peak = find_peak(samples, BEAT_STEP);
    float_array_push(&rhythm->peaks, peak);
    float_array_push(&rhythm->energies, compute_energy_from_peak(samples, peak, rhythm->window));
    close_if_full(rhythm);
}

Rhythm *rhythm_new(VoxlimeError *error)
{
    Rhythm *rhythm = nullptr;
    if (!ALLOCATE(rhythm, 1, error) ||
        !framer_init(&rhythm->framer, BEAT_STEP + BEAT_LENGTH, BEAT_STEP, measure_step, rhythm, error)) {
        rhythm_free(rhythm);
        return nullptr;
    }
    window_fill(rhythm->window, BEAT_LENGTH, BLACKMAN_HARRIS);
    window_normalise(rhythm->window, BEAT_LENGTH);
    return rhythm;
}

void rhythm_free(Rhythm *rhythm)
{
    if (!rhythm)
        return;
    framer_release(&rhythm->framer);
    float_array_release(&rhythm->novelties);
    float_array_release(&rhythm->peaks);
    float_array_release(&rhythm->energies);
    float_array_release(&rhythm->beats);
    free(rhythm);
}

void rhythm_reset(Rhythm *rhythm)
{
    memset(&rhythm->novelty, 0, sizeof rhythm->novelty);
    framer_reset(&rhythm->framer);
    float_array_clear(&rhythm->novelties);
    float_array_clear(&rhythm->peaks);
    float_array_clear(&rhythm->energies);
    memset(&rhythm->totals, 0, sizeof rhythm->totals);
}

void rhythm_feed(Rhythm *rhythm, const float *samples, size_t count)
{
    framer_feed(&rhythm->framer, samples, count);
}

void rhythm_add_frame(Rhythm *rhythm, const Frame *frame)
{
    // A frame is two steps, and the one between is interpolated.
    FloatArray *novelties = &rhythm->novelties;
    const float novelty = novelty_compute(&rhythm->novelty, frame, SHORT_FRAME);
    if (novelties->count)
        float_array_push(novelties, (novelties->values[novelties->count - 1] + novelty) / 2);
    float_array_push(novelties, novelty);
    close_if_full(rhythm);
}

static double convert_gap_to_bpm(size_t gap)
{
    return 60 * BEAT_STEPS_PER_SECOND / (double)gap;
}

/// The mean of the beat-to-beat tempi near the mode.
static double compute_modal_bpm(const size_t gaps[static MAX_BEAT_GAP + 1])
{
    float counts[BPM_BINS] = {};
    for (size_t gap = 1; gap <= MAX_BEAT_GAP; ++gap)
        counts[MIN((size_t)lround(convert_gap_to_bpm(gap) / BPM_BIN), BPM_BINS - 1)] += (float)gaps[gap];
    const double mode = BPM_BIN * (double)find_max_index(counts, BPM_BINS);
    double sum = 0;
    double count = 0;
    for (size_t gap = 1; gap <= MAX_BEAT_GAP; ++gap)
        if (fabs(convert_gap_to_bpm(gap) - mode) < BPM_RADIUS) {
            sum += (double)gaps[gap] * convert_gap_to_bpm(gap);
            count += (double)gaps[gap];
        }
    return sum / fmax(1, count);
}

bool rhythm_finish(Rhythm *rhythm, double gain, double *values, VoxlimeError *error)
{
    framer_feed(&rhythm->framer, nullptr, BEAT_STEP + BEAT_LENGTH - 1);
    close_section(rhythm, rhythm->novelties.count);
    auto const totals = &rhythm->totals;
    values[VOXLIME_BPM] = compute_modal_bpm(totals->gaps);
    values[VOXLIME_BEATS_LOUDNESS] = totals->energy / fmax(1, (double)totals->beats) * gain * gain;
    return !totals->failed || voxlime_fail_memory(error);
}
