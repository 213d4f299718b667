// SPDX-License-Identifier: GPL-3.0-or-later
// Asks the plugin to explain the frozen moment again after a setting changes, or to play it.
#pragma once

#include "plugin/gui/connection.h"
#include "plugin/gui/history.h"

typedef struct {
    uint64_t version_at_freeze; ///< Connection.settings_version when the view was last live.
    uint64_t pending_version;
    int64_t pending_step;
    double seconds_until_request; ///< Positive while a request is pending.
} FrozenMoment;

/// Requests an explanation once the selection and the settings have been stable for a short time.
void frozen_moment_advance(FrozenMoment *frozen, const History *history, const Connection *connection, double seconds);
/// Does nothing if no decision is selected.
void frozen_moment_play(const History *history, const Connection *connection);
