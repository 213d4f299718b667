// SPDX-License-Identifier: GPL-3.0-or-later
// The messages on the atom ports, for the plugins and their clients. docs/plugin-reference.md lists them.
#pragma once

#include <lv2/atom/forge.h>
#include <lv2/urid/urid.h>

#include "plugin/engine/message.h"
#include "plugin/engine/ports.h"

#define VOXLIME_PREFIX "urn:voxlime:ns#"

typedef struct {
    LV2_Atom_Forge forge; ///< Holds the atom types; writes nothing.
    LV2_URID types[MESSAGE_TYPE_COUNT];
    LV2_URID parameters[PARAMETER_COUNT];
    LV2_URID status[STATUS_FIELD_COUNT];
    LV2_URID sequence, position, json, patch_property, patch_value, time_frame, time_speed, time_scale;
    LV2_URID state_version, replaced_grid, has_sidechain, midi_event;
} Protocol;

void protocol_init(Protocol *protocol, LV2_URID_Map *map);

/// Reads an atom, which need not be aligned; texts point into it and are never null. Anything malformed or foreign
/// is MESSAGE_UNKNOWN. Real-time safe.
Message protocol_read(const Protocol *protocol, const void *atom);

/// Writes the message as one atom; inside a sequence, forge the frame time first. False if it did not fit.
bool protocol_write(const Protocol *protocol, LV2_Atom_Forge *forge, const Message *message);

/// Steps through the messages of an atom sequence, which need not be aligned. Start with `*offset` at 0; `frame` may
/// be null. False at the end. Real-time safe.
bool protocol_read_next(const Protocol *protocol, const void *sequence, size_t *offset, int64_t *frame,
                        Message *message);
