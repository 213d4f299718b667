// SPDX-License-Identifier: GPL-3.0-or-later
// Audio to play, and ways to read what came of it.
#pragma once

#include "tests/plugin/support/host.h"

/// The rate of most tests: the lowest, and so the cheapest.
constexpr uint32_t RATE = 8000;

/// A voice-like tone that comes and goes over noise and a beat. The caller frees it.
float *make_song(uint32_t rate, double seconds);
/// Plays `seconds` of that song, or of silence.
void play_song(Host *host, double seconds, uint32_t block);
void play_silence(Host *host, double seconds, uint32_t block);

/// Parses the next of the lines, and moves past it. False at their end.
bool next_record(const char **lines, VoxlimeRecord *record);

typedef struct {
    size_t counts[VOXLIME_RECORD_END + 1];
    int64_t starts[16], ends[16]; ///< Of the first passes.
    uint64_t skipped;
} Summary;

Summary summarise_records(const char *lines);

/// As cmocka's set-up and tear-down: an empty directory, which is also where logs go by default.
int make_directory(void **state);
int remove_directory(void **state);
/// A path in that directory, valid until the call after next.
const char *get_test_path(const char *name);
size_t count_files(const char *pattern);
/// The contents of the file with this rank among those that match. The caller frees them.
char *read_match(const char *pattern, size_t rank);
void write_file(const char *path, const void *bytes, size_t size);

#define DIRECTORY_TEST(test) cmocka_unit_test_setup_teardown(test, make_directory, remove_directory)
