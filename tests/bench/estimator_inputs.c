// SPDX-License-Identifier: GPL-3.0-or-later
// Prints the inputs of the tempo and key models for train/features/fit_estimators.py.
// Usage: estimator_inputs RATE < mono-float32-samples
// The first line holds the key model's inputs. Each further line holds a candidate's BPM and its inputs.
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "samples/resampler.h"
#include "tagging/harmony/chords.h"
#include "tagging/signal/pulse.h"

static Pulse pulse;
static Stft stft;

static void on_frame(void *, const Frame *frame)
{
    pulse_add_frame(&pulse, frame);
}

static void on_samples(void *chords, const float *samples, size_t count)
{
    stft_feed(&stft, samples, count);
    chords_feed(chords, samples, count);
}

static void print_values(const float *values, size_t count)
{
    for (size_t i = 0; i < count; ++i)
        printf(" %.7g", values[i]);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(EXIT_FAILURE, "usage: estimator_inputs RATE < SAMPLES");
    VoxlimeError error;
    Chords *chords = chords_new(&error);
    Resampler *resampler =
        chords ? resampler_new(strtoul(argv[1], nullptr, 10), FEATURE_RATE, on_samples, chords, &error) : nullptr;
    if (!resampler || !stft_init(&stft, SHORT_FRAME, BLACKMAN_HARRIS, on_frame, nullptr, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    float samples[4096];
    while (!feof(stdin) && !ferror(stdin))
        resampler_feed(resampler, samples, fread(samples, sizeof *samples, COUNT_OF(samples), stdin));
    resampler_finish(resampler);
    stft_finish(&stft);
    if ((double)pulse.periodicity.frame_count < VOXLIME_MIN_FEATURE_SECONDS * SHORT_FRAMES_PER_SECOND)
        errx(EXIT_FAILURE, "the input is shorter than %d s", VOXLIME_MIN_FEATURE_SECONDS);
    VoxlimeFeatures features = {};
    pulse_finish(&pulse, features.values);
    if (!chords_finish(chords, &features, &error))
        errx(EXIT_FAILURE, "%s", error.message);

    float key_inputs[KEY_DISTRIBUTION_COUNT][PITCH_CLASSES];
    key_estimator_get_inputs(chords_get_key_estimator(chords), key_inputs);
    for (int i = 0; i < KEY_DISTRIBUTION_COUNT; ++i)
        print_values(key_inputs[i], PITCH_CLASSES);
    TempoCandidate candidates[MAX_TEMPO_CANDIDATES];
    const size_t count = find_tempo_candidates(&pulse.periodicity, candidates);
    for (size_t i = 0; i < count; ++i) {
        printf("\n%.7g", 60 * SHORT_FRAMES_PER_SECOND / candidates[i].period);
        print_values(candidates[i].inputs, TEMPO_INPUT_COUNT);
    }
    (void)putchar('\n');
    stft_release(&stft);
    resampler_free(resampler);
    chords_free(chords);
    return EXIT_SUCCESS;
}
