// SPDX-License-Identifier: GPL-3.0-or-later
// Divides the input into passes and queues it for the analysis thread. While the host is live, nothing here
// allocates, locks or waits.
#pragma once

#include "plugin/engine/offline_detector.h"
#include "plugin/engine/thread_queues.h"

typedef struct {
    bool is_enabled, is_freewheeling, is_logging, has_trigger;
    Timing timing;
    uint32_t latency;
    /// The lead over the clock, in seconds, at which the host counts as offline; 0 if it need not be detected.
    double offline_lead;
} ProducerMode;

/// Starts as all zeros, except for the first two fields.
typedef struct {
    ThreadQueues *queues;
    double timeout_seconds; ///< Ends a wait in which the analysis makes no progress. Six times this when freewheeling.
    int64_t clock;
    int64_t loss_clock; ///< Of the end of the latest audio that did not fit in the queue.
    Timeline timeline;
    // Private:
    ProducerMode mode;
    Controls controls;
    TimelineBlock block;
    OfflineDetector offline_detector;
    bool has_sent_controls, is_in_pass, has_jumped, has_lost_audio, is_withholding, timed_out;
    uint64_t event_count, finish_count, heartbeat_at_timeout;
} AudioProducer;

void producer_activate(AudioProducer *producer);
void producer_end_pass(AudioProducer *producer);
bool producer_is_offline(const AudioProducer *producer);

// For each block: producer_begin_block(), its messages and slices in order of time, and producer_end_block().
void producer_begin_block(AudioProducer *producer, const Controls *controls, ProducerMode mode, uint32_t frame_count);
void producer_handle_message(AudioProducer *producer, const Message *message);
void producer_enqueue_slice(AudioProducer *producer, const Slice *slice);
void producer_end_block(AudioProducer *producer);

/// If the host is offline, waits until every TriggerEvent before `clock` is queued.
void producer_wait_for_triggers(AudioProducer *producer, int64_t clock);
