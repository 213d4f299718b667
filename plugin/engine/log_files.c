// SPDX-License-Identifier: GPL-3.0-or-later
#include "plugin/engine/log_files.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char log_suffix[] = ".jsonl";
constexpr unsigned MAX_LOGS_PER_SECOND = 10000;
constexpr size_t MAX_LABEL_BYTES = 64;

static const struct {
    const char *suffix;
    void (*write)(const VoxlimeRegions *regions, FILE *stream);
} companions[] = {{".labels.txt", voxlime_regions_write_labels}, {".markers.mid", voxlime_regions_write_markers}};
constexpr size_t COMPANION_COUNT = sizeof companions / sizeof *companions;

typedef struct {
    char text[PARAMETER_CAPACITY + 16];
} CompanionPath;

bool log_directory_check(const char *directory, VoxlimeError *error)
{
    if (*directory != '/')
        return voxlime_fail(error, "the log directory must be an absolute path");
    struct stat status;
    char copy[PARAMETER_CAPACITY];
    snprintf(copy, sizeof copy, "%s", directory);
    if (stat(directory, &status) != 0)
        return (errno == ENOENT && access(dirname(copy), W_OK | X_OK) == 0) || voxlime_fail_errno(error);
    if (!S_ISDIR(status.st_mode))
        return voxlime_fail(error, "not a directory");
    return access(directory, W_OK | X_OK) == 0 || voxlime_fail_errno(error);
}

static CompanionPath get_companion_path(const char *log_path, size_t index)
{
    CompanionPath path;
    const int stem = (int)(strlen(log_path) - strlen(log_suffix));
    snprintf(path.text, sizeof path.text, "%.*s%s", stem, log_path, companions[index].suffix);
    return path;
}

static bool has_companions(const char *log_path)
{
    for (size_t i = 0; i < COMPANION_COUNT; ++i) {
        const CompanionPath path = get_companion_path(log_path, i);
        if (access(path.text, F_OK) == 0)
            return true;
    }
    return false;
}

/// Writes "-LABEL", or nothing for an empty label. ASCII characters other than letters, digits and '-' become '_'.
static void format_label(const char *label, char text[static MAX_LABEL_BYTES + 2])
{
    size_t length = strnlen(label, MAX_LABEL_BYTES);
    while (length > 0 && (label[length] & 0xC0) == 0x80) // Does not cut a UTF-8 sequence.
        --length;
    if (length > 0)
        *text++ = '-';
    for (size_t i = 0; i < length; ++i) {
        const unsigned char byte = (unsigned char)label[i];
        *text++ = (char)(byte >= 0x80 || isalnum(byte) || byte == '-' ? byte : '_');
    }
    *text = '\0';
}

bool log_files_open(LogFiles *files, const char *directory, const char *label, VoxlimeError *error)
{
    if (!log_directory_check(directory, error))
        return false;
    if (mkdir(directory, 0777) != 0 && errno != EEXIST)
        return voxlime_fail_errno(error);
    char stamp[32] = "", label_text[MAX_LABEL_BYTES + 2];
    format_label(label, label_text);
    struct tm local;
    if (localtime_r(&(time_t){time(nullptr)}, &local))
        strftime(stamp, sizeof stamp, "%Y-%m-%d-%H%M%S", &local);

    for (unsigned number = 1; number < MAX_LOGS_PER_SECOND; ++number) {
        if (snprintf(files->path, sizeof files->path, "%s/voxlime-%s-%02u%s%s", directory, stamp, number, label_text,
                     log_suffix) >= (int)sizeof files->path)
            return voxlime_fail(error, "%s", strerror(ENAMETOOLONG));
        if (has_companions(files->path))
            continue;
        files->stream = fopen(files->path, "wxe"); // Exclusive, so that two instances never share a name.
        if (files->stream)
            return true;
        if (errno != EEXIST)
            break;
    }
    return voxlime_fail_errno(error);
}

bool log_files_write(LogFiles *files, const char *text, size_t size, VoxlimeError *error)
{
    return fwrite(text, 1, size, files->stream) == size || voxlime_fail_errno(error);
}

static bool write_companions(const char *log_path, const VoxlimeRegions *regions, VoxlimeError *error)
{
    for (size_t i = 0; i < COMPANION_COUNT; ++i) {
        const CompanionPath path = get_companion_path(log_path, i);
        VoxlimeOutput *output = voxlime_output_open(path.text, VOXLIME_OUTPUT_NEW_ONLY, error);
        if (!output)
            return false;
        companions[i].write(regions, voxlime_output_stream(output));
        if (!voxlime_output_commit(output, error))
            return false;
    }
    return true;
}

bool log_files_close(LogFiles *files, const VoxlimeRegions *regions, VoxlimeError *error)
{
    const bool closed = fclose(files->stream) == 0 || voxlime_fail_errno(error);
    files->stream = nullptr;
    struct stat status;
    if (stat(files->path, &status) == 0 && status.st_size == 0)
        unlink(files->path);
    return closed && (!regions || write_companions(files->path, regions, error));
}
