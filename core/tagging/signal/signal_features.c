// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/signal/signal_features.h"

#include "base/memory.h"
#include "tagging/signal/chord_rates.h"
#include "tagging/signal/danceability.h"
#include "tagging/signal/level.h"
#include "tagging/signal/onsets.h"
#include "tagging/signal/pulse.h"
#include "tagging/signal/rhythm.h"
#include "tagging/signal/spectral.h"
#include "tagging/signal/texture.h"

constexpr VoxlimeFeatureSet PULSE_FEATURES = VOXLIME_FEATURE(VOXLIME_BPM) | VOXLIME_CHORDS | VOXLIME_EXTENDED_FEATURES;

struct SignalFeatures {
    size_t samples;
    Framer ticks;
    Envelope envelope;
    Danceability *danceability;
    Stft weighted_frames;
    Spectral *spectral;
    // These are null unless they are requested.
    Onsets *onsets;
    Rhythm *rhythm;
    Pulse *pulse;
    Texture *texture;
    PitchProfiler *profiler;
    ChordRates chord_rates;
};

static void add_tick(void *user, const float *samples)
{
    SignalFeatures *signal = user;
    float weighted[TICK];
    danceability_add(signal->danceability, envelope_process_tick(&signal->envelope, samples, weighted));
    stft_feed(&signal->weighted_frames, weighted, TICK);
}

static void add_weighted_frame(void *user, const Frame *frame)
{
    const SignalFeatures *signal = user;
    spectral_add_weighted_frame(signal->spectral, frame);
}

static bool create_stages(SignalFeatures *signal, VoxlimeFeatureSet requested, VoxlimeError *error)
{
    return framer_init(&signal->ticks, TICK, TICK, add_tick, signal, error) &&
           stft_init(&signal->weighted_frames, SHORT_FRAME, BLACKMAN_HARRIS, add_weighted_frame, signal, error) &&
           (signal->danceability = danceability_new(error)) && (signal->spectral = spectral_new(error)) &&
           (!(requested & VOXLIME_FEATURE(VOXLIME_ONSET_RATE)) || (signal->onsets = onsets_new(error))) &&
           (!(requested & VOXLIME_FEATURE(VOXLIME_BEATS_LOUDNESS)) || (signal->rhythm = rhythm_new(error))) &&
           (!(requested & PULSE_FEATURES) || ALLOCATE(signal->pulse, 1, error)) &&
           (!(requested & VOXLIME_EXTENDED_FEATURES) || ALLOCATE(signal->texture, 1, error)) &&
           (!(requested & CHORD_RATE_FEATURES) ||
            (signal->profiler = pitch_profiler_new(chord_rates_add, &signal->chord_rates, error)));
}

SignalFeatures *signal_features_new(VoxlimeFeatureSet requested, VoxlimeError *error)
{
    SignalFeatures *signal = nullptr;
    if (ALLOCATE(signal, 1, error) && create_stages(signal, requested, error))
        return signal;
    signal_features_free(signal);
    return nullptr;
}

void signal_features_free(SignalFeatures *signal)
{
    if (!signal)
        return;
    framer_release(&signal->ticks);
    envelope_release(&signal->envelope);
    free(signal->danceability);
    stft_release(&signal->weighted_frames);
    spectral_free(signal->spectral);
    onsets_free(signal->onsets);
    rhythm_free(signal->rhythm);
    free(signal->pulse);
    free(signal->texture);
    pitch_profiler_free(signal->profiler);
    free(signal);
}

void signal_features_reset(SignalFeatures *signal)
{
    signal->samples = 0;
    framer_reset(&signal->ticks);
    envelope_reset(&signal->envelope);
    danceability_reset(signal->danceability);
    stft_reset(&signal->weighted_frames);
    spectral_reset(signal->spectral);
    if (signal->onsets)
        onsets_reset(signal->onsets);
    if (signal->rhythm)
        rhythm_reset(signal->rhythm);
    if (signal->profiler)
        pitch_profiler_reset(signal->profiler);
    if (signal->pulse)
        *signal->pulse = (Pulse){};
    if (signal->texture)
        *signal->texture = (Texture){};
    signal->chord_rates = (ChordRates){};
}

void signal_features_feed_levels(SignalFeatures *signal, const float *samples, size_t count)
{
    signal->samples += count;
    framer_feed(&signal->ticks, samples, count);
}

void signal_features_feed_onsets(SignalFeatures *signal, const float *samples, size_t count)
{
    if (signal->onsets)
        onsets_feed(signal->onsets, samples, count);
}

void signal_features_feed_beats(SignalFeatures *signal, const float *samples, size_t count)
{
    if (signal->rhythm)
        rhythm_feed(signal->rhythm, samples, count);
}

void signal_features_add_short_frame(SignalFeatures *signal, const Frame *frame)
{
    spectral_add_frame(signal->spectral, frame);
    if (signal->rhythm)
        rhythm_add_frame(signal->rhythm, frame);
    if (signal->pulse)
        pulse_add_frame(signal->pulse, frame);
    if (signal->texture)
        texture_add_frame(signal->texture, frame);
}

void signal_features_add_long_frame(SignalFeatures *signal, const Frame *frame)
{
    if (signal->profiler)
        pitch_profiler_add_frame(signal->profiler, frame->magnitudes);
}

VoxlimeTempo signal_features_estimate_tempo(const SignalFeatures *signal)
{
    return signal->pulse ? estimate_tempo(&signal->pulse->periodicity) : (VoxlimeTempo){};
}

bool signal_features_finish(SignalFeatures *signal, double *values, VoxlimeError *error)
{
    stft_finish(&signal->weighted_frames);
    double gain = 0;
    size_t onsets = 0;
    if (!envelope_finish(&signal->envelope, error) || !level_compute_gain(&signal->envelope, &gain, error) ||
        (signal->onsets && !onsets_finish(signal->onsets, &onsets, error)) ||
        (signal->rhythm && !rhythm_finish(signal->rhythm, gain, values, error)) ||
        (signal->profiler && !pitch_profiler_finish(signal->profiler, error)))
        return false;
    if (signal->profiler)
        chord_rates_finish(&signal->chord_rates, values);
    if (signal->pulse)
        pulse_finish(signal->pulse, values);
    if (signal->texture)
        texture_finish(signal->texture, values);
    spectral_finish(signal->spectral, gain, values);
    values[VOXLIME_DANCEABILITY] = danceability_finish(signal->danceability);
    values[VOXLIME_LOUDNESS] = level_compute_loudness(&signal->envelope);
    values[VOXLIME_DYNAMIC_COMPLEXITY] = level_compute_dynamic_complexity(&signal->envelope, gain);
    values[VOXLIME_ONSET_RATE] = (double)onsets * FEATURE_RATE / (double)signal->samples;
    return true;
}
