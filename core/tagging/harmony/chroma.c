// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/harmony/chroma.h"

#include <complex.h>
#include <math.h>

#include "base/float_array.h"
#include "base/memory.h"
#include "features/framer.h"
#include "features/spectrum.h"
#include "samples/resampler.h"

// Frames of 0.37 s, which tell semitones apart down to the bass.
constexpr uint32_t RATE = FEATURE_RATE / 4;
constexpr int FRAME = 4096;
constexpr int HOP = CHROMA_HOP / 4;
constexpr int FIRST_BIN = 14; // 38 Hz
constexpr int END_BIN = 800;  // 2150 Hz

/// A peak counts by how far it stands above the mean of this many bins on either side. Drums hardly do.
constexpr int BACKGROUND_BINS = 12;
constexpr float BACKGROUND_FACTOR = 1.3F;
/// The peaks of noise exceed their background by less than this share of the whole spectrum.
constexpr float MIN_TONALITY = 0.075F;
constexpr float AUDIBLE_RANGE = 0.003F; // 50 dB below the loudest frame.

// The tuning is known only at the end of a section, so frames are kept in thirds of a semitone until then.
constexpr int STEPS = 3;
constexpr int FINE_CLASSES = STEPS * PITCH_CLASSES;

typedef struct {
    float treble[FINE_CLASSES], bass[FINE_CLASSES];
    float level;
} FineFrame;

constexpr size_t FINE_VALUES = sizeof(FineFrame) / sizeof(float);

struct Chroma {
    ChromaSink sink;
    void *user;
    Resampler *resampler;
    Framer framer;
    Spectrum *spectrum;
    FloatArray frames;
    float max_level;
    double complex deviation; ///< The peaks' distances from equal temperament, as a sum of directions.
    double deviation_weight;  ///< The sum of their lengths.
    float magnitudes[FRAME / 2 + 1];
};

/// 0 at `from`, 1 at `to`, and level beyond both.
static float compute_ramp(float value, float from, float to)
{
    return fminf(fmaxf((value - from) / (to - from), 0), 1);
}

static void add_peak(Chroma *chroma, FineFrame *frame, int bin, float weight)
{
    const float *at = &chroma->magnitudes[bin];
    const float below = logf(fmaxf(at[-1] / at[0], 1e-6F));
    const float above = logf(fmaxf(at[1] / at[0], 1e-6F));
    const float offset = 0.5F * (below - above) / fminf(below + above, -1e-6F);
    const float note = 69 + 12 * log2f((bin + offset) * RATE / FRAME / 440); // As in MIDI.
    const float treble = weight * compute_ramp(note, 36, 52) * compute_ramp(note, 98, 72);
    const float bass = weight * weight * compute_ramp(note, 26, 32) * compute_ramp(note, 60, 44);
    const int step = (int)(note * STEPS);
    const float share = note * STEPS - step;
    frame->treble[step % FINE_CLASSES] += treble * (1 - share);
    frame->treble[(step + 1) % FINE_CLASSES] += treble * share;
    frame->bass[step % FINE_CLASSES] += bass * (1 - share);
    frame->bass[(step + 1) % FINE_CLASSES] += bass * share;
    const float angle = 2 * (float)M_PI * (note - floorf(note));
    chroma->deviation += treble * weight * (cosf(angle) + I * sinf(angle));
    chroma->deviation_weight += treble * weight;
}

void standardise_profile(float *profile)
{
    double mean = 0;
    double squares = 0;
    for (int pitch = 0; pitch < PITCH_CLASSES; ++pitch)
        mean += profile[pitch] / PITCH_CLASSES;
    for (int pitch = 0; pitch < PITCH_CLASSES; ++pitch)
        squares += (profile[pitch] - mean) * (profile[pitch] - mean);
    for (int pitch = 0; pitch < PITCH_CLASSES; ++pitch)
        profile[pitch] = squares > 0 ? (profile[pitch] - mean) / sqrt(squares) : 0;
}

double chroma_get_tuning_strength(const Chroma *chroma)
{
    return chroma->deviation_weight > 0 ? cabs(chroma->deviation) / chroma->deviation_weight : 0;
}

double chroma_get_tuning(const Chroma *chroma)
{
    return carg(chroma->deviation) / (2 * M_PI);
}

static void emit_section(Chroma *chroma)
{
    float fold[2 * STEPS + 1];
    for (int step = -STEPS; step <= STEPS; ++step)
        fold[STEPS + step] = compute_ramp(fabs((double)step / STEPS - chroma_get_tuning(chroma)), 0.55F, 0.15F);
    for (size_t index = 0; index < chroma->frames.count / FINE_VALUES; ++index) {
        const FineFrame *fine = (const FineFrame *)chroma->frames.values + index;
        ChromaFrame frame = {.audible = fine->level > AUDIBLE_RANGE * chroma->max_level};
        for (int pitch = 0; pitch < PITCH_CLASSES; ++pitch)
            for (int step = -STEPS; step <= STEPS; ++step) {
                const int source = (FINE_CLASSES + pitch * STEPS + step) % FINE_CLASSES;
                frame.treble[pitch] += fold[STEPS + step] * fine->treble[source];
                frame.bass[pitch] += fold[STEPS + step] * fine->bass[source];
            }
        chroma->sink(chroma->user, frame);
    }
    float_array_drop(&chroma->frames, chroma->frames.count);
}

static void on_frame(void *user, const float *samples)
{
    Chroma *chroma = user;
    const float *magnitudes = chroma->magnitudes;
    spectrum_magnitudes(chroma->spectrum, samples, chroma->magnitudes);
    double sums[END_BIN + BACKGROUND_BINS + 1] = {};
    for (int bin = 0; bin < END_BIN + BACKGROUND_BINS; ++bin)
        sums[bin + 1] = sums[bin] + magnitudes[bin];

    union {
        FineFrame frame;
        float values[FINE_VALUES];
    } fine = {};
    for (int bin = FIRST_BIN; bin < END_BIN; ++bin) {
        const double background =
            (sums[bin + BACKGROUND_BINS + 1] - sums[bin - BACKGROUND_BINS]) / (2 * BACKGROUND_BINS + 1);
        const float excess = magnitudes[bin] - BACKGROUND_FACTOR * fabs(background);
        if (excess > 0 && isfinite(excess) && magnitudes[bin] > magnitudes[bin - 1] &&
            magnitudes[bin] >= magnitudes[bin + 1]) {
            add_peak(chroma, &fine.frame, bin, sqrtf(excess));
            fine.frame.level += excess;
        }
    }
    if (fine.frame.level < MIN_TONALITY * (sums[END_BIN] - sums[FIRST_BIN]))
        fine.frame.level = 0;
    chroma->max_level = fmaxf(chroma->max_level, fine.frame.level);
    for (size_t i = 0; i < FINE_VALUES; ++i)
        float_array_push(&chroma->frames, fine.values[i]);
    if (chroma->frames.count == CHROMA_SECTION * FINE_VALUES)
        emit_section(chroma);
}

static void on_samples(void *user, const float *samples, size_t count)
{
    framer_feed(&((Chroma *)user)->framer, samples, count);
}

Chroma *chroma_new(ChromaSink sink, void *user, VoxlimeError *error)
{
    Chroma *chroma = nullptr;
    if (ALLOCATE(chroma, 1, error) &&
        (chroma->resampler = resampler_new(FEATURE_RATE, RATE, on_samples, chroma, error)) &&
        (chroma->spectrum = spectrum_new(FRAME, HANN, error)) &&
        framer_init(&chroma->framer, FRAME, HOP, on_frame, chroma, error)) {
        chroma->sink = sink;
        chroma->user = user;
        chroma_reset(chroma);
        return chroma;
    }
    chroma_free(chroma);
    return nullptr;
}

void chroma_free(Chroma *chroma)
{
    if (!chroma)
        return;
    resampler_free(chroma->resampler);
    spectrum_free(chroma->spectrum);
    framer_release(&chroma->framer);
    float_array_release(&chroma->frames);
    free(chroma);
}

void chroma_reset(Chroma *chroma)
{
    resampler_begin(chroma->resampler, 0);
    framer_reset(&chroma->framer);
    framer_feed(&chroma->framer, nullptr, FRAME / 2);
    float_array_clear(&chroma->frames);
    chroma->max_level = 0;
    chroma->deviation = 0;
    chroma->deviation_weight = 0;
}

void chroma_feed(Chroma *chroma, const float *samples, size_t count)
{
    resampler_feed(chroma->resampler, samples, count);
}

bool chroma_finish(Chroma *chroma, VoxlimeError *error)
{
    resampler_finish(chroma->resampler);
    framer_feed(&chroma->framer, nullptr, FRAME / 2);
    emit_section(chroma);
    return float_array_check(&chroma->frames, error);
}
