// SPDX-License-Identifier: GPL-3.0-or-later
// An analyser with its model and its trigger source. Reports failures through the publisher.
#pragma once

#include "plugin/engine/event_publisher.h"
#include "plugin/engine/trigger_source.h"

typedef struct {
    EventPublisher *publisher;
    VoxlimeListener listener;
    VoxlimeModel *model;
    VoxlimeSettings settings;
    VoxlimeAnalyser *analyser; ///< Null until detector_configure() has succeeded.
    TriggerSource trigger;
    bool is_in_pass;
} Detector;

/// `hold_decisions` is that of TriggerSource.
void detector_init(Detector *detector, EventPublisher *publisher, VoxlimeListener listener, uint32_t hold_decisions);
void detector_release(Detector *detector);

/// Activates `model` and `settings`, or changes nothing. Takes ownership of `model`, which may be the active one or
/// null.
bool detector_configure(Detector *detector, VoxlimeModel *model, const VoxlimeSettings *settings, VoxlimeError *error);

// Without an analyser, these do nothing.
void detector_begin(Detector *detector, const Pass *pass);
void detector_feed(Detector *detector, const float *mono, size_t count);
void detector_finish(Detector *detector);
