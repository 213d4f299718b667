// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/statistics.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"

double compute_mean(const float *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; ++i)
        sum += values[i];
    return count ? sum / (double)count : 0;
}

// Magnitudes order as their bits do, and a maximum of integers vectorises.
VECTORISED static float find_peak_vectorised(const float *values, size_t count)
{
    int32_t largest = 0;
    for (size_t i = 0; i < count; ++i) {
        int32_t bits = 0;
        memcpy(&bits, values + i, sizeof bits);
        bits &= INT32_MAX;
        largest = bits > largest ? bits : largest;
    }
    float peak = 0;
    memcpy(&peak, &largest, sizeof peak);
    return peak;
}

float find_peak(const float *values, size_t count)
{
    return find_peak_vectorised(values, count);
}

size_t find_max_index(const float *values, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; ++i)
        if (values[i] > values[best])
            best = i;
    return best;
}

void normalise_peak(float *values, size_t count)
{
    const float peak = find_peak(values, count);
    for (size_t i = 0; peak > 0 && i < count; ++i)
        values[i] /= peak;
}

void apply_softmax(float *scores, size_t count)
{
    const float max_score = scores[find_max_index(scores, count)];
    float sum = 0;
    for (size_t i = 0; i < count; ++i) {
        scores[i] = expf(scores[i] - max_score);
        sum += scores[i];
    }
    for (size_t i = 0; i < count; ++i)
        scores[i] /= sum;
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

void sort_ascending(float *values, size_t count)
{
    if (count)
        qsort(values, count, sizeof *values, compare_floats);
}
