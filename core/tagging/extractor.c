// SPDX-License-Identifier: GPL-3.0-or-later
// Gates and resamples a track, and feeds it to the stages that the requested features require.
#include <math.h>

#include "base/float_array.h"
#include "base/integers.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "samples/resampler.h"
#include "tagging/harmony/chord_merging.h"
#include "tagging/harmony/chords.h"
#include "tagging/mid_level.h"
#include "tagging/signal/signal_features.h"
#include "tagging/silence_gate.h"
#include "tagging/vocal_classifier.h"

/// Admits unscaled 32-bit integers, and keeps every sum from overflowing.
constexpr float MAX_SAMPLE_MAGNITUDE = 0x1p31F;
constexpr size_t BLOCK = 4096;
/// Blocks between thread synchronisations: enough to amortise the cost of starting the threads.
constexpr size_t BLOCKS_PER_BATCH = 64;

/// The minimum duration after the silence gate, for the extended features.
constexpr int MIN_TAGGED_SECONDS = 2;

/// The minimum chord duration in music without a pulse.
constexpr double DEFAULT_BEAT_SECONDS = 0.5;

constexpr VoxlimeFeatureSet VOCAL_FEATURE = VOXLIME_FEATURE(VOXLIME_VOCAL_INSTRUMENTAL);

struct VoxlimeExtractor {
    uint32_t rate;
    VoxlimeFeatureSet requested;
    VoxlimeFeatureSet required; ///< The requested features and their inputs.
    uint64_t sample_count;
    unsigned thread_count; ///< Of the last `voxlime_extractor_read`.
    bool finished;
    bool is_restart_pending; ///< The stages must be reset before they receive the next batch.
    SilenceGate *gate;
    Resampler *resampler;
    FloatArray *batch; ///< When set, it receives the resampled audio instead of the stages.
    Stft short_frames, long_frames;
    SignalFeatures *signal;
    VocalClassifier *vocal; ///< Null unless requested.
    Chords *chords;         ///< Null unless requested.
    MidLevel *mid_level;    ///< Null unless requested.
    VoxlimeChord *mapped_chords;
};

static bool needs_long_frames(const VoxlimeExtractor *extractor)
{
    return extractor->required & CHORD_RATE_FEATURES;
}

static void on_short_frame(void *user, const Frame *frame)
{
    VoxlimeExtractor *extractor = user;
    signal_features_add_short_frame(extractor->signal, frame);
}

static void on_long_frame(void *user, const Frame *frame)
{
    VoxlimeExtractor *extractor = user;
    signal_features_add_long_frame(extractor->signal, frame);
}

/// Independent units of work, in order of decreasing cost.
typedef enum {
    STAGE_SPECTRA,
    STAGE_LEVELS,
    STAGE_CHORDS,
    STAGE_CHORD_RATES,
    STAGE_ONSETS,
    STAGE_VOCAL,
    STAGE_COUNT
} Stage;

static void feed_stage(VoxlimeExtractor *extractor, Stage stage, const float *samples, size_t count)
{
    if (stage == STAGE_SPECTRA) {
        signal_features_feed_beats(extractor->signal, samples, count);
        stft_feed(&extractor->short_frames, samples, count);
    } else if (stage == STAGE_LEVELS) {
        signal_features_feed_levels(extractor->signal, samples, count);
    } else if (stage == STAGE_CHORDS && extractor->chords) {
        chords_feed(extractor->chords, samples, count);
    } else if (stage == STAGE_CHORD_RATES && needs_long_frames(extractor)) {
        stft_feed(&extractor->long_frames, samples, count);
    } else if (stage == STAGE_ONSETS) {
        signal_features_feed_onsets(extractor->signal, samples, count);
    } else if (stage == STAGE_VOCAL && extractor->vocal) {
        vocal_classifier_feed(extractor->vocal, samples, count);
    }
}

static void on_samples(void *user, const float *samples, size_t count)
{
    VoxlimeExtractor *extractor = user;
    if (extractor->batch)
        float_array_append(extractor->batch, samples, count);
    else
        for (Stage stage = 0; stage < STAGE_COUNT; ++stage)
            feed_stage(extractor, stage, samples, count);
}

static void on_gated_samples(void *user, const float *samples, size_t count)
{
    const VoxlimeExtractor *extractor = user;
    resampler_feed(extractor->resampler, samples, count);
}

static void reset_stages(VoxlimeExtractor *extractor)
{
    extractor->is_restart_pending = false;
    stft_reset(&extractor->short_frames);
    stft_reset(&extractor->long_frames);
    signal_features_reset(extractor->signal);
    if (extractor->vocal)
        vocal_classifier_reset(extractor->vocal);
    if (extractor->chords)
        chords_reset(extractor->chords);
}

static void on_gate_restart(void *user)
{
    VoxlimeExtractor *extractor = user;
    resampler_begin(extractor->resampler, 0);
    if (extractor->batch) {
        // Other threads are still running the stages on the previous batch.
        float_array_clear(extractor->batch);
        extractor->is_restart_pending = true;
    } else {
        reset_stages(extractor);
    }
}

static bool create_stages(VoxlimeExtractor *extractor, VoxlimeError *error)
{
    if (extractor->requested & (VOXLIME_HARMONIC_FEATURES | VOXLIME_CHORDS | VOXLIME_EXTENDED_FEATURES) &&
        !(extractor->chords = chords_new(error)))
        return false;
    if (extractor->requested & VOXLIME_MID_LEVEL_FEATURES && !(extractor->mid_level = mid_level_new(error)))
        return false;
    extractor->required =
        extractor->requested | (extractor->mid_level ? mid_level_get_required_features(extractor->mid_level) : 0);
    return (extractor->resampler = resampler_new(extractor->rate, FEATURE_RATE, on_samples, extractor, error)) &&
           (extractor->gate = silence_gate_new(extractor->rate, on_gated_samples, on_gate_restart, extractor, error)) &&
           stft_init(&extractor->short_frames, SHORT_FRAME, BLACKMAN_HARRIS, on_short_frame, extractor, error) &&
           stft_init(&extractor->long_frames, LONG_FRAME, BLACKMAN_HARRIS, on_long_frame, extractor, error) &&
           (!(extractor->requested & VOCAL_FEATURE) || (extractor->vocal = vocal_classifier_new(error))) &&
           (extractor->signal = signal_features_new(extractor->required, error));
}

VoxlimeExtractor *voxlime_extractor_new(uint32_t rate, VoxlimeFeatureSet requested, VoxlimeError *error)
{
    VoxlimeExtractor *extractor = nullptr;
    if (!ALLOCATE(extractor, 1, error))
        return nullptr;
    extractor->rate = rate;
    extractor->requested = requested;
    if (create_stages(extractor, error))
        return extractor;
    voxlime_extractor_free(extractor);
    return nullptr;
}

void voxlime_extractor_free(VoxlimeExtractor *extractor)
{
    if (!extractor)
        return;
    silence_gate_free(extractor->gate);
    free(extractor->mapped_chords);
    resampler_free(extractor->resampler);
    stft_release(&extractor->short_frames);
    stft_release(&extractor->long_frames);
    signal_features_free(extractor->signal);
    vocal_classifier_free(extractor->vocal);
    chords_free(extractor->chords);
    mid_level_free(extractor->mid_level);
    free(extractor);
}

void voxlime_extractor_reset(VoxlimeExtractor *extractor)
{
    extractor->sample_count = 0;
    extractor->thread_count = 0;
    extractor->finished = false;
    silence_gate_reset(extractor->gate);
    resampler_begin(extractor->resampler, 0);
    reset_stages(extractor);
}

static bool check_unfinished(const VoxlimeExtractor *extractor, VoxlimeError *error)
{
    return !extractor->finished ||
           voxlime_fail_with(error, VOXLIME_INVALID_ARGUMENT, "the extractor has finished and must be reset");
}

/// Replaces samples that are not finite or exceed MAX_SAMPLE_MAGNITUDE with 0.
VECTORISED static void sanitize_samples(const float *samples, size_t count, float *restrict sanitized)
{
    for (size_t i = 0; i < count; ++i)
        sanitized[i] = fabsf(samples[i]) <= MAX_SAMPLE_MAGNITUDE ? samples[i] : 0;
}

bool voxlime_extractor_feed(VoxlimeExtractor *extractor, const float *mono, size_t count, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(extractor, error) || (count && !VOXLIME_REQUIRE(mono, error)) ||
        !check_unfinished(extractor, error))
        return false;
    if (count > (uint64_t)VOXLIME_MAX_FEATURE_HOURS * 3600 * extractor->rate - extractor->sample_count)
        return voxlime_fail(error, "the audio is longer than the maximum of %d hours for one track",
                            VOXLIME_MAX_FEATURE_HOURS);
    extractor->sample_count += count;
    for (size_t done = 0; done < count; done += BLOCK) {
        float block[BLOCK];
        size_t size = MIN(count - done, BLOCK);
        sanitize_samples(mono + done, size, block);
        silence_gate_feed(extractor->gate, block, size);
    }
    return true;
}

typedef struct {
    VoxlimeExtractor *extractor;
    VoxlimeSource *source; ///< Null to drain the silence gate instead.
    void *user;
    VoxlimeError *error;
    bool ended, failed;
    FloatArray ready, next; ///< The stages process `ready` while `next` is filled.
} ReadContext;

static void read_blocks(ReadContext *context, size_t max_block_count)
{
    for (size_t i = 0; i < max_block_count && !context->ended; ++i) {
        if (!context->source) {
            context->ended = !silence_gate_drain(context->extractor->gate, BLOCK);
            continue;
        }
        float mono[BLOCK];
        const size_t count = context->source(context->user, mono, BLOCK);
        context->failed = !voxlime_extractor_feed(context->extractor, mono, count, context->error);
        context->ended = context->failed || count < BLOCK;
    }
}

static void run_job(void *user, unsigned index)
{
    ReadContext *context = user;
    if (index == 0)
        read_blocks(context, BLOCKS_PER_BATCH);
    else if (context->ready.count)
        feed_stage(context->extractor, index - 1, context->ready.values, context->ready.count);
}

static bool run_pipeline(VoxlimeExtractor *extractor, VoxlimeSource *source, void *user, VoxlimeError *error)
{
    ReadContext context = {.extractor = extractor, .source = source, .user = user, .error = error};
    if (extractor->thread_count < 2)
        read_blocks(&context, SIZE_MAX);
    extractor->batch = &context.next;
    while (!context.failed && (!context.ended || context.ready.count)) {
        run_in_parallel(run_job, &context, 1 + STAGE_COUNT, extractor->thread_count);
        if (extractor->is_restart_pending)
            reset_stages(extractor);
        context.failed = context.failed || !float_array_check(&context.next, error);
        const FloatArray used = context.ready;
        context.ready = context.next;
        context.next = used;
        float_array_clear(&context.next);
    }
    extractor->batch = nullptr;
    float_array_release(&context.ready);
    float_array_release(&context.next);
    return !context.failed;
}

bool voxlime_extractor_read(VoxlimeExtractor *extractor, VoxlimeSource *source, void *user, unsigned threads,
                            VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(extractor, error) || !VOXLIME_REQUIRE(source, error))
        return false;
    extractor->thread_count = threads;
    return run_pipeline(extractor, source, user, error);
}

/// Passes the rest of the input through the stages, after checking its duration.
static bool flush_input(VoxlimeExtractor *extractor, VoxlimeError *error)
{
    const uint64_t min_sample_count = (uint64_t)VOXLIME_MIN_FEATURE_SECONDS * extractor->rate;
    if (extractor->sample_count < min_sample_count)
        return voxlime_fail(error, "the audio is too short: its duration of %d ms is below the minimum of %d s",
                            (int)(1000 * extractor->sample_count / extractor->rate), VOXLIME_MIN_FEATURE_SECONDS);
    if (!run_pipeline(extractor, nullptr, nullptr, error) || !silence_gate_check(extractor->gate, error))
        return false;
    const uint64_t gated_count = silence_gate_get_output_count(extractor->gate);
    if (gated_count == 0)
        return voxlime_fail(error, "the audio is silent");
    if (extractor->requested & VOXLIME_EXTENDED_FEATURES &&
        gated_count < (uint64_t)MIN_TAGGED_SECONDS * extractor->rate)
        return voxlime_fail(
            error, "the audio is too short: without silence, its duration of %d ms is below the minimum of %d s",
            (int)(1000 * gated_count / extractor->rate), MIN_TAGGED_SECONDS);
    if (gated_count < min_sample_count)
        resampler_feed_silence(extractor->resampler, min_sample_count - gated_count);
    resampler_finish(extractor->resampler);
    stft_finish(&extractor->short_frames);
    if (needs_long_frames(extractor))
        stft_finish(&extractor->long_frames);
    return true;
}

static bool finish_chords(VoxlimeExtractor *extractor, VoxlimeTempo tempo, VoxlimeFeatures *features,
                          VoxlimeError *error)
{
    if (!chords_finish(extractor->chords, features, error))
        return false;
    free(extractor->mapped_chords);
    extractor->mapped_chords =
        silence_gate_map_chords(extractor->gate, features->chords, &features->chord_count, error);
    features->chords = extractor->mapped_chords;
    if (!features->chords)
        return false;
    const double beat_seconds = tempo.confidence > 0 ? 60.0 / tempo.bpm : DEFAULT_BEAT_SECONDS;
    features->chord_count = merge_short_chords(extractor->mapped_chords, features->chord_count, beat_seconds);
    return true;
}

bool voxlime_extractor_finish(VoxlimeExtractor *extractor, VoxlimeFeatures *features, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(extractor, error) || !VOXLIME_REQUIRE(features, error))
        return false;
    *features = (VoxlimeFeatures){};
    if (!check_unfinished(extractor, error))
        return false;
    extractor->finished = true;
    if (!flush_input(extractor, error) || !signal_features_finish(extractor->signal, features->values, error))
        return false;
    const VoxlimeTempo tempo = signal_features_estimate_tempo(extractor->signal);
    if ((extractor->chords && !finish_chords(extractor, tempo, features, error)) ||
        (extractor->mid_level && !mid_level_predict(extractor->mid_level, features->values, error)))
        return false;
    features->values[VOXLIME_VOCAL_INSTRUMENTAL] = extractor->vocal && vocal_classifier_finish(extractor->vocal);
    features->values[VOXLIME_LENGTH] = (double)extractor->sample_count / extractor->rate;
    features->values[VOXLIME_BPM] = tempo.bpm;
    if (!(extractor->requested & VOXLIME_EXTENDED_FEATURES))
        features->key = (VoxlimeKey){};
    else if (tempo.confidence > 0)
        features->tempo = tempo;
    for (int feature = 0; feature < VOXLIME_TOTAL_FEATURE_COUNT; ++feature)
        if (!(extractor->requested & VOXLIME_FEATURE_BIT(feature)))
            features->values[feature] = 0;
    return true;
}
