// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/level.h"

#include <math.h>

#include "base/integers.h"
#include "tagging/signal/statistics.h"

constexpr double SILENT_DB = -90;
constexpr double TARGET_DB = -31.4626675 + 6; // ReplayGain's reference, and the 6 dB that players add.
constexpr int64_t LOUD_PERCENTILE = 95;
constexpr size_t MIN_AUDIBLE_BLOCKS = 10;

static double convert_to_db(double power)
{
    return 10 * log10(power);
}

static size_t get_percentile_rank(size_t count)
{
    return ceil_div(LOUD_PERCENTILE * (int64_t)count, 100) - 1;
}

bool level_compute_gain(Envelope *envelope, double *gain, VoxlimeError *error)
{
    float *powers = envelope->weighted_powers.kept.values;
    const size_t count = envelope->weighted_powers.kept.count;
    sort_ascending(powers, count);
    size_t silent = 0;
    while (silent < count && convert_to_db(powers[silent]) < SILENT_DB)
        ++silent;
    if (count - silent < MIN_AUDIBLE_BLOCKS)
        return voxlime_fail(error,
                            silent == count ? "the audio is silent" : "the audio is silent except for less than 0.5 s");
    size_t loud = get_percentile_rank(count);
    if (loud < silent)
        loud = silent + get_percentile_rank(count - silent);
    *gain = pow(10, (TARGET_DB - convert_to_db(powers[loud])) / 20);
    return true;
}

/// Stevens's power law, over the two seconds from `second` on.
static double compute_loudness(const FloatArray *energies, size_t second)
{
    return pow(energies->values[second] + energies->values[second + 1], 0.67);
}

double level_compute_loudness(const Envelope *envelope)
{
    const size_t count = envelope->energies.count - 1;
    double max_loudness = 0;
    for (size_t i = 0; i < count; ++i)
        max_loudness = fmax(max_loudness, compute_loudness(&envelope->energies, i));
    double sum = 0;
    for (size_t i = 0; i < count; ++i)
        sum += fmax(compute_loudness(&envelope->energies, i) / max_loudness, 1e-4);
    return 0.5 + 0.5 * tanh(2 * (convert_to_db(sum / (double)count) + 5) / 3 - 1);
}

static double get_reading_db(const Envelope *envelope, size_t index, double gain)
{
    return fmax(convert_to_db(envelope->readings.kept.values[index] * gain * gain), SILENT_DB);
}

double level_compute_dynamic_complexity(const Envelope *envelope, double gain)
{
    size_t first = 0;
    size_t end = envelope->readings.kept.count;
    while (first < end && get_reading_db(envelope, first, gain) <= SILENT_DB)
        ++first;
    while (first < end && get_reading_db(envelope, end - 1, gain) <= SILENT_DB)
        --end;
    if (first == end)
        return 0;
    double weights = 0;
    double level = 0;
    for (size_t i = first; i < end; ++i) {
        const double reading = get_reading_db(envelope, i, gain);
        const double weight = pow(0.9, -reading);
        weights += weight;
        level += weight * reading;
    }
    double distance = 0;
    for (size_t i = first; i < end; ++i)
        distance += fabs(get_reading_db(envelope, i, gain) - level / weights);
    return distance / (double)(end - first);
}
