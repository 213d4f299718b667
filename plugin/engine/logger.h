// SPDX-License-Identifier: GPL-3.0-or-later
// The Write log switch: selects the passes and records that are logged, and reports write errors.
#pragma once

#include "plugin/engine/event_publisher.h"
#include "plugin/engine/log_files.h"

typedef enum { LOG_NONE, LOG_PENDING, LOG_OPEN } LogState;

typedef struct {
    EventPublisher *publisher;
    uint32_t rate;
    char default_directory[PARAMETER_CAPACITY], directory[PARAMETER_CAPACITY], label[PARAMETER_CAPACITY];
    bool is_enabled, has_transport_rolled;
    /// The timeline range that has been logged since the transport last started.
    int64_t logged_start, logged_end;

    LogState state;
    Pass pass;
    bool has_signal, is_repetition;
    int64_t end_position, audible_end_position;
    uint64_t frame_count; ///< Of the pass; on a stopped transport, since the signal began.
    char *pending_text;   ///< The lines of a pass that has no file yet.
    size_t pending_size;
    LogFiles files;
    VoxlimeRegions regions;
} Logger;

void logger_init(Logger *logger, EventPublisher *publisher, uint32_t rate);
void logger_release(Logger *logger);

// These apply from the next log. An empty directory selects the default one.
bool logger_set_directory(Logger *logger, const char *directory, VoxlimeError *error);
void logger_set_label(Logger *logger, const char *label);
void logger_set_enabled(Logger *logger, bool is_enabled);

void logger_begin_pass(Logger *logger, const Pass *pass);
/// Call with the audio before adding its records.
void logger_observe_audio(Logger *logger, const float *mono, size_t count);
/// `line` is the record's JSON, or null if formatting failed.
void logger_add_record(Logger *logger, const VoxlimeRecord *record, const char *line);
void logger_end_pass(Logger *logger);
