// SPDX-License-Identifier: GPL-3.0-or-later
// The command's options as values of the plugin's control ports, and back.
#pragma once

#include "host/options/options.h"
#include "plugin/engine/ports.h"

/// Ports that no option stands for get their defaults.
void controls_from_options(const Options *options, float controls[static VOICE_PORT_COUNT]);

/// Does nothing if no option stands for the port with this symbol.
void set_option_from_port(Options *options, const char *symbol, float value);
