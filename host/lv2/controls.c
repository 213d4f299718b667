// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/lv2/controls.h"

#include <string.h>

void controls_from_options(const Options *options, float controls[static VOICE_PORT_COUNT])
{
    for (uint32_t port = 0; port < VOICE_PORT_COUNT; ++port)
        controls[port] = port_get_info(&voice_ports, port)->initial;
    controls[PORT_DETECTOR] = (float)options->detector;
    for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting)
        controls[PORT_FIRST_SETTING + setting] = (float)voxlime_settings_get(&options->settings, setting);
}

void set_option_from_port(Options *options, const char *symbol, float value)
{
    const PortInfo *detector = port_get_info(&voice_ports, PORT_DETECTOR);
    if (strcmp(symbol, detector->symbol) == 0)
        options->detector = (VoxlimeDetector)port_clamp(detector, value);
    for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting) {
        const PortInfo *info = port_get_info(&voice_ports, PORT_FIRST_SETTING + setting);
        if (strcmp(symbol, info->symbol) == 0)
            voxlime_settings_set(&options->settings, setting, port_clamp(info, value));
    }
}
