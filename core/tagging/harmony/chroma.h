// SPDX-License-Identifier: GPL-3.0-or-later
// How strongly each pitch class sounds, frame by frame, around the track's own tuning.
#pragma once

#include "tagging/stft.h"

constexpr int PITCH_CLASSES = 12;
/// Frame t is centred on sample t times this.
constexpr size_t CHROMA_HOP = 4096;
constexpr size_t CHROMA_SECTION = SECTION_SAMPLES / CHROMA_HOP;

/// Both start at C. Their scale is arbitrary.
typedef struct {
    float treble[PITCH_CLASSES], bass[PITCH_CLASSES];
    bool audible; ///< False in silence and in noise.
} ChromaFrame;

typedef void (*ChromaSink)(void *user, ChromaFrame frame);

/// Emits frames in order at the end of each section, using the tuning estimated from all samples up to that point.
typedef struct Chroma Chroma;

[[nodiscard]] Chroma *chroma_new(ChromaSink sink, void *user, VoxlimeError *error);
void chroma_free(Chroma *chroma);
void chroma_reset(Chroma *chroma);

/// Takes samples at FEATURE_RATE.
void chroma_feed(Chroma *chroma, const float *samples, size_t count);
[[nodiscard]] bool chroma_finish(Chroma *chroma, VoxlimeError *error);

/// Returns the tuning of the samples so far, in semitones above A = 440 Hz, from -0.5 to 0.5.
double chroma_get_tuning(const Chroma *chroma);
/// Returns how closely the spectral peaks cluster around that tuning, from 0 to 1.
double chroma_get_tuning_strength(const Chroma *chroma);

/// Scales PITCH_CLASSES values to a mean of 0 and a norm of 1, so that a dot product is a correlation.
void standardise_profile(float *profile);
