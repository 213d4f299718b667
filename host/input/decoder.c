// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/input/decoder.h"

#include <libavcodec/vorbis_parser.h>
#include <libavutil/intreadwrite.h>

#include "host/input/container.h"

// Ogg reveals a lost page in the timestamps of a later one.
constexpr double SUSPECT_SECONDS = 3;
// Above the rounding of millisecond timestamps.
constexpr double MIN_LOSS_SECONDS = 0.002;
// Ogg and Vorbis timestamps jitter by less than this.
constexpr double MAX_JITTER_SECONDS = 0.05;
// Less junk than this at the end of an elementary stream is padding or a tag.
constexpr double MAX_TRAILING_JUNK_SECONDS = 2;
constexpr int MAX_CONSECUTIVE_READ_ERRORS = 1 << 16;
// Restores the decoder's state after a skip.
constexpr int PREROLL_SECONDS = 1;

/// Such a stream is a bare sequence of frames of equal duration. It has no timestamps, so loss is measured in bytes.
static bool is_elementary_stream(const Decoder *decoder)
{
    return demuxer_has_format(&decoder->demuxer, "mp3,aac,ac3,eac3");
}

static bool is_pcm(const Decoder *decoder)
{
    return decoder->codec->codec_id >= AV_CODEC_ID_PCM_S16LE && decoder->codec->codec_id < AV_CODEC_ID_ADPCM_IMA_QT &&
           av_get_exact_bits_per_sample(decoder->codec->codec_id) > 0;
}

static double get_seconds(const Decoder *decoder, int64_t timestamp)
{
    return timestamp == AV_NOPTS_VALUE ? NAN : (double)timestamp * av_q2d(decoder->demuxer.stream->time_base);
}

static void suspect_damage(Decoder *decoder)
{
    decoder->suspect_until = decoder->seconds + SUSPECT_SECONDS;
}

bool decoder_open(Decoder *decoder, ByteRange range, VoxlimeError *error)
{
    *decoder = (Decoder){.next_time = NAN, .packet_offset = -1};
    if (!demuxer_open(&decoder->demuxer, range, error))
        return false;
    const AVStream *stream = decoder->demuxer.stream;
    const AVCodecDescriptor *descriptor = avcodec_descriptor_get(stream->codecpar->codec_id);
    const AVCodec *codec = avcodec_find_decoder(stream->codecpar->codec_id);
    if (!codec || !descriptor)
        return voxlime_fail(error, "not readable as audio: libavcodec has no decoder for codec \"%s\"",
                            avcodec_get_name(stream->codecpar->codec_id));
    if (!(decoder->codec = avcodec_alloc_context3(codec)) || !(decoder->packet = av_packet_alloc()) ||
        !(decoder->frame = av_frame_alloc()) || avcodec_parameters_to_context(decoder->codec, stream->codecpar) < 0)
        return voxlime_fail_memory(error);
    decoder->codec->pkt_timebase = stream->time_base;
    decoder->codec->thread_count = 1;
    // Some MP3 encoders write wrong checksums, so only reliable ones are checked.
    if (!(descriptor->props & AV_CODEC_PROP_LOSSY) || codec->id == AV_CODEC_ID_WAVPACK)
        decoder->codec->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
    if (decoder->demuxer.has_logged_error && demuxer_has_format(&decoder->demuxer, "ogg")) {
        decoder->next_time = 0;
        suspect_damage(decoder);
    }
    const int code = avcodec_open2(decoder->codec, codec, nullptr);
    return code >= 0 || voxlime_fail(error, "not readable as audio: %s decoder: %s", codec->name, av_err2str(code));
}

void decoder_close(Decoder *decoder)
{
    av_frame_free(&decoder->frame);
    av_packet_free(&decoder->packet);
    avcodec_free_context(&decoder->codec);
    demuxer_close(&decoder->demuxer);
}

static void add_junk(Decoder *decoder, int64_t offset, int64_t size)
{
    char start[3];
    demuxer_peek(&decoder->demuxer, offset, start, sizeof start);
    if (memcmp(start, "TAG", 3) != 0 && memcmp(start, "ID3", 3) != 0)
        decoder->junk_bytes += size;
}

/// Notes the bytes that the demuxer passed over to reach this packet.
static void check_packet_offset(Decoder *decoder)
{
    const AVPacket *packet = decoder->packet;
    if (packet->pos > decoder->packet_offset) {
        const int64_t gap =
            decoder->packet_offset < 0 ? 0 : packet->pos - decoder->packet_offset - decoder->packet_bytes;
        constexpr int64_t max_page_header_bytes = 282;
        if (gap > 0 && demuxer_has_format(&decoder->demuxer, "aac"))
            add_junk(decoder, packet->pos - gap, gap);
        if (gap > 2 * max_page_header_bytes && demuxer_has_format(&decoder->demuxer, "ogg,flac"))
            suspect_damage(decoder);
        decoder->packet_offset = packet->pos;
        decoder->packet_bytes = 0;
    }
    decoder->packet_bytes += packet->size;
}

/// The MP3 parser puts junk into the packet of the frame that follows it.
static bool is_junk_packet(const Decoder *decoder)
{
    const AVPacket *packet = decoder->packet;
    return demuxer_has_format(&decoder->demuxer, "mp3") && (packet->size < 4 || AV_RB16(packet->data) < 0xffe0);
}

static bool read_packet(Decoder *decoder)
{
    for (int error_count = 0; error_count < MAX_CONSECUTIVE_READ_ERRORS; ++error_count) {
        const int code = demuxer_read_packet(&decoder->demuxer, decoder->packet);
        const bool has_error = decoder->demuxer.has_logged_error || (code < 0 && code != AVERROR_EOF);
        if (has_error || decoder->packet->flags & AV_PKT_FLAG_CORRUPT)
            suspect_damage(decoder);
        if (code == 0) {
            check_packet_offset(decoder);
            return true;
        }
        // Several demuxers signal their normal end with another code.
        if (code == AVERROR_EOF || (decoder->demuxer.io->eof_reached && !decoder->demuxer.io->error)) {
            decoder->is_truncated |= has_error && demuxer_has_format(&decoder->demuxer, "matroska,ogg");
            return false;
        }
    }
    decoder->is_truncated = true;
    return false;
}

static void note_decoding_error(Decoder *decoder)
{
    suspect_damage(decoder);
    // An error after a frame comes from bytes that trail it, such as a tag.
    if (!decoder->is_packet_decoded && !is_pcm(decoder)) {
        ++decoder->failed_packets;
        decoder->failed_bytes += decoder->packet->size;
    }
    decoder->is_packet_decoded = true;
}

static void send_next_packet(Decoder *decoder)
{
    AVPacket *packet = decoder->packet;
    decoder->is_packet_decoded = false;
    if (!read_packet(decoder)) {
        decoder->is_draining = decoder->is_packet_decoded = true;
        (void)avcodec_send_packet(decoder->codec, nullptr);
    } else if (is_junk_packet(decoder)) {
        add_junk(decoder, packet->pos, packet->size);
    } else if (avcodec_send_packet(decoder->codec, packet) < 0) {
        note_decoding_error(decoder);
        if (!decoder->has_frames && isnan(decoder->next_time))
            decoder->next_time = get_seconds(decoder, packet->pts);
    }
}

/// Exact at a constant bit rate.
static double estimate_loss_from_bytes(const Decoder *decoder)
{
    if (decoder->decoded_packets == 0)
        return 0;
    const double packet_count = (double)decoder->decoded_packets;
    const double packet_size = (double)decoder->decoded_bytes / packet_count;
    // An MP3 packet that starts with a header is exactly one frame. In other streams it may include junk.
    const double failed_frames = demuxer_has_format(&decoder->demuxer, "mp3")
                                     ? (double)decoder->failed_packets
                                     : (double)decoder->failed_bytes / packet_size;
    return round(failed_frames + (double)decoder->junk_bytes / packet_size) * decoder->frame_seconds;
}

static double get_timestamp_tolerance(const Decoder *decoder)
{
    const bool has_jitter =
        decoder->codec->codec_id == AV_CODEC_ID_VORBIS || demuxer_has_format(&decoder->demuxer, "ogg");
    return has_jitter && decoder->failed_packets == 0 ? MAX_JITTER_SECONDS : MIN_LOSS_SECONDS;
}

static double measure_loss_from_timestamps(const Decoder *decoder, double time)
{
    const double jump = time - decoder->next_time;
    // A timestamp may itself be damaged, so the loss must fit in the file, even at a quarter of the bit rate so far.
    const double size = (double)(decoder->demuxer.range.end - decoder->demuxer.range.start);
    const double max_loss = 10 + 4 * size * decoder->seconds / (double)FFMAX(decoder->decoded_bytes, 1);
    return decoder->seconds < decoder->suspect_until && jump > get_timestamp_tolerance(decoder) && jump < max_loss
               ? jump
               : 0;
}

static void accept_frame(Decoder *decoder)
{
    const AVFrame *frame = decoder->frame;
    const double duration = (double)frame->nb_samples / frame->sample_rate;
    const double time = get_seconds(decoder, frame->pts);
    const bool is_elementary = is_elementary_stream(decoder);
    decoder->lost_seconds =
        is_elementary ? estimate_loss_from_bytes(decoder) : measure_loss_from_timestamps(decoder, time);
    decoder->follows_damage = decoder->lost_seconds > 0 || (decoder->failed_packets > 0 && decoder->has_frames);
    decoder->seconds += decoder->lost_seconds + duration;
    if (decoder->follows_damage)
        suspect_damage(decoder);
    if (!is_elementary && !isnan(time) && !(fabs(time - decoder->next_time) <= get_timestamp_tolerance(decoder)))
        decoder->next_time = time;
    decoder->next_time += duration;
    decoder->frame_seconds = duration;
    decoder->failed_packets = decoder->failed_bytes = decoder->junk_bytes = 0;
    if (!decoder->is_packet_decoded) {
        // The AC-3 parser puts junk into the packet of the frame before it. The bit rate is constant.
        const int64_t mean_size = decoder->decoded_bytes / FFMAX(decoder->decoded_packets, 1);
        if (demuxer_has_format(&decoder->demuxer, "ac3,eac3") && mean_size > 0 && decoder->packet->size > 2 * mean_size)
            decoder->junk_bytes = decoder->packet->size - mean_size;
        decoder->decoded_bytes += decoder->packet->size - decoder->junk_bytes;
        ++decoder->decoded_packets;
    }
    decoder->has_frames = decoder->is_packet_decoded = true;
}

static void check_end(Decoder *decoder)
{
    // Tags after MP3 frames and padding after a chunk can make a last packet fail.
    const bool has_lost_end = (decoder->failed_packets > 0 && !demuxer_has_format(&decoder->demuxer, "mp3,wav,aiff")) ||
                              estimate_loss_from_bytes(decoder) > MAX_TRAILING_JUNK_SECONDS;
    // The timestamps of the last Ogg page do not reveal the loss of the page before it.
    decoder->is_truncated |= demuxer_has_format(&decoder->demuxer, "ogg") &&
                             decoder->seconds < decoder->suspect_until &&
                             decoder->seconds + MAX_JITTER_SECONDS < decoder->demuxer.declared_seconds;
    decoder->is_truncated |=
        has_lost_end || container_is_truncated(&decoder->demuxer, fmax(decoder->seconds, decoder->next_time));
}

bool decoder_read_frame(Decoder *decoder)
{
    for (;;) {
        const int code = avcodec_receive_frame(decoder->codec, decoder->frame);
        const AVFrame *frame = decoder->frame;
        if (code >= 0 && frame->nb_samples > 0 && frame->sample_rate > 0 && frame->ch_layout.nb_channels > 0) {
            accept_frame(decoder);
            return true;
        }
        if (code < 0 && (decoder->is_draining || code == AVERROR_EOF)) {
            check_end(decoder);
            return false;
        }
        if (code == AVERROR(EAGAIN))
            send_next_packet(decoder);
        else if (code < 0)
            note_decoding_error(decoder);
    }
}

/// The byte offset of a PCM frame is a multiple of its index.
static int64_t seek_pcm(Decoder *decoder, int64_t max_frames)
{
    const Demuxer *demuxer = &decoder->demuxer;
    const int rate = decoder->codec->sample_rate;
    const int64_t frame_bytes =
        av_get_exact_bits_per_sample(decoder->codec->codec_id) / 8 * (int64_t)decoder->codec->ch_layout.nb_channels;
    const int64_t position = llround(decoder->seconds * rate);
    const int64_t target = FFMIN(position + max_frames, container_get_data_size(demuxer) / frame_bytes - 1);
    if (target <= position || av_cmp_q(demuxer->stream->time_base, (AVRational){1, rate}) != 0)
        return 0;
    if (av_seek_frame(demuxer->format, demuxer->stream->index, target, AVSEEK_FLAG_BACKWARD) < 0 ||
        avio_tell(demuxer->io) != demuxer->data_offset + target * frame_bytes)
        return -1;
    avcodec_flush_buffers(decoder->codec);
    decoder->seconds = decoder->next_time = (double)target / rate;
    return target - position;
}

/// The frames that the current packet decodes to, or 0 if anything about it is irregular.
static int64_t count_packet_frames(const Decoder *decoder, AVVorbisParseContext *vorbis_parser)
{
    const AVPacket *packet = decoder->packet;
    const AVCodecContext *codec = decoder->codec;
    // libavformat's durations of Vorbis packets are wrong where the block size changes.
    const int64_t frames =
        vorbis_parser ? av_vorbis_parse_frame(vorbis_parser, packet->data, packet->size)
                      : av_rescale_q(packet->duration, codec->pkt_timebase, (AVRational){1, codec->sample_rate});
    const double jump = get_seconds(decoder, packet->pts) - decoder->next_time;
    const bool is_regular = is_elementary_stream(decoder) ? !is_junk_packet(decoder) && frames == codec->frame_size
                                                          : fabs(jump) <= get_timestamp_tolerance(decoder);
    return is_regular && packet->side_data_elems == 0 && !decoder->demuxer.has_logged_error ? frames : 0;
}

/// Adds up packet durations. Anything irregular may change how a sequential read counts, so it gives up then.
static int64_t skip_packets(Decoder *decoder, int64_t max_frames, AVVorbisParseContext *vorbis_parser)
{
    const int rate = decoder->codec->sample_rate;
    const AVPacket *packet = decoder->packet;
    constexpr int64_t max_packet_frames = 1 << 16;
    const int64_t preroll_start = max_frames - max_packet_frames - (int64_t)PREROLL_SECONDS * rate;
    int64_t skipped = 0;
    while (preroll_start > 0 && skipped < max_frames - max_packet_frames) {
        const int64_t frames = read_packet(decoder) ? count_packet_frames(decoder, vorbis_parser) : 0;
        if (frames <= 0 || frames > max_packet_frames)
            return -1;
        if (skipped + frames > preroll_start && avcodec_send_packet(decoder->codec, packet) >= 0)
            while (avcodec_receive_frame(decoder->codec, decoder->frame) >= 0) {
            }
        skipped += frames;
        decoder->seconds += (double)frames / rate;
        decoder->next_time += (double)frames / rate;
        decoder->decoded_bytes += packet->size;
        ++decoder->decoded_packets;
    }
    return skipped;
}

int64_t decoder_skip(Decoder *decoder, int64_t max_frames)
{
    if (is_pcm(decoder) && demuxer_has_format(&decoder->demuxer, "wav,w64,aiff,caf,au"))
        return seek_pcm(decoder, max_frames);
    // Other codecs keep state, such as a noise generator, that no preroll restores.
    const AVCodecContext *codec = decoder->codec;
    if ((codec->codec_id == AV_CODEC_ID_FLAC && demuxer_has_format(&decoder->demuxer, "flac")) ||
        (codec->codec_id == AV_CODEC_ID_MP3 && is_elementary_stream(decoder)))
        return skip_packets(decoder, max_frames, nullptr);
    if (codec->codec_id != AV_CODEC_ID_VORBIS || !demuxer_has_format(&decoder->demuxer, "ogg") || decoder->is_draining)
        return 0;
    AVVorbisParseContext *parser = av_vorbis_parse_init(codec->extradata, codec->extradata_size);
    // A packet's duration depends on the one before it.
    const bool is_primed = parser && av_vorbis_parse_frame(parser, decoder->packet->data, decoder->packet->size) > 0;
    const int64_t skipped = is_primed ? skip_packets(decoder, max_frames, parser) : 0;
    av_vorbis_parse_free(&parser);
    return skipped;
}
