// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/engine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "plugin/engine/audio_producer.h"
#include "plugin/engine/ducker.h"
#include "plugin/engine/message_queue.h"
#include "plugin/engine/trigger_source.h"

constexpr double DEFAULT_TIMEOUT_SECONDS = 10;
constexpr int SAVE_TIMEOUT_MILLISECONDS = 2000;

// The lead over the clock at which an unannounced render is detected. It must be under any latency.
constexpr double OFFLINE_LEAD_SECONDS_LOGGING = 4;
constexpr double OFFLINE_LEAD_SECONDS_LISTENING = 2.25;
constexpr double OFFLINE_LEAD_SECONDS_DUCKING = 1.25;
static_assert((int)OFFLINE_LEAD_SECONDS_LOGGING + (int)MAX_DEFICIT_SECONDS + 2 < AUDIO_QUEUE_SECONDS);

struct Engine {
    const PluginInfo *plugin;
    const AnalysisClass *analysis_class;
    ThreadQueues queues;
    AudioProducer producer;
    ParameterStore parameters;
    Worker *worker;
    Monitor *monitor; ///< Only in the detector plugins.
    Ducker *ducker;   ///< Only in the ducker.
    bool has_logged;

    // The current block:
    const PortBuffers *buffers;
    uint32_t frame_count, processed_frames;
    ProducerMode mode;
    Listen listen;
    Slice slice, key;

    Meters meters;
    MidiOutput midi;
    OwnedMessage next_message;
    bool has_next_message;
};

static const AnalysisClass *find_analysis_class(const PortTable *ports)
{
    return ports == &voice_ports ? &voice_analysis : ports == &tags_ports ? &tag_analysis : &duck_analysis;
}

Engine *engine_new(const EngineOptions *options)
{
    Engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return nullptr;
    const PluginInfo *plugin = engine->plugin = options->plugin;
    engine->analysis_class = options->analysis_class ? options->analysis_class : find_analysis_class(plugin->ports);
    engine->producer.queues = &engine->queues;
    engine->producer.timeout_seconds =
        options->timeout_seconds > 0 ? options->timeout_seconds : DEFAULT_TIMEOUT_SECONDS;
    for (uint32_t port = 0; port < plugin->ports->port_count; ++port)
        engine->meters.values[port] = port_get_info(plugin->ports, port)->initial;
    pthread_mutex_init(&engine->parameters.lock, nullptr);
    if (queues_init(&engine->queues, options->rate, plugin->channel_count) &&
        (plugin->ports != &voice_ports || (engine->monitor = monitor_new(options->rate, plugin->channel_count))) &&
        (plugin->ports != &duck_ports || (engine->ducker = ducker_new(&engine->queues)))) {
        const AnalysisContext context = {
            .rate = options->rate, .display = options->display, .monitor = engine->monitor, .ducker = engine->ducker};
        engine->worker =
            worker_start(engine->analysis_class, context, &engine->queues, &engine->parameters, options->has_client);
    }
    if (engine->worker)
        return engine;
    engine_free(engine);
    return nullptr;
}

void engine_free(Engine *engine)
{
    if (!engine)
        return;
    worker_stop(engine->worker, engine->has_logged);
    monitor_free(engine->monitor);
    ducker_free(engine->ducker);
    queues_release(&engine->queues);
    pthread_mutex_destroy(&engine->parameters.lock);
    free(engine);
}

uint32_t engine_count_parameters(const Engine *engine)
{
    return engine->analysis_class->parameter_count;
}

void engine_get_state(Engine *engine, EngineState *state)
{
    for (int waited = 0; engine->queues.pending_sets > 0 && waited < SAVE_TIMEOUT_MILLISECONDS; ++waited)
        usleep(1000);
    parameter_store_get(&engine->parameters, &state->parameters);
    state->has_sidechain = engine->ducker && ducker_has_sidechain(engine->ducker);
}

void engine_set_state(Engine *engine, const EngineState *state)
{
    parameter_store_restore(&engine->parameters, &state->parameters);
    if (engine->ducker)
        ducker_set_has_sidechain(engine->ducker, state->has_sidechain);
}

void engine_activate(Engine *engine)
{
    producer_activate(&engine->producer);
    if (engine->monitor)
        monitor_reset(engine->monitor);
    if (engine->ducker)
        ducker_reset(engine->ducker);
}

void engine_deactivate(Engine *engine)
{
    producer_end_pass(&engine->producer);
}

static void read_controls(const Engine *engine, Controls *controls)
{
    const PortTable *table = engine->plugin->ports;
    for (const PortInfo *info = table->rows; info < table->rows + table->row_count; ++info) {
        const float *port = engine->buffers->controls[info->first];
        if (info->role == ROLE_SETTING)
            controls->values[info->first] = port ? port_clamp(info, *port) : info->initial;
    }
}

static void set_detector_mode(Engine *engine, const Controls *controls)
{
    ProducerMode *mode = &engine->mode;
    engine->listen = mode->is_enabled ? (Listen)controls->values[PORT_LISTEN] : LISTEN_OFF;
    mode->latency = monitor_get_latency(engine->monitor, engine->listen);
    mode->is_logging = mode->is_enabled && controls->values[PORT_WRITE_LOG] > 0;
    mode->has_trigger = engine->buffers->has_midi_output;
    mode->timing = (Timing)controls->values[PORT_MIDI_TIMING];
    mode->offline_lead = mode->latency      ? OFFLINE_LEAD_SECONDS_LISTENING
                         : mode->is_logging ? OFFLINE_LEAD_SECONDS_LOGGING
                                            : 0;
    engine->has_logged |= mode->is_logging;
}

static void set_ducker_mode(Engine *engine, const Controls *controls)
{
    ProducerMode *mode = &engine->mode;
    // Ardour leaves the plugin's own latency out of its side chain's (Route::update_signal_latency, 7.3 to 9).
    const bool is_ardour = engine->producer.timeline.time_scale > 0;
    mode->latency = ducker_begin_block(engine->ducker, controls, engine->producer.clock, is_ardour);
    mode->has_trigger = true;
    mode->timing = ducker_get_trigger_timing(engine->ducker);
    mode->offline_lead = OFFLINE_LEAD_SECONDS_DUCKING;
}

void engine_begin_block(Engine *engine, const PortBuffers *buffers, uint32_t frame_count)
{
    engine->buffers = buffers;
    engine->frame_count = frame_count;
    engine->processed_frames = 0;
    engine->midi.event_count = 0;
    Controls controls = {};
    read_controls(engine, &controls);
    engine->mode = (ProducerMode){.is_enabled = controls.values[PORT_ENABLE] > 0,
                                  .is_freewheeling = controls.values[PORT_FREEWHEEL] > 0};
    if (engine->monitor)
        set_detector_mode(engine, &controls);
    if (engine->ducker)
        set_ducker_mode(engine, &controls);
    producer_begin_block(&engine->producer, &controls, engine->mode, frame_count);
}

static void read_slice(const Engine *engine, const float *const *inputs, uint32_t frame_count, Slice *slice)
{
    slice->frames = frame_count;
    for (uint32_t c = 0; c < engine->plugin->channel_count; ++c) {
        if (inputs[c])
            memcpy(slice->samples[c], inputs[c] + engine->processed_frames, frame_count * sizeof(float));
        else
            memset(slice->samples[c], 0, frame_count * sizeof(float));
    }
}

static void process_ducker_slice(Engine *engine, int64_t clock)
{
    const float *const *sidechain = engine->buffers->sidechain;
    read_slice(engine, sidechain, engine->slice.frames, &engine->key);
    ducker_select_key(engine->ducker, &engine->slice, &engine->key, sidechain[0] || sidechain[1]);
    producer_enqueue_slice(&engine->producer, &engine->key);
    producer_wait_for_triggers(&engine->producer, ducker_get_trigger_clock(engine->ducker, engine->producer.clock));
    ducker_process(engine->ducker, clock, &engine->slice);
}

static void process_midi(Engine *engine, int64_t clock)
{
    const ProducerMode *mode = &engine->mode;
    if (!mode->is_enabled || !mode->has_trigger) {
        midi_output_stop(&engine->midi, &engine->queues, engine->processed_frames);
        return;
    }
    const int64_t aligned_delay = llround(ALIGNED_TRIGGER_DELAY_SECONDS * engine->queues.rate);
    const int64_t trigger_clock = clock - MAX(mode->latency, mode->timing == TIMING_ALIGNED ? aligned_delay : 0);
    producer_wait_for_triggers(&engine->producer, trigger_clock + engine->slice.frames);
    midi_output_process(&engine->midi, &engine->queues, trigger_clock, engine->processed_frames, engine->slice.frames);
}

/// Works on a copy, since any output may be any input.
static void process_slice(Engine *engine, uint32_t frame_count)
{
    Slice *slice = &engine->slice;
    const int64_t clock = engine->producer.clock;
    read_slice(engine, engine->buffers->inputs, frame_count, slice);
    if (engine->ducker)
        process_ducker_slice(engine, clock);
    else
        producer_enqueue_slice(&engine->producer, slice);
    if (engine->monitor) {
        const bool may_play_clip = engine->mode.is_enabled && !engine_is_offline(engine) &&
                                   engine->producer.timeline.transport != TRANSPORT_ROLLING;
        monitor_process(engine->monitor, engine->listen, clock, slice);
        monitor_play_clip(engine->monitor, may_play_clip, slice);
        process_midi(engine, clock);
    }
    for (uint32_t c = 0; c < engine->plugin->channel_count; ++c)
        if (engine->buffers->outputs[c])
            memcpy(engine->buffers->outputs[c] + engine->processed_frames, slice->samples[c],
                   frame_count * sizeof(float));
    engine->processed_frames += frame_count;
}

static void process_audio(Engine *engine, int64_t end_frame)
{
    end_frame = MIN(end_frame, (int64_t)engine->frame_count);
    while (engine->processed_frames < end_frame)
        process_slice(engine, MIN((uint32_t)end_frame - engine->processed_frames, SLICE_FRAMES));
}

void engine_handle_message(Engine *engine, int64_t frame, const Message *message)
{
    process_audio(engine, frame);
    producer_handle_message(&engine->producer, message);
    if (message->type == MESSAGE_FINISH && engine->monitor)
        midi_output_stop(&engine->midi, &engine->queues,
                         MIN(engine->processed_frames, MAX(engine->frame_count, 1) - 1));
}

/// Adds what only the audio thread knows to the analysis thread's meters.
static void complete_meters(const Engine *engine, Meters *meters)
{
    const PortTable *table = engine->plugin->ports;
    const float lag = (float)(engine->producer.clock - meters->clock) / (float)engine->queues.rate;
    const bool has_result = meters->has_result && engine->mode.is_enabled;
    meters->values[PORT_LAG] = has_result ? port_clamp(port_get_info(table, PORT_LAG), lag) : 0;
    if (!engine->mode.is_enabled)
        port_table_clear_results(table, meters->values);
    if (engine->monitor)
        meters->values[PORT_LATENCY] = (float)engine->mode.latency;
    if (engine->ducker)
        ducker_write_meters(engine->ducker, meters);
    if (engine->producer.loss_clock > meters->pass_clock) // The analysis thread has not yet reached the loss.
        meters->values[PORT_ERROR] = ERROR_OVERRUN;
}

bool engine_end_block(Engine *engine)
{
    process_audio(engine, engine->frame_count);
    producer_end_block(&engine->producer);

    const uint32_t previous_redraw_count = engine->meters.redraw_count;
    while (ring_pop(&engine->queues.meters, &engine->meters, sizeof engine->meters))
        continue;
    Meters meters = engine->meters;
    complete_meters(engine, &meters);
    const PortTable *table = engine->plugin->ports;
    for (const PortInfo *info = table->rows; info < table->rows + table->row_count; ++info)
        for (uint32_t port = info->first; info->role == ROLE_METER && port < info->first + info->count; ++port)
            if (engine->buffers->controls[port])
                *engine->buffers->controls[port] = meters.values[port];
    return meters.redraw_count != previous_redraw_count;
}

bool engine_is_offline(const Engine *engine)
{
    return producer_is_offline(&engine->producer);
}

const MidiOutput *engine_get_midi(const Engine *engine)
{
    return &engine->midi;
}

const Message *engine_peek_message(Engine *engine)
{
    if (!engine->has_next_message)
        engine->has_next_message = message_queue_pop(&engine->queues.output_queue, &engine->next_message);
    return engine->has_next_message ? &engine->next_message.message : nullptr;
}

void engine_skip_message(Engine *engine)
{
    engine->has_next_message = false;
}
