// SPDX-License-Identifier: GPL-3.0-or-later
// The recent records, for a window that opens late.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct HistoryEntry HistoryEntry;
struct HistoryEntry {
    HistoryEntry *next;
    int64_t position;
    double added_at; ///< When it was added, in seconds of audio.
    bool is_header;
    char line[];
};

/// Starts as all zeros. The list from `oldest` starts with the header of its pass, however old that is.
typedef struct {
    HistoryEntry *oldest, *newest;
    size_t bytes;
} RecordHistory;

/// `now` is in seconds of audio. Without memory, the record is left out.
void record_history_add(RecordHistory *history, const char *line, int64_t position, bool is_header, double now);
void record_history_release(RecordHistory *history);
