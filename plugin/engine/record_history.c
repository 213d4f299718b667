// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/record_history.h"

#include <stdlib.h>
#include <string.h>

constexpr double MAX_HISTORY_SECONDS = 30;
/// A replay must fit in the output_queue, and in the queue that a host keeps for the window.
constexpr size_t MAX_HISTORY_BYTES = 768 << 10;

static void remove_entry(RecordHistory *history, HistoryEntry **link)
{
    HistoryEntry *entry = *link;
    *link = entry->next;
    history->bytes -= strlen(entry->line);
    free(entry);
}

static void remove_expired(RecordHistory *history, double now)
{
    while (history->oldest != history->newest) {
        HistoryEntry **link = &history->oldest;
        if ((*link)->is_header && !(*link)->next->is_header)
            link = &(*link)->next;
        const bool expired = now - (*link)->added_at > MAX_HISTORY_SECONDS || history->bytes > MAX_HISTORY_BYTES;
        if (!expired || *link == history->newest)
            return;
        remove_entry(history, link);
    }
}

void record_history_add(RecordHistory *history, const char *line, int64_t position, bool is_header, double now)
{
    const size_t length = strlen(line);
    HistoryEntry *entry = malloc(sizeof *entry + length + 1);
    if (!entry)
        return;
    *entry = (HistoryEntry){.position = position, .added_at = now, .is_header = is_header};
    memcpy(entry->line, line, length + 1);
    *(history->newest ? &history->newest->next : &history->oldest) = entry;
    history->newest = entry;
    history->bytes += length;
    remove_expired(history, now);
}

void record_history_release(RecordHistory *history)
{
    while (history->oldest)
        remove_entry(history, &history->oldest);
    history->newest = nullptr;
}
