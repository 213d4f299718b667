// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/analysis/chunks.h"

#include "host/system/terminal.h"

void advance_audio_progress(const Audio *audio, size_t frames)
{
    progress_advance((double)frames / (double)audio_info(audio)->frames);
}

static size_t read_mono(void *audio, float *mono, size_t count)
{
    return audio_read_mono(audio, mono, count);
}

static void report_progress(void *audio, size_t count)
{
    advance_audio_progress(audio, count);
}

static VoxlimeAudioSource start_source(Audio *audio)
{
    audio_seek(audio, 0);
    return (VoxlimeAudioSource){audio_info(audio)->rate, audio_info(audio)->frames, audio, read_mono, report_progress};
}

static bool finish_source(Audio *audio, bool is_analysed, const VoxlimeError *error)
{
    audio_seek(audio, 0);
    if (!is_analysed && error->status != VOXLIME_CANCELLED)
        report_library_error(audio_info(audio)->name, error);
    return is_analysed;
}

bool analyse_in_chunks(Audio *audio, unsigned threads, const VoxlimeChunkWork *work)
{
    const VoxlimeAudioSource source = start_source(audio);
    VoxlimeError error;
    return finish_source(audio, voxlime_run_chunks(&source, threads, work, &error), &error);
}

typedef struct {
    const char *name;
    RecordSink *sink;
    void *user;
    bool is_audible;
} SilenceMonitor;

/// Passes records on, and warns at the end if every decision was silent, which would otherwise read as "no voice".
static bool monitor_silence(void *user, const VoxlimeRecord *record)
{
    SilenceMonitor *monitor = user;
    monitor->is_audible |= record->type == VOXLIME_RECORD_DECISION && !record->decision.is_silent;
    if (record->type == VOXLIME_RECORD_END && !monitor->is_audible)
        report_error(monitor->name, "warning: the audio is silent: all of it is " UNDER_SILENCE_GATE);
    return monitor->sink(monitor->user, record);
}

bool stream_decisions(Audio *audio, const VoxlimeModel *model, float threshold, unsigned threads, RecordSink *sink,
                      void *user)
{
    VoxlimeSettings settings = voxlime_default_settings();
    settings.threshold = threshold;
    settings.explain_every = 0;
    SilenceMonitor monitor = {.name = audio_info(audio)->name, .sink = sink, .user = user};
    const VoxlimeAnalysis analysis = {model, &settings, threads, .skip_mel = true, &monitor, monitor_silence};
    const VoxlimeAudioSource source = start_source(audio);
    VoxlimeError error;
    return finish_source(audio, voxlime_analyse_source(&source, &analysis, &error), &error);
}
