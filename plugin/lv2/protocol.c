// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/lv2/protocol.h"

#include <lv2/midi/midi.h>
#include <lv2/patch/patch.h>
#include <lv2/time/time.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

static const char *const type_uris[MESSAGE_TYPE_COUNT] = {
    [MESSAGE_RECORD] = VOXLIME_PREFIX "Record",
    [MESSAGE_HISTORY] = VOXLIME_PREFIX "History",
    [MESSAGE_PREVIEW] = VOXLIME_PREFIX "Preview",
    [MESSAGE_MOMENT] = VOXLIME_PREFIX "Moment",
    [MESSAGE_STATUS] = VOXLIME_PREFIX "Status",
    [MESSAGE_FINISHED] = VOXLIME_PREFIX "Finished",
    [MESSAGE_SET] = LV2_PATCH__Set,
    [MESSAGE_GET] = LV2_PATCH__Get,
    [MESSAGE_GET_HISTORY] = VOXLIME_PREFIX "GetHistory",
    [MESSAGE_FINISH] = VOXLIME_PREFIX "Finish",
    [MESSAGE_POSITION] = LV2_TIME__Position,
    [MESSAGE_INSPECT] = VOXLIME_PREFIX "Inspect",
    [MESSAGE_AUDITION] = VOXLIME_PREFIX "Audition",
    [MESSAGE_RESET_TOTALS] = VOXLIME_PREFIX "ResetTotals",
};
static const char *const parameter_uris[PARAMETER_COUNT] = {
    VOXLIME_PREFIX "model",
    VOXLIME_PREFIX "logFolder",
    VOXLIME_PREFIX "grid",
    VOXLIME_PREFIX "label",
};
static const char *const status_uris[STATUS_FIELD_COUNT] = {
    VOXLIME_PREFIX "logFile",
    VOXLIME_PREFIX "folderInUse",
    VOXLIME_PREFIX "modelName",
    VOXLIME_PREFIX "error",
};

static void map_all(LV2_URID_Map *map, const char *const *uris, size_t count, LV2_URID *urids)
{
    for (size_t i = 0; i < count; ++i)
        urids[i] = uris[i] ? map->map(map->handle, uris[i]) : 0;
}

void protocol_init(Protocol *protocol, LV2_URID_Map *map)
{
    *protocol = (Protocol){
        .sequence = map->map(map->handle, VOXLIME_PREFIX "sequence"),
        .position = map->map(map->handle, VOXLIME_PREFIX "position"),
        .json = map->map(map->handle, VOXLIME_PREFIX "json"),
        .patch_property = map->map(map->handle, LV2_PATCH__property),
        .patch_value = map->map(map->handle, LV2_PATCH__value),
        .time_frame = map->map(map->handle, LV2_TIME__frame),
        .time_speed = map->map(map->handle, LV2_TIME__speed),
        .state_version = map->map(map->handle, VOXLIME_PREFIX "stateVersion"),
        .time_scale = map->map(map->handle, "http://ardour.org/lv2/time#scale"),
        .replaced_grid = map->map(map->handle, VOXLIME_PREFIX "replacedGrid"),
        .has_sidechain = map->map(map->handle, VOXLIME_PREFIX "hasSidechain"),
        .midi_event = map->map(map->handle, LV2_MIDI__MidiEvent),
    };
    lv2_atom_forge_init(&protocol->forge, map);
    map_all(map, type_uris, MESSAGE_TYPE_COUNT, protocol->types);
    map_all(map, parameter_uris, PARAMETER_COUNT, protocol->parameters);
    map_all(map, status_uris, STATUS_FIELD_COUNT, protocol->status);
}

/// The index of `urid`, or `count`.
static size_t find_urid(const LV2_URID *urids, size_t count, LV2_URID urid)
{
    size_t i = 0;
    while (i < count && urids[i] != urid)
        ++i;
    return i;
}

static size_t pad_size(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

typedef struct {
    LV2_Atom header;
    const char *body;
} Value;

static bool read_as(Value value, LV2_URID type, void *out, size_t size)
{
    if (value.header.type != type || value.header.size != size)
        return false;
    memcpy(out, value.body, size);
    return true;
}

/// Hosts differ in the type that they give a number.
static bool read_number(const LV2_Atom_Forge *types, Value value, double *number)
{
    int32_t int_value;
    int64_t long_value;
    float float_value;
    if (read_as(value, types->Int, &int_value, sizeof int_value))
        *number = int_value;
    else if (read_as(value, types->Long, &long_value, sizeof long_value))
        *number = (double)long_value;
    else if (read_as(value, types->Float, &float_value, sizeof float_value))
        *number = float_value;
    else if (!read_as(value, types->Double, number, sizeof *number))
        return false;
    return fabs(*number) < 0x1p50;
}

static const char *read_text(const LV2_Atom_Forge *types, Value value)
{
    if (value.header.type != types->String && value.header.type != types->Path)
        return nullptr;
    if (value.header.size == 0)
        return "";
    return value.body[value.header.size - 1] == '\0' ? value.body : nullptr;
}

static void read_property(const Protocol *protocol, LV2_URID key, Value value, Message *message)
{
    const char *text = read_text(&protocol->forge, value);
    const size_t field = find_urid(protocol->status, STATUS_FIELD_COUNT, key);
    double number = 0;
    const bool is_number = read_number(&protocol->forge, value, &number);
    LV2_URID urid;
    if (text && field < STATUS_FIELD_COUNT) {
        message->status[field] = text;
    } else if (text && (key == protocol->json || key == protocol->patch_value)) {
        message->text = text;
    } else if (is_number && key == protocol->sequence) {
        message->sequence = (int64_t)number;
    } else if (is_number && (key == protocol->position || key == protocol->time_frame)) {
        message->position = (int64_t)number;
        message->has_position = true;
    } else if (is_number && key == protocol->time_speed) {
        message->speed = (float)number;
        message->has_speed = true;
    } else if (is_number && key == protocol->time_scale) {
        message->time_scale = (float)number;
    } else if (key == protocol->patch_property && read_as(value, protocol->forge.URID, &urid, sizeof urid)) {
        message->parameter = (Parameter)find_urid(protocol->parameters, PARAMETER_COUNT, urid);
    }
}

Message protocol_read(const Protocol *protocol, const void *atom)
{
    const Message unknown = {.parameter = PARAMETER_COUNT, .text = "", .status = {"", "", "", ""}};
    LV2_Atom_Object object;
    memcpy(&object.atom, atom, sizeof object.atom);
    if (!lv2_atom_forge_is_object_type(&protocol->forge, object.atom.type) || object.atom.size < sizeof object.body)
        return unknown;
    memcpy(&object, atom, sizeof object);
    const size_t type = find_urid(protocol->types, MESSAGE_TYPE_COUNT, object.body.otype);
    if (type == MESSAGE_TYPE_COUNT)
        return unknown;

    Message message = unknown;
    message.type = (MessageType)type;
    message.text = nullptr;
    const char *bytes = atom;
    const size_t end = sizeof object.atom + object.atom.size;
    LV2_Atom_Property_Body property;
    for (size_t at = sizeof object; at + sizeof property <= end; at += pad_size(property.value.size)) {
        memcpy(&property, bytes + at, sizeof property);
        at += sizeof property;
        if (property.value.size > end - at)
            return unknown;
        read_property(protocol, property.key, (Value){property.value, bytes + at}, &message);
    }
    if (message.type == MESSAGE_SET && (!message.text || message.parameter == PARAMETER_COUNT))
        return unknown;
    if (!message.text)
        message.text = "";
    return message;
}

bool protocol_read_next(const Protocol *protocol, const void *sequence, size_t *offset, int64_t *frame,
                        Message *message)
{
    LV2_Atom header;
    memcpy(&header, sequence, sizeof header);
    const size_t end = sizeof header + header.size;
    const size_t at = *offset ? *offset : sizeof(LV2_Atom_Sequence);
    LV2_Atom_Event event;
    if (header.type != protocol->forge.Sequence || at + sizeof event > end)
        return false;
    const char *bytes = sequence;
    memcpy(&event, bytes + at, sizeof event);
    if (event.body.size > end - at - sizeof event)
        return false;
    *offset = at + sizeof event + pad_size(event.body.size);
    *message = protocol_read(protocol, bytes + at + offsetof(LV2_Atom_Event, body));
    if (frame)
        *frame = event.time.frames;
    return true;
}

static bool write_long(LV2_Atom_Forge *forge, LV2_URID key, int64_t value)
{
    return lv2_atom_forge_key(forge, key) && lv2_atom_forge_long(forge, value);
}

static bool write_float(LV2_Atom_Forge *forge, LV2_URID key, float value)
{
    return lv2_atom_forge_key(forge, key) && lv2_atom_forge_float(forge, value);
}

static bool write_text(LV2_Atom_Forge *forge, LV2_URID key, LV2_URID type, const char *text)
{
    const uint32_t size = text ? (uint32_t)strlen(text) + 1 : 1;
    return lv2_atom_forge_key(forge, key) && lv2_atom_forge_atom(forge, size, type) &&
           lv2_atom_forge_write(forge, text ? text : "", size);
}

static bool write_properties(const Protocol *protocol, LV2_Atom_Forge *forge, const Message *message)
{
    switch (message->type) {
    case MESSAGE_RECORD:
    case MESSAGE_HISTORY:
    case MESSAGE_PREVIEW:
    case MESSAGE_MOMENT:
        return write_long(forge, protocol->sequence, message->sequence) &&
               write_long(forge, protocol->position, message->position) &&
               write_text(forge, protocol->json, forge->String, message->text);
    case MESSAGE_STATUS:
        for (size_t i = 0; i < STATUS_FIELD_COUNT; ++i)
            if (!write_text(forge, protocol->status[i], forge->String, message->status[i]))
                return false;
        [[fallthrough]];
    case MESSAGE_FINISHED:
        return write_long(forge, protocol->sequence, message->sequence);
    case MESSAGE_SET:
        return lv2_atom_forge_key(forge, protocol->patch_property) &&
               lv2_atom_forge_urid(forge, protocol->parameters[message->parameter]) &&
               write_text(forge, protocol->patch_value,
                          message->parameter >= PARAMETER_GRID ? forge->String : forge->Path, message->text);
    case MESSAGE_POSITION:
        return write_long(forge, protocol->time_frame, message->position) &&
               write_float(forge, protocol->time_speed, message->speed) &&
               (message->time_scale == 0 || write_float(forge, protocol->time_scale, message->time_scale));
    case MESSAGE_INSPECT:
    case MESSAGE_AUDITION:
        return write_long(forge, protocol->position, message->position);
    default:
        return true;
    }
}

bool protocol_write(const Protocol *protocol, LV2_Atom_Forge *forge, const Message *message)
{
    LV2_Atom_Forge_Frame frame;
    if (!lv2_atom_forge_object(forge, &frame, 0, protocol->types[message->type]))
        return false;
    const bool written = write_properties(protocol, forge, message);
    lv2_atom_forge_pop(forge, &frame);
    return written;
}
