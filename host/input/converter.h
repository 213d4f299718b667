// SPDX-License-Identifier: GPL-3.0-or-later
// Converts decoded frames of any format to interleaved floats with one sample rate and channel count.
#pragma once

#include <libswresample/swresample.h>
#include <voxlime.h>

/// Set `rate` and `channels`, and zero the rest.
typedef struct {
    uint32_t rate, channels;
    float *samples; ///< The result of the last call.
    size_t frames;

    // Private:
    unsigned capacity_bytes;
    SwrContext *resampler;
    int input_rate, input_channels, input_format;
} Converter;

/// Whether `frame` differs in format from the previous one. The converter must then be flushed first.
bool converter_needs_flush(const Converter *converter, const AVFrame *frame);
/// A null `frame` flushes the resampler. Returns false if `frame` exceeds a limit or memory runs out.
bool converter_process(Converter *converter, const AVFrame *frame);
void converter_release(Converter *converter);
