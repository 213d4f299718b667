// SPDX-License-Identifier: GPL-3.0-or-later
// Writes the engine's messages and MIDI events to atom ports. Real-time safe.
#pragma once

#include "plugin/engine/engine.h"
#include "plugin/lv2/protocol.h"

/// Fills `port` with the messages that fit, stopping after `max_bytes`; the others stay queued for the next block.
/// If `port` is null, they are discarded.
void write_notify_port(Engine *engine, const Protocol *protocol, void *port, size_t max_bytes);
void write_midi_port(const MidiOutput *midi, const Protocol *protocol, void *port);
