// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/input/spool.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/system/text.h"

// A stream whose format is still unknown after this many bytes is not copied further, so that it cannot fill the disk.
constexpr int64_t PROBED_BYTES = 4 << 20;

static int create_unnamed_file(const char *directory)
{
    char *path = new_text("%s/voxlime-XXXXXX", directory);
    const int descriptor = path ? mkstemp(path) : -1;
    if (descriptor >= 0)
        (void)unlink(path);
    free(path);
    return descriptor;
}

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    for (ssize_t written; size > 0; bytes += written, size -= (size_t)written)
        if ((written = write(descriptor, bytes, size)) < 0)
            return false;
    return true;
}

static bool copy_stream(int source, ByteRange *copy, VoxlimeError *error)
{
    const char *directory = getenv("TMPDIR");
    if (!directory || !*directory)
        directory = "/var/tmp";
    copy->descriptor = create_unnamed_file(directory);
    char bytes[1 << 16];
    ssize_t size = 0;
    bool is_stored = copy->descriptor >= 0;
    while (is_stored && (size = read(source, bytes, sizeof bytes)) > 0) {
        is_stored = write_all(copy->descriptor, bytes, (size_t)size);
        copy->end += size;
        if (is_stored && copy->end >= PROBED_BYTES && copy->end - size < PROBED_BYTES && !demuxer_probe(*copy))
            break;
    }
    if (!is_stored)
        return voxlime_fail(error, "cannot write a temporary copy in %s: %m", directory);
    return size >= 0 || voxlime_fail_errno(error);
}

bool open_seekable_input(const char *path, ByteRange *file, VoxlimeError *error)
{
    const bool is_standard_input = strcmp(path, "-") == 0;
    const int descriptor = is_standard_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NOCTTY);
    *file = (ByteRange){.descriptor = descriptor, .name = basename(path)};
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return voxlime_fail_errno(error);
    if (S_ISDIR(status.st_mode))
        return voxlime_fail(error, "it is a directory, not an audio file");
    if (isatty(descriptor))
        return voxlime_fail(error, "it is a terminal, not audio");
    if (S_ISREG(status.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0) {
        file->end = status.st_size;
    } else {
        const bool is_copied = copy_stream(descriptor, file, error);
        (void)close(descriptor);
        if (!is_copied)
            return false;
    }
    return file->end > 0 || voxlime_fail(error, "it is empty");
}
