// SPDX-License-Identifier: GPL-3.0-or-later
// The GUI's copy of the plugin's ports, parameters and status, and the requests that change them.
#pragma once

#include <lv2/ui/ui.h>

#include "plugin/engine/ports.h"
#include "plugin/lv2/protocol.h"

/// The host's callbacks and features, and the plugin that it instantiated. `request_value` and `touch` may be null.
typedef struct {
    LV2UI_Write_Function write;
    LV2UI_Controller controller;
    LV2_URID_Map *map;
    const LV2UI_Request_Value *request_value;
    const LV2UI_Touch *touch;
    const PluginInfo *plugin;
} Host;

typedef struct {
    Host host;
    Protocol protocol;
    LV2_URID event_transfer;
    const PortTable *ports;
    float values[MAX_PORTS];   ///< By port number.
    uint64_t settings_version; ///< Incremented by each change of a parameter or of a port in the group "explanation" or
                               ///< "detection".
    char parameters[PARAMETER_COUNT][PARAMETER_CAPACITY];
    char status[STATUS_FIELD_COUNT][PARAMETER_CAPACITY];
    int64_t next_sequence; ///< Negative before the first message.
    MessageType last_type;
    bool needs_history;
    double seconds_until_request;
} Connection;

typedef struct {
    bool changed;           ///< A setting, a parameter, the error or the status is new.
    uint32_t changed_meter; ///< The number of the output port that changed, or 0.
    bool is_moment;         ///< `record` answers MESSAGE_INSPECT.
    bool starts_replay;     ///< The plugin is about to resend the records received so far.
    const char *record;     ///< A line of JSON inside the event, or null.
} PortEventResult;

void connection_init(Connection *connection, Host host);

/// Takes an event as the host gives it to LV2UI_Descriptor::port_event.
PortEventResult connection_receive(Connection *connection, uint32_t index, uint32_t size, uint32_t format,
                                   const void *buffer);
/// Requests the history at start-up and after a sequence gap, rate-limited so that it does not cause further gaps.
void connection_advance(Connection *connection, double seconds);

void connection_send(const Connection *connection, Message message);
void connection_set_port(Connection *connection, uint32_t port, float value);
/// Tells the host that the user holds a control, for its automation.
void connection_touch(const Connection *connection, uint32_t port, bool held);
void connection_set_parameter(Connection *connection, Parameter parameter, const char *text);
/// False if the host cannot show a file dialog for the parameter.
bool connection_request_file(const Connection *connection, Parameter parameter);

/// Returns the message of the plugin's current error, or an empty string.
const char *connection_get_error(const Connection *connection);
