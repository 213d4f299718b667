// SPDX-License-Identifier: GPL-3.0-or-later
// The few seconds of a file that one decision depends on.
#pragma once

#include "host/input/audio.h"

typedef struct {
    AudioInfo info;
    int64_t decision;
    int64_t start; ///< The position of the first frame in the file.
    size_t frames;
    float *interleaved, *mono;
} Excerpt;

/// Seeks to the decision nearest `seconds`. Reports its errors. Release the excerpt either way.
bool excerpt_read(Excerpt *excerpt, Audio *audio, double seconds);
void excerpt_release(Excerpt *excerpt);

/// Masks the excerpt in place, and writes the explanation's window of it as a float WAV file. Its broadcast extension
/// gives its position in the input, plus the input's own time reference.
bool excerpt_write_part(Excerpt *excerpt, const VoxlimeRecord *explanation, VoxlimePart part, FILE *stream,
                        VoxlimeError *error);
