// SPDX-License-Identifier: GPL-3.0-or-later
// The level of the signal over time: what the gain, loudness, dynamic complexity and danceability are made from.
#pragma once

#include "tagging/signal/decimated_buffer.h"
#include "tagging/stft.h"

constexpr size_t TICKS_PER_SECOND = 100;
constexpr size_t TICK = FEATURE_RATE / TICKS_PER_SECOND;
constexpr size_t TICKS_PER_GAIN_BLOCK = 5;
constexpr size_t TICKS_PER_METER_READING = 20;
constexpr size_t YULE_ORDER = 10;

/// Zero-initialise before use.
typedef struct {
    struct {
        double inputs[YULE_ORDER], outputs[YULE_ORDER]; ///< The latest, oldest first.
        double butterworth[2];
        double rumble_free, meter;
    } filters;
    struct {
        size_t ticks;
        double weighted_energy, energy;
    } running;
    DecimatedBuffer weighted_powers; ///< The mean square of each 50 ms, after the equal-loudness filter.
    DecimatedBuffer readings;        ///< A level meter's power, every 0.2 s.
    FloatArray energies;             ///< The sum of squares of each second.
} Envelope;

void envelope_release(Envelope *envelope);
void envelope_reset(Envelope *envelope);

/// Takes TICK samples, and writes them as they leave ReplayGain's equal-loudness filter.
/// Returns their standard deviation.
float envelope_process_tick(Envelope *envelope, const float *samples, float *weighted);
/// Counts a last, partial second.
[[nodiscard]] bool envelope_finish(Envelope *envelope, VoxlimeError *error);
