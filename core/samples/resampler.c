// SPDX-License-Identifier: GPL-3.0-or-later
#include "samples/resampler.h"

#include <samplerate.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "samples/polyphase.h"

struct Resampler {
    uint32_t up, down;
    SampleSink sink;
    void *user;
    // One of these converts; with neither, the rates are equal.
    Polyphase *polyphase;
    SRC_STATE *general;
    int64_t input_count, output_count;
    int64_t limit; ///< Of `output_count`.
    float *out;
    size_t out_capacity;
    float clean[POLYPHASE_BLOCK];
};

static uint32_t find_common_divisor(uint32_t a, uint32_t b)
{
    while (b) {
        const uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool check_rate(uint32_t rate, VoxlimeError *error)
{
    if (rate >= VOXLIME_MIN_RATE && rate <= VOXLIME_MAX_RATE)
        return true;
    return voxlime_fail(error, "a sample rate of %u Hz is outside the supported %d to %d Hz", rate, VOXLIME_MIN_RATE,
                        VOXLIME_MAX_RATE);
}

static bool choose_converter(Resampler *resampler, VoxlimeError *error)
{
    if (resampler->up == resampler->down)
        return true;
    if (polyphase_supports(resampler->up, resampler->down))
        return (resampler->polyphase = polyphase_new(resampler->up, resampler->down, error)) != nullptr;
    int code = 0;
    resampler->general = src_new(SRC_SINC_MEDIUM_QUALITY, 1, &code);
    return resampler->general || voxlime_fail(error, "%s", src_strerror(code));
}

Resampler *resampler_new(uint32_t from_rate, uint32_t to_rate, SampleSink sink, void *user, VoxlimeError *error)
{
    Resampler *resampler = nullptr;
    if (!check_rate(from_rate, error) || !check_rate(to_rate, error) || !ALLOCATE(resampler, 1, error))
        return nullptr;
    const uint32_t divisor = find_common_divisor(from_rate, to_rate);
    resampler->up = to_rate / divisor;
    resampler->down = from_rate / divisor;
    resampler->sink = sink;
    resampler->user = user;
    resampler->limit = INT64_MAX;
    resampler->out_capacity = POLYPHASE_BLOCK * to_rate / from_rate + POLYPHASE_GROUP + 2;
    if (ALLOCATE(resampler->out, resampler->out_capacity, error) && choose_converter(resampler, error))
        return resampler;
    resampler_free(resampler);
    return nullptr;
}

void resampler_free(Resampler *resampler)
{
    if (!resampler)
        return;
    polyphase_free(resampler->polyphase);
    src_delete(resampler->general);
    free(resampler->out);
    free(resampler);
}

static void emit_samples(Resampler *resampler, const float *samples, size_t count)
{
    const int64_t allowed = MIN((int64_t)count, resampler->limit - resampler->output_count);
    resampler->output_count += allowed;
    if (allowed > 0)
        resampler->sink(resampler->user, samples, allowed);
}

static void convert_generally(Resampler *resampler, size_t count)
{
    SRC_DATA data = {.data_in = resampler->clean,
                     .input_frames = (long)count,
                     .data_out = resampler->out,
                     .output_frames = (long)resampler->out_capacity,
                     .src_ratio = (double)resampler->up / resampler->down};
    do {
        // It fails only on a ratio or on buffers that cannot occur here.
        src_process(resampler->general, &data);
        emit_samples(resampler, resampler->out, data.output_frames_gen);
        data.data_in += data.input_frames_used;
        data.input_frames -= data.input_frames_used;
    } while (data.input_frames > 0 || data.output_frames_gen == data.output_frames);
}

static void convert_clean(Resampler *resampler, size_t count)
{
    resampler->input_count += (int64_t)count;
    if (resampler->polyphase)
        emit_samples(resampler, resampler->out,
                     polyphase_run(resampler->polyphase, resampler->clean, count, resampler->out));
    else if (resampler->general)
        convert_generally(resampler, count);
    else
        emit_samples(resampler, resampler->clean, count);
}

void resampler_feed(Resampler *resampler, const float *samples, size_t count)
{
    for (size_t done = 0; done < count; done += POLYPHASE_BLOCK) {
        const size_t block = MIN(count - done, POLYPHASE_BLOCK);
        voxlime_downmix(&(const float *){samples + done}, 1, 1, block, resampler->clean);
        convert_clean(resampler, block);
    }
}

void resampler_feed_silence(Resampler *resampler, size_t count)
{
    memset(resampler->clean, 0, sizeof resampler->clean);
    for (size_t done = 0; done < count; done += POLYPHASE_BLOCK)
        convert_clean(resampler, MIN(count - done, POLYPHASE_BLOCK));
}

int64_t resampler_start_of(const Resampler *resampler, int64_t position)
{
    return floor_div(position, resampler->down) * resampler->up;
}

void resampler_begin(Resampler *resampler, int64_t position)
{
    if (resampler->polyphase)
        polyphase_reset(resampler->polyphase);
    if (resampler->general)
        src_reset(resampler->general);
    resampler->input_count = resampler->output_count = 0;
    resampler->limit = INT64_MAX;
    resampler_feed_silence(resampler, position - floor_div(position, resampler->down) * resampler->down);
}

void resampler_finish(Resampler *resampler)
{
    resampler->limit = ceil_div(resampler->input_count * resampler->up, resampler->down);
    while (resampler->output_count < resampler->limit)
        resampler_feed_silence(resampler, POLYPHASE_BLOCK);
}

static void append_samples(void *user, const float *samples, size_t count)
{
    float **end = user;
    *end = mempcpy(*end, samples, count * sizeof(float));
}

bool voxlime_resample(const float *samples, size_t count, uint32_t from_rate, uint32_t to_rate, float *out,
                      VoxlimeError *error)
{
    if (count > 0 && (!VOXLIME_REQUIRE(samples, error) || !VOXLIME_REQUIRE(out, error)))
        return false;
    Resampler *resampler = resampler_new(from_rate, to_rate, append_samples, &out, error);
    if (!resampler)
        return false;
    resampler_feed(resampler, samples, count);
    resampler_finish(resampler);
    resampler_free(resampler);
    return true;
}
