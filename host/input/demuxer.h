// SPDX-License-Identifier: GPL-3.0-or-later
// Reads audio packets with libavformat from a byte range of an open file. libavformat can open nothing itself.
#pragma once

#include <libavformat/avformat.h>
#include <voxlime.h>

typedef struct {
    int descriptor;
    const char *name; ///< Its extension helps to identify formats that have no signature.
    int64_t start, end;
} ByteRange;

typedef struct {
    ByteRange range;
    int64_t offset; ///< Of the next read, from `range.start`.
    AVIOContext *io;
    AVFormatContext *format;
    AVStream *stream;
    int64_t data_offset;     ///< Where the header ends, from `range.start`.
    double declared_seconds; ///< The duration in the header, or 0.
    bool has_logged_error;   ///< libavformat logged an error during the last call.
} Demuxer;

/// Whether the start of `range` has a format that libavformat identifies.
bool demuxer_probe(ByteRange range);

/// Opens the first of the files that are concatenated in `range`, and sets `demuxer->range.end` to its end.
/// `demuxer` must not move while it is open. Close it after a failure too.
bool demuxer_open(Demuxer *demuxer, ByteRange range, VoxlimeError *error);
void demuxer_close(Demuxer *demuxer);

/// Reads the next packet of the audio stream. Returns 0, AVERROR_EOF or another libav error code.
int demuxer_read_packet(Demuxer *demuxer, AVPacket *packet);

/// Whether the demuxer's name is in the comma-separated list `names`.
bool demuxer_has_format(const Demuxer *demuxer, const char *names);
/// Copies up to `size` bytes at `offset` from the start of the range, and zeroes the rest. Returns the number copied.
size_t demuxer_peek(const Demuxer *demuxer, int64_t offset, void *bytes, size_t size);
