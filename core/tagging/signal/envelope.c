// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/envelope.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/vector.h"

// The equal-loudness filter of the ReplayGain specification, at 44100 Hz: a Yule-Walker fit, then a high-pass.
static const double YULE_FORWARD[YULE_ORDER + 1] = {
    0.05418656406430,  -0.02911007808948, -0.00848709379851, -0.00851165645469, -0.00834990904936, 0.02245293253339,
    -0.02596338512915, 0.01624864962975,  -0.00240879051584, 0.00674613682247,  -0.00187763777362,
};
static const double YULE_BACK[YULE_ORDER + 1] = {
    1.00000000000000, -3.47845948550071, 6.36317777566148, -8.54751527471874, 9.47693607801280, -8.81498681370155,
    6.85401540936998, -4.39470996079559, 2.19611684890774, -0.75104302451432, 0.13149317958808,
};
constexpr double BUTTERWORTH_GAIN = 0.98500175787242;
static const double BUTTERWORTH_BACK[] = {1, -1.96977855582618, 0.97022847566350};

// The level meter of Vickers (2001): a 200 Hz high-pass, then a 35 ms average of the square.
constexpr double RUMBLE_GAIN = 0.98595;
constexpr double RUMBLE_POLE = 0.9719;
constexpr double METER_SECONDS = 0.035;

// A filter's state below this is set to 0, so that silence never decays into slow subnormal numbers.
constexpr double DENORMAL_THRESHOLD = 1e-18;

void envelope_release(Envelope *envelope)
{
    float_array_release(&envelope->weighted_powers.kept);
    float_array_release(&envelope->readings.kept);
    float_array_release(&envelope->energies);
}

void envelope_reset(Envelope *envelope)
{
    envelope->filters = (typeof(envelope->filters)){};
    envelope->running = (typeof(envelope->running)){};
    decimated_buffer_clear(&envelope->weighted_powers);
    decimated_buffer_clear(&envelope->readings);
    float_array_clear(&envelope->energies);
}

static double flush_denormal(double state)
{
    return fabs(state) < DENORMAL_THRESHOLD ? 0 : state;
}

typedef struct {
    double sum, energy, weighted_energy;
} TickSums;

/// Each recursion waits on its own last output, so in one loop they overlap and cost little more than one.
VECTORISED static TickSums run_filters(Envelope *envelope, const float *samples, float *restrict weighted)
{
    auto const state = &envelope->filters;
    double x[YULE_ORDER + TICK];
    double y[YULE_ORDER + TICK];
    memcpy(x, state->inputs, sizeof state->inputs);
    memcpy(y, state->outputs, sizeof state->outputs);
    for (size_t i = 0; i < TICK; ++i)
        x[YULE_ORDER + i] = samples[i];
    for (size_t i = YULE_ORDER; i < YULE_ORDER + TICK; ++i) {
        y[i] = 0;
        for (size_t lag = 0; lag <= YULE_ORDER; ++lag)
            y[i] += YULE_FORWARD[lag] * x[i - lag];
    }
    const double meter_step = 1 - exp(-1 / (METER_SECONDS * FEATURE_RATE));
    auto current = *state;
    TickSums sums = {};
    for (size_t i = YULE_ORDER; i < YULE_ORDER + TICK; ++i) {
        for (size_t lag = YULE_ORDER; lag > 0; --lag)
            y[i] -= YULE_BACK[lag] * y[i - lag];
        const double out = BUTTERWORTH_GAIN * (y[i] - 2 * y[i - 1] + y[i - 2]) -
                           BUTTERWORTH_BACK[2] * current.butterworth[0] - BUTTERWORTH_BACK[1] * current.butterworth[1];
        current.butterworth[0] = current.butterworth[1];
        current.butterworth[1] = out;
        weighted[i - YULE_ORDER] = (float)out;
        current.rumble_free = RUMBLE_GAIN * (x[i] - x[i - 1]) + RUMBLE_POLE * current.rumble_free;
        current.meter = meter_step * current.rumble_free * current.rumble_free + (1 - meter_step) * current.meter;
        sums.sum += x[i];
        sums.energy += x[i] * x[i];
        sums.weighted_energy += out * out;
    }
    memcpy(state->inputs, x + TICK, sizeof state->inputs);
    for (size_t i = 0; i < YULE_ORDER; ++i)
        state->outputs[i] = flush_denormal(y[TICK + i]);
    for (size_t i = 0; i < COUNT_OF(current.butterworth); ++i)
        state->butterworth[i] = flush_denormal(current.butterworth[i]);
    state->rumble_free = flush_denormal(current.rumble_free);
    state->meter = flush_denormal(current.meter);
    return sums;
}

float envelope_process_tick(Envelope *envelope, const float *samples, float *weighted)
{
    const TickSums sums = run_filters(envelope, samples, weighted);
    auto const running = &envelope->running;
    running->weighted_energy += sums.weighted_energy;
    running->energy += sums.energy;
    ++running->ticks;
    if (running->ticks % TICKS_PER_GAIN_BLOCK == 0) {
        decimated_buffer_push(&envelope->weighted_powers,
                              (float)(running->weighted_energy / (TICKS_PER_GAIN_BLOCK * TICK)));
        running->weighted_energy = 0;
    }
    if (running->ticks % TICKS_PER_METER_READING == 0)
        decimated_buffer_push(&envelope->readings, (float)envelope->filters.meter);
    if (running->ticks % TICKS_PER_SECOND == 0) {
        float_array_push(&envelope->energies, (float)running->energy);
        running->energy = 0;
    }
    return (float)sqrt(fmax(0, sums.energy - sums.sum * sums.sum / TICK) / TICK);
}

bool envelope_finish(Envelope *envelope, VoxlimeError *error)
{
    if (envelope->running.ticks % TICKS_PER_SECOND)
        float_array_push(&envelope->energies, (float)envelope->running.energy);
    return float_array_check(&envelope->weighted_powers.kept, error) &&
           float_array_check(&envelope->readings.kept, error) && float_array_check(&envelope->energies, error);
}
