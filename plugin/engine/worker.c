// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/worker.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "plugin/engine/system.h"

constexpr double POLL_INTERVAL_SECONDS = 0.04; // A wake-up costs more than a short block of audio does.
constexpr double MIN_TRIGGER_POLL_SECONDS = 0.005;
constexpr double MAX_TRIGGER_POLL_SECONDS = 0.08;
constexpr double IDLE_TIMEOUT_SECONDS = 2;
constexpr double MAX_BACKLOG_SECONDS_FOR_CONTROLS = 0.25;
constexpr double DRAIN_GRACE_SECONDS = 0.25;

constexpr size_t CHUNK_FRAMES = 8192;
constexpr size_t STACK_BYTES = 4 << 20;

typedef enum { PHASE_RUNNING, PHASE_DRAINING, PHASE_CANCELLING } Phase;

struct Worker {
    const AnalysisClass *analysis_class;
    void *analysis;
    ThreadQueues *queues;
    ParameterStore *parameters;
    pthread_t thread;
    _Atomic Phase phase;
    double stop_time; ///< Written before `phase`.

    Pass remainder; ///< The part of the current pass that has not been fed.
    bool is_in_pass;
    double last_idle_time, last_feed_time;
    Controls controls;
    bool has_pending_controls;
    ParameterTexts active_parameters;
    EventPublisher publisher;
    VoxlimeDownmixer downmixer;
    float interleaved[CHUNK_FRAMES * MAX_PLUGIN_CHANNELS], mono[CHUNK_FRAMES];
};

bool worker_should_skip(Worker *worker, double max_backlog_seconds)
{
    ThreadQueues *queues = worker->queues;
    ++queues->heartbeat;
    const Phase phase = worker->phase;
    const double backlog = queues_get_backlog_seconds(queues);
    if (phase == PHASE_CANCELLING)
        return true;
    // A host that is really offline waits long before the queue is this full.
    if (queues_count_analysed_frames(queues) <= queues->offline_until && queues->offline_until > 0 &&
        backlog < AUDIO_QUEUE_SECONDS - 1)
        return false;
    if (phase == PHASE_DRAINING)
        return get_monotonic_seconds() - worker->stop_time > DRAIN_GRACE_SECONDS;
    return backlog > max_backlog_seconds && get_monotonic_seconds() - worker->last_idle_time > max_backlog_seconds;
}

static void begin_pass(Worker *worker)
{
    EventPublisher *publisher = &worker->publisher;
    Pass *pass = &worker->remainder;
    publisher_clear_error(publisher, ERROR_ANALYSIS);
    if (pass->after_loss)
        publisher_set_error(publisher, ERROR_OVERRUN, nullptr, "Audio arrived faster than it could be analysed");
    else if (pass->transport != TRANSPORT_STOPPED) // The error must outlast the render that caused it.
        publisher_clear_error(publisher, ERROR_OVERRUN);
    publisher_edit_meters(publisher)->pass_clock = pass->clock;
    voxlime_downmixer_begin(&worker->downmixer, worker->queues->rate, pass->position);
    worker->analysis_class->begin(worker->analysis, pass);
    pass->after_jump = pass->after_loss = false;
    worker->is_in_pass = true;
}

static void end_pass(Worker *worker)
{
    if (worker->is_in_pass)
        worker->analysis_class->finish(worker->analysis);
    worker->is_in_pass = false;
}

static void apply_controls(Worker *worker)
{
    if (worker->has_pending_controls && worker->analysis_class->set_controls)
        worker->analysis_class->set_controls(worker->analysis, &worker->controls);
    worker->has_pending_controls = false;
}

/// A null `text` stands for one that was too long.
static bool set_parameter(Worker *worker, Parameter parameter, const char *text)
{
    static const ErrorCode codes[PARAMETER_COUNT] = {ERROR_MODEL, ERROR_LOG, ERROR_SETTINGS, ERROR_SETTINGS};
    if (parameter >= worker->analysis_class->parameter_count)
        return false;
    VoxlimeError error = {.message = "The parameter exceeds the maximum length of 4095 bytes"};
    if (parameter != PARAMETER_LABEL) // It shares its error code with the grid.
        publisher_clear_error(&worker->publisher, codes[parameter]);
    const bool accepted = text && worker->analysis_class->set_parameter(worker->analysis, parameter, text, &error);
    if (accepted)
        snprintf(worker->active_parameters.texts[parameter], PARAMETER_CAPACITY, "%s", text);
    else
        publisher_set_error(&worker->publisher, codes[parameter], text, error.message);
    publisher_send_parameter(&worker->publisher, parameter, worker->active_parameters.texts[parameter]);
    return accepted;
}

static void apply_restored_state(Worker *worker)
{
    ParameterTexts restored;
    if (!parameter_store_take_restored(worker->parameters, &restored))
        return;
    apply_controls(worker);
    // The old grid is cleared first, since the new model might not support it.
    if (*worker->active_parameters.texts[PARAMETER_GRID])
        set_parameter(worker, PARAMETER_GRID, "");
    for (Parameter parameter = 0; parameter < PARAMETER_COUNT; ++parameter)
        set_parameter(worker, parameter, restored.texts[parameter]);
}

static void handle_message(Worker *worker, const Event *event, const char *text)
{
    EventPublisher *publisher = &worker->publisher;
    switch (event->message.type) {
    case MESSAGE_SET:
        if (set_parameter(worker, event->message.parameter, event->message.is_too_long ? nullptr : text))
            parameter_store_set(worker->parameters, event->message.parameter, text);
        --worker->queues->pending_sets;
        break;
    case MESSAGE_GET:
        for (Parameter parameter = 0; parameter < worker->analysis_class->parameter_count; ++parameter)
            publisher_send_parameter(publisher, parameter, worker->active_parameters.texts[parameter]);
        publisher_repeat_status(publisher);
        break;
    case MESSAGE_GET_HISTORY:
        publisher_replay_history(publisher);
        publisher_repeat_status(publisher);
        break;
    case MESSAGE_FINISH:
        end_pass(worker);
        publisher_send_finished(publisher);
        break;
    default:
        if (worker->analysis_class->handle_request)
            worker->analysis_class->handle_request(worker->analysis, event->message.type, event->message.position);
    }
}

static void handle_controls(Worker *worker, const Controls *controls)
{
    worker->controls = *controls;
    worker->has_pending_controls = true;
    if (controls->values[PORT_ENABLE] == 0) {
        Meters *meters = publisher_edit_meters(&worker->publisher);
        port_table_clear_results(worker->publisher.ports, meters->values);
        meters->has_result = false;
    }
}

static void handle_event(Worker *worker, const Event *event)
{
    char text[PARAMETER_CAPACITY];
    ring_skip(&worker->queues->events, sizeof *event);
    ring_pop(&worker->queues->events, text, event->text_size);
    text[event->text_size] = '\0';
    if (event->type == EVENT_CONTROLS) {
        handle_controls(worker, &event->controls);
        return;
    }
    apply_controls(worker);
    if (event->type == EVENT_MESSAGE) {
        handle_message(worker, event, text);
        return;
    }
    end_pass(worker);
    if (event->type == EVENT_BEGIN) {
        worker->remainder = event->pass;
        worker->queues->trigger_valid_until = event->pass.clock;
    }
}

static void feed_chunk(Worker *worker, uint64_t available_frames)
{
    ThreadQueues *queues = worker->queues;
    const size_t count = MIN(available_frames, MIN(queues->rate / 8, CHUNK_FRAMES));
    const size_t size = count * queues->channel_count * sizeof(float);
    // A control that is being dragged would otherwise rebuild the plan at each step, and increase the backlog.
    if (worker->has_pending_controls && !worker_should_skip(worker, MAX_BACKLOG_SECONDS_FOR_CONTROLS))
        apply_controls(worker);
    if (!worker->is_in_pass)
        begin_pass(worker);
    ring_peek(&queues->audio, worker->interleaved, size);
    voxlime_downmixer_process(&worker->downmixer, (const float *[]){worker->interleaved, worker->interleaved + 1},
                              queues->channel_count, queues->channel_count, count, worker->mono);
    publisher_observe_audio(&worker->publisher, &worker->remainder, worker->mono, count);
    worker->analysis_class->feed(worker->analysis, worker->mono, count);
    publisher_flush(&worker->publisher);
    ring_skip(&queues->audio, size);
    worker->remainder.position += llround((double)count * worker->remainder.speed);
    worker->remainder.clock += (int64_t)count;
    worker->last_feed_time = get_monotonic_seconds();
}

/// Returns false if there is no audio and no event.
static bool process_next_item(Worker *worker)
{
    ThreadQueues *queues = worker->queues;
    // In this order: an event is always queued before the audio that follows it, and a state before either.
    uint64_t end_frame = queues->released_frames;
    Event event;
    const bool has_event = ring_peek(&queues->events, &event, sizeof event);
    if (has_event)
        end_frame = event.frame_index;
    const uint64_t available_frames = end_frame - queues_count_analysed_frames(queues);
    apply_restored_state(worker);
    if (available_frames > 0) {
        feed_chunk(worker, available_frames);
    } else if (has_event) {
        handle_event(worker, &event);
        publisher_flush(&worker->publisher);
        ++queues->handled_events;
    }
    return available_frames > 0 || has_event;
}

/// With a live trigger, the thread sleeps until the next result is due, and then polls rapidly.
static double get_poll_interval(const Worker *worker, double idle_seconds)
{
    const Pass *pass = &worker->remainder;
    const double due = (double)(worker->queues->trigger_valid_until - pass->clock) / worker->queues->rate;
    if (!worker->is_in_pass || !pass->has_trigger || pass->timing != TIMING_LIVE || due < -VOXLIME_DECISION_SECONDS ||
        idle_seconds > 2 * VOXLIME_DECISION_SECONDS)
        return POLL_INTERVAL_SECONDS;
    return MIN(MAX(due, MIN_TRIGGER_POLL_SECONDS), MAX_TRIGGER_POLL_SECONDS);
}

static void wait_for_work(Worker *worker)
{
    apply_controls(worker);
    const double idle_seconds = get_monotonic_seconds() - worker->last_feed_time;
    if (!worker->remainder.survives_stall && idle_seconds > IDLE_TIMEOUT_SECONDS)
        end_pass(worker);
    publisher_flush(&worker->publisher);
    semaphore_wait(&worker->queues->work, get_poll_interval(worker, idle_seconds));
    worker->last_idle_time = get_monotonic_seconds();
}

static void *run_worker_thread(void *argument)
{
    Worker *worker = argument;
    ThreadQueues *queues = worker->queues;
    set_float_mode(get_float_mode() | FLUSH_TO_ZERO);
    worker->last_idle_time = get_monotonic_seconds();
    for (Phase phase; (phase = worker->phase) != PHASE_CANCELLING;) {
        if (process_next_item(worker)) {
            ++queues->heartbeat;
            if (atomic_exchange(&queues->is_host_waiting, false))
                sem_post(&queues->progress);
        } else if (phase == PHASE_DRAINING) {
            end_pass(worker);
            break;
        } else {
            wait_for_work(worker);
        }
    }
    return nullptr;
}

/// The thread must not inherit the priority of whichever thread creates the plugin, nor take the host's signals.
static bool start_thread(Worker *worker)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
    pthread_attr_setschedpolicy(&attributes, SCHED_OTHER);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    // A process that runs under SCHED_IDLE may not leave it.
    const bool started = pthread_create(&worker->thread, &attributes, run_worker_thread, worker) == 0 ||
                         (pthread_attr_setinheritsched(&attributes, PTHREAD_INHERIT_SCHED) == 0 &&
                          pthread_create(&worker->thread, &attributes, run_worker_thread, worker) == 0);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    pthread_attr_destroy(&attributes);
    if (started)
        pthread_setname_np(worker->thread, "voxlime");
    return started;
}

static void worker_free(Worker *worker)
{
    if (worker->analysis)
        worker->analysis_class->destroy(worker->analysis);
    publisher_release(&worker->publisher);
    free(worker);
}

Worker *worker_start(const AnalysisClass *analysis_class, AnalysisContext context, ThreadQueues *queues,
                     ParameterStore *parameters, bool has_client)
{
    Worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return nullptr;
    worker->analysis_class = analysis_class;
    worker->queues = worker->publisher.queues = queues;
    worker->publisher.ports = analysis_class->ports;
    worker->publisher.has_client = has_client;
    worker->parameters = parameters;
    context.worker = worker;
    context.publisher = &worker->publisher;
    worker->analysis = analysis_class->create(context);
    if (worker->analysis && start_thread(worker))
        return worker;
    worker_free(worker);
    return nullptr;
}

void worker_stop(Worker *worker, bool drain)
{
    if (!worker)
        return;
    worker->stop_time = get_monotonic_seconds();
    worker->phase = drain ? PHASE_DRAINING : PHASE_CANCELLING;
    sem_post(&worker->queues->work);
    pthread_join(worker->thread, nullptr);
    worker_free(worker);
}
