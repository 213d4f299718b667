// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/input/audio.h"

#include <sys/param.h>
#include <unistd.h>

#include "host/input/container.h"
#include "host/input/converter.h"
#include "host/input/damage.h"
#include "host/input/decoder.h"
#include "host/input/spool.h"
#include "host/system/terminal.h"

/// The state of one pass over the file. Pending silence comes first, then converted frames, then the decoder's frame.
typedef struct {
    bool is_started, is_ended, has_frame;
    int64_t position, silent_frames;
    size_t consumed_frames; ///< Of the converter's result.
} Cursor;

struct Audio {
    AudioInfo info;
    ByteRange file;
    Decoder decoder;
    Converter converter;
    Cursor cursor;
    VoxlimeDownmixer downmixer;
    VoxlimeDamage damage;
    double end_seconds; ///< Known once a pass has reached the end.
};

static double get_seconds(const Audio *audio, int64_t frames)
{
    return (double)frames / audio->info.rate;
}

/// Opens the container at `start` and decodes its first frame.
static bool open_container(Audio *audio, int64_t start, VoxlimeError *error)
{
    ByteRange range = audio->file;
    range.start = start;
    decoder_close(&audio->decoder);
    return decoder_open(&audio->decoder, range, error) &&
           (decoder_read_frame(&audio->decoder) || voxlime_fail(error, "it holds no audio"));
}

/// Moves on to the next concatenated file that has audio. What is skipped after an MP3 stream is a tag.
static bool open_next_container(Audio *audio)
{
    Decoder *decoder = &audio->decoder;
    const bool may_be_tag = decoder->demuxer.format && demuxer_has_format(&decoder->demuxer, "mp3");
    bool is_truncated = decoder->is_truncated;
    while (decoder->demuxer.range.end < audio->file.end) {
        if (open_container(audio, decoder->demuxer.range.end, nullptr)) {
            decoder->follows_damage |= is_truncated;
            return true;
        }
        is_truncated |= !may_be_tag;
    }
    audio->damage.is_truncated |= is_truncated;
    return false;
}

static bool read_frame(Audio *audio)
{
    Cursor *cursor = &audio->cursor;
    if (cursor->is_started)
        return decoder_read_frame(&audio->decoder) || open_next_container(audio);
    cursor->is_started = true;
    const bool is_open = open_container(audio, 0, nullptr) || open_next_container(audio);
    audio->damage.is_truncated |= !is_open;
    return is_open;
}

static void insert_silence(Audio *audio, double seconds)
{
    Cursor *cursor = &audio->cursor;
    cursor->silent_frames = llround(seconds * audio->info.rate);
    damage_add_span(&audio->damage, get_seconds(audio, cursor->position),
                    get_seconds(audio, cursor->position + cursor->silent_frames));
}

/// Takes one step towards more pending frames. Call it only when none are pending.
static void refill(Audio *audio)
{
    Cursor *cursor = &audio->cursor;
    Decoder *decoder = &audio->decoder;
    cursor->consumed_frames = audio->converter.frames = 0;
    if (!cursor->has_frame) {
        cursor->has_frame = read_frame(audio);
        cursor->is_ended = !cursor->has_frame;
        if (cursor->is_ended)
            audio->end_seconds = get_seconds(audio, cursor->position);
    }
    if (cursor->is_ended || converter_needs_flush(&audio->converter, decoder->frame)) {
        (void)converter_process(&audio->converter, nullptr);
        return;
    }
    cursor->has_frame = false;
    const bool is_converted = converter_process(&audio->converter, decoder->frame);
    const double frame_seconds = (double)decoder->frame->nb_samples / decoder->frame->sample_rate;
    if (decoder->follows_damage || !is_converted)
        insert_silence(audio, decoder->lost_seconds + (is_converted ? 0 : frame_seconds));
}

static bool has_pending_frames(const Audio *audio)
{
    return audio->cursor.silent_frames > 0 || audio->cursor.consumed_frames < audio->converter.frames;
}

/// Consumes up to `*frames` frames, and sets `*frames` to their number, which is 0 only at the end.
static const float *take_frames(Audio *audio, size_t *frames)
{
    static const float silence[AUDIO_BLOCK] = {};
    Cursor *cursor = &audio->cursor;
    while (!has_pending_frames(audio) && !cursor->is_ended)
        refill(audio);
    const float *samples = silence;
    if (cursor->silent_frames > 0) {
        *frames = MIN(MIN(*frames, (size_t)cursor->silent_frames), AUDIO_BLOCK / audio->info.channels);
        cursor->silent_frames -= (int64_t)*frames;
    } else if ((*frames = MIN(*frames, audio->converter.frames - cursor->consumed_frames)) > 0) {
        samples = audio->converter.samples + cursor->consumed_frames * audio->info.channels;
        cursor->consumed_frames += *frames;
    }
    cursor->position += (int64_t)*frames;
    return samples;
}

size_t audio_read(Audio *audio, float *interleaved, size_t frames)
{
    size_t done = 0;
    for (size_t count = 1; count > 0 && done < frames; done += count) {
        count = frames - done;
        const float *samples = take_frames(audio, &count);
        memcpy(interleaved + done * audio->info.channels, samples, count * audio->info.channels * sizeof *samples);
    }
    return done;
}

void downmix_interleaved(VoxlimeDownmixer *downmixer, const float *interleaved, size_t channel_count, size_t frames,
                         float *mono)
{
    const float *channels[VOXLIME_MAX_CHANNELS];
    for (size_t channel = 0; channel < channel_count; ++channel)
        channels[channel] = interleaved + channel;
    voxlime_downmixer_process(downmixer, channels, channel_count, channel_count, frames, mono);
}

size_t audio_read_mono(Audio *audio, float *mono, size_t frames)
{
    size_t done = 0;
    for (size_t count = 1; count > 0 && done < frames; done += count) {
        count = frames - done;
        const float *samples = take_frames(audio, &count);
        downmix_interleaved(&audio->downmixer, samples, audio->info.channels, count, mono + done);
    }
    return done;
}

static void rewind_audio(Audio *audio)
{
    converter_release(&audio->converter);
    audio->cursor = (Cursor){};
}

/// Decodes and discards frames up to `frame`. With `stop_at_boundary`, it stops earlier, after one decoded frame.
static void discard_frames(Audio *audio, int64_t frame, bool stop_at_boundary)
{
    for (size_t count = 1; count > 0 && audio->cursor.position < frame;) {
        count = (size_t)(frame - audio->cursor.position);
        (void)take_frames(audio, &count);
        if (stop_at_boundary && !has_pending_frames(audio))
            return;
    }
}

int64_t audio_seek(Audio *audio, int64_t frame)
{
    Cursor *cursor = &audio->cursor;
    if (frame < cursor->position)
        rewind_audio(audio);
    discard_frames(audio, frame, true);
    if (cursor->position < frame && !cursor->is_ended && !cursor->has_frame &&
        audio->converter.input_rate == (int)audio->info.rate) {
        const int64_t skipped = decoder_skip(&audio->decoder, frame - cursor->position);
        cursor->position += skipped;
        if (skipped < 0)
            rewind_audio(audio);
    }
    discard_frames(audio, frame, false);
    voxlime_downmixer_begin(&audio->downmixer, audio->info.rate, cursor->position);
    return cursor->position;
}

static void estimate_length(Audio *audio)
{
    const Demuxer *demuxer = &audio->decoder.demuxer;
    double seconds = container_get_duration(demuxer);
    audio->info.is_length_declared = seconds > 0 && demuxer->range.end == audio->file.end;
    const double size = (double)(demuxer->range.end - demuxer->range.start);
    if (seconds == 0 && demuxer->format->duration > 0 && demuxer->declared_seconds == 0)
        seconds = (double)demuxer->format->duration / AV_TIME_BASE;
    if (seconds == 0)
        seconds = audio->decoder.seconds * size / (double)MAX(audio->decoder.decoded_bytes, 1);
    audio->info.frames = (int64_t)fmin(fmax(1, seconds * (double)audio->file.end / size * audio->info.rate), 0x1p53);
}

static bool read_format(Audio *audio, VoxlimeError *error)
{
    AudioInfo *info = &audio->info;
    Decoder *decoder = &audio->decoder;
    if (!open_container(audio, 0, error) && !open_next_container(audio))
        return false;
    audio->converter.rate = info->rate = (uint32_t)decoder->frame->sample_rate;
    audio->converter.channels = info->channels = (uint32_t)decoder->frame->ch_layout.nb_channels;
    if (info->rate < VOXLIME_MIN_RATE || info->rate > VOXLIME_MAX_RATE)
        return voxlime_fail(error, "its sample rate, %u Hz, is outside %d to %d Hz", info->rate, VOXLIME_MIN_RATE,
                            VOXLIME_MAX_RATE);
    if (info->channels > VOXLIME_MAX_CHANNELS)
        return voxlime_fail(error, "it has %u channels; the limit is %d", info->channels, VOXLIME_MAX_CHANNELS);
    const AVDictionaryEntry *entry = av_dict_get(decoder->demuxer.format->metadata, "time_reference", nullptr, 0);
    info->time_reference = entry ? strtoull(entry->value, nullptr, 10) : 0;
    estimate_length(audio);
    audio->cursor.is_started = audio->cursor.has_frame = true;
    voxlime_downmixer_begin(&audio->downmixer, info->rate, 0);
    return true;
}

Audio *audio_open(const char *path)
{
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    Audio *audio = calloc(1, sizeof *audio);
    if (!audio) {
        report_error(name, "out of memory");
        return nullptr;
    }
    audio->info.name = name;
    VoxlimeError error;
    if (open_seekable_input(path, &audio->file, &error) && read_format(audio, &error))
        return audio;
    report_library_error(name, &error);
    audio->damage = (VoxlimeDamage){};
    audio_close(audio);
    return nullptr;
}

void audio_close(Audio *audio)
{
    if (audio)
        damage_report(&audio->damage, audio->info.name, audio->end_seconds);
    audio_close_quietly(audio);
}

void audio_close_quietly(Audio *audio)
{
    if (!audio)
        return;
    decoder_close(&audio->decoder);
    converter_release(&audio->converter);
    if (audio->file.descriptor >= 0)
        (void)close(audio->file.descriptor);
    free(audio);
}

const AudioInfo *audio_info(const Audio *audio)
{
    return &audio->info;
}

const VoxlimeDamage *audio_get_damage(const Audio *audio)
{
    return &audio->damage;
}
