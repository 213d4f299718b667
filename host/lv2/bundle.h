// SPDX-License-Identifier: GPL-3.0-or-later
// The plugin that was built or installed together with this program. No other copy is ever loaded.
#pragma once

#include <lilv/lilv.h>

/// A world that holds that bundle alone. Reports the error and returns null on failure.
LilvWorld *bundle_load(void);
