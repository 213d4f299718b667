// SPDX-License-Identifier: GPL-3.0-or-later
#include "features/spectrum.h"

#include <fftw3.h>
#include <math.h>
#include <pthread.h>

#include "base/memory.h"
#include "base/vector.h"

struct Spectrum {
    size_t size;
    float *window, *frame;
    fftwf_complex *bins;
    fftwf_plan forward, inverse;
};

// FFTW's planner is not thread-safe. This lock is enough, since the copy of FFTW is private.
static pthread_mutex_t planner_lock = PTHREAD_MUTEX_INITIALIZER;

// A host unloads the plugin with its last instance, and the planner's tables would leak each time.
[[gnu::destructor]] static void release_planner(void)
{
    fftwf_cleanup();
}

void window_fill(float *window, size_t size, WindowShape shape)
{
    for (size_t i = 0; i < size; ++i) {
        const double angle = 2 * M_PI * (double)i / (double)(size - 1);
        window[i] = (float)(shape.a0 - shape.a1 * cos(angle) + shape.a2 * cos(2 * angle));
    }
}

void window_normalise(float *window, size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < size; ++i)
        sum += window[i];
    for (size_t i = 0; i < size; ++i)
        window[i] *= (float)(2 / sum);
}

Spectrum *spectrum_new(size_t size, WindowShape shape, VoxlimeError *error)
{
    Spectrum *spectrum = nullptr;
    if (!ALLOCATE(spectrum, 1, error) || !ALLOCATE(spectrum->window, size, error) ||
        !ALLOCATE(spectrum->frame, size, error) || !ALLOCATE(spectrum->bins, size / 2 + 1, error)) {
        spectrum_free(spectrum);
        return nullptr;
    }
    spectrum->size = size;
    window_fill(spectrum->window, size, shape);
    // A measured plan would differ from run to run, and the rounding with it.
    pthread_mutex_lock(&planner_lock);
    spectrum->forward = fftwf_plan_dft_r2c_1d((int)size, spectrum->frame, spectrum->bins, FFTW_ESTIMATE);
    spectrum->inverse = fftwf_plan_dft_c2r_1d((int)size, spectrum->bins, spectrum->frame, FFTW_ESTIMATE);
    pthread_mutex_unlock(&planner_lock);
    return spectrum;
}

void spectrum_free(Spectrum *spectrum)
{
    if (!spectrum)
        return;
    pthread_mutex_lock(&planner_lock);
    fftwf_destroy_plan(spectrum->forward);
    fftwf_destroy_plan(spectrum->inverse);
    pthread_mutex_unlock(&planner_lock);
    free(spectrum->window);
    free(spectrum->frame);
    free(spectrum->bins);
    free(spectrum);
}

float *spectrum_window(Spectrum *spectrum)
{
    return spectrum->window;
}

VECTORISED static void apply_window(const float *samples, const float *window, size_t size, float *restrict frame)
{
    for (size_t i = 0; i < size; ++i)
        frame[i] = samples[i] * window[i];
}

float *spectrum_transform(Spectrum *spectrum, const float *samples)
{
    apply_window(samples, spectrum->window, spectrum->size, spectrum->frame);
    fftwf_execute(spectrum->forward);
    return spectrum->bins[0];
}

VECTORISED static void take_magnitudes(const float *pairs, size_t count, float *restrict magnitudes)
{
    for (size_t i = 0; i < count; ++i)
        magnitudes[i] = sqrtf(pairs[2 * i] * pairs[2 * i] + pairs[2 * i + 1] * pairs[2 * i + 1]);
}

const float *spectrum_magnitudes(Spectrum *spectrum, const float *samples, float *magnitudes)
{
    const float *pairs = spectrum_transform(spectrum, samples);
    take_magnitudes(pairs, spectrum->size / 2 + 1, magnitudes);
    return pairs;
}

const float *spectrum_invert(Spectrum *spectrum)
{
    fftwf_execute(spectrum->inverse);
    return spectrum->frame;
}
