// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/danceability.h"

#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "tagging/signal/statistics.h"

// Window lengths, in ticks of 10 ms.
constexpr double MIN_WINDOW_LENGTH = 31;
constexpr size_t MAX_WINDOW_LENGTH = 880;
constexpr double GROWTH = 1.1;
constexpr size_t MAX_SCALES = 36;
constexpr size_t STEPS_PER_WINDOW = 50;

// Prefix sums make a window's fit cost the same at any length. They restart after this many windows, since over a
// long track they would grow until rounding hid the residuals.
constexpr size_t SECTION = 2048;

/// Sums of the integrated series y: of y, y squared and y times its index in the section.
typedef struct {
    double plain, squared, moment;
} Sums;

typedef struct {
    size_t length, windows;
    double residuals;
} Scale;

struct Danceability {
    size_t offset, count; ///< Of the deviations at hand: a section, and what its last windows reach into.
    float deviations[SECTION + MAX_WINDOW_LENGTH];
    Sums sums[SECTION + MAX_WINDOW_LENGTH + 1];
    Scale scales[MAX_SCALES];
};

Danceability *danceability_new(VoxlimeError *error)
{
    Danceability *analyser = nullptr;
    if (ALLOCATE(analyser, 1, error))
        danceability_reset(analyser);
    return analyser;
}

void danceability_reset(Danceability *analyser)
{
    analyser->offset = analyser->count = 0;
    for (size_t i = 0; i < MAX_SCALES; ++i)
        analyser->scales[i] = (Scale){.length = (size_t)(MIN_WINDOW_LENGTH * pow(GROWTH, (double)i))};
}

static void compute_prefix_sums(const float *values, size_t count, Sums *sums)
{
    const double mean = compute_mean(values, count);
    double y = 0;
    for (size_t i = 0; i < count; ++i) {
        y += values[i] - mean;
        sums[i + 1] = (Sums){sums[i].plain + y, sums[i].squared + y * y, sums[i].moment + y * (double)i};
    }
}

/// The mean squared residual of a straight line through the window.
static double compute_residual(const Sums *sums, size_t start, size_t length)
{
    const Sums *before = sums + start;
    const Sums *after = before + length;
    const double n = (double)length;
    const double sum = after->plain - before->plain;
    const double covariance = after->moment - before->moment - sum * ((double)start + (n - 1) / 2);
    const double variance = after->squared - before->squared - sum * sum / n;
    return fmax(0, variance - covariance * covariance * 12 / (n * (n * n - 1))) / n;
}

static void add_windows(Scale *scale, const Sums *sums, size_t offset, size_t count)
{
    const size_t step = MAX((int64_t)(scale->length / STEPS_PER_WINDOW), 1);
    for (size_t start = scale->windows * step - offset; start < SECTION && start + scale->length < count;
         start += step) {
        scale->residuals += compute_residual(sums, start, scale->length);
        ++scale->windows;
    }
}

static void close_section(Danceability *analyser)
{
    compute_prefix_sums(analyser->deviations, analyser->count, analyser->sums);
    for (size_t i = 0; i < MAX_SCALES; ++i)
        add_windows(analyser->scales + i, analyser->sums, analyser->offset, analyser->count);
    analyser->offset += SECTION;
    analyser->count -= MIN(analyser->count, SECTION);
    memmove(analyser->deviations, analyser->deviations + SECTION, analyser->count * sizeof(float));
}

void danceability_add(Danceability *analyser, float deviation)
{
    analyser->deviations[analyser->count++] = deviation;
    if (analyser->count == COUNT_OF(analyser->deviations))
        close_section(analyser);
}

static double compute_inverse_mean_slope(const Scale *scales)
{
    double slopes = 0;
    size_t count = 0;
    for (; count + 1 < MAX_SCALES && scales[count].residuals > 0 && scales[count + 1].residuals > 0; ++count) {
        const Scale *a = scales + count;
        const Scale *b = a + 1;
        const double growth = b->residuals / (double)b->windows / (a->residuals / (double)a->windows);
        slopes += log(growth) / 2 / log((double)(b->length + 3) / (double)(a->length + 3));
    }
    return slopes > 0 ? (double)count / slopes : 0;
}

double danceability_finish(Danceability *analyser)
{
    while (analyser->count)
        close_section(analyser);
    return compute_inverse_mean_slope(analyser->scales);
}
