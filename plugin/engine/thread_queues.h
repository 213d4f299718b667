// SPDX-License-Identifier: GPL-3.0-or-later
// The queues and counters that the audio thread and the analysis thread share. A "clock" counts the frames that the
// instance has processed; unlike a timeline position, it never jumps.
#pragma once

#include <semaphore.h>

#include "plugin/engine/ports.h"
#include "plugin/engine/ring.h"
#include "plugin/engine/timeline.h"

/// The capacity of the audio queue. It exceeds the lead at which an unannounced render is detected.
constexpr uint32_t AUDIO_QUEUE_SECONDS = 14;
constexpr uint32_t SLICE_FRAMES = 512;

/// The part of a block that the audio thread processes at a time.
typedef struct {
    uint32_t frames;
    float samples[MAX_PLUGIN_CHANNELS][SLICE_FRAMES];
} Slice;

/// Audio that is contiguous on the timeline.
typedef struct {
    int64_t position, clock; ///< Of its first frame.
    double speed;            ///< Timeline samples per frame.
    Transport transport;
    bool is_freewheeling, is_bounce;
    bool survives_stall; ///< It does not end when the host sends no audio for some time.
    bool has_trigger;    ///< The audio thread reads trigger events, with the timing below.
    Timing timing;
    bool after_jump; ///< Only a change of position separates it from the previous pass.
    bool after_loss; ///< Audio before it did not fit in the queue.
} Pass;

/// The values of the input ports, by port number.
typedef struct {
    float values[MAX_PORTS];
} Controls;

/// The values of the output ports, by port number.
typedef struct {
    float values[MAX_PORTS];
    int64_t clock;      ///< Of the audio that they describe.
    int64_t pass_clock; ///< Of the start of the latest pass that the analysis has begun.
    bool has_result;
    uint32_t redraw_count; ///< Incremented when the inline display has changed.
} Meters;

typedef enum { EVENT_CONTROLS, EVENT_BEGIN, EVENT_END, EVENT_MESSAGE } EventType;

typedef struct {
    EventType type;
    uint32_t text_size;   ///< The bytes that follow it in the queue.
    uint64_t frame_index; ///< The number of frames in the audio queue before it.
    union {
        Controls controls;
        Pass pass;
        struct {
            MessageType type;
            Parameter parameter;
            int64_t position;
            bool is_too_long;
        } message;
    };
} Event;

typedef enum { VOICE_UNCLASSIFIED, VOICE_SINGING, VOICE_SPEECH } VoiceClass;

/// The detector's state from `clock` on, for the ducker and the MIDI output.
typedef struct {
    int64_t clock;
    float probability, speech;
    VoiceClass voice_class;
    bool has_voice;
    bool starts_render; ///< The reader discards its state, so that a render does not depend on earlier audio.
} TriggerEvent;

typedef struct {
    uint32_t rate, channel_count;
    Ring audio, events;                  ///< To the analysis: interleaved frames, and each Event with its text.
    Ring output_queue, meters, triggers; ///< From it: serialised messages, each Meters, and each TriggerEvent.

    _Atomic uint64_t released_frames;    ///< The frames of `audio` that the analysis may read.
    _Atomic uint64_t offline_until;      ///< No explanation may be skipped up to this frame of `audio`.
    _Atomic uint64_t handled_events;     ///< The number of events that the analysis has completed.
    _Atomic uint64_t heartbeat;          ///< Incremented while the analysis makes progress.
    _Atomic uint64_t answered_finishes;  ///< The number of MESSAGE_FINISHED queued.
    _Atomic int64_t trigger_valid_until; ///< No further TriggerEvent of this pass has an earlier clock.
    atomic_int pending_sets;             ///< The number of MESSAGE_SET queued and not yet handled.
    atomic_bool is_host_waiting;
    sem_t work, progress; ///< Posted only while the host waits. While it is live, the analysis thread polls.
} ThreadQueues;

bool queues_init(ThreadQueues *queues, uint32_t rate, uint32_t channel_count);
/// May be called after queues_init() has failed.
void queues_release(ThreadQueues *queues);

// These three are real-time safe.
uint64_t queues_count_written_frames(const ThreadQueues *queues);
uint64_t queues_count_analysed_frames(const ThreadQueues *queues);
/// Returns the duration of the audio that is released and not yet analysed.
double queues_get_backlog_seconds(const ThreadQueues *queues);

/// Returns false on a timeout.
bool semaphore_wait(sem_t *semaphore, double timeout_seconds);
