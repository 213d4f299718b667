// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/frozen_moment.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    VoxlimeMoment moment;
    char line[VOXLIME_MAX_RECORD_BYTES];
    int64_t first_position;
    size_t sample_count;
    float samples[];
} FrozenMoment;

static void ignore_record(void *, const VoxlimeRecord *)
{
}

/// Returns null if the history does not hold `position`, or on an error, which it reports. The caller frees the result.
static FrozenMoment *compute_moment(const Detector *detector, const AudioHistory *history, int64_t position)
{
    const uint32_t rate = detector->publisher->queues->rate;
    const int64_t decision = llround((double)position / rate / VOXLIME_DECISION_SECONDS);
    const size_t sample_count = (size_t)((VOXLIME_SECONDS_BEFORE + VOXLIME_SECONDS_AFTER) * rate) + 1;
    const int64_t first_position =
        llround(((double)decision * VOXLIME_DECISION_SECONDS - VOXLIME_SECONDS_BEFORE) * rate);
    FrozenMoment *frozen = malloc(sizeof *frozen + sample_count * sizeof(float));
    if (!frozen || !detector->model ||
        !audio_history_read(history, position, first_position, frozen->samples, sample_count)) {
        free(frozen);
        return nullptr;
    }
    frozen->first_position = first_position;
    frozen->sample_count = sample_count;
    VoxlimeError error;
    VoxlimeAnalyser *analyser = voxlime_analyser_new(rate, detector->model, &detector->settings,
                                                     (VoxlimeListener){.record = ignore_record}, &error);
    const bool explained = analyser && voxlime_analyser_moment(analyser, frozen->samples, sample_count, first_position,
                                                               decision, &frozen->moment, &error);
    voxlime_analyser_free(analyser);
    if (explained)
        return frozen;
    publisher_set_error(detector->publisher, ERROR_ANALYSIS, nullptr, error.message);
    free(frozen);
    return nullptr;
}

void explain_frozen_moment(const Detector *detector, const AudioHistory *history, int64_t position)
{
    FrozenMoment *frozen = compute_moment(detector, history, position);
    const bool formatted = frozen && voxlime_record_format(&frozen->moment.record, frozen->line, nullptr) > 0;
    publisher_send_transient(detector->publisher, MESSAGE_MOMENT, formatted ? frozen->line : "", position);
    free(frozen);
}

void play_frozen_moment(const Detector *detector, const AudioHistory *history, int64_t position, Monitor *monitor,
                        Listen listen)
{
    FrozenMoment *frozen = compute_moment(detector, history, position);
    if (!frozen)
        return;
    const uint32_t rate = detector->publisher->queues->rate;
    const VoxlimeRecord *record = &frozen->moment.record;
    const size_t count = (size_t)(CLIP_SECONDS * rate);
    const size_t start = (size_t)(record->position - frozen->first_position) - count / 2;
    VoxlimeError error;
    if (listen == LISTEN_OFF ||
        voxlime_audition_render(record, get_listen_part(listen), rate, 1, frozen->first_position, frozen->samples,
                                frozen->sample_count, &error))
        monitor_enqueue_clip(monitor, frozen->samples + start, count);
    else
        publisher_set_error(detector->publisher, ERROR_ANALYSIS, nullptr, error.message);
    free(frozen);
}
