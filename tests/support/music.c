// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/support/music.h"

#include "base/memory.h"
#include "base/random.h"
#include "tests/support/check.h"

Track track_new(uint32_t rate, double seconds)
{
    Track track = {.rate = rate, .count = (size_t)(seconds * rate)};
    assert_true(ALLOCATE(track.samples, track.count, nullptr));
    return track;
}

void track_add_sine(Track track, double hertz, double amplitude, double start, double end)
{
    for (size_t i = (size_t)(start * track.rate); i < track.count && (double)i < end * track.rate; ++i)
        track.samples[i] += (float)(amplitude * sin(2 * M_PI * hertz * (double)i / track.rate));
}

void track_add_triad(Track track, double root, bool minor, double start, double end)
{
    const int steps[] = {0, minor ? 3 : 4, 7, 12, minor ? 15 : 16, 19};
    for (size_t note = 0; note < COUNT_OF(steps); ++note)
        track_add_sine(track, 220 * exp2((root + steps[note]) / 12), 0.05, start, end);
}

void track_add_noise(Track track, double amplitude)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < track.count; ++i)
        track.samples[i] += (float)amplitude * random_signed(&seed);
}

void track_add_drum(Track track, double bpm)
{
    uint64_t seed = 2;
    for (size_t i = track.rate / 4; i < track.count; ++i) {
        const double since_beat = fmod((double)i / track.rate - 0.25, 60 / bpm);
        if (since_beat < 0.15)
            track.samples[i] += (float)(0.4 * exp(-since_beat / 0.02)) * random_signed(&seed);
    }
}

VoxlimeFeatures track_extract_features(Track track, VoxlimeFeatureSet requested)
{
    VoxlimeError error = {};
    VoxlimeFeatures features = {};
    VoxlimeExtractor *extractor = voxlime_extractor_new(track.rate, requested, &error);
    if (!extractor || !voxlime_extractor_feed(extractor, track.samples, track.count, &error) ||
        !voxlime_extractor_finish(extractor, &features, &error))
        fail_msg("%s", error.message);
    voxlime_extractor_free(extractor);
    features.chords = nullptr;
    return features;
}
