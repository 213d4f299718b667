// SPDX-License-Identifier: GPL-3.0-or-later
// The features of the SoundLIME paper's tree and forest: a second of audio, to mel levels, to statistics of MFCCs.
#pragma once

#include <voxlime.h>

constexpr int MFCC_SLOTS = VOXLIME_MFCC_FRAMES - 1;
constexpr int MFCC_SLOT = VOXLIME_RATE / MFCC_SLOTS; ///< In samples: the hop, and half a frame.
constexpr int MFCC_CELLS = VOXLIME_MFCC_FRAMES * VOXLIME_MFCC_BANDS;
constexpr float MFCC_SILENCE = -100; ///< In decibels.
/// How many windows mfcc_summarise() takes side by side.
constexpr int MFCC_LANES = 16;

typedef struct Mfcc Mfcc;

[[nodiscard]] Mfcc *mfcc_new(VoxlimeError *error);
void mfcc_free(Mfcc *mfcc);

/// A frame hears this slot and the next. An end frame is one slot and its mirror image, which reaches one sample into
/// the other.
static inline int mfcc_first_slot(int frame)
{
    return frame - (frame > 0) - (frame == MFCC_SLOTS);
}

/// One frame's VOXLIME_MFCC_BANDS levels, from the samples of its two slots.
void mfcc_frame_levels(Mfcc *mfcc, int frame, const float *slots, float *levels);
/// MFCC_CELLS levels, from VOXLIME_RATE samples.
void mfcc_levels(Mfcc *mfcc, const float *samples, float *levels);

/// From levels [cell][lane] to features [feature][lane]. A window's result does not depend on its lane.
void mfcc_summarise(const Mfcc *mfcc, const float *levels, float *features);
/// The same for one window.
void mfcc_summarise_one(const Mfcc *mfcc, const float *levels, float *features);

/// The frequency at which band `edge` takes over from the one below, for `edge` from 0 to VOXLIME_MFCC_BANDS.
double mfcc_band_edge_hz(int edge);
