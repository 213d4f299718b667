// SPDX-License-Identifier: GPL-3.0-or-later
#include "features/mfcc.h"

#include <math.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/vector.h"
#include "features/spectrum.h"

constexpr int FRAMES = VOXLIME_MFCC_FRAMES;
constexpr int BANDS = VOXLIME_MFCC_BANDS;
constexpr int HALF_BANDS = BANDS / 2;
constexpr int FRAME = 2 * MFCC_SLOT;
constexpr int BINS = FRAME / 2 + 1;
constexpr double BIN_HZ = (double)VOXLIME_RATE / FRAME;
constexpr double NYQUIST_HZ = VOXLIME_RATE / 2.0;
constexpr int DELTA_REACH = 4;
constexpr int ROW = BANDS * MFCC_LANES;

typedef struct {
    int first_bin, length; ///< The length is padded for dot_product().
    int first_weight;
} Filter;

struct Mfcc {
    Spectrum *spectrum;
    Filter filters[BANDS];
    float weights[2 * BINS + BANDS * SUM_LANES]; ///< A bin lies under at most two filters.
    float cosines[BANDS][HALF_BANDS];            ///< The other half of each row mirrors this one.
    float mirrored[FRAME];
    float power[BINS + SUM_LANES];
};

/// Slaney's scale is linear up to 1 kHz, which is 15 mel, and above that takes 27 mel to grow 6.4 times.
/// Filter b rises from point b, peaks at point b + 1 and ends at point b + 2.
static double point_hz(double point)
{
    const double top = 15 + 27 * log(NYQUIST_HZ / 1000) / log(6.4);
    const double mel = top * point / (BANDS + 1);
    return 1000 * (mel < 15 ? mel / 15 : pow(6.4, (mel - 15) / 27));
}

double mfcc_band_edge_hz(int edge)
{
    if (edge == 0)
        return 0;
    return edge == BANDS ? NYQUIST_HZ : point_hz(edge + 0.5);
}

static void design_filters(Mfcc *mfcc)
{
    int used = 0;
    for (int band = 0; band < BANDS; ++band) {
        const double low = point_hz(band);
        const double peak = point_hz(band + 1);
        const double high = point_hz(band + 2);
        const int first = (int)(low / BIN_HZ) + 1;
        const int count = (int)(high / BIN_HZ) + 1 - first;
        for (int i = 0; i < count; ++i) {
            const double hertz = (first + i) * BIN_HZ;
            const double height = fmin((hertz - low) / (peak - low), (high - hertz) / (high - peak));
            mfcc->weights[used + i] = (float)(fmax(height, 0) * 2 / (high - low));
        }
        mfcc->filters[band] = (Filter){first, round_up(count, SUM_LANES), used};
        used += mfcc->filters[band].length;
    }
}

Mfcc *mfcc_new(VoxlimeError *error)
{
    Mfcc *mfcc = nullptr;
    if (!ALLOCATE(mfcc, 1, error) || !(mfcc->spectrum = spectrum_new(FRAME, RECTANGULAR, error))) {
        free(mfcc);
        return nullptr;
    }
    design_filters(mfcc);
    for (int order = 0; order < BANDS; ++order)
        for (int band = 0; band < HALF_BANDS; ++band)
            mfcc->cosines[order][band] =
                (float)(sqrt((order ? 2.0 : 1.0) / BANDS) * cos(M_PI * order * (band + 0.5) / BANDS));
    return mfcc;
}

void mfcc_free(Mfcc *mfcc)
{
    if (mfcc)
        spectrum_free(mfcc->spectrum);
    free(mfcc);
}

VECTORISED static void filter_spectrum(Mfcc *mfcc, const float *restrict pairs, float *restrict levels)
{
    for (size_t bin = 0; bin < BINS; ++bin)
        mfcc->power[bin] = pairs[2 * bin] * pairs[2 * bin] + pairs[2 * bin + 1] * pairs[2 * bin + 1];
    for (int band = 0; band < BANDS; ++band) {
        const Filter filter = mfcc->filters[band];
        const float power =
            dot_product(mfcc->weights + filter.first_weight, mfcc->power + filter.first_bin, filter.length);
        levels[band] = power > 1e-10F ? 10 * log10f(power) : MFCC_SILENCE;
    }
}

/// A frame centred on the sample `end`, at which the audio ends; it lies in the direction `inward`.
static const float *mirror(Mfcc *mfcc, const float *end, ptrdiff_t inward, int centre)
{
    for (int i = 0; i < FRAME; ++i)
        mfcc->mirrored[i] = end[inward * abs(i - centre)];
    return mfcc->mirrored;
}

void mfcc_frame_levels(Mfcc *mfcc, int frame, const float *slots, float *levels)
{
    const float *samples = slots;
    if (frame == 0)
        samples = mirror(mfcc, slots, 1, MFCC_SLOT);
    else if (frame == MFCC_SLOTS)
        samples = mirror(mfcc, slots + FRAME - 1, -1, MFCC_SLOT - 1);
    filter_spectrum(mfcc, spectrum_transform(mfcc->spectrum, samples), levels);
}

void mfcc_levels(Mfcc *mfcc, const float *samples, float *levels)
{
    for (int frame = 0; frame < FRAMES; ++frame)
        mfcc_frame_levels(mfcc, frame, samples + mfcc_first_slot(frame) * MFCC_SLOT, levels + frame * BANDS);
}

/// The orthonormal DCT-II. Even orders weigh a band and its mirror image alike, and odd ones oppositely.
[[gnu::always_inline]] static inline void transform_frame(const Mfcc *mfcc, const float *levels,
                                                          float *restrict cepstrum)
{
    float folded[2][HALF_BANDS][MFCC_LANES];
    for (int band = 0; band < HALF_BANDS; ++band)
#pragma GCC unroll 1
        for (int lane = 0; lane < MFCC_LANES; ++lane) {
            const float low = levels[band * MFCC_LANES + lane];
            const float high = levels[(BANDS - 1 - band) * MFCC_LANES + lane];
            folded[0][band][lane] = low + high;
            folded[1][band][lane] = low - high;
        }
    for (int parity = 0; parity < 2; ++parity)
#pragma GCC unroll 1
        for (int lane = 0; lane < MFCC_LANES; ++lane)
#pragma GCC unroll 15
            for (int order = 0; order < HALF_BANDS; ++order) {
                float sum = 0;
#pragma GCC unroll 15
                for (int band = 0; band < HALF_BANDS; ++band)
                    sum += mfcc->cosines[2 * order + parity][band] * folded[parity][band][lane];
                cepstrum[(2 * order + parity) * MFCC_LANES + lane] = sum;
            }
}

/// A sorting network, which has no branches; the compiler drops the steps that the middle value does not need.
[[gnu::always_inline]] static inline float sort_for_median(float *values)
{
    static constexpr uint8_t pairs[][2] = {
        {0, 9}, {1, 6},  {2, 4}, {3, 7}, {5, 8}, {0, 1}, {3, 5}, {4, 10}, {6, 9}, {7, 8}, {1, 3}, {2, 5},
        {4, 7}, {8, 10}, {0, 4}, {1, 2}, {3, 7}, {5, 9}, {6, 8}, {0, 1},  {2, 6}, {4, 5}, {7, 8}, {9, 10},
        {2, 4}, {3, 6},  {5, 7}, {8, 9}, {1, 2}, {3, 4}, {5, 6}, {7, 8},  {2, 3}, {4, 5}, {6, 7},
    };
#pragma GCC unroll 64
    for (size_t i = 0; i < COUNT_OF(pairs); ++i) {
        const float a = values[pairs[i][0]];
        const float b = values[pairs[i][1]];
        values[pairs[i][0]] = a < b ? a : b;
        values[pairs[i][1]] = a > b ? a : b;
    }
    return values[FRAMES / 2];
}

[[gnu::always_inline]] static inline float deviation(const float *values)
{
    float sum = 0;
    float squares = 0;
#pragma GCC unroll 16
    for (int frame = 0; frame < FRAMES; ++frame)
        sum += values[frame];
#pragma GCC unroll 16
    for (int frame = 0; frame < FRAMES; ++frame) {
        const float distance = values[frame] - sum * (1.0F / FRAMES);
        squares += distance * distance;
    }
    return sqrtf(squares * (1.0F / FRAMES));
}

/// The slope of a line fitted over nine frames, with the end frames repeated.
[[gnu::always_inline]] static inline float delta(const float *values, int frame)
{
    float sum = 0;
#pragma GCC unroll 4
    for (int step = 1; step <= DELTA_REACH; ++step)
        sum += (float)step / 60 * (values[MIN(frame + step, FRAMES - 1)] - values[MAX(frame - step, 0)]);
    return sum;
}

VECTORISED void mfcc_summarise(const Mfcc *mfcc, const float *levels, float *restrict features)
{
    alignas(64) float cepstra[FRAMES][ROW];
    for (int frame = 0; frame < FRAMES; ++frame)
        transform_frame(mfcc, levels + frame * ROW, cepstra[frame]);
    for (int i = 0; i < ROW; ++i) {
        float values[FRAMES];
        float deltas[FRAMES];
#pragma GCC unroll 16
        for (int frame = 0; frame < FRAMES; ++frame)
            values[frame] = cepstra[frame][i];
#pragma GCC unroll 16
        for (int frame = 0; frame < FRAMES; ++frame)
            deltas[frame] = delta(values, frame);
        features[2 * ROW + i] = deviation(values);
        features[3 * ROW + i] = deviation(deltas);
        features[i] = sort_for_median(values);
        features[ROW + i] = sort_for_median(deltas);
    }
}

// Through the same code as many windows, since a last bit of difference could take another branch of a tree.
void mfcc_summarise_one(const Mfcc *mfcc, const float *levels, float *features)
{
    alignas(64) float wide_levels[MFCC_CELLS][MFCC_LANES] = {};
    alignas(64) float wide_features[VOXLIME_MFCC_FEATURES][MFCC_LANES];
    for (int cell = 0; cell < MFCC_CELLS; ++cell)
        wide_levels[cell][0] = levels[cell];
    mfcc_summarise(mfcc, (float *)wide_levels, (float *)wide_features);
    for (int feature = 0; feature < VOXLIME_MFCC_FEATURES; ++feature)
        features[feature] = wide_features[feature][0];
}

bool voxlime_mfcc_features(const float *windows, size_t count, float *features, float *levels, VoxlimeError *error)
{
    Mfcc *mfcc = mfcc_new(error);
    if (!mfcc)
        return false;
    for (size_t window = 0; window < count; ++window) {
        mfcc_levels(mfcc, windows + window * VOXLIME_RATE, levels + window * MFCC_CELLS);
        mfcc_summarise_one(mfcc, levels + window * MFCC_CELLS, features + window * VOXLIME_MFCC_FEATURES);
    }
    mfcc_free(mfcc);
    return true;
}
