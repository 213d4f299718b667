// SPDX-License-Identifier: GPL-3.0-or-later
// The spectra that the stages of the feature extractor share, so that no transform is done twice.
#pragma once

#include "features/framer.h"
#include "features/spectrum.h"

constexpr uint32_t FEATURE_RATE = 44100;

/// Onsets, beats and chords are decided for this many samples at a time (12.7 min), so that memory has a bound.
constexpr size_t SECTION_SAMPLES = 1 << 25;

// Frame t is centred on sample t * hop. Its window is a 3-term Blackman-Harris (62 dB) that sums to 2, so a sine of
// amplitude 1 peaks at 1. The magnitudes have the input's own level.
constexpr size_t SHORT_FRAME = 2048;
constexpr size_t SHORT_HOP = SHORT_FRAME / 2;
constexpr size_t SHORT_BINS = SHORT_FRAME / 2 + 1;

constexpr double SHORT_FRAMES_PER_SECOND = (double)FEATURE_RATE / SHORT_HOP;

/// A frame with less power is digital silence, and its spectrum has no shape to average.
constexpr float SILENT_POWER = 1e-20F;

/// The low, middle and high bands of the extended features, in bins of a short frame: 43, 215, 2000 and 7500 Hz.
constexpr size_t BAND_COUNT = 3;
constexpr uint16_t BAND_EDGES[BAND_COUNT + 1] = {2, 10, 93, 348};

constexpr size_t LONG_FRAME = 4096;
constexpr size_t LONG_HOP = LONG_FRAME / 2;
constexpr size_t LONG_BINS = LONG_FRAME / 2 + 1;

constexpr WindowShape BLACKMAN_HARRIS = {0.44959, 0.49364, 0.05677};

typedef struct {
    const float *samples; ///< Before the window.
    const float *pairs;   ///< Real and imaginary parts.
    /// Followed by zeros up to a multiple of SUM_LANES.
    const float *magnitudes;
} Frame;

typedef void (*FrameSink)(void *user, const Frame *frame);

/// A streaming STFT at a hop of half a frame. It is embedded in its owner and must not be moved.
typedef struct {
    Framer framer;
    Spectrum *spectrum;
    float *magnitudes;
    FrameSink sink;
    void *user;
} Stft;

/// The window is scaled to sum to 2. Release it even if this fails.
[[nodiscard]] bool stft_init(Stft *stft, size_t size, WindowShape shape, FrameSink sink, void *user,
                             VoxlimeError *error);
void stft_release(Stft *stft);
void stft_reset(Stft *stft);
void stft_feed(Stft *stft, const float *samples, size_t count);
/// Emits the remaining frames that begin before the end of the samples.
void stft_finish(Stft *stft);
