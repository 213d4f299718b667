// SPDX-License-Identifier: GPL-3.0-or-later
// The tempo of a track. The candidates are the peaks of a comb filter on the autocorrelation of the onset strengths.
// A log-linear model chooses among them, from the autocorrelation at fractions and multiples of each one's period.
#pragma once

#include "tagging/signal/onset_strength.h"

constexpr size_t TEMPO_LAG_COUNT = 256;
constexpr size_t MAX_TEMPO_CANDIDATES = 12;
constexpr size_t PERIOD_MULTIPLE_COUNT = 9;
constexpr size_t TEMPO_INPUT_COUNT = (ONSET_CHANNEL_COUNT + 2) * PERIOD_MULTIPLE_COUNT + 2;

typedef struct {
    /// Each channel's normalised autocorrelation, by lag in short frames.
    float correlations[ONSET_CHANNEL_COUNT][TEMPO_LAG_COUNT];
    size_t frame_count;
    float attack_strength; ///< In dB, of the broadband channel.
} Periodicity;

typedef struct {
    float period; ///< In short frames.
    float salience;
    float inputs[TEMPO_INPUT_COUNT];
} TempoCandidate;

/// Fills `candidates` in order of decreasing salience, and returns their count, which is at least 1.
size_t find_tempo_candidates(const Periodicity *periodicity, TempoCandidate candidates[static MAX_TEMPO_CANDIDATES]);
/// Always returns a BPM. The confidence is 0 if there is no pulse.
VoxlimeTempo estimate_tempo(const Periodicity *periodicity);
