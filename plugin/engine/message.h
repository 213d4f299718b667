// SPDX-License-Identifier: GPL-3.0-or-later
// The typed events that the engine exchanges with its host. plugin/lv2/protocol.h converts them to and from atoms.
#pragma once

#include <stdint.h>

/// The maximum size of a parameter's text, including its terminator.
constexpr uint32_t PARAMETER_CAPACITY = 4096;

/// Each is a text. An empty one selects the default: the built-in model, the default directory, the grid of `kind`,
/// no label in log file names.
typedef enum { PARAMETER_MODEL, PARAMETER_LOG_DIRECTORY, PARAMETER_GRID, PARAMETER_LABEL, PARAMETER_COUNT } Parameter;

typedef enum {
    MESSAGE_UNKNOWN,
    // From the plugin:
    MESSAGE_RECORD,   ///< A new record: `position` and `text`.
    MESSAGE_HISTORY,  ///< An earlier one, likewise. A replay starts with a header, and no new record interrupts it.
    MESSAGE_PREVIEW,  ///< While live, a mel record a second before it comes as MESSAGE_RECORD; likewise.
    MESSAGE_MOMENT,   ///< Answers MESSAGE_INSPECT: its `position`, and an explanation record, or "" without the audio.
    MESSAGE_STATUS,   ///< Sent when `status` changes, and in reply to MESSAGE_GET and MESSAGE_GET_HISTORY.
    MESSAGE_FINISHED, ///< Answers MESSAGE_FINISH, after all results of the audio and messages before it.
    // In both directions:
    MESSAGE_SET, ///< Sets `parameter` to `text`. The plugin replies with the active value.
    // To the plugin:
    MESSAGE_GET,          ///< Requests the parameters and the status.
    MESSAGE_GET_HISTORY,  ///< Requests the last 30 seconds of records and the status.
    MESSAGE_FINISH,       ///< Ends the pass. While freewheeling, call run() with no frames until MESSAGE_FINISHED.
    MESSAGE_POSITION,     ///< The host's transport: `position`, `speed` and `time_scale`.
    MESSAGE_INSPECT,      ///< Explains the decision at `position` again, with the current settings.
    MESSAGE_AUDITION,     ///< Plays the window at `position` once, unless the transport is rolling.
    MESSAGE_RESET_TOTALS, ///< Resets the ports `voice_share`, `region_count` and `first_voice`.
    MESSAGE_TYPE_COUNT,
} MessageType;

typedef enum {
    STATUS_LOG_FILE,      ///< The log being written, or the last one; empty before the first.
    STATUS_LOG_DIRECTORY, ///< The directory of the next log.
    STATUS_MODEL_NAME,
    STATUS_ERROR, ///< One line with the cause; empty without an error.
    STATUS_FIELD_COUNT,
} StatusField;

typedef struct {
    MessageType type;
    int64_t sequence;             ///< Counts the plugin's messages, other than MESSAGE_SET, from 0: a gap means a loss.
    int64_t position;             ///< In samples of the timeline.
    bool has_position, has_speed; ///< A host may omit either from a MESSAGE_POSITION. Ignored when writing.
    float speed;
    float time_scale; ///< Ardour's varispeed ratio. 0 from other hosts, which do not send it.
    Parameter parameter;
    const char *text; ///< A record's line of JSON without the newline, or a parameter's value.
    const char *status[STATUS_FIELD_COUNT];
} Message;
