// SPDX-License-Identifier: GPL-3.0-or-later
// A dialog that picks a directory, which no host's own dialog can, or a model file where the host has no dialog.
#pragma once

#include "plugin/gui/gui.h"

/// Sets PARAMETER_LOG_DIRECTORY to a directory, or PARAMETER_MODEL to a file. It opens at the nearest directory to
/// `start` that can be read, or at the user's home.
void open_file_chooser(Gui *gui, Parameter parameter, const char *start);
