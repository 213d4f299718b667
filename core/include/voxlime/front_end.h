// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: from samples to log-mel frames. Frame t is centred on sample 315 t at 22050 Hz.
#pragma once

enum {
    VOXLIME_MIN_RATE = 8000,
    VOXLIME_MAX_RATE = 384000,
    VOXLIME_MAX_CHANNELS = 64,
    VOXLIME_RATE = 22050,
    VOXLIME_FRAME = 1024,
    VOXLIME_HOP = 315,
    VOXLIME_BINS = VOXLIME_FRAME / 2 + 1,
    VOXLIME_BANDS = 80,
    VOXLIME_WINDOW_FRAMES = 115, ///< What the network sees: 1.64 s.
    VOXLIME_DECISION_FRAMES = 9, ///< From one decision to the next: 129 ms.
};

/// The log-mel value of silence, ln 1e-7.
#define VOXLIME_LOG_FLOOR (-16.1180957F)

/// Averages the channels; sample i of channel c is `channels[c][i * stride]`. A non-finite sample counts as silence
/// in its channel. Real-time safe.
void voxlime_downmix(const float *const *channels, size_t channel_count, size_t stride, size_t frames, float *mono);

/// A VoxlimeDownmixer's output depends on no input more than this many seconds before it.
#define VOXLIME_DOWNMIX_SECONDS_BEFORE 4.1
enum { VOXLIME_DOWNMIX_HISTORY_BLOCKS = 64 };

/// voxlime_downmix() for a stream. While the two channels of stereo input have opposite polarity, it inverts the
/// second, so that they do not cancel. Its output depends on the samples and their positions alone, never on how they
/// are divided among calls. It owns no memory, and its fields are private.
typedef struct {
    uint32_t block_frames, offset, block_index;
    bool is_inverted;
    double correlation[VOXLIME_DOWNMIX_HISTORY_BLOCKS], energy[VOXLIME_DOWNMIX_HISTORY_BLOCKS];
} VoxlimeDownmixer;

/// Starts a stream whose first frame lies at `position` on the timeline, which may be negative. Real-time safe.
void voxlime_downmixer_begin(VoxlimeDownmixer *downmixer, uint32_t rate, int64_t position);
/// Downmixes the next `frames` frames. The other parameters are those of voxlime_downmix(). Real-time safe.
void voxlime_downmixer_process(VoxlimeDownmixer *downmixer, const float *const *channels, size_t channel_count,
                               size_t stride, size_t frames, float *mono);

/// The frequency at which mel band `edge` begins, for `edge` from 0 to VOXLIME_BANDS.
double voxlime_band_edge_hz(double edge);
/// The other way round, with the fraction of a band. The result is from 0 to VOXLIME_BANDS.
double voxlime_band_at_hz(double hertz);

// The rest work on whole buffers, for training and comparison. Beyond its ends, a buffer is silent.

/// Writes ceil(count * to_rate / from_rate) samples.
VOXLIME_NODISCARD bool voxlime_resample(const float *samples, size_t count, uint32_t from_rate, uint32_t to_rate,
                                        float *out, VoxlimeError *error);

/// Write ceil(count / VOXLIME_HOP) frames, of VOXLIME_BINS magnitudes or VOXLIME_BANDS log-mel values.
bool voxlime_spectrogram(const float *samples, size_t count, float *magnitudes, VoxlimeError *error);
bool voxlime_log_mel(const float *samples, size_t count, float *log_mel, VoxlimeError *error);

/// Writes VOXLIME_BANDS rows of VOXLIME_BINS weights. They hear the sound `pitch` times higher (0.7 to 1.4); the
/// detector's own have a pitch of 1.
void voxlime_mel_filters(double pitch, float *weights);
