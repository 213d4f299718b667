// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/analysis/track.h"

#include "host/analysis/chunks.h"

/// Decodes once for both the extractor and the detector.
typedef struct {
    Audio *audio;
    VoxlimeAnalyser *analyser; ///< Null unless the voice share is requested.
    VoxlimeRegions regions;
    VoxlimeError error; ///< The detector's first failure.
} TrackReader;

static size_t read_mono(void *user, float *mono, size_t count)
{
    TrackReader *reader = user;
    count = audio_read_mono(reader->audio, mono, count);
    advance_audio_progress(reader->audio, count);
    if (reader->analyser && reader->error.status == VOXLIME_OK)
        (void)voxlime_analyser_feed(reader->analyser, mono, count, &reader->error);
    return count;
}

static void on_record(void *user, const VoxlimeRecord *record)
{
    TrackReader *reader = user;
    if (reader->error.status == VOXLIME_OK)
        (void)voxlime_regions_add(&reader->regions, record, &reader->error);
}

static VoxlimeExtractor *read_features(TrackReader *reader, unsigned threads, VoxlimeFeatureSet requested,
                                       VoxlimeFeatures *features, VoxlimeError *error)
{
    const AudioInfo *info = audio_info(reader->audio);
    const double hours = (double)info->frames / info->rate / 3600;
    if (info->is_length_declared && hours > VOXLIME_MAX_FEATURE_HOURS) {
        voxlime_fail(error, "declared duration of %.1f hours exceeds the limit of %d hours", hours,
                     VOXLIME_MAX_FEATURE_HOURS);
        return nullptr;
    }
    VoxlimeExtractor *extractor = voxlime_extractor_new(info->rate, requested, error);
    if (extractor && voxlime_extractor_read(extractor, read_mono, reader, threads, error) &&
        voxlime_extractor_finish(extractor, features, error))
        return extractor;
    voxlime_extractor_free(extractor);
    return nullptr;
}

static bool read_tags(TrackReader *reader, unsigned threads, const VoxlimeTagger *tagger, VoxlimeTags *tags,
                      VoxlimeError *error)
{
    VoxlimeFeatures features;
    const VoxlimeFeatureSet requested = voxlime_tagger_needs(tagger) | VOXLIME_FEATURE(VOXLIME_LENGTH);
    VoxlimeExtractor *extractor = read_features(reader, threads, requested, &features, error);
    const bool tagged = extractor && voxlime_tag_features(tagger, &features, tags, error);
    voxlime_extractor_free(extractor);
    if (tagged)
        tags->end = features.values[VOXLIME_LENGTH];
    return tagged;
}

VoxlimeExtractor *extract_features(Audio *audio, unsigned threads, VoxlimeFeatureSet requested,
                                   VoxlimeFeatures *features, VoxlimeError *error)
{
    return read_features(&(TrackReader){.audio = audio}, threads, requested, features, error);
}

bool tag_track(Audio *audio, unsigned threads, const VoxlimeTagger *tagger, VoxlimeTags *tags, VoxlimeError *error)
{
    return read_tags(&(TrackReader){.audio = audio}, threads, tagger, tags, error);
}

bool tag_track_with_voice_share(Audio *audio, unsigned threads, const VoxlimeTagger *tagger,
                                const VoxlimeModel *detector, VoxlimeTags *tags, double *voice_share,
                                VoxlimeError *error)
{
    VoxlimeSettings settings = voxlime_default_settings();
    settings.explain_every = 0;
    TrackReader reader = {.audio = audio};
    reader.analyser = voxlime_analyser_new(audio_info(audio)->rate, detector, &settings,
                                           (VoxlimeListener){.user = &reader, .record = on_record}, error);
    if (!reader.analyser)
        return false;
    voxlime_analyser_begin(reader.analyser, 0);
    bool tagged = read_tags(&reader, threads, tagger, tags, error) && voxlime_analyser_finish(reader.analyser, error);
    if (tagged && reader.error.status != VOXLIME_OK)
        tagged = voxlime_fail_with(error, reader.error.status, "%s", reader.error.message);
    if (tagged)
        *voice_share = voxlime_regions_summarize(&reader.regions).voice_seconds / tags->end;
    voxlime_regions_release(&reader.regions);
    voxlime_analyser_free(reader.analyser);
    return tagged;
}
