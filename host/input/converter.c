// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/input/converter.h"

bool converter_needs_flush(const Converter *converter, const AVFrame *frame)
{
    return converter->resampler &&
           (frame->sample_rate != converter->input_rate || frame->ch_layout.nb_channels != converter->input_channels ||
            frame->format != converter->input_format);
}

static bool open_resampler(Converter *converter, const AVFrame *frame)
{
    converter->input_rate = frame->sample_rate;
    converter->input_channels = frame->ch_layout.nb_channels;
    converter->input_format = frame->format;
    AVChannelLayout layout = {.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = converter->input_channels};
    if (frame->sample_rate >= VOXLIME_MIN_RATE && frame->sample_rate <= VOXLIME_MAX_RATE &&
        swr_alloc_set_opts2(&converter->resampler, &layout, AV_SAMPLE_FMT_FLT, (int)converter->rate, &layout,
                            frame->format, frame->sample_rate, 0, nullptr) >= 0 &&
        swr_init(converter->resampler) >= 0)
        return true;
    swr_free(&converter->resampler);
    return false;
}

/// Writes the mean of the input channels to every output channel, in place.
static void remix_channels(Converter *converter)
{
    const size_t input_channels = (size_t)converter->input_channels;
    const bool is_growing = converter->channels > input_channels;
    for (size_t i = 0; i < converter->frames; ++i) {
        const size_t frame = is_growing ? converter->frames - 1 - i : i;
        float sum = 0;
        for (size_t channel = 0; channel < input_channels; ++channel)
            sum += converter->samples[frame * input_channels + channel];
        for (size_t channel = 0; channel < converter->channels; ++channel)
            converter->samples[frame * converter->channels + channel] = sum / (float)input_channels;
    }
}

bool converter_process(Converter *converter, const AVFrame *frame)
{
    converter->frames = 0;
    if (!converter->resampler && (!frame || !open_resampler(converter, frame)))
        return !frame;
    const int input_frames = frame ? frame->nb_samples : 0;
    const int max_frames = FFMAX(swr_get_out_samples(converter->resampler, input_frames), 1);
    const size_t max_channels = FFMAX(converter->channels, (size_t)converter->input_channels);
    av_fast_malloc(&converter->samples, &converter->capacity_bytes, (size_t)max_frames * max_channels * sizeof(float));
    int count = AVERROR(ENOMEM);
    if (converter->samples)
        count = swr_convert(converter->resampler, (uint8_t *[]){(uint8_t *)converter->samples}, max_frames,
                            frame ? (const uint8_t **)frame->extended_data : nullptr, input_frames);
    converter->frames = (size_t)FFMAX(count, 0);
    if (converter->channels != (uint32_t)converter->input_channels)
        remix_channels(converter);
    if (!frame)
        swr_free(&converter->resampler);
    return count >= 0;
}

void converter_release(Converter *converter)
{
    swr_free(&converter->resampler);
    av_freep((void *)&converter->samples);
    *converter = (Converter){.rate = converter->rate, .channels = converter->channels};
}
