// SPDX-License-Identifier: GPL-3.0-or-later
// What libavformat does not tell about a container: where it ends, and whether it is complete.
#pragma once

#include "host/input/demuxer.h"

/// The offset at which a concatenated file or a trailing tag starts, or else the size of the range.
int64_t container_find_end(const Demuxer *demuxer);

/// Whether this is a RIFF file that continues past a placeholder size or past 4 GiB. It needs no parsed header.
bool container_has_overflowed_size(const Demuxer *demuxer);
/// Whether this is a WAV file whose samples continue past the size in its header.
bool container_has_unfinished_size(const Demuxer *demuxer);

/// Fills in the sizes that an AIFF or W64 writer on a pipe left unknown, since libavformat rejects them.
void container_complete_header(uint8_t *header, size_t header_size, int64_t file_size);
/// The bytes of PCM samples that the file holds from `demuxer->data_offset` on.
int64_t container_get_data_size(const Demuxer *demuxer);

/// The codec of the stream. libavformat takes big-endian WAV for little-endian.
enum AVCodecID container_get_codec(const Demuxer *demuxer);
/// The duration in the header if it is reliable, or else 0.
double container_get_duration(const Demuxer *demuxer);
/// Whether the container declares more than the `seconds` of audio that it holds.
bool container_is_truncated(const Demuxer *demuxer, double seconds);
