// SPDX-License-Identifier: GPL-3.0-or-later
// Converts trigger events into a note for each voice region and a controller for the probability. Real-time safe.
#pragma once

#include "plugin/engine/thread_queues.h"

constexpr uint8_t VOICE_NOTE = 60;
constexpr uint8_t VOICE_VELOCITY = 100;
constexpr uint8_t PROBABILITY_CONTROLLER = 16; ///< General purpose 1.
enum { MIDI_NOTE_OFF = 0x80, MIDI_NOTE_ON = 0x90, MIDI_CONTROL_CHANGE = 0xB0 };

typedef struct {
    uint32_t frame; ///< From the start of the block.
    uint8_t bytes[3];
} MidiEvent;

/// Starts as all zeros.
typedef struct {
    MidiEvent events[256]; ///< Of the current block. The caller resets `event_count`.
    size_t event_count;
    // Private:
    bool is_note_on;
    uint8_t controller_value;
} MidiOutput;

/// Adds the events for `frame_count` frames from `first_frame` of the block, at which the triggers' clock is `clock`.
void midi_output_process(MidiOutput *output, ThreadQueues *queues, int64_t clock, uint32_t first_frame,
                         uint32_t frame_count);
/// Discards the queued triggers, ends the note and zeroes the controller.
void midi_output_stop(MidiOutput *output, ThreadQueues *queues, uint32_t frame);
