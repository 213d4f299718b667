// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/input/demuxer.h"

#include <errno.h>
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <pthread.h>
#include <sys/param.h>
#include <unistd.h>

#include "host/input/container.h"

constexpr int IO_BUFFER_BYTES = 1 << 15;
// Large enough to make the cost per packet negligible, and small enough to stay in the cache.
constexpr int WAV_PACKET_BYTES = 1 << 16;
// These formats refer to other files or to URLs.
static const char REFERENCE_FORMATS[] = "concat,hls,dash,imf,sdp,rtp,rtsp,image2,vobsub,avisynth,vapoursynth";

static thread_local bool has_logged_error;

static void note_log_message(void *, int level, const char *, va_list)
{
    has_logged_error |= level <= AV_LOG_ERROR;
}

static void redirect_log(void)
{
    av_log_set_callback(note_log_message);
}

bool demuxer_has_format(const Demuxer *demuxer, const char *names)
{
    return av_match_list(demuxer->format->iformat->name, names, ',');
}

static ssize_t read_range(const ByteRange *range, int64_t offset, void *bytes, size_t size)
{
    const int64_t remaining = range->end - range->start - offset;
    if (offset < 0 || remaining <= 0)
        return 0;
    return pread(range->descriptor, bytes, MIN(size, (size_t)remaining), range->start + offset);
}

size_t demuxer_peek(const Demuxer *demuxer, int64_t offset, void *bytes, size_t size)
{
    const ssize_t result = read_range(&demuxer->range, offset, bytes, size);
    const size_t count = (size_t)MAX(result, 0);
    memset((char *)bytes + count, 0, size - count);
    return count;
}

static int read_bytes(void *user, uint8_t *bytes, int size)
{
    Demuxer *demuxer = user;
    const ssize_t count = read_range(&demuxer->range, demuxer->offset, bytes, (size_t)size);
    if (count <= 0)
        return count == 0 ? AVERROR_EOF : AVERROR(errno);
    if (demuxer->offset == 0)
        container_complete_header(bytes, (size_t)count, demuxer->range.end - demuxer->range.start);
    demuxer->offset += count;
    return (int)count;
}

static int64_t seek_bytes(void *user, int64_t offset, int whence)
{
    Demuxer *demuxer = user;
    if (whence == AVSEEK_SIZE)
        return demuxer->range.end - demuxer->range.start;
    return whence == SEEK_SET && offset >= 0 ? demuxer->offset = offset : AVERROR(EINVAL);
}

static int refuse_to_open(AVFormatContext *, AVIOContext **, const char *, int, AVDictionary **)
{
    return AVERROR(EPERM);
}

static int probe_format(Demuxer *demuxer, ByteRange range, const AVInputFormat **format)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, redirect_log);
    *demuxer = (Demuxer){.range = range};
    uint8_t *buffer = av_malloc(IO_BUFFER_BYTES);
    if (buffer)
        demuxer->io = avio_alloc_context(buffer, IO_BUFFER_BYTES, false, demuxer, read_bytes, nullptr, seek_bytes);
    if (demuxer->io)
        return av_probe_input_buffer2(demuxer->io, format, range.name, nullptr, 0, 0);
    av_free(buffer);
    return AVERROR(ENOMEM);
}

bool demuxer_probe(ByteRange range)
{
    Demuxer demuxer;
    const AVInputFormat *format = nullptr;
    const bool is_identified = probe_format(&demuxer, range, &format) >= 0;
    demuxer_close(&demuxer);
    return is_identified;
}

static bool fail_with_code(VoxlimeError *error, int code)
{
    const bool is_malformed = code == AVERROR_INVALIDDATA || code == AVERROR(EINVAL) || code == AVERROR_EOF;
    if (code == AVERROR(ENOMEM))
        voxlime_fail_memory(error);
    else
        voxlime_fail(error, "not readable as audio: %s",
                     is_malformed ? "unknown format or damaged header" : av_err2str(code));
    return false;
}

static bool read_header(Demuxer *demuxer, ByteRange range, VoxlimeError *error)
{
    const AVInputFormat *input_format = nullptr;
    int code = probe_format(demuxer, range, &input_format);
    if (code < 0)
        return fail_with_code(error, code);
    if (av_match_list(input_format->name, REFERENCE_FORMATS, ',')) {
        voxlime_fail(error, "not readable as audio: the %s format refers to other files", input_format->name);
        return false;
    }
    AVFormatContext *format = demuxer->format = avformat_alloc_context();
    if (!format || av_opt_set(format, "protocol_whitelist", "none", 0) < 0)
        return fail_with_code(error, AVERROR(ENOMEM));
    format->pb = demuxer->io;
    format->io_open = refuse_to_open;
    // ADTS packets are whole frames. The parser would hide the byte offsets that reveal damage.
    if (strcmp(input_format->name, "aac") == 0)
        format->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
    if (strcmp(input_format->name, "wav") == 0) {
        format->max_probe_packets = 1;
        // Otherwise samples after a placeholder size would be parsed as chunks.
        demuxer->io->seekable = container_has_overflowed_size(demuxer) ? 0 : AVIO_SEEKABLE_NORMAL;
    }
    has_logged_error = false;
    code = avformat_open_input(&demuxer->format, range.name, input_format, nullptr);
    demuxer->has_logged_error = has_logged_error;
    demuxer->io->seekable = AVIO_SEEKABLE_NORMAL;
    demuxer->data_offset = avio_tell(demuxer->io);
    return code >= 0 || fail_with_code(error, code);
}

static AVStream *find_audio_stream(AVFormatContext *format)
{
    const int best = av_find_best_stream(format, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
    // That skips streams whose rate or channels only the decoder can tell.
    for (unsigned i = 0; best < 0 && i < format->nb_streams; ++i)
        if (format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
            return format->streams[i];
    return best < 0 ? nullptr : format->streams[best];
}

static double get_declared_seconds(const AVFormatContext *format, const AVStream *stream)
{
    if (stream && stream->duration > 0)
        return (double)stream->duration * av_q2d(stream->time_base);
    return format->duration > 0 && format->nb_streams == 1 ? (double)format->duration / AV_TIME_BASE : 0;
}

static bool select_stream(Demuxer *demuxer, VoxlimeError *error)
{
    AVFormatContext *format = demuxer->format;
    const AVStream *declared = find_audio_stream(format);
    demuxer->declared_seconds = get_declared_seconds(format, declared);
    // This decodes up to 5 s, so it runs only where the header is not enough. After a failure, decoding may still work.
    if (demuxer->declared_seconds == 0 || !declared || declared->codecpar->codec_id == AV_CODEC_ID_NONE ||
        (format->ctx_flags & AVFMTCTX_NOHEADER && !demuxer_has_format(demuxer, "ogg")))
        (void)avformat_find_stream_info(format, nullptr);
    if (!(demuxer->stream = find_audio_stream(format)))
        return voxlime_fail(error, "not readable as audio: no audio stream in this %s file", format->iformat->name);
    demuxer->stream->codecpar->codec_id = container_get_codec(demuxer);
    for (unsigned i = 0; i < format->nb_streams; ++i)
        if (format->streams[i] != demuxer->stream)
            format->streams[i]->discard = AVDISCARD_ALL;
    return true;
}

bool demuxer_open(Demuxer *demuxer, ByteRange range, VoxlimeError *error)
{
    if (!read_header(demuxer, range, error))
        return false;
    const int64_t end = range.start + container_find_end(demuxer);
    if (end < range.end) {
        // Some headers take the duration from the end of the range.
        range.end = end;
        demuxer_close(demuxer);
        if (!read_header(demuxer, range, error))
            return false;
    }
    if (demuxer_has_format(demuxer, "wav,w64"))
        (void)av_opt_set_int(demuxer->format->priv_data, "max_size", WAV_PACKET_BYTES, 0);
    if (container_has_unfinished_size(demuxer)) {
        (void)av_opt_set_int(demuxer->format->priv_data, "ignore_length", true, 0);
        for (unsigned i = 0; i < demuxer->format->nb_streams; ++i)
            demuxer->format->streams[i]->duration = AV_NOPTS_VALUE;
    }
    return select_stream(demuxer, error);
}

void demuxer_close(Demuxer *demuxer)
{
    avformat_close_input(&demuxer->format);
    if (demuxer->io)
        av_freep(&demuxer->io->buffer);
    avio_context_free(&demuxer->io);
}

int demuxer_read_packet(Demuxer *demuxer, AVPacket *packet)
{
    has_logged_error = false;
    int code;
    do {
        av_packet_unref(packet);
        code = av_read_frame(demuxer->format, packet);
    } while (code >= 0 && (packet->stream_index != demuxer->stream->index || packet->size == 0));
    demuxer->has_logged_error = has_logged_error;
    return MIN(code, 0);
}
