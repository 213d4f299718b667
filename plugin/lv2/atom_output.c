// SPDX-License-Identifier: GPL-3.0-or-later
// Hosts align atom buffers to only four bytes, so 64-bit fields are written with memcpy, as the forge does.
#include "plugin/lv2/atom_output.h"

#include <string.h>

/// Hosts offer a few bytes in trial runs and odd cycles, which does not show what will fit later.
constexpr size_t MIN_REAL_CAPACITY = 256;

/// Some hosts include the atom header in the size, so this assumes that all do.
static size_t get_capacity(const void *port)
{
    LV2_Atom header;
    memcpy(&header, port, sizeof header);
    return header.size;
}

static void write_sequence_header(const Protocol *protocol, void *port, size_t used_bytes)
{
    const LV2_Atom_Sequence sequence = {.atom = {(uint32_t)(used_bytes - sizeof(LV2_Atom)), protocol->forge.Sequence}};
    memcpy(port, &sequence, sizeof sequence);
}

void write_notify_port(Engine *engine, const Protocol *protocol, void *port, size_t max_bytes)
{
    while (!port && engine_peek_message(engine))
        engine_skip_message(engine);
    const size_t capacity = port ? get_capacity(port) : 0;
    if (capacity < sizeof(LV2_Atom_Sequence_Body))
        return;
    size_t used_bytes = sizeof(LV2_Atom_Sequence);
    for (const Message *message;
         capacity >= MIN_REAL_CAPACITY && used_bytes < max_bytes && (message = engine_peek_message(engine));) {
        LV2_Atom_Forge forge = protocol->forge;
        lv2_atom_forge_set_buffer(&forge, (uint8_t *)port + used_bytes, (capacity - used_bytes) & ~(size_t)7);
        if (lv2_atom_forge_frame_time(&forge, 0) && protocol_write(protocol, &forge, message))
            used_bytes += forge.offset;
        else if (used_bytes > sizeof(LV2_Atom_Sequence))
            break;
        engine_skip_message(engine); // Also if it does not fit in the empty port.
    }
    write_sequence_header(protocol, port, used_bytes);
}

void write_midi_port(const MidiOutput *midi, const Protocol *protocol, void *port)
{
    const size_t capacity = get_capacity(port);
    if (capacity < sizeof(LV2_Atom_Sequence_Body))
        return;
    struct {
        LV2_Atom_Event header;
        uint8_t bytes[8];
    } event = {.header.body = {sizeof midi->events->bytes, protocol->midi_event}};
    size_t used_bytes = sizeof(LV2_Atom_Sequence);
    for (size_t i = 0; i < midi->event_count && used_bytes + sizeof event <= capacity; ++i) {
        event.header.time.frames = midi->events[i].frame;
        memcpy(event.bytes, midi->events[i].bytes, sizeof midi->events->bytes);
        memcpy((uint8_t *)port + used_bytes, &event, sizeof event);
        used_bytes += sizeof event;
    }
    write_sequence_header(protocol, port, used_bytes);
}
