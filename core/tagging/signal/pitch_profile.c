// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/pitch_profile.h"

#include <math.h>

#include "base/float_array.h"
#include "base/memory.h"
#include "base/vector.h"
#include "tagging/signal/statistics.h"

constexpr float BIN_HZ = (float)FEATURE_RATE / LONG_FRAME;
constexpr float MIN_HZ = 40;
constexpr float SPLIT_HZ = 500;
constexpr float MAX_HZ = 5000;
constexpr size_t LAST_BIN = 465;
constexpr float ORIGIN_HZ = 13.75F; // An A below every peak, so that pitches are positive.

constexpr int SEMITONE = 100; // In cents, like every pitch here.
constexpr int OCTAVE = 12 * SEMITONE;
constexpr int HARMONICS = 9;
constexpr double PEAK_WIDTH = 50;

// The peaks of this many frames (95 s) are buffered, then folded with the tuning estimated so far.
constexpr size_t MAX_PENDING_FRAMES = 2048;

struct PitchProfiler {
    ProfileSink sink;
    void *user;
    /// What a peak adds to a profile, for each cent above A. A row is written twice over, so that reading it from
    /// an offset transposes it.
    float shares[SEMITONE + 1][2 * PROFILE_BINS];
    float tuning_votes[SEMITONE];
    FloatArray peaks;      ///< Pitch and power of each; those of a frame's low band, then of its high band.
    FloatArray band_sizes; ///< In peaks; two for each frame.
};

/// A peak may be any of the first harmonics of a note, and the high ones count less. Those an octave apart add up.
static double get_odd_harmonic_weight(int harmonic)
{
    double weight = 0;
    for (; harmonic <= HARMONICS; harmonic *= 2)
        weight += 1 / fmax(1, log2(harmonic) / 2);
    return weight * weight;
}

static void add_shares(float *row, double pitch, double weight)
{
    for (size_t bin = 0; bin < PROFILE_BINS; ++bin) {
        const double distance = remainder(pitch - (double)bin * OCTAVE / PROFILE_BINS, OCTAVE) / PEAK_WIDTH;
        if (fabs(distance) < 0.5)
            row[bin + PROFILE_BINS] = row[bin] += (float)(weight * cos(M_PI * distance));
    }
}

PitchProfiler *pitch_profiler_new(ProfileSink sink, void *user, VoxlimeError *error)
{
    PitchProfiler *profiler = nullptr;
    if (!ALLOCATE(profiler, 1, error))
        return nullptr;
    profiler->sink = sink;
    profiler->user = user;
    for (int harmonic = 1; harmonic <= HARMONICS; harmonic += 2)
        for (int cent = 0; cent <= SEMITONE; ++cent)
            add_shares(profiler->shares[cent], cent - OCTAVE * log2(harmonic), get_odd_harmonic_weight(harmonic));
    return profiler;
}

void pitch_profiler_free(PitchProfiler *profiler)
{
    if (!profiler)
        return;
    float_array_release(&profiler->peaks);
    float_array_release(&profiler->band_sizes);
    free(profiler);
}

void pitch_profiler_reset(PitchProfiler *profiler)
{
    for (int cent = 0; cent < SEMITONE; ++cent)
        profiler->tuning_votes[cent] = 0;
    float_array_clear(&profiler->peaks);
    float_array_clear(&profiler->band_sizes);
}

/// Adds the band's own profile, scaled to a peak of 1.
VECTORISED static void add_band(const PitchProfiler *profiler, const float *peaks, size_t count, unsigned tuning,
                                float *profile)
{
    float band[PROFILE_BINS] = {};
    for (size_t i = 0; i < count; ++i) {
        const unsigned cents = (unsigned)peaks[2 * i];
        const unsigned pitch = (cents - tuning) % OCTAVE;
        const size_t offset = PROFILE_BINS - pitch / SEMITONE * BINS_PER_SEMITONE;
        const float *below = profiler->shares[pitch % SEMITONE] + offset;
        const float *above = profiler->shares[pitch % SEMITONE + 1] + offset;
        const float fraction = peaks[2 * i] - (float)cents;
        for (size_t bin = 0; bin < PROFILE_BINS; ++bin)
            band[bin] += peaks[2 * i + 1] * (below[bin] + fraction * (above[bin] - below[bin]));
    }
    normalise_peak(band, PROFILE_BINS);
    for (size_t bin = 0; bin < PROFILE_BINS; ++bin)
        profile[bin] += band[bin];
}

/// Pushes strong classes towards 1 and weak ones towards 0.
static void sharpen_profile(float *profile)
{
    constexpr float knee = 0.6F;
    normalise_peak(profile, PROFILE_BINS);
    for (size_t bin = 0; bin < PROFILE_BINS; ++bin) {
        const float value = (1 - cosf((float)M_PI * profile[bin])) / 2;
        profile[bin] = value < knee ? value * value * value / (knee * knee) : value;
    }
}

static void emit_pending_frames(PitchProfiler *profiler)
{
    if (profiler->peaks.failed || profiler->band_sizes.failed)
        return;
    const unsigned tuning = find_max_index(profiler->tuning_votes, SEMITONE);
    // A cent flat must lie next to a cent sharp, or a tuning that wavers would transpose the chords.
    const unsigned offset = tuning < SEMITONE / 2 ? tuning + SEMITONE : tuning;
    size_t done = 0;
    for (size_t frame = 0; frame < profiler->band_sizes.count / 2; ++frame) {
        float profile[PROFILE_BINS] = {};
        for (size_t band = 0; band < 2; ++band) {
            const size_t count = (size_t)profiler->band_sizes.values[2 * frame + band];
            if (count)
                add_band(profiler, profiler->peaks.values + 2 * done, count, offset, profile);
            done += count;
        }
        sharpen_profile(profile);
        profiler->sink(profiler->user, profile);
    }
    float_array_clear(&profiler->peaks);
    float_array_clear(&profiler->band_sizes);
}

/// Without a branch, as peaks lie where no predictor can guess.
static size_t find_maxima(const float *magnitudes, uint16_t *bins)
{
    size_t count = 0;
    for (size_t bin = 1; bin <= LAST_BIN; ++bin) {
        bins[count] = (uint16_t)bin;
        count += (magnitudes[bin] > magnitudes[bin - 1]) & (magnitudes[bin] >= magnitudes[bin + 1]);
    }
    return count;
}

void pitch_profiler_add_frame(PitchProfiler *profiler, const float *magnitudes)
{
    uint16_t bins[LAST_BIN];
    const size_t count = find_maxima(magnitudes, bins);
    float votes[SEMITONE] = {};
    float band_sizes[2] = {};
    float energy = 0;
    for (size_t i = 0; i < count; ++i) {
        // The top of the parabola through the three bins.
        const float *top = magnitudes + bins[i];
        const float shift = (top[1] - top[-1]) / ((top[0] - top[-1]) + (top[0] - top[1])) / 2;
        const float height = top[0] + (top[1] - top[-1]) * shift / 4;
        const float hertz = ((float)bins[i] + shift) * BIN_HZ;
        if (hertz < MIN_HZ || hertz > MAX_HZ)
            continue;
        const float pitch = OCTAVE * log2f(hertz * (1 / ORIGIN_HZ));
        votes[lrintf(pitch) % SEMITONE] += height;
        energy += height * height;
        ++band_sizes[hertz >= SPLIT_HZ];
        float_array_push(&profiler->peaks, pitch);
        float_array_push(&profiler->peaks, height * height);
    }
    profiler->tuning_votes[find_max_index(votes, SEMITONE)] += energy;
    float_array_push(&profiler->band_sizes, band_sizes[0]);
    float_array_push(&profiler->band_sizes, band_sizes[1]);
    if (profiler->band_sizes.count == 2 * MAX_PENDING_FRAMES)
        emit_pending_frames(profiler);
}

bool pitch_profiler_finish(PitchProfiler *profiler, VoxlimeError *error)
{
    emit_pending_frames(profiler);
    return float_array_check(&profiler->peaks, error) && float_array_check(&profiler->band_sizes, error);
}
