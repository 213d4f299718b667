// SPDX-License-Identifier: GPL-3.0-or-later
// Converts an analyser's results into trigger events for the audio thread. Their clocks depend on the samples alone.
#pragma once

#include "plugin/engine/thread_queues.h"

/// The clock by which an aligned event is due trails its own by this much, including time for the analysis.
#define ALIGNED_TRIGGER_DELAY_SECONDS 1.5

/// Starts as all zeros, except for the first three fields.
typedef struct {
    ThreadQueues *queues;
    float threshold;
    uint32_t hold_decisions; ///< With live timing, the decisions without voice that do not yet end a region.
    // Private:
    Pass pass;
    int64_t position; ///< Of the next sample.
    int64_t step_end;
    TriggerEvent state;
    uint32_t decisions_without_early_voice, decisions_without_voice;
    bool is_finishing;
} TriggerSource;

// These take the roles of the voxlime_analyser_ functions of the same names.
void trigger_source_begin(TriggerSource *source, VoxlimeAnalyser *analyser, const Pass *pass);
bool trigger_source_feed(TriggerSource *source, VoxlimeAnalyser *analyser, const float *mono, size_t count,
                         VoxlimeError *error);
bool trigger_source_finish(TriggerSource *source, VoxlimeAnalyser *analyser, VoxlimeError *error);

// Call these from the analyser's listener.
void trigger_source_observe_decision(TriggerSource *source, const VoxlimeRecord *decision);
void trigger_source_observe_early(TriggerSource *source, float voice_early);

/// Converts a timeline position within the current pass.
int64_t trigger_source_get_clock(const TriggerSource *source, int64_t position);
