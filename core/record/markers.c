// SPDX-License-Identifier: GPL-3.0-or-later
// Voice regions as a standard MIDI file of one track.
#include <math.h>
#include <string.h>
#include <voxlime.h>

#include "base/integers.h"

// Workstations import ticks per beat more reliably than timecode. At 120 BPM a beat is half a second.
constexpr int TICKS_PER_BEAT = 960;
constexpr int TICKS_PER_SECOND = 2 * TICKS_PER_BEAT;
constexpr int64_t MAX_DELTA = (1 << 28) - 1;

enum { NOTE_OFF = 0x80, NOTE_ON = 0x90, META = 0xff, MIDDLE_C = 60, VELOCITY = 100 };
enum { META_TEXT = 1, META_TRACK_NAME = 3, META_MARKER = 6, META_END = 0x2f, META_TEMPO = 0x51 };

/// Without a stream it only measures: a track begins with its own size.
typedef struct {
    FILE *stream;
    uint32_t size;
    int64_t tick;
} Track;

static void write_bytes(Track *track, const void *bytes, size_t count)
{
    track->size += count;
    if (track->stream)
        (void)fwrite(bytes, 1, count, track->stream);
}

static void write_delta(Track *track, int64_t delta)
{
    for (int shift = 21; shift > 0; shift -= 7)
        if (delta >> shift)
            write_bytes(track, &(uint8_t){delta >> shift | 0x80}, 1);
    write_bytes(track, &(uint8_t){delta & 0x7f}, 1);
    track->tick += delta;
}

static void write_meta(Track *track, int64_t delta, uint8_t type, const char *data)
{
    write_delta(track, delta);
    write_bytes(track, (uint8_t[]){META, type, strlen(data)}, 3);
    write_bytes(track, data, strlen(data));
}

/// The note shows the region's extent, and importers refuse a file that has no channel in use.
static void write_boundary(Track *track, double seconds, const char *name, uint8_t note_event)
{
    const int64_t tick = MAX(llround(seconds * TICKS_PER_SECOND), track->tick);
    while (tick - track->tick > MAX_DELTA)
        write_meta(track, MAX_DELTA, META_TEXT, "");
    write_meta(track, tick - track->tick, META_MARKER, name);
    write_delta(track, 0);
    write_bytes(track, (uint8_t[]){note_event, MIDDLE_C, VELOCITY}, 3);
}

static void write_events(Track *track, const VoxlimeRegions *regions)
{
    write_meta(track, 0, META_TRACK_NAME, "Voice");
    write_meta(track, 0, META_TEMPO, "\x07\xa1\x20"); // 500000 microseconds a beat.
    for (size_t i = 0; i < regions->count; ++i) {
        write_boundary(track, regions->items[i].start, "voice", NOTE_ON);
        write_boundary(track, regions->items[i].end, "no voice", NOTE_OFF);
    }
    write_meta(track, 0, META_END, "");
}

void voxlime_regions_write_markers(const VoxlimeRegions *regions, FILE *stream)
{
    Track measured = {};
    write_events(&measured, regions);
    const uint32_t size = measured.size;

    Track track = {.stream = stream};
    write_bytes(&track, "MThd\0\0\0\6", 8);
    write_bytes(&track, (uint8_t[]){0, 0, 0, 1, TICKS_PER_BEAT >> 8, TICKS_PER_BEAT & 0xff}, 6); // Format 0, one track.
    write_bytes(&track, "MTrk", 4);
    write_bytes(&track, (uint8_t[]){size >> 24, size >> 16, size >> 8, size}, 4);
    write_events(&track, regions);
}
