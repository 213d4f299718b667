// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/gui/frozen_moment.h"

/// Merges the changes of a drag or a preset into one request, and lets the host deliver the new port values first.
constexpr double DEBOUNCE_SECONDS = 0.15;

static void send_request(const History *history, const Connection *connection, MessageType type)
{
    const Moment moment = history_get_moment(history);
    if (moment.decision && moment.decision->has_decision)
        connection_send(connection, (Message){.type = type, .position = moment.decision->position});
}

void frozen_moment_advance(FrozenMoment *frozen, const History *history, const Connection *connection, double seconds)
{
    const uint64_t version = connection->settings_version;
    if (!history->frozen) {
        *frozen = (FrozenMoment){.version_at_freeze = version, .pending_step = -1};
    } else if (version != frozen->pending_version || history->selected != frozen->pending_step) {
        const bool is_current = version == frozen->version_at_freeze && history_get_moment(history).explanation;
        *frozen =
            (FrozenMoment){frozen->version_at_freeze, version, history->selected, is_current ? 0 : DEBOUNCE_SECONDS};
    } else if (frozen->seconds_until_request > 0 && (frozen->seconds_until_request -= seconds) <= 0) {
        send_request(history, connection, MESSAGE_INSPECT);
    }
}

void frozen_moment_play(const History *history, const Connection *connection)
{
    send_request(history, connection, MESSAGE_AUDITION);
}
