// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/event_publisher.h"

#include <string.h>

#include "plugin/engine/message_queue.h"

/// Records leave this much of the output_queue free, so that the replies that a client waits for still fit.
constexpr size_t RESERVED_BYTES = 64 << 10;

void publisher_release(EventPublisher *publisher)
{
    record_history_release(&publisher->history);
}

static bool enqueue_message(EventPublisher *publisher, Message message, size_t reserved_bytes)
{
    if (!publisher->has_client)
        return true;
    if (message.type != MESSAGE_SET)
        message.sequence = publisher->sequence++;
    return message_queue_push(&publisher->queues->output_queue, &message, reserved_bytes);
}

void publisher_observe_audio(EventPublisher *publisher, const Pass *pass, const float *mono, size_t count)
{
    const uint32_t rate = publisher->queues->rate;
    bool has_signal = pass->transport != TRANSPORT_STOPPED;
    for (size_t i = 0; i < count && !has_signal; ++i)
        has_signal = mono[i] != 0;
    if (has_signal)
        publisher->history_end_clock = pass->clock + (int64_t)count + (int64_t)(VOXLIME_SECONDS_AFTER * rate);
    publisher->is_history_enabled = pass->clock < publisher->history_end_clock;
    if (publisher->is_history_enabled)
        publisher->history_seconds += (double)count / rate;
}

void publisher_send_record(EventPublisher *publisher, const char *line, int64_t position, bool is_header)
{
    if (!publisher->has_client)
        return;
    enqueue_message(publisher, (Message){.type = MESSAGE_RECORD, .position = position, .text = line}, RESERVED_BYTES);
    if (publisher->is_history_enabled || is_header)
        record_history_add(&publisher->history, line, position, is_header, publisher->history_seconds);
}

void publisher_send_transient(EventPublisher *publisher, MessageType type, const char *line, int64_t position)
{
    enqueue_message(publisher, (Message){.type = type, .position = position, .text = line}, RESERVED_BYTES);
}

void publisher_replay_history(EventPublisher *publisher)
{
    for (const HistoryEntry *entry = publisher->history.oldest; entry; entry = entry->next)
        enqueue_message(publisher, (Message){.type = MESSAGE_HISTORY, .position = entry->position, .text = entry->line},
                        RESERVED_BYTES);
}

void publisher_send_parameter(EventPublisher *publisher, Parameter parameter, const char *text)
{
    enqueue_message(publisher, (Message){.type = MESSAGE_SET, .parameter = parameter, .text = text},
                    RESERVED_BYTES / 2);
}

void publisher_send_finished(EventPublisher *publisher)
{
    publisher_flush(publisher);
    enqueue_message(publisher, (Message){.type = MESSAGE_FINISHED}, 0);
    ++publisher->queues->answered_finishes;
}

Meters *publisher_edit_meters(EventPublisher *publisher)
{
    publisher->meters_changed = true;
    return &publisher->meters;
}

void publisher_set_meter(EventPublisher *publisher, uint32_t port, float value)
{
    publisher_edit_meters(publisher)->values[port] = port_clamp(port_get_info(publisher->ports, port), value);
}

void publisher_set_status(EventPublisher *publisher, StatusField field, const char *text)
{
    publisher->status_changed |= strcmp(publisher->status[field], text) != 0;
    snprintf(publisher->status[field], sizeof publisher->status[field], "%s", text);
}

void publisher_repeat_status(EventPublisher *publisher)
{
    publisher->status_changed = true;
}

static void update_error_status(EventPublisher *publisher)
{
    ErrorCode latest = ERROR_NONE;
    for (ErrorCode code = ERROR_NONE; code < ERROR_COUNT; ++code)
        if (publisher->error_order[code] > publisher->error_order[latest])
            latest = code;
    publisher_set_status(publisher, STATUS_ERROR, publisher->errors[latest]);
    publisher_edit_meters(publisher)->values[PORT_ERROR] = (float)latest;
}

void publisher_set_error(EventPublisher *publisher, ErrorCode code, const char *subject, const char *cause)
{
    snprintf(publisher->errors[code], sizeof publisher->errors[code], "%.250s%s%.255s", subject ? subject : "",
             subject ? ": " : "", cause);
    publisher->error_order[code] = ++publisher->error_count;
    update_error_status(publisher);
}

void publisher_clear_error(EventPublisher *publisher, ErrorCode code)
{
    if (publisher->error_order[code] == 0)
        return;
    publisher->error_order[code] = 0;
    update_error_status(publisher);
}

void publisher_flush(EventPublisher *publisher)
{
    if (publisher->status_changed && ring_get_write_space(&publisher->queues->output_queue) >= RESERVED_BYTES / 2) {
        Message status = {.type = MESSAGE_STATUS};
        for (size_t i = 0; i < STATUS_FIELD_COUNT; ++i)
            status.status[i] = publisher->status[i];
        publisher->status_changed = !enqueue_message(publisher, status, 0);
    }
    if (publisher->meters_changed)
        publisher->meters_changed =
            !ring_push(&publisher->queues->meters, &publisher->meters, sizeof publisher->meters);
}
