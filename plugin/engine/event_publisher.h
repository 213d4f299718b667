// SPDX-License-Identifier: GPL-3.0-or-later
// Queues records, status and meter values from the analysis thread to the audio thread. Never blocks.
#pragma once

#include "plugin/engine/record_history.h"
#include "plugin/engine/thread_queues.h"

/// Starts as all zeros, except for the first three fields.
typedef struct {
    ThreadQueues *queues;
    const PortTable *ports;
    bool has_client; ///< False if the host cannot receive messages.
    /// False during digital silence on a stopped transport, so that what was played last can still be inspected.
    bool is_history_enabled;
    // Private:
    Meters meters;
    bool meters_changed, status_changed;
    int64_t sequence;
    RecordHistory history;
    double history_seconds;
    int64_t history_end_clock;
    char status[STATUS_FIELD_COUNT][PARAMETER_CAPACITY];
    char errors[ERROR_COUNT][512];
    uint64_t error_order[ERROR_COUNT], error_count;
} EventPublisher;

void publisher_release(EventPublisher *publisher);

/// Call with the audio at `pass->clock` before sending its records.
void publisher_observe_audio(EventPublisher *publisher, const Pass *pass, const float *mono, size_t count);
void publisher_send_record(EventPublisher *publisher, const char *line, int64_t position, bool is_header);
/// Sends a MESSAGE_PREVIEW or a MESSAGE_MOMENT, which the history does not keep.
void publisher_send_transient(EventPublisher *publisher, MessageType type, const char *line, int64_t position);
void publisher_replay_history(EventPublisher *publisher);
void publisher_send_parameter(EventPublisher *publisher, Parameter parameter, const char *text);
void publisher_send_finished(EventPublisher *publisher);

/// Returns the meters, and marks them as changed.
Meters *publisher_edit_meters(EventPublisher *publisher);
/// Clamps `value` to the port's range.
void publisher_set_meter(EventPublisher *publisher, uint32_t port, float value);
void publisher_set_status(EventPublisher *publisher, StatusField field, const char *text);
void publisher_repeat_status(EventPublisher *publisher);

/// Each type of error stays until it is cleared. The latest is shown, as "subject: cause"; `subject` may be null.
void publisher_set_error(EventPublisher *publisher, ErrorCode code, const char *subject, const char *cause);
void publisher_clear_error(EventPublisher *publisher, ErrorCode code);

/// Sends the status and the meters, if they have changed.
void publisher_flush(EventPublisher *publisher);
