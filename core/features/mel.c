// SPDX-License-Identifier: GPL-3.0-or-later
#include "features/mel.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/vector.h"
#include "features/framer.h"
#include "features/mel_scale.h"
#include "features/spectrum.h"

constexpr double BIN_HZ = (double)VOXLIME_RATE / VOXLIME_FRAME;
constexpr int MAX_FILTER_BINS = 2 * SUM_LANES;

struct Mel {
    Spectrum *spectrum;
    float magnitudes[VOXLIME_BINS];
    int first_bin[VOXLIME_BANDS];
    float weights[VOXLIME_BANDS][MAX_FILTER_BINS];
};

/// The paper's triangle, whose sides are scaled apart. Writes at most `capacity` weights and returns their first bin.
static int design_filter(int band, double pitch, float *weights, int capacity)
{
    const double left = mel_point_hz(band) / pitch / BIN_HZ;
    const double right = mel_point_hz(band + 2) / pitch / BIN_HZ;
    const int first = (int)ceil(left);
    const int peak = (int)ceil(mel_point_hz(band + 1) / pitch / BIN_HZ);
    const int end = (int)ceil(right);
    const int count = (int)MIN(MIN(end, VOXLIME_BINS) - first, capacity);
    float sum = 0;
    for (int i = 0; i < count; ++i) {
        const int bin = first + i;
        sum += weights[i] = (float)(bin < peak ? (bin - left) / (peak - first) : (right - bin) / (end - peak));
    }
    for (int i = 0; i < count; ++i)
        weights[i] /= sum;
    return first;
}

void voxlime_mel_filters(double pitch, float *weights)
{
    for (int band = 0; band < VOXLIME_BANDS; ++band) {
        float filter[VOXLIME_BINS] = {};
        const int first = design_filter(band, pitch, filter, VOXLIME_BINS);
        for (int bin = 0; bin < VOXLIME_BINS; ++bin)
            weights[band * VOXLIME_BINS + bin] = bin < first ? 0 : filter[bin - first];
    }
}

Mel *mel_new(VoxlimeError *error)
{
    Mel *mel = nullptr;
    if (!ALLOCATE(mel, 1, error) || !(mel->spectrum = spectrum_new(VOXLIME_FRAME, HANN, error))) {
        free(mel);
        return nullptr;
    }
    for (int band = 0; band < VOXLIME_BANDS; ++band)
        mel->first_bin[band] = design_filter(band, 1, mel->weights[band], MAX_FILTER_BINS);
    return mel;
}

void mel_free(Mel *mel)
{
    if (mel)
        spectrum_free(mel->spectrum);
    free(mel);
}

/// The natural logarithm of a positive normal number, to float precision. Unlike logf, it vectorises.
[[gnu::always_inline]] static inline float compute_log(float value)
{
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const int32_t exponent = (bits - 0x3f3504f3) >> 23; // Leaves a mantissa from 1 / sqrt(2) to sqrt(2).
    bits -= exponent * (1 << 23);
    float mantissa = 0;
    memcpy(&mantissa, &bits, sizeof bits);
    const float ratio = (mantissa - 1) / (mantissa + 1);
    const float square = ratio * ratio;
    return (float)exponent * (float)M_LN2 +
           ratio * (2 + square * (2.0F / 3 + square * (2.0F / 5 + square * (2.0F / 7 + square * (2.0F / 9)))));
}

VECTORISED static void apply_filters(const Mel *mel, float *restrict log_mel)
{
    float sums[VOXLIME_BANDS];
    for (int band = 0; band < VOXLIME_BANDS; ++band)
        sums[band] = dot_product(mel->weights[band], mel->magnitudes + mel->first_bin[band], MAX_FILTER_BINS);
    for (int band = 0; band < VOXLIME_BANDS; ++band)
        log_mel[band] = compute_log(sums[band]);
    for (int band = 0; band < VOXLIME_BANDS; ++band)
        log_mel[band] = sums[band] > 1e-7F ? log_mel[band] : VOXLIME_LOG_FLOOR;
}

void mel_frame(Mel *mel, const float *samples, float *log_mel)
{
    spectrum_magnitudes(mel->spectrum, samples, mel->magnitudes);
    apply_filters(mel, log_mel);
}

typedef struct {
    Mel *mel;
    float *out;
} Writer;

static void write_magnitudes(void *user, const float *frame)
{
    Writer *writer = user;
    spectrum_magnitudes(writer->mel->spectrum, frame, writer->out);
    writer->out += VOXLIME_BINS;
}

static void write_log_mel(void *user, const float *frame)
{
    Writer *writer = user;
    mel_frame(writer->mel, frame, writer->out);
    writer->out += VOXLIME_BANDS;
}

static bool write_frames(const float *samples, size_t count, void (*write)(void *, const float *), float *out,
                         VoxlimeError *error)
{
    if (count > 0 && (!VOXLIME_REQUIRE(samples, error) || !VOXLIME_REQUIRE(out, error)))
        return false;
    Writer writer = {.mel = mel_new(error), .out = out};
    Framer framer = {};
    const bool ready = writer.mel && framer_init(&framer, VOXLIME_FRAME, VOXLIME_HOP, write, &writer, error);
    if (ready) {
        framer_feed(&framer, nullptr, VOXLIME_FRAME / 2);
        framer_feed(&framer, samples, count);
        framer_feed(&framer, nullptr, VOXLIME_FRAME / 2 - 1);
    }
    framer_release(&framer);
    mel_free(writer.mel);
    return ready;
}

bool voxlime_spectrogram(const float *samples, size_t count, float *magnitudes, VoxlimeError *error)
{
    return write_frames(samples, count, write_magnitudes, magnitudes, error);
}

bool voxlime_log_mel(const float *samples, size_t count, float *log_mel, VoxlimeError *error)
{
    return write_frames(samples, count, write_log_mel, log_mel, error);
}
