// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/midi_output.h"

#include <math.h>

#include "plugin/engine/trigger_reader.h"

static bool append_event(MidiOutput *output, uint32_t frame, uint8_t status, uint8_t key, uint8_t value)
{
    if (output->event_count == sizeof output->events / sizeof *output->events)
        return false;
    output->events[output->event_count++] = (MidiEvent){frame, {status, key, value}};
    return true;
}

static void apply_trigger(MidiOutput *output, const TriggerEvent *trigger, uint32_t frame)
{
    const uint8_t value = (uint8_t)lrintf(127 * trigger->probability);
    if (value != output->controller_value &&
        append_event(output, frame, MIDI_CONTROL_CHANGE, PROBABILITY_CONTROLLER, value))
        output->controller_value = value;
    if (trigger->has_voice != output->is_note_on &&
        append_event(output, frame, trigger->has_voice ? MIDI_NOTE_ON : MIDI_NOTE_OFF, VOICE_NOTE,
                     trigger->has_voice ? VOICE_VELOCITY : 0))
        output->is_note_on = trigger->has_voice;
}

void midi_output_process(MidiOutput *output, ThreadQueues *queues, int64_t clock, uint32_t first_frame,
                         uint32_t frame_count)
{
    for (uint32_t done = 0; done < frame_count;) {
        uint32_t run_length = frame_count - done;
        for (TriggerEvent trigger; pop_due_trigger(queues, clock + done, &trigger, &run_length);)
            apply_trigger(output, &trigger, first_frame + done);
        done += run_length;
    }
}

void midi_output_stop(MidiOutput *output, ThreadQueues *queues, uint32_t frame)
{
    ring_skip(&queues->triggers, ring_get_read_space(&queues->triggers));
    apply_trigger(output, &(TriggerEvent){}, frame);
}
