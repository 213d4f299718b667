// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/connection.h"

#include <string.h>

constexpr double HISTORY_REQUEST_INTERVAL_SECONDS = 3;

void connection_init(Connection *connection, Host host)
{
    const PortTable *ports = host.plugin->ports;
    *connection = (Connection){
        .host = host,
        .event_transfer = host.map->map(host.map->handle, LV2_ATOM__eventTransfer),
        .ports = ports,
        .next_sequence = -1,
        .needs_history = true,
    };
    protocol_init(&connection->protocol, host.map);
    for (uint32_t port = 0; port < ports->port_count; ++port)
        connection->values[port] = port_get_info(ports, port)->initial;
}

void connection_send(const Connection *connection, Message message)
{
    uint64_t buffer[(PARAMETER_CAPACITY + 256) / sizeof(uint64_t)];
    LV2_Atom_Forge forge = connection->protocol.forge;
    lv2_atom_forge_set_buffer(&forge, (uint8_t *)buffer, sizeof buffer);
    if (protocol_write(&connection->protocol, &forge, &message))
        connection->host.write(connection->host.controller, PORT_CONTROL, forge.offset, connection->event_transfer,
                               buffer);
}

static void copy_text(char destination[PARAMETER_CAPACITY], const char *text)
{
    (void)snprintf(destination, PARAMETER_CAPACITY, "%s", text);
}

/// Returns true if the value is new.
static bool store_value(Connection *connection, uint32_t port, float value)
{
    const PortInfo *info = port_get_info(connection->ports, port);
    value = port_clamp(info, value);
    if (value == connection->values[port])
        return false;
    connection->values[port] = value;
    connection->settings_version +=
        info->group && (strcmp(info->group, "explanation") == 0 || strcmp(info->group, "detection") == 0);
    return true;
}

static PortEventResult receive_value(Connection *connection, uint32_t port, const void *buffer)
{
    const PortInfo *info = port_get_info(connection->ports, port);
    if (!info)
        return (PortEventResult){};
    float value;
    memcpy(&value, buffer, sizeof value);
    if (!store_value(connection, port, value))
        return (PortEventResult){};
    return (PortEventResult){.changed = info->role == ROLE_SETTING || port == PORT_ERROR,
                             .changed_meter = info->role == ROLE_METER ? port : 0};
}

static PortEventResult receive_message(Connection *connection, Message message)
{
    if (message.type == MESSAGE_SET) {
        connection->settings_version += strcmp(connection->parameters[message.parameter], message.text) != 0;
        copy_text(connection->parameters[message.parameter], message.text);
        return (PortEventResult){.changed = true};
    }
    const bool is_record = message.type == MESSAGE_RECORD || message.type == MESSAGE_PREVIEW ||
                           message.type == MESSAGE_HISTORY || message.type == MESSAGE_MOMENT;
    if (!is_record && message.type != MESSAGE_STATUS && message.type != MESSAGE_FINISHED)
        return (PortEventResult){};
    if (connection->next_sequence >= 0 && message.sequence != connection->next_sequence)
        connection->needs_history = true;
    connection->next_sequence = message.sequence + 1;
    const PortEventResult result = {
        .changed = message.type == MESSAGE_STATUS,
        .is_moment = message.type == MESSAGE_MOMENT,
        .starts_replay = message.type == MESSAGE_HISTORY && connection->last_type != MESSAGE_HISTORY,
        .record = is_record ? message.text : nullptr,
    };
    connection->last_type = message.type;
    for (int field = 0; result.changed && field < STATUS_FIELD_COUNT; ++field)
        copy_text(connection->status[field], message.status[field]);
    return result;
}

PortEventResult connection_receive(Connection *connection, uint32_t index, uint32_t size, uint32_t format,
                                   const void *buffer)
{
    const uint32_t port = plugin_get_port_number(connection->host.plugin, index);
    if (format == 0 && size == sizeof(float))
        return receive_value(connection, port, buffer);
    LV2_Atom header;
    if (format != connection->event_transfer || port != PORT_NOTIFY || size < sizeof header)
        return (PortEventResult){};
    memcpy(&header, buffer, sizeof header);
    if (header.size > size - sizeof header)
        return (PortEventResult){};
    return receive_message(connection, protocol_read(&connection->protocol, buffer));
}

void connection_advance(Connection *connection, double seconds)
{
    connection->seconds_until_request -= seconds;
    // A plugin that was not running when first asked has not answered.
    const bool is_unanswered = connection->next_sequence < 0;
    if (!(connection->needs_history || is_unanswered) || connection->seconds_until_request > 0)
        return;
    connection->needs_history = false;
    connection->seconds_until_request = HISTORY_REQUEST_INTERVAL_SECONDS;
    connection_send(connection, (Message){.type = MESSAGE_GET});
    connection_send(connection, (Message){.type = MESSAGE_GET_HISTORY});
}

void connection_set_port(Connection *connection, uint32_t port, float value)
{
    if (store_value(connection, port, value))
        connection->host.write(connection->host.controller, plugin_get_port_index(connection->host.plugin, port),
                               sizeof value, 0, &connection->values[port]);
}

void connection_touch(const Connection *connection, uint32_t port, bool held)
{
    if (connection->host.touch)
        connection->host.touch->touch(connection->host.touch->handle,
                                      plugin_get_port_index(connection->host.plugin, port), held);
}

void connection_set_parameter(Connection *connection, Parameter parameter, const char *text)
{
    connection_send(connection, (Message){.type = MESSAGE_SET, .parameter = parameter, .text = text});
}

bool connection_request_file(const Connection *connection, Parameter parameter)
{
    const LV2UI_Request_Value *dialog = connection->host.request_value;
    if (!dialog)
        return false;
    const LV2UI_Request_Value_Status status = dialog->request(
        dialog->handle, connection->protocol.parameters[parameter], connection->protocol.forge.Path, nullptr);
    return status == LV2UI_REQUEST_VALUE_SUCCESS || status == LV2UI_REQUEST_VALUE_BUSY;
}

const char *connection_get_error(const Connection *connection)
{
    const int code = (int)connection->values[PORT_ERROR];
    if (connection->status[STATUS_ERROR][0] || code == ERROR_NONE)
        return connection->status[STATUS_ERROR];
    return port_get_info(connection->ports, PORT_ERROR)->labels[code];
}
