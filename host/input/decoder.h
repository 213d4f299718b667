// SPDX-License-Identifier: GPL-3.0-or-later
// Decodes one container with libavcodec, and measures the audio that damage removed from it.
#pragma once

#include <libavcodec/avcodec.h>

#include "host/input/demuxer.h"

typedef struct {
    Demuxer demuxer;
    AVCodecContext *codec;
    AVPacket *packet;

    // The result of decoder_read_frame().
    AVFrame *frame;
    bool follows_damage;
    double lost_seconds; ///< The audio that is missing before `frame`.
    bool is_truncated;   ///< Valid at the end.

    // Private:
    double seconds;       ///< Decoded and lost so far.
    double next_time;     ///< The timestamp in seconds that the next frame should have, or NaN.
    double suspect_until; ///< Until then, a jump in the timestamps is a loss, since there was a sign of damage.
    double frame_seconds; ///< The duration of the last frame.
    bool has_frames, is_packet_decoded, is_draining;
    int64_t packet_offset, packet_bytes; ///< The last offset, and the size of the packets that had it.
    int64_t decoded_bytes, decoded_packets;
    int64_t failed_packets, failed_bytes, junk_bytes; ///< Since the last frame.
} Decoder;

/// Opens the first container in `range`. `decoder` must not move while it is open. Close it after a failure too.
bool decoder_open(Decoder *decoder, ByteRange range, VoxlimeError *error);
void decoder_close(Decoder *decoder);

/// Returns false at the end of the container.
bool decoder_read_frame(Decoder *decoder);

/// Advances by at most `max_frames` frames without decoding them all, where that gives exactly the samples of a
/// sequential read. Returns the number skipped, or -1 if the decoder must be reopened.
int64_t decoder_skip(Decoder *decoder, int64_t max_frames);
