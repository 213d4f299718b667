// SPDX-License-Identifier: GPL-3.0-or-later
// Connects an input file to the library's chunked analysis and to the progress bar.
#pragma once

#include "host/input/audio.h"

/// Advances the progress bar by the share of `audio` that `frames` frames are.
void advance_audio_progress(const Audio *audio, size_t frames);

// Both analyse the whole file on up to `threads` threads, then rewind it. They report their errors.

bool analyse_in_chunks(Audio *audio, unsigned threads, const VoxlimeChunkWork *work);

/// Receives the header, each decision and the end record, in order. To cancel, it reports an error and returns false.
typedef bool RecordSink(void *user, const VoxlimeRecord *record);

bool stream_decisions(Audio *audio, const VoxlimeModel *model, float threshold, unsigned threads, RecordSink *sink,
                      void *user);
