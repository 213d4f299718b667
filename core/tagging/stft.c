// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/stft.h"

#include "base/memory.h"
#include "base/vector.h"

static void transform_frame(void *user, const float *samples)
{
    Stft *stft = user;
    const float *pairs = spectrum_magnitudes(stft->spectrum, samples, stft->magnitudes);
    stft->sink(stft->user, &(Frame){.samples = samples, .pairs = pairs, .magnitudes = stft->magnitudes});
}

bool stft_init(Stft *stft, size_t size, WindowShape shape, FrameSink sink, void *user, VoxlimeError *error)
{
    *stft = (Stft){.sink = sink, .user = user, .spectrum = spectrum_new(size, shape, error)};
    if (!stft->spectrum || !ALLOCATE(stft->magnitudes, size / 2 + SUM_LANES, error) ||
        !framer_init(&stft->framer, size, size / 2, transform_frame, stft, error))
        return false;
    window_normalise(spectrum_window(stft->spectrum), size);
    stft_reset(stft);
    return true;
}

void stft_release(Stft *stft)
{
    framer_release(&stft->framer);
    spectrum_free(stft->spectrum);
    free(stft->magnitudes);
}

void stft_reset(Stft *stft)
{
    framer_reset(&stft->framer);
    framer_feed(&stft->framer, nullptr, stft->framer.size / 2);
}

void stft_feed(Stft *stft, const float *samples, size_t count)
{
    framer_feed(&stft->framer, samples, count);
}

void stft_finish(Stft *stft)
{
    framer_feed(&stft->framer, nullptr, stft->framer.size - 1);
}
