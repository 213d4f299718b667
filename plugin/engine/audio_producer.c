// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/audio_producer.h"

#include <string.h>

#include "plugin/engine/monitor.h"
#include "plugin/engine/system.h"

/// From this lead on the host may be rendering, so no explanation is skipped.
constexpr double POSSIBLE_RENDER_LEAD_SECONDS = 0.25;
/// The maximum backlog of an offline host: what Listen's latency allows.
constexpr double MAX_OFFLINE_BACKLOG_SECONDS = ANALYSIS_LATENCY_BUDGET_SECONDS;
constexpr unsigned TIMEOUT_TICKS = 100;
constexpr unsigned FREEWHEEL_TIMEOUT_TICKS = 600;

bool producer_is_offline(const AudioProducer *producer)
{
    return producer->mode.is_freewheeling || producer->timeline.is_bounce || producer->offline_detector.offline;
}

/// After a timeout, returns at once until the analysis makes progress again.
static void wait_until(AudioProducer *producer, bool (*condition)(const AudioProducer *))
{
    ThreadQueues *queues = producer->queues;
    if (condition(producer) || (producer->timed_out && queues->heartbeat == producer->heartbeat_at_timeout))
        return;
    const double start = get_monotonic_seconds();
    const unsigned max_idle_ticks = producer->mode.is_freewheeling ? FREEWHEEL_TIMEOUT_TICKS : TIMEOUT_TICKS;
    uint64_t heartbeat = queues->heartbeat;
    unsigned idle_ticks = 0;
    sem_post(&queues->work);
    for (queues->is_host_waiting = true; !condition(producer) && idle_ticks < max_idle_ticks;
         queues->is_host_waiting = true) {
        idle_ticks += !semaphore_wait(&queues->progress, producer->timeout_seconds / TIMEOUT_TICKS);
        if (heartbeat != queues->heartbeat)
            idle_ticks = 0;
        heartbeat = queues->heartbeat;
    }
    queues->is_host_waiting = false;
    producer->timed_out = !condition(producer);
    producer->heartbeat_at_timeout = heartbeat;
    offline_detector_exclude_wait_time(&producer->offline_detector, get_monotonic_seconds() - start);
}

static bool is_backlog_low(const AudioProducer *producer)
{
    return queues_get_backlog_seconds(producer->queues) <= MAX_OFFLINE_BACKLOG_SECONDS / 4;
}

static bool are_events_handled(const AudioProducer *producer)
{
    return producer->queues->handled_events == producer->event_count;
}

static bool is_analysis_idle(const AudioProducer *producer)
{
    return are_events_handled(producer) && queues_get_backlog_seconds(producer->queues) == 0;
}

static bool has_event_space(const AudioProducer *producer)
{
    return ring_get_write_space(&producer->queues->events) >= producer->queues->events.capacity / 4;
}

static bool are_finishes_answered(const AudioProducer *producer)
{
    return producer->queues->answered_finishes == producer->finish_count;
}

static void release_audio(AudioProducer *producer)
{
    producer->queues->released_frames = queues_count_written_frames(producer->queues);
}

static bool push_event(AudioProducer *producer, Event *event, const char *text)
{
    event->frame_index = producer->queues->released_frames;
    const bool pushed = ring_push_pair(&producer->queues->events, event, sizeof *event, text, event->text_size);
    producer->event_count += pushed;
    return pushed;
}

static bool enqueue_event(AudioProducer *producer, Event event, const char *text)
{
    if (producer_is_offline(producer))
        wait_until(producer, has_event_space);
    return push_event(producer, &event, text);
}

void producer_end_pass(AudioProducer *producer)
{
    release_audio(producer);
    // If this does not fit, the next pass ends this one. It must not wait: a host may deactivate at any time.
    if (producer->is_in_pass)
        push_event(producer, &(Event){.type = EVENT_END}, nullptr);
    producer->is_in_pass = producer->has_jumped = false;
}

/// Begins a pass at the first frame that is not released.
static bool begin_pass(AudioProducer *producer)
{
    ThreadQueues *queues = producer->queues;
    // Without this margin, a host that outruns the analysis would get a new pass for every block.
    if (producer->has_lost_audio && !producer_is_offline(producer) &&
        queues_get_backlog_seconds(queues) > AUDIO_QUEUE_SECONDS / 2.0)
        return false;
    const int64_t withheld_frames = (int64_t)(queues_count_written_frames(queues) - queues->released_frames);
    const Pass pass = {
        .position = timeline_get_position(&producer->timeline) - withheld_frames,
        .clock = producer->clock - withheld_frames,
        .speed = timeline_get_speed(&producer->timeline),
        .transport = producer->timeline.transport,
        .is_freewheeling = producer->mode.is_freewheeling,
        .is_bounce = producer->timeline.is_bounce,
        .survives_stall = producer_is_offline(producer) || producer->mode.offline_lead > 0,
        .has_trigger = producer->mode.has_trigger,
        .timing = producer->mode.timing,
        .after_jump = producer->has_jumped,
        .after_loss = producer->has_lost_audio,
    };
    producer->is_in_pass =
        producer->has_sent_controls && enqueue_event(producer, (Event){.type = EVENT_BEGIN, .pass = pass}, nullptr);
    return producer->is_in_pass;
}

void producer_activate(AudioProducer *producer)
{
    producer_end_pass(producer);
    producer->offline_detector = (OfflineDetector){};
    if (producer->timeline.transport == TRANSPORT_UNKNOWN)
        producer->timeline = (Timeline){};
}

static bool are_controls_equal(const Controls *a, const Controls *b)
{
    bool equal = true;
    for (uint32_t i = 0; i < MAX_PORTS; ++i)
        equal &= a->values[i] == b->values[i];
    return equal;
}

static bool are_modes_equal(const ProducerMode *a, const ProducerMode *b)
{
    return a->is_enabled == b->is_enabled && a->is_freewheeling == b->is_freewheeling &&
           a->is_logging == b->is_logging && a->has_trigger == b->has_trigger && a->timing == b->timing &&
           a->latency == b->latency;
}

void producer_begin_block(AudioProducer *producer, const Controls *controls, ProducerMode mode, uint32_t frame_count)
{
    const uint32_t rate = producer->queues->rate;
    if (!are_modes_equal(&mode, &producer->mode))
        producer_end_pass(producer);
    producer->block = (TimelineBlock){rate, frame_count, producer->mode.latency, mode.is_freewheeling};
    producer->mode = mode;
    producer->is_withholding = false;

    // Under Ardour's varispeed, a live engine runs the plugin faster than the nominal rate.
    const double time_scale = producer->timeline.time_scale > 0 ? producer->timeline.time_scale : 1;
    if (mode.is_enabled && !mode.is_freewheeling && mode.offline_lead > 0)
        offline_detector_observe_block(&producer->offline_detector, get_monotonic_seconds(),
                                       frame_count / (rate * time_scale), mode.offline_lead);
    else
        producer->offline_detector = (OfflineDetector){};

    if (!producer->has_sent_controls || !are_controls_equal(controls, &producer->controls)) {
        producer->controls = *controls;
        producer->has_sent_controls =
            enqueue_event(producer, (Event){.type = EVENT_CONTROLS, .controls = *controls}, nullptr);
    }
}

static bool enqueue_message(AudioProducer *producer, const Message *message)
{
    const size_t length = message->text ? strnlen(message->text, PARAMETER_CAPACITY) : 0;
    const bool is_too_long = length == PARAMETER_CAPACITY;
    const Event event = {
        .type = EVENT_MESSAGE,
        .text_size = is_too_long ? 0 : (uint32_t)length,
        .message = {message->type, message->parameter, message->position, is_too_long},
    };
    return enqueue_event(producer, event, message->text);
}

/// Ardour's first block of a roll before zero looks like a stopped one. Its audio is withheld until the next position
/// shows to which pass it belongs.
static void apply_position(AudioProducer *producer, const Message *message)
{
    const TimelineChange change = timeline_apply_position(&producer->timeline, message, producer->block);
    const bool was_in_pass = producer->is_in_pass;
    if (change != TIMELINE_CONTINUED) {
        offline_detector_observe_jump(&producer->offline_detector);
        producer->has_jumped = was_in_pass;
        if (!(change == TIMELINE_STARTED_EARLIER && was_in_pass && begin_pass(producer)))
            producer_end_pass(producer);
        producer->has_jumped = was_in_pass;
    }
    release_audio(producer);
    producer->is_withholding = producer->timeline.may_be_rolling;
}

void producer_handle_message(AudioProducer *producer, const Message *message)
{
    switch (message->type) {
    case MESSAGE_POSITION:
        apply_position(producer, message);
        break;
    case MESSAGE_FINISH:
        producer_end_pass(producer);
        producer->timeline = (Timeline){};
        producer->finish_count += enqueue_message(producer, message);
        break;
    case MESSAGE_SET:
        producer->queues->pending_sets += enqueue_message(producer, message);
        break;
    case MESSAGE_GET:
    case MESSAGE_GET_HISTORY:
    case MESSAGE_INSPECT:
    case MESSAGE_AUDITION:
    case MESSAGE_RESET_TOTALS:
        enqueue_message(producer, message);
        break;
    default:
        break;
    }
}

static void wait_for_backlog(AudioProducer *producer)
{
    if (producer_is_offline(producer) && queues_get_backlog_seconds(producer->queues) > MAX_OFFLINE_BACKLOG_SECONDS)
        wait_until(producer, is_backlog_low);
}

static bool push_slice(ThreadQueues *queues, const Slice *slice)
{
    if (queues->channel_count == 1)
        return ring_push(&queues->audio, slice->samples[0], slice->frames * sizeof(float));
    float interleaved[SLICE_FRAMES][MAX_PLUGIN_CHANNELS];
    for (uint32_t i = 0; i < slice->frames; ++i)
        for (uint32_t c = 0; c < MAX_PLUGIN_CHANNELS; ++c)
            interleaved[i][c] = slice->samples[c][i];
    return ring_push(&queues->audio, interleaved, slice->frames * sizeof *interleaved);
}

static void enqueue_audio(AudioProducer *producer, const Slice *slice)
{
    ThreadQueues *queues = producer->queues;
    if (producer_is_offline(producer) || producer->offline_detector.lead > POSSIBLE_RENDER_LEAD_SECONDS)
        queues->offline_until = queues_count_written_frames(queues) + slice->frames;
    wait_for_backlog(producer);
    producer->has_lost_audio = !(producer->is_in_pass || begin_pass(producer)) || !push_slice(queues, slice);
    if (producer->has_lost_audio) {
        producer->loss_clock = producer->clock + slice->frames;
        producer_end_pass(producer);
    }
    if (!producer->is_withholding)
        release_audio(producer);
    wait_for_backlog(producer); // Listen is about to need the explanations.
}

void producer_enqueue_slice(AudioProducer *producer, const Slice *slice)
{
    if (producer->mode.is_enabled)
        enqueue_audio(producer, slice);
    producer->clock += slice->frames;
    timeline_advance(&producer->timeline, slice->frames);
}

void producer_wait_for_triggers(AudioProducer *producer, int64_t clock)
{
    if (producer_is_offline(producer) &&
        (!are_events_handled(producer) || clock > producer->queues->trigger_valid_until))
        wait_until(producer, is_analysis_idle);
}

void producer_end_block(AudioProducer *producer)
{
    if (producer->mode.is_freewheeling)
        wait_until(producer, are_finishes_answered);
}
