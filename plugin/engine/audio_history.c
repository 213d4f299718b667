// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/audio_history.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

constexpr size_t MAX_SEGMENTS = sizeof(AudioHistory){}.segments / sizeof(HistorySegment);

bool audio_history_init(AudioHistory *history, size_t capacity)
{
    *history = (AudioHistory){.samples = calloc(capacity, sizeof(float)), .capacity = (int64_t)capacity};
    return history->samples != nullptr;
}

void audio_history_release(AudioHistory *history)
{
    free(history->samples);
}

void audio_history_append(AudioHistory *history, int64_t position, const float *mono, size_t count)
{
    HistorySegment *segment = &history->segments[(history->segment_count + MAX_SEGMENTS - 1) % MAX_SEGMENTS];
    if (history->segment_count == 0 || segment->position + segment->count != position) {
        segment = &history->segments[history->segment_count++ % MAX_SEGMENTS];
        *segment = (HistorySegment){.position = position, .start = history->appended_count};
    }
    segment->count += (int64_t)count;
    while (count > 0) {
        const int64_t index = history->appended_count % history->capacity;
        const size_t copied = MIN(count, (size_t)(history->capacity - index));
        memcpy(history->samples + index, mono, copied * sizeof *mono);
        history->appended_count += (int64_t)copied;
        mono += copied;
        count -= copied;
    }
}

bool audio_history_read(const AudioHistory *history, int64_t position, int64_t first_position, float *mono,
                        size_t count)
{
    for (size_t age = 1; age <= MIN(history->segment_count, MAX_SEGMENTS); ++age) {
        const HistorySegment *segment = &history->segments[(history->segment_count - age) % MAX_SEGMENTS];
        const int64_t first_kept = MAX(history->appended_count - history->capacity - segment->start, 0);
        if (position - segment->position < first_kept || position - segment->position >= segment->count)
            continue;
        for (size_t i = 0; i < count; ++i) {
            const int64_t offset = first_position + (int64_t)i - segment->position;
            const bool is_kept = offset >= first_kept && offset < segment->count;
            mono[i] = is_kept ? history->samples[(segment->start + offset) % history->capacity] : 0;
        }
        return true;
    }
    return false;
}
