// SPDX-License-Identifier: GPL-3.0-or-later
// The audio files that a command's operands name.
#pragma once

#include "host/input/audio.h"
#include "host/options/options.h"

typedef struct {
    char *path;
    const char *relative; ///< The end of `path`: relative to the directory operand, or else the file name.
} InputFile;

typedef struct {
    InputFile *entries;
    size_t count, capacity;
} InputFileList;

/// Lists the operands, with each directory replaced by the audio files in and below it, sorted, hidden ones left out.
/// A scan adds no file that is already listed, whatever links lead to it.
/// Returns false if it reported an error for any operand; the others are still listed.
bool list_input_files(const Options *options, InputFileList *file_list);
void file_list_release(InputFileList *file_list);

/// How many of the threads an entry may use. The last ones get more, so that no core is idle at the end.
unsigned file_list_get_thread_count(const InputFileList *file_list, size_t index, unsigned threads);

/// Handles one file, beside others, and writes its share of standard output to `out`. The text is dropped on failure,
/// and `error` is reported if the job filled it.
typedef bool FileJob(void *user, const char *path, Audio *audio, unsigned threads, FILE *out, VoxlimeError *error);

/// Lists, opens and handles the operands on --threads threads, with progress and with the output in order. A file that
/// fails is reported and does not stop the rest. True if none failed.
bool for_each_audio_file(const Options *options, FileJob *job, void *user);
