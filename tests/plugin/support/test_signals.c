// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/plugin/support/test_signals.h"

#include <ftw.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

static char directory[64];

float *make_song(uint32_t rate, double seconds)
{
    const size_t count = (size_t)(seconds * rate);
    float *song = malloc(count * sizeof *song);
    if (!song)
        abort();
    uint64_t random = 1;
    double phase = 0;
    for (size_t i = 0; i < count; ++i) {
        const double time = (double)i / rate;
        phase += 2 * M_PI * (220 + 55 * fmod(floor(time * 2), 3)) * (1 + 0.03 * sin(2 * M_PI * 5.5 * time)) / rate;
        double voice = 0;
        for (int harmonic = 1; harmonic <= 8 && fmod(time, 3) < 2; ++harmonic)
            voice += sin(harmonic * phase) / harmonic;
        song[i] = (float)(0.2 * voice + (0.01 + 0.3 * exp(-40 * fmod(time, 0.5))) * random_signed(&random));
    }
    return song;
}

void play_song(Host *host, double seconds, uint32_t block)
{
    float *song = make_song(host->rate, seconds);
    host_play(host, song, nullptr, (size_t)(seconds * host->rate), block);
    free(song);
}

void play_silence(Host *host, double seconds, uint32_t block)
{
    const size_t count = (size_t)(seconds * host->rate);
    float *silence = calloc(count, sizeof *silence);
    host_play(host, silence, nullptr, count, block);
    free(silence);
}

bool next_record(const char **lines, VoxlimeRecord *record)
{
    if (!*lines || !**lines)
        return false;
    const size_t length = strcspn(*lines, "\n");
    VoxlimeError error;
    if (!voxlime_record_parse(*lines, length, record, &error))
        fail_msg("%s: %.200s", error.message, *lines);
    *lines += length + ((*lines)[length] != '\0');
    return true;
}

Summary summarise_records(const char *lines)
{
    Summary summary = {};
    for (VoxlimeRecord record; next_record(&lines, &record);) {
        const size_t rank = summary.counts[record.type]++;
        const bool listed = rank < sizeof summary.starts / sizeof *summary.starts;
        if (record.type == VOXLIME_RECORD_HEADER && listed)
            summary.starts[rank] = record.position;
        if (record.type == VOXLIME_RECORD_END && listed)
            summary.ends[rank] = record.position;
        if (record.type == VOXLIME_RECORD_END)
            summary.skipped += record.end.skipped;
    }
    return summary;
}

int make_directory([[maybe_unused]] void **state)
{
    snprintf(directory, sizeof directory, "/tmp/voxlime-test-XXXXXX");
    return mkdtemp(directory) ? setenv("VOXLIME_LOG_DIR", directory, true) : -1;
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status, [[maybe_unused]] int type,
                        [[maybe_unused]] struct FTW *walk)
{
    return remove(path);
}

int remove_directory([[maybe_unused]] void **state)
{
    return nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *get_test_path(const char *name)
{
    static char paths[2][256];
    static unsigned turn;
    char *path = paths[turn++ % 2];
    snprintf(path, sizeof *paths, "%s/%s", directory, name);
    return path;
}

size_t count_files(const char *pattern)
{
    glob_t matches = {};
    glob(get_test_path(pattern), 0, nullptr, &matches);
    const size_t count = matches.gl_pathc;
    globfree(&matches);
    return count;
}

char *read_match(const char *pattern, size_t rank)
{
    glob_t matches = {};
    glob(get_test_path(pattern), 0, nullptr, &matches);
    FILE *file = rank < matches.gl_pathc ? fopen(matches.gl_pathv[rank], "r") : nullptr;
    globfree(&matches);
    char *text = nullptr;
    if (!file || getdelim(&text, &(size_t){}, '\0', file) < 0)
        fail_msg("no file %zu of %s, or an empty one", rank, pattern);
    if (file)
        fclose(file);
    return text;
}

void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}
