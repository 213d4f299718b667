// SPDX-License-Identifier: GPL-3.0-or-later
// Vocal-Instrumental: the voice detector's verdict on a few windows, spread evenly over a track of unknown length.
#pragma once

#include <voxlime.h>

typedef struct VocalClassifier VocalClassifier;

[[nodiscard]] VocalClassifier *vocal_classifier_new(VoxlimeError *error);
void vocal_classifier_free(VocalClassifier *classifier);
void vocal_classifier_reset(VocalClassifier *classifier);

/// Takes samples at FEATURE_RATE.
void vocal_classifier_feed(VocalClassifier *classifier, const float *samples, size_t count);
/// Whether enough of the windows that are not silent hold voice.
bool vocal_classifier_finish(VocalClassifier *classifier);
