// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/analysis/excerpt.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <sys/param.h>

#include "host/output/output_file.h"
#include "host/system/terminal.h"

/// Feeds the frames that precede the excerpt to `downmixer`, using the excerpt's buffers. Returns the position reached.
static int64_t read_downmix_history(Excerpt *excerpt, Audio *audio, VoxlimeDownmixer *downmixer)
{
    const AudioInfo *info = &excerpt->info;
    const int64_t history_frames = (int64_t)(VOXLIME_DOWNMIX_SECONDS_BEFORE * info->rate);
    int64_t position = audio_seek(audio, MAX(0, excerpt->start - history_frames));
    voxlime_downmixer_begin(downmixer, info->rate, position);
    for (size_t count = 1; count > 0 && position < excerpt->start; position += (int64_t)count) {
        count = audio_read(audio, excerpt->interleaved, (size_t)MIN(excerpt->start - position, AUDIO_BLOCK));
        downmix_interleaved(downmixer, excerpt->interleaved, info->channels, count, excerpt->mono);
    }
    return position;
}

bool excerpt_read(Excerpt *excerpt, Audio *audio, double seconds)
{
    const AudioInfo info = *audio_info(audio);
    const double margin = 2 * VOXLIME_DECISION_SECONDS;
    const size_t capacity = (size_t)((VOXLIME_SECONDS_BEFORE + VOXLIME_SECONDS_AFTER + 2 * margin) * info.rate);
    *excerpt = (Excerpt){
        .info = info,
        .start = (int64_t)fmax(0, (seconds - VOXLIME_SECONDS_BEFORE - margin) * info.rate),
        .interleaved = calloc(capacity * info.channels, sizeof(float)),
        .mono = calloc(capacity, sizeof(float)),
    };
    if (!excerpt->interleaved || !excerpt->mono)
        return report_error(info.name, "out of memory");
    VoxlimeDownmixer downmixer;
    const int64_t position = read_downmix_history(excerpt, audio, &downmixer);
    excerpt->frames = audio_read(audio, excerpt->interleaved, capacity);
    const int64_t last = position + (int64_t)excerpt->frames - 1;
    const double end = (double)(last + 1) / info.rate;
    // A length that was rounded for display still counts as the end.
    if (excerpt->frames == 0 || seconds > end + VOXLIME_DECISION_SECONDS / 2)
        return report_error(info.name, "%g s is beyond its end, at %.2f s", seconds, end);
    excerpt->decision = MIN(llround(seconds / VOXLIME_DECISION_SECONDS),
                            (int64_t)((double)last / info.rate / VOXLIME_DECISION_SECONDS));
    downmix_interleaved(&downmixer, excerpt->interleaved, info.channels, excerpt->frames, excerpt->mono);
    return true;
}

void excerpt_release(Excerpt *excerpt)
{
    free(excerpt->interleaved);
    free(excerpt->mono);
}

static size_t get_frame_index(const Excerpt *excerpt, double seconds)
{
    return (size_t)fmin(fmax(0, round(seconds * excerpt->info.rate) - (double)excerpt->start), (double)excerpt->frames);
}

bool excerpt_write_part(Excerpt *excerpt, const VoxlimeRecord *explanation, VoxlimePart part, FILE *stream,
                        VoxlimeError *error)
{
    const AudioInfo *info = &excerpt->info;
    if (!voxlime_audition_render(explanation, part, info->rate, info->channels, excerpt->start, excerpt->interleaved,
                                 excerpt->frames, error))
        return false;
    const VoxlimeEdges *edges = &explanation->explanation.edges;
    const size_t first = get_frame_index(excerpt, edges->seconds[0]);
    const sf_count_t frames = (sf_count_t)(get_frame_index(excerpt, edges->seconds[edges->time_blocks]) - first);

    SF_INFO format = {
        .samplerate = (int)info->rate, .channels = (int)info->channels, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE *file = sf_open_fd(fileno(stream), SFM_WRITE, &format, false);
    if (!file)
        return voxlime_fail(error, "%s", sf_strerror(nullptr));
    const uint64_t time_reference = info->time_reference + (uint64_t)excerpt->start + first;
    SF_BROADCAST_INFO broadcast = {.originator = OUTPUT_CREATOR,
                                   .time_reference_low = (uint32_t)time_reference,
                                   .time_reference_high = (uint32_t)(time_reference >> 32)};
    sf_command(file, SFC_SET_BROADCAST_INFO, &broadcast, sizeof broadcast);
    const bool written = sf_writef_float(file, excerpt->interleaved + first * info->channels, frames) == frames ||
                         voxlime_fail(error, "%s", sf_strerror(file));
    const int closing = sf_close(file);
    return written && (closing == 0 || voxlime_fail(error, "%s", sf_error_number(closing)));
}
