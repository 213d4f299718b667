// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "host/input/audio.h"

/// Decodes all of `audio` and fills `features`. The caller frees the returned extractor, which owns the chords.
[[nodiscard]] VoxlimeExtractor *extract_features(Audio *audio, unsigned threads, VoxlimeFeatureSet requested,
                                                 VoxlimeFeatures *features, VoxlimeError *error);

/// Decodes all of `audio` and fills `tags`.
[[nodiscard]] bool tag_track(Audio *audio, unsigned threads, const VoxlimeTagger *tagger, VoxlimeTags *tags,
                             VoxlimeError *error);

/// The same, and sets `voice_share` to the share of the duration in which `detector` finds voice.
[[nodiscard]] bool tag_track_with_voice_share(Audio *audio, unsigned threads, const VoxlimeTagger *tagger,
                                              const VoxlimeModel *detector, VoxlimeTags *tags, double *voice_share,
                                              VoxlimeError *error);
