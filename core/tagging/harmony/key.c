// SPDX-License-Identifier: GPL-3.0-or-later
#include "tagging/harmony/key.h"

#include <math.h>
#include <string.h>

#include "tagging/signal/statistics.h"

constexpr int KEY_COUNT = 2 * PITCH_CLASSES;
/// The features are means over windows of this many frames (15 s), so that they do not depend on the duration.
constexpr size_t WINDOW_FRAMES = 160;

/// Noise and percussion have few frames with clear spectral peaks, and those do not form a scale.
constexpr double MIN_AUDIBLE_SHARE = 0.25;

/// Blues, which mixes both thirds, has weights of its own and is reported as minor.
enum { MODE_MAJOR, MODE_MINOR, MODE_BLUES, MODE_COUNT };

/// For each mode, a weight for each degree of each distribution, then a bias.
constexpr int MODE_WEIGHT_COUNT = KEY_DISTRIBUTION_COUNT * PITCH_CLASSES + 1;
static const float WEIGHTS[MODE_COUNT * MODE_WEIGHT_COUNT] = {
#include "models/key-weights.inc"
};

typedef float KeyProfiles[2][PITCH_CLASSES];

/// The probe-tone ratings of Krumhansl and Kessler (1982), major then minor, from the tonic.
static const KeyProfiles PROBE_TONE_PROFILES = {
    {6.35F, 2.23F, 3.48F, 2.33F, 4.38F, 4.09F, 2.52F, 5.19F, 2.39F, 3.66F, 2.29F, 2.88F},
    {6.33F, 2.68F, 3.52F, 5.38F, 2.60F, 3.53F, 2.54F, 4.75F, 3.98F, 2.69F, 3.34F, 3.17F},
};

/// Writes the correlation of `distribution` with each key: the major keys from C, then the minor keys.
static void correlate_keys(const float *distribution, float *correlations)
{
    float observed[PITCH_CLASSES];
    KeyProfiles expected;
    memcpy(observed, distribution, sizeof observed);
    memcpy(expected, PROBE_TONE_PROFILES, sizeof expected);
    standardise_profile(observed);
    standardise_profile(expected[0]);
    standardise_profile(expected[1]);
    for (int key = 0; key < KEY_COUNT; ++key) {
        correlations[key] = 0;
        for (int degree = 0; degree < PITCH_CLASSES; ++degree)
            correlations[key] += expected[key / PITCH_CLASSES][degree] * observed[(key + degree) % PITCH_CLASSES];
    }
}

static void close_window(KeyEstimator *estimator)
{
    float correlations[KEY_COUNT];
    correlate_keys(estimator->window, correlations);
    const float major = correlations[find_max_index(correlations, PITCH_CLASSES)];
    const float minor = correlations[PITCH_CLASSES + find_max_index(correlations + PITCH_CLASSES, PITCH_CLASSES)];
    estimator->strength_sum += (double)estimator->window_audible_count * fmaxf(major, minor);
    estimator->majorness_sum += (double)estimator->window_audible_count * (major - minor);
    estimator->window_audible_count = 0;
    memset(estimator->window, 0, sizeof estimator->window);
}

void key_estimator_add_frame(KeyEstimator *estimator, const ChromaFrame *frame, size_t triad)
{
    for (int pitch = 0; frame->audible && pitch < PITCH_CLASSES; ++pitch) {
        estimator->treble[pitch] += frame->treble[pitch];
        estimator->window[pitch] += frame->treble[pitch];
        estimator->bass[pitch] += frame->bass[pitch];
    }
    estimator->triad_counts[triad] += frame->audible;
    estimator->audible_count += frame->audible;
    estimator->window_audible_count += frame->audible;
    if (++estimator->frame_count % WINDOW_FRAMES == 0)
        close_window(estimator);
}

void key_estimator_get_inputs(const KeyEstimator *estimator, float inputs[KEY_DISTRIBUTION_COUNT][PITCH_CLASSES])
{
    memcpy(inputs[0], estimator->treble, sizeof inputs[0]);
    memcpy(inputs[1], estimator->bass, sizeof inputs[1]);
    standardise_profile(inputs[0]);
    standardise_profile(inputs[1]);
    for (int triad = 0; triad < 2 * PITCH_CLASSES; ++triad)
        inputs[2 + triad / PITCH_CLASSES][triad % PITCH_CLASSES] =
            sqrtf((float)estimator->triad_counts[triad] / fmaxf((float)estimator->audible_count, 1));
}

/// A log-linear model whose weights are shared among the transpositions of a mode.
static VoxlimeKey estimate_key(const KeyEstimator *estimator)
{
    float inputs[KEY_DISTRIBUTION_COUNT][PITCH_CLASSES];
    key_estimator_get_inputs(estimator, inputs);
    float probabilities[MODE_COUNT * PITCH_CLASSES];
    for (int key = 0; key < MODE_COUNT * PITCH_CLASSES; ++key) {
        const float *weights = WEIGHTS + key / PITCH_CLASSES * MODE_WEIGHT_COUNT;
        probabilities[key] = weights[MODE_WEIGHT_COUNT - 1];
        for (int i = 0; i < MODE_WEIGHT_COUNT - 1; ++i)
            probabilities[key] += weights[i] * inputs[i / PITCH_CLASSES][(key + i) % PITCH_CLASSES];
    }
    apply_softmax(probabilities, MODE_COUNT * PITCH_CLASSES);
    for (int tonic = 0; tonic < PITCH_CLASSES; ++tonic)
        probabilities[MODE_MINOR * PITCH_CLASSES + tonic] += probabilities[MODE_BLUES * PITCH_CLASSES + tonic];
    const size_t key = find_max_index(probabilities, KEY_COUNT);
    return (VoxlimeKey){.tonic = key % PITCH_CLASSES, .minor = key >= PITCH_CLASSES, .confidence = probabilities[key]};
}

void key_estimator_finish(KeyEstimator *estimator, VoxlimeFeatures *features)
{
    close_window(estimator);
    features->values[VOXLIME_KEY_STRENGTH] = estimator->strength_sum / (double)estimator->frame_count;
    features->values[VOXLIME_MAJORNESS] = estimator->majorness_sum / (double)estimator->frame_count;
    if ((double)estimator->audible_count >= MIN_AUDIBLE_SHARE * (double)estimator->frame_count)
        features->key = estimate_key(estimator);
}
