// SPDX-License-Identifier: GPL-3.0-or-later
// Audio from a file or a pipe, as one timeline whose positions count decoded samples. Concatenated files follow each
// other at the first one's rate and channel count, and silence replaces damaged parts.
#pragma once

#include <voxlime.h>

/// An efficient number of frames to read at a time.
enum { AUDIO_BLOCK = 4096 };

typedef struct {
    const char *name; ///< For messages.
    uint32_t rate, channels;
    int64_t frames;          ///< An estimate, at least 1. Only reading to the end gives the true length.
    bool is_length_declared; ///< `frames` comes from the header rather than from the bit rate.
    uint64_t time_reference; ///< The BWF position of the first frame, in frames; 0 if there is none.
} AudioInfo;

typedef struct Audio Audio;

/// "-" is standard input. Reports an error and returns null if there is no audio or it exceeds a limit.
Audio *audio_open(const char *path);
/// Prints a warning if reading found damage.
void audio_close(Audio *audio);
/// Prints no warning.
void audio_close_quietly(Audio *audio);

const AudioInfo *audio_info(const Audio *audio);
/// The damage in the audio that has been read so far.
const VoxlimeDamage *audio_get_damage(const Audio *audio);

/// Reads interleaved frames. Returns fewer than `frames` only at the end.
size_t audio_read(Audio *audio, float *interleaved, size_t frames);
/// The same, through a VoxlimeDownmixer that starts at the last seek.
size_t audio_read_mono(Audio *audio, float *mono, size_t frames);

/// Later reads give exactly what a sequential read gives from `frame` on. This may decode everything before it.
/// Returns the new position, which is the length if `frame` is beyond the end. Seeking to 0 costs nothing until a read.
int64_t audio_seek(Audio *audio, int64_t frame);

/// Passes interleaved frames to voxlime_downmixer_process().
void downmix_interleaved(VoxlimeDownmixer *downmixer, const float *interleaved, size_t channel_count, size_t frames,
                         float *mono);
