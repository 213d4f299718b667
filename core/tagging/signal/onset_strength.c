// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/onset_strength.h"

#include <string.h>

#include "base/integers.h"
#include "tagging/signal/statistics.h"

/// In bins. They are about a quarter of an octave apart above 300 Hz, and include the BAND_EDGES.
static const uint16_t SUB_BAND_EDGES[ONSET_SUB_BANDS + 1] = {
    2,  4,  6,   8,   10,  12,  15,  18,  21,  25,  29,  34,  40,  46,  53,  61,  70,
    81, 93, 104, 116, 129, 143, 158, 174, 191, 209, 229, 250, 272, 296, 321, 348,
};

/// Levels are floored 50 dB below the recent peak, which decays by 1 dB a second.
constexpr float RELATIVE_FLOOR = 1e-5F;
constexpr float PEAK_DECAY = 0.9947F;
/// Gives the amplitude channels about the range of those in dB.
constexpr float AMPLITUDE_SCALE = 30;

void onset_strength_compute(OnsetStrength *state, const float *magnitudes,
                            float strengths[static BROADBAND_CHANNEL + 1])
{
    float powers[ONSET_SUB_BANDS] = {};
    for (size_t i = 0; i < ONSET_SUB_BANDS; ++i)
        for (size_t bin = SUB_BAND_EDGES[i]; bin < SUB_BAND_EDGES[i + 1]; ++bin)
            powers[i] += magnitudes[bin] * magnitudes[bin];
    const float peak_power = find_peak(powers, ONSET_SUB_BANDS);
    state->recent_peak_power = MAX(MAX(PEAK_DECAY * state->recent_peak_power, peak_power), SILENT_POWER);
    const float floor_power = RELATIVE_FLOOR * state->recent_peak_power;
    auto const previous = state->previous_powers;
    for (size_t band = 0, i = 0; band < BAND_COUNT; ++band) {
        const size_t first = i;
        float sum = 0;
        float amplitude_sum = 0;
        for (; SUB_BAND_EDGES[i] < BAND_EDGES[band + 1]; ++i) {
            const float ratio = (powers[i] + floor_power) / (previous[0][i] + floor_power);
            sum += ratio > 1 ? approximate_log2(ratio) : 0;
            amplitude_sum += ratio > 1 ? sqrtf(powers[i]) - sqrtf(previous[0][i]) : 0;
        }
        strengths[band] = DB_PER_DOUBLING * sum / (float)(i - first);
        strengths[BAND_COUNT + band] = AMPLITUDE_SCALE * amplitude_sum / sqrtf(state->recent_peak_power);
    }
    float sum = 0;
    for (size_t i = 0; i < ONSET_SUB_BANDS; ++i) {
        const float ratio =
            (powers[i] + previous[0][i] + 2 * floor_power) / (previous[1][i] + previous[2][i] + 2 * floor_power);
        sum += ratio > 1 ? approximate_log2(ratio) : 0;
    }
    strengths[BROADBAND_CHANNEL] = DB_PER_DOUBLING * sum / ONSET_SUB_BANDS;
    memmove(previous[1], previous[0], 2 * sizeof powers);
    memcpy(previous[0], powers, sizeof powers);
}
