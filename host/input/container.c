// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/input/container.h"

#include <ctype.h>
#include <libavutil/intreadwrite.h>

enum { SCAN_BYTES = 1 << 16, MAX_SIGNATURE_BYTES = 32, MAX_PADDING_BYTES = 4096 };

// These keep the samples in one chunk of declared size.
static const char CHUNK_FORMATS[] = "wav,w64,aiff,caf";

// The timestamps of an intact file can overstate its duration a little.
constexpr double DURATION_TOLERANCE_SECONDS = 0.25;

typedef struct {
    const char *format;
    const char *bytes;
    size_t size;
    size_t exact_start, exact_size; ///< The part that is searched for. The rest is compared under `mask`.
    const char *mask;
} Signature;

/// How the next file starts. Each has at least 48 fixed bits, so audio data does not match by chance.
static const Signature signatures[] = {
    {"flac", "fLaC\0\0\0\x22", 8, 0, 4, "\xff\xff\xff\xff\x7f\xff\xff\xff"},
    {"ogg", "OggS\0\2\0\0\0\0", 10, 0, 10, nullptr},
    {"mp3", "ID3\0\0\0\0\0\0\0", 10, 0, 3, "\xff\xff\xff\xf8\xff\x0f\xfc\x80\x80\x80"},
    {"mp3", "APETAGEX", 8, 0, 8, nullptr},
    {"matroska", "\x1a\x45\xdf\xa3\x80\x42\x86\x81", 8, 0, 4, "\xff\xff\xff\xff\x80\xff\xff\xff"},
    {"matroska", "\x1a\x45\xdf\xa3\1\0\0\0", 8, 0, 8, nullptr},
    {"mov", "\0\0\0\0ftyp", 8, 4, 4, "\xff\xff\xff\x83\xff\xff\xff\xff"},
    {"asf", "\x30\x26\xb2\x75\x8e\x66\xcf\x11", 8, 0, 8, nullptr},
    {"wav", "RIFF\0\0\0\0WAVE", 12, 0, 4, "\xff\xff\xff\xff\0\0\0\0\xff\xff\xff\xff"},
    {"wav", "RF64\xff\xff\xff\xffWAVE", 12, 0, 12, nullptr},
    {"w64", "riff\x2e\x91\xcf\x11", 8, 0, 8, nullptr},
    {"aiff", "FORM\0\0\0\0AIF", 11, 0, 4, "\xff\xff\xff\xff\0\0\0\0\xff\xff\xff"},
    {"caf", "caff\0\1\0\0", 8, 0, 8, nullptr},
    {"tta", "TTA1\1\0", 6, 0, 6, nullptr},
    {"wv", "wvpk\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x08", 26, 0, 4,
     "\xff\xff\xff\xff\0\0\0\0\0\0\0\0\0\0\0\0\xff\xff\xff\xff\0\0\0\0\0\x08"},
    {},
};

static int64_t get_size(const Demuxer *demuxer)
{
    return demuxer->range.end - demuxer->range.start;
}

static bool matches_signature(const Signature *signature, const uint8_t *bytes)
{
    for (size_t i = 0; signature->mask && i < signature->size; ++i)
        if ((bytes[i] & (uint8_t)signature->mask[i]) != (uint8_t)signature->bytes[i])
            return false;
    return true;
}

/// The first match that starts from `start` to before `end`, or else `end`.
static int64_t find_signature(const Demuxer *demuxer, const Signature *signature, int64_t start, int64_t end)
{
    uint8_t bytes[SCAN_BYTES + MAX_SIGNATURE_BYTES];
    const char *exact = signature->bytes + signature->exact_start;
    for (; start < end; start += SCAN_BYTES) {
        const size_t count = demuxer_peek(demuxer, start, bytes, sizeof bytes);
        for (size_t i = 0; i + signature->size <= count; ++i) {
            const uint8_t *found = memmem(bytes + i + signature->exact_start, count - i - signature->exact_start, exact,
                                          signature->exact_size);
            if (!found)
                break;
            i = (size_t)(found - bytes) - signature->exact_start;
            if (i + signature->size <= count && matches_signature(signature, bytes + i))
                return FFMIN(start + (int64_t)i, end);
        }
    }
    return end;
}

/// Programs that write to a pipe cannot know the size, and give one near 2 or 4 GiB or beyond any disk.
static bool is_placeholder(double size)
{
    constexpr double margin = 0x1p25;
    return fabs(size - 0x1p31) < margin || fabs(size - 0x1p32) < margin || size > 0x1p60;
}

bool container_has_overflowed_size(const Demuxer *demuxer)
{
    uint8_t header[8];
    demuxer_peek(demuxer, 0, header, sizeof header);
    const int64_t size = AV_RL32(header + 4);
    return memcmp(header, "RIFF", 4) == 0 && get_size(demuxer) > size + 8 &&
           (is_placeholder((double)size) || get_size(demuxer) > UINT32_MAX);
}

/// The size of the samples in bytes, according to the header of one of the CHUNK_FORMATS.
static double get_declared_data_size(const Demuxer *demuxer)
{
    uint8_t header[36];
    uint8_t before_data[12];
    demuxer_peek(demuxer, 0, header, sizeof header);
    demuxer_peek(demuxer, demuxer->data_offset - (int64_t)sizeof before_data, before_data, sizeof before_data);
    if (demuxer_has_format(demuxer, "caf"))
        return (double)AV_RB64(before_data) - 4;
    if (demuxer_has_format(demuxer, "aiff"))
        return (double)AV_RB32(before_data) - 8;
    if (demuxer_has_format(demuxer, "w64"))
        return (double)AV_RL64(before_data + 4) - 24;
    if (memcmp(header + 12, "ds64", 4) == 0)
        return (double)AV_RL64(header + 28);
    return header[3] == 'X' ? AV_RB32(before_data + 8) : AV_RL32(before_data + 8);
}

/// Chunk names and tags, such as "LIST", "id3 " and "TAG", start with three letters or digits.
static bool has_name_at(const Demuxer *demuxer, int64_t offset)
{
    uint8_t name[3];
    demuxer_peek(demuxer, offset, name, sizeof name);
    return isalpha(name[0]) && isalnum(name[1]) && isalnum(name[2]);
}

bool container_has_unfinished_size(const Demuxer *demuxer)
{
    if (!demuxer_has_format(demuxer, "wav"))
        return false;
    // A recorder that crashed leaves a size of 0, or the last one that it wrote.
    const int64_t end =
        demuxer->data_offset + (int64_t)fmin(get_declared_data_size(demuxer), (double)get_size(demuxer));
    const int64_t max_padding = end > demuxer->data_offset ? MAX_PADDING_BYTES : 0;
    return container_has_overflowed_size(demuxer) ||
           (get_size(demuxer) > end + max_padding && !has_name_at(demuxer, end) &&
            !has_name_at(demuxer, end + end % 2));
}

int64_t container_get_data_size(const Demuxer *demuxer)
{
    const int64_t stored = get_size(demuxer) - demuxer->data_offset;
    const double declared = demuxer_has_format(demuxer, CHUNK_FORMATS) ? get_declared_data_size(demuxer) : 0;
    return declared <= 0 || container_has_unfinished_size(demuxer) ? stored : (int64_t)fmin(declared, (double)stored);
}

int64_t container_find_end(const Demuxer *demuxer)
{
    // A file's own signature lies in its header, which in Ogg repeats it for each stream.
    int64_t start = 96 * (int64_t)(demuxer->format->nb_streams + 1);
    if (demuxer_has_format(demuxer, "flac,mp3"))
        start = FFMAX(demuxer->data_offset, 1);
    if (demuxer_has_format(demuxer, CHUNK_FORMATS))
        start = demuxer->data_offset + container_get_data_size(demuxer);
    int64_t end = get_size(demuxer);
    for (const Signature *signature = signatures; signature->format; ++signature)
        if (demuxer_has_format(demuxer, signature->format))
            end = find_signature(demuxer, signature, start, end);
    return end;
}

void container_complete_header(uint8_t *header, size_t header_size, int64_t file_size)
{
    uint8_t *chunk;
    if (header_size > 24 && memcmp(header, "FORM\0\0\0\0AIF", 11) == 0 &&
        (chunk = memmem(header, header_size, "SSND\0\0\0\0", 8))) {
        AV_WB32(header + 4, FFMIN(file_size - 8, INT32_MAX));
        AV_WB32(chunk + 4, FFMIN(file_size - (chunk + 8 - header), INT32_MAX));
    }
    if (header_size > 24 && memcmp(header, "riff", 4) == 0 && is_placeholder((double)AV_RL64(header + 16)) &&
        (chunk = memmem(header, header_size - 16, "data\xf3\xac\xd3\x11", 8)) && AV_RL64(chunk + 16) > INT64_MAX / 2)
        AV_WL64(chunk + 16, file_size - (chunk - header));
}

enum AVCodecID container_get_codec(const Demuxer *demuxer)
{
    static const enum AVCodecID byte_orders[][2] = {
        {AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_PCM_S16BE}, {AV_CODEC_ID_PCM_S24LE, AV_CODEC_ID_PCM_S24BE},
        {AV_CODEC_ID_PCM_S32LE, AV_CODEC_ID_PCM_S32BE}, {AV_CODEC_ID_PCM_F32LE, AV_CODEC_ID_PCM_F32BE},
        {AV_CODEC_ID_PCM_F64LE, AV_CODEC_ID_PCM_F64BE},
    };
    const enum AVCodecID codec = demuxer->stream->codecpar->codec_id;
    char header[4];
    demuxer_peek(demuxer, 0, header, sizeof header);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(byte_orders) && memcmp(header, "RIFX", 4) == 0; ++i)
        if (codec == byte_orders[i][0])
            return byte_orders[i][1];
    return codec;
}

double container_get_duration(const Demuxer *demuxer)
{
    const AVCodecParameters *codec = demuxer->stream->codecpar;
    const double bytes_per_second =
        (double)av_get_exact_bits_per_sample(codec->codec_id) / 8 * codec->ch_layout.nb_channels * codec->sample_rate;
    const double size = demuxer->declared_seconds * bytes_per_second;
    return size > (double)get_size(demuxer) && is_placeholder(size) ? 0 : demuxer->declared_seconds;
}

static bool has_final_ogg_page(const Demuxer *demuxer)
{
    enum { HEADER_BYTES = 27, FLAGS = 5, END_OF_STREAM = 4 };
    uint8_t bytes[SCAN_BYTES];
    const size_t count = demuxer_peek(demuxer, FFMAX(0, get_size(demuxer) - SCAN_BYTES), bytes, sizeof bytes);
    for (const uint8_t *page = bytes + FFMAX(count, HEADER_BYTES) - HEADER_BYTES; page > bytes; --page) {
        if (memcmp(page, "OggS", 5) != 0)
            continue;
        const size_t available = count - (size_t)(page - bytes);
        const size_t segment_count = page[HEADER_BYTES - 1];
        size_t size = HEADER_BYTES + segment_count;
        for (size_t i = 0; i < segment_count && size <= available; ++i)
            size += page[HEADER_BYTES + i];
        return page[FLAGS] & END_OF_STREAM && size <= available;
    }
    return false;
}

bool container_is_truncated(const Demuxer *demuxer, double seconds)
{
    if (demuxer_has_format(demuxer, "ogg"))
        return !has_final_ogg_page(demuxer);
    if (demuxer_has_format(demuxer, CHUNK_FORMATS)) {
        // Some writers miscount by the size of a chunk header.
        const double size = get_declared_data_size(demuxer);
        const double stored = (double)(get_size(demuxer) - demuxer->data_offset);
        // libavformat cannot read an AIFF file past its placeholder.
        if (is_placeholder(size))
            return demuxer_has_format(demuxer, "aiff") && stored > size + 0x1p25;
        return size - 64 > stored;
    }
    // Other formats estimate their duration. A FLAC file that was cut by stream copy keeps that of the original.
    return demuxer_has_format(demuxer, "au,mp3,mov,matroska,asf,wv,tta,ape") &&
           seconds + DURATION_TOLERANCE_SECONDS < container_get_duration(demuxer);
}
