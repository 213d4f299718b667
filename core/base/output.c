// SPDX-License-Identifier: GPL-3.0-or-later
// A file is written without a name, so that a killed program leaves nothing behind, and is linked when it is complete.
// File systems that cannot do that (FAT, NFS) get a hidden temporary file instead.
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

constexpr mode_t NEW_FILE_MODE = 0666;

struct VoxlimeOutput {
    VoxlimeOutputMode mode;
    FILE *stream;
    bool is_direct; ///< A device or a pipe, which must not be replaced.
    bool temporary_exists;
    char path[PATH_MAX], temporary_path[PATH_MAX + 64];
};

/// Discards `output`, and keeps errno for the caller.
static bool fail_and_discard(VoxlimeOutput *output, VoxlimeError *error)
{
    const int cause = errno;
    voxlime_output_discard(output);
    voxlime_fail_with(error, VOXLIME_SYSTEM_ERROR, "%s", strerror(cause));
    errno = cause;
    return false;
}

static int open_temporary_file(VoxlimeOutput *output)
{
    static atomic_uint file_count;
    char copy[PATH_MAX];
    const char *directory = dirname(memcpy(copy, output->path, sizeof copy));
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    (void)snprintf(output->temporary_path, sizeof output->temporary_path, "%s/.voxlime-%d-%u-%ld", directory, getpid(),
                   file_count++, now.tv_nsec);
    int file = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
    if (file >= 0 && access("/proc/self/fd", F_OK) == 0)
        return file;
    if (file >= 0)
        close(file);
    file = open(output->temporary_path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
    output->temporary_exists = file >= 0;
    return file;
}

static int open_file(VoxlimeOutput *output, const char *path)
{
    struct stat existing;
    if (output->mode == VOXLIME_OUTPUT_NEW_ONLY && lstat(path, &existing) == 0) {
        errno = EEXIST;
        return -1;
    }
    if (stat(path, &existing) != 0) {
        if (errno != ENOENT || !path[0])
            return -1;
        (void)snprintf(output->path, sizeof output->path, "%s", path);
        return open_temporary_file(output);
    }
    if ((output->is_direct = !S_ISREG(existing.st_mode)))
        return open(path, O_WRONLY | O_CLOEXEC);
    // The new file replaces a link's target, and inherits its permissions.
    const int file = realpath(path, output->path) ? open_temporary_file(output) : -1;
    if (file >= 0)
        (void)fchmod(file, existing.st_mode & ACCESSPERMS);
    return file;
}

/// In a process whose standard streams are closed, the file could get their descriptors, and with them their text.
static int avoid_standard_descriptors(int file)
{
    if (file < 0 || file > STDERR_FILENO)
        return file;
    const int duplicate = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return duplicate;
}

VoxlimeOutput *voxlime_output_open(const char *path, VoxlimeOutputMode mode, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(path, error))
        return nullptr;
    VoxlimeOutput *output = nullptr;
    if (!ALLOCATE(output, 1, error)) {
        errno = ENOMEM;
        return nullptr;
    }
    output->mode = mode;
    const int file = avoid_standard_descriptors(open_file(output, path));
    if (file >= 0 && (output->stream = fdopen(file, "w")))
        return output;
    if (file >= 0)
        close(file);
    fail_and_discard(output, error);
    return nullptr;
}

FILE *voxlime_output_stream(VoxlimeOutput *output)
{
    return output->stream;
}

static bool close_temporary_file(VoxlimeOutput *output)
{
    if (fflush(output->stream) != 0)
        return false;
    if (ferror(output->stream)) {
        // The cause of an earlier failure is gone, but a full disk fails again.
        if (output->is_direct || write(fileno(output->stream), "", 1) >= 0)
            errno = EIO;
        return false;
    }
    if (!output->is_direct && !output->temporary_exists) {
        char handle[32];
        (void)snprintf(handle, sizeof handle, "/proc/self/fd/%d", fileno(output->stream));
        if (linkat(AT_FDCWD, handle, AT_FDCWD, output->temporary_path, AT_SYMLINK_FOLLOW) != 0)
            return false;
        output->temporary_exists = true;
    }
    FILE *stream = output->stream;
    output->stream = nullptr;
    return fclose(stream) == 0;
}

static bool rename_temporary_file(const VoxlimeOutput *output)
{
    if (output->mode == VOXLIME_OUTPUT_REPLACE)
        return rename(output->temporary_path, output->path) == 0;
    // FAT supports only renameat2(), and NFS only link().
    return renameat2(AT_FDCWD, output->temporary_path, AT_FDCWD, output->path, RENAME_NOREPLACE) == 0 ||
           (errno == EINVAL && link(output->temporary_path, output->path) == 0);
}

bool voxlime_output_commit(VoxlimeOutput *output, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(output, error))
        return false;
    if (!close_temporary_file(output) || (!output->is_direct && !rename_temporary_file(output)))
        return fail_and_discard(output, error);
    voxlime_output_discard(output);
    return true;
}

void voxlime_output_discard(VoxlimeOutput *output)
{
    if (!output)
        return;
    if (output->stream)
        (void)fclose(output->stream);
    if (output->temporary_exists)
        unlink(output->temporary_path);
    free(output);
}
