// SPDX-License-Identifier: GPL-3.0-or-later
#include "analysis/window_stream.h"

#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "features/framer.h"
#include "features/mel.h"
#include "samples/resampler.h"

constexpr int HISTORY_FRAMES = VOXLIME_WINDOW_FRAMES - 1;
// The spare frames make it rare that the history must move back to the front.
constexpr int FRAME_CAPACITY = HISTORY_FRAMES + 2 * VOXLIME_WINDOW_FRAMES + MAX_BATCH_SIZE * VOXLIME_DECISION_FRAMES;

struct InputWindowStream {
    void (*sink)(void *user, const Window *window);
    void *user;
    Resampler *resampler;
    int64_t discard_count; ///< Resampled samples that come before the first window.
    Framer framer;
    Mel *mel;
    int64_t decision;
    int batch_frames; ///< Of a window and those that follow it.
    int window_start; ///< The index in `log_mel` of the next window's first frame.
    int frame_count;  ///< The frames in `log_mel` so far.
    alignas(64) float log_mel[FRAME_CAPACITY][VOXLIME_BANDS];
};

static void on_window_samples(void *user, const float *samples)
{
    InputWindowStream *windows = user;
    if (windows->window_start + windows->batch_frames > FRAME_CAPACITY) {
        const int expired_count = windows->window_start - HISTORY_FRAMES;
        windows->frame_count -= expired_count;
        windows->window_start = HISTORY_FRAMES;
        memmove(windows->log_mel, windows->log_mel + expired_count, windows->frame_count * sizeof *windows->log_mel);
    }
    for (; windows->frame_count < windows->window_start + windows->batch_frames; ++windows->frame_count)
        mel_frame(windows->mel, samples + (windows->frame_count - windows->window_start) * VOXLIME_HOP,
                  windows->log_mel[windows->frame_count]);
    const Window window = {windows->decision++, (const float *)windows->log_mel + windows->window_start * VOXLIME_BANDS,
                           samples + WINDOW_REACH};
    windows->window_start += VOXLIME_DECISION_FRAMES;
    windows->sink(windows->user, &window);
}

static void on_resampled(void *user, const float *samples, size_t count)
{
    InputWindowStream *windows = user;
    const int64_t dropped = MIN(windows->discard_count, (int64_t)count);
    windows->discard_count -= dropped;
    framer_feed(&windows->framer, samples + dropped, count - dropped);
}

InputWindowStream *window_stream_new(uint32_t rate, int batch_size, void (*sink)(void *user, const Window *window),
                                     void *user, VoxlimeError *error)
{
    InputWindowStream *windows = nullptr;
    if (!ALLOCATE(windows, 1, error) ||
        !(windows->resampler = resampler_new(rate, VOXLIME_RATE, on_resampled, windows, error)) ||
        !framer_init(&windows->framer, 2 * WINDOW_REACH + 1 + (batch_size - 1) * DECISION_SAMPLES, DECISION_SAMPLES,
                     on_window_samples, windows, error) ||
        !(windows->mel = mel_new(error))) {
        window_stream_free(windows);
        return nullptr;
    }
    windows->batch_frames = VOXLIME_WINDOW_FRAMES + (batch_size - 1) * VOXLIME_DECISION_FRAMES;
    windows->sink = sink;
    windows->user = user;
    return windows;
}

void window_stream_free(InputWindowStream *windows)
{
    if (!windows)
        return;
    resampler_free(windows->resampler);
    framer_release(&windows->framer);
    mel_free(windows->mel);
    free(windows);
}

void window_stream_begin(InputWindowStream *windows, int64_t position, int64_t decision)
{
    constexpr int64_t ringing = 1024; // The resampler's filter sounds for fewer inputs than this before a sample.
    const int64_t start = position - ringing;
    const int64_t lead = resampler_start_of(windows->resampler, start) - (decision * DECISION_SAMPLES - WINDOW_REACH);
    windows->decision = decision;
    windows->window_start = windows->frame_count = HISTORY_FRAMES;
    for (int frame = 0; frame < HISTORY_FRAMES; ++frame)
        for (int band = 0; band < VOXLIME_BANDS; ++band)
            windows->log_mel[frame][band] = VOXLIME_LOG_FLOOR;
    windows->discard_count = MAX(0, -lead);
    framer_reset(&windows->framer);
    framer_feed(&windows->framer, nullptr, MAX(0, lead));
    resampler_begin(windows->resampler, start);
    resampler_feed_silence(windows->resampler, ringing);
}

void window_stream_feed(InputWindowStream *windows, const float *samples, size_t count)
{
    if (samples)
        resampler_feed(windows->resampler, samples, count);
    else
        resampler_feed_silence(windows->resampler, count);
}
