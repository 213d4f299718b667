// SPDX-License-Identifier: GPL-3.0-or-later
// The analysis thread: takes audio and events from the queues, in order, and drives one plugin's analysis with them.
#pragma once

#include "plugin/engine/event_publisher.h"
#include "plugin/engine/monitor.h"
#include "plugin/engine/parameter_store.h"

typedef struct Worker Worker;

/// Feeds a display from the analysis thread. Each function may be null, and returns true if a redraw is needed.
typedef struct {
    void *user;
    bool (*push_record)(void *user, const VoxlimeRecord *record);
    bool (*push_gain)(void *user, float reduction_db, float depth_db, bool has_voice);
} DisplayCallbacks;

typedef struct {
    uint32_t rate;
    Worker *worker;
    EventPublisher *publisher;
    DisplayCallbacks display;
    Monitor *monitor;            ///< Only in the detector plugins.
    const struct Ducker *ducker; ///< Only in the ducker.
} AnalysisContext;

/// One plugin's analysis. All functions but `create` and `destroy` are called on the analysis thread.
typedef struct {
    const PortTable *ports;
    uint32_t parameter_count; ///< It has the first `parameter_count` values of Parameter.
    void *(*create)(AnalysisContext context);
    void (*destroy)(void *analysis);
    /// On failure, the previous value stays active.
    bool (*set_parameter)(void *analysis, Parameter parameter, const char *text, VoxlimeError *error);
    void (*set_controls)(void *analysis, const Controls *controls); ///< Optional.
    /// Optional. Receives MESSAGE_INSPECT, MESSAGE_AUDITION and MESSAGE_RESET_TOTALS.
    void (*handle_request)(void *analysis, MessageType type, int64_t position);
    void (*begin)(void *analysis, const Pass *pass);
    void (*feed)(void *analysis, const float *mono, size_t count);
    void (*finish)(void *analysis);
} AnalysisClass;

extern const AnalysisClass voice_analysis, tag_analysis, duck_analysis;

/// Creates the analysis, with `context.worker` and `context.publisher` filled in, and starts the thread.
Worker *worker_start(const AnalysisClass *analysis_class, AnalysisContext context, ThreadQueues *queues,
                     ParameterStore *parameters, bool has_client);
/// Joins the thread and frees the worker. With `drain`, the queued audio is analysed first, so that a log is complete.
void worker_stop(Worker *worker, bool drain);

/// Call before and during costly work. Returns true if it should be cancelled, because the plugin is being removed,
/// or because the host is live and results are more than `max_backlog_seconds` late.
bool worker_should_skip(Worker *worker, double max_backlog_seconds);
