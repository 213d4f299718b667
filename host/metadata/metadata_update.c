// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/metadata/metadata_update.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "host/input/audio.h"

typedef struct {
    const char *path;
    int descriptor;
    struct stat status;
    MetadataField changes[MAX_METADATA_FIELDS];
    size_t change_count;
} MetadataUpdate;

static bool check_taglib_status(int status, VoxlimeError *error)
{
    if (status == ENOTSUP)
        return voxlime_fail(error, "TagLib does not support this file's format");
    errno = status;
    return status == 0 || voxlime_fail_errno(error);
}

static bool plan_changes(MetadataUpdate *update, const MetadataField *fields, size_t field_count, bool force,
                         FieldOutcome *outcomes, VoxlimeError *error)
{
    if (fstat(update->descriptor, &update->status) != 0)
        return voxlime_fail_errno(error);
    if (!S_ISREG(update->status.st_mode))
        return voxlime_fail(error, "it is not a regular file");
    MetadataField existing[MAX_METADATA_FIELDS];
    memcpy(existing, fields, field_count * sizeof *fields);
    if (!check_taglib_status(taglib_read_fields(update->descriptor, update->path, existing, field_count), error))
        return false;
    for (size_t i = 0; i < field_count; ++i) {
        if (!fields[i].value[0] || strcmp(fields[i].value, existing[i].value) == 0)
            outcomes[i] = FIELD_UNCHANGED;
        else
            outcomes[i] = existing[i].value[0] && !force ? FIELD_KEPT : FIELD_WRITTEN;
        if (outcomes[i] == FIELD_WRITTEN)
            update->changes[update->change_count++] = fields[i];
    }
    return true;
}

static bool check_replaceable(const MetadataUpdate *update, VoxlimeError *error)
{
    // A rename needs no permission on the file itself.
    if (!(update->status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(update->path, W_OK) != 0)
        return voxlime_fail(error, "the file is read-only");
    return update->status.st_nlink <= 1 ||
           voxlime_fail(error, "the file has %ju hard links, which an atomic replacement would separate",
                        (uintmax_t)update->status.st_nlink);
}

static bool copy_content(const MetadataUpdate *update, int copy, VoxlimeError *error)
{
    for (off_t offset = 0; offset < update->status.st_size;) {
        const ssize_t count = sendfile(copy, update->descriptor, &offset, update->status.st_size - offset);
        if (count <= 0)
            return count == 0 ? voxlime_fail(error, "the file was truncated meanwhile") : voxlime_fail_errno(error);
    }
    return true;
}

/// They include the access control list, so one that the copy inherited from the directory is removed.
static bool copy_extended_attributes(int original, int copy)
{
    char names[XATTR_LIST_MAX];
    char value[XATTR_SIZE_MAX];
    const ssize_t list_size = flistxattr(original, names, sizeof names);
    if (list_size < 0)
        return errno == ENOTSUP;
    (void)fremovexattr(copy, "system.posix_acl_access");
    for (const char *name = names; name < names + list_size; name += strlen(name) + 1) {
        const ssize_t size = fgetxattr(original, name, value, sizeof value);
        // The kernel assigns security labels itself.
        if ((size < 0 || fsetxattr(copy, name, value, size, 0) != 0) && strncmp(name, "security.", 9) != 0)
            return false;
    }
    return true;
}

static bool copy_attributes(const MetadataUpdate *update, int copy, VoxlimeError *error)
{
    const struct stat *original = &update->status;
    struct stat status;
    const bool is_copied = fstat(copy, &status) == 0 &&
                           ((status.st_uid == original->st_uid && status.st_gid == original->st_gid) ||
                            fchown(copy, original->st_uid, original->st_gid) == 0) &&
                           copy_extended_attributes(update->descriptor, copy) && fstat(copy, &status) == 0 &&
                           (status.st_mode == original->st_mode || fchmod(copy, original->st_mode & ALLPERMS) == 0);
    return is_copied ||
           voxlime_fail_with(error, VOXLIME_SYSTEM_ERROR, "cannot keep the file's owner and permissions: %m");
}

static bool check_fields(const MetadataUpdate *update, int copy, VoxlimeError *error)
{
    MetadataField stored[MAX_METADATA_FIELDS];
    memcpy(stored, update->changes, sizeof stored);
    if (!check_taglib_status(taglib_read_fields(copy, update->path, stored, update->change_count), error))
        return false;
    for (size_t i = 0; i < update->change_count; ++i)
        if (strcmp(stored[i].value, update->changes[i].value) != 0)
            return voxlime_fail(error, "TagLib cannot store %s in this file", stored[i].names->name);
    return true;
}

/// TagLib computes the size in a WAV or AIFF header from the chunks that it could parse. If the header was never
/// finished, that excludes the audio. Our decoder tolerates the result, but other programs do not.
static bool check_container_size(int copy, VoxlimeError *error)
{
    struct {
        char identifier[4];
        uint32_t size;
    } header = {};
    const off_t file_size = lseek(copy, 0, SEEK_END);
    if (pread(copy, &header, sizeof header, 0) < 0)
        return voxlime_fail_errno(error);
    const bool is_aiff = memcmp(header.identifier, "FORM", 4) == 0;
    if (!is_aiff && memcmp(header.identifier, "RIFF", 4) != 0)
        return true;
    return (off_t)sizeof header + (is_aiff ? be32toh(header.size) : le32toh(header.size)) == file_size ||
           voxlime_fail(error, "the chunk sizes in the file's header do not match its length");
}

static bool have_equal_samples(Audio *first, Audio *second)
{
    const AudioInfo *info = audio_info(first);
    if (info->rate != audio_info(second)->rate || info->channels != audio_info(second)->channels)
        return false;
    float first_block[AUDIO_BLOCK];
    float second_block[AUDIO_BLOCK];
    const size_t block_frames = AUDIO_BLOCK / info->channels;
    for (size_t frames = block_frames; frames == block_frames;) {
        frames = audio_read(first, first_block, block_frames);
        if (audio_read(second, second_block, block_frames) != frames ||
            memcmp(first_block, second_block, frames * info->channels * sizeof(float)) != 0)
            return false;
    }
    return true;
}

/// TagLib damages some unusual files, so both versions are decoded and compared.
static bool check_audio(const MetadataUpdate *update, int copy, VoxlimeError *error)
{
    char copy_path[32];
    (void)snprintf(copy_path, sizeof copy_path, "/proc/self/fd/%d", copy);
    Audio *original = audio_open(update->path);
    Audio *tagged = original ? audio_open(copy_path) : nullptr;
    const bool is_equal = tagged && have_equal_samples(original, tagged);
    audio_close_quietly(original);
    audio_close_quietly(tagged);
    return is_equal || voxlime_fail(error, "tagging would change the decoded audio");
}

static bool check_unmodified(const MetadataUpdate *update, VoxlimeError *error)
{
    struct stat status;
    const struct stat *earlier = &update->status;
    return (stat(update->path, &status) == 0 && status.st_ino == earlier->st_ino &&
            status.st_size == earlier->st_size && status.st_mtim.tv_sec == earlier->st_mtim.tv_sec &&
            status.st_mtim.tv_nsec == earlier->st_mtim.tv_nsec) ||
           voxlime_fail(error, "the file was modified meanwhile");
}

static bool replace_file(const MetadataUpdate *update, VoxlimeError *error)
{
    VoxlimeOutput *output = voxlime_output_open(update->path, VOXLIME_OUTPUT_REPLACE, error);
    if (!output)
        return false;
    const int copy = fileno(voxlime_output_stream(output));
    if (copy_content(update, copy, error) &&
        check_taglib_status(taglib_write_fields(copy, update->path, update->changes, update->change_count), error) &&
        check_fields(update, copy, error) && check_container_size(copy, error) && check_audio(update, copy, error) &&
        copy_attributes(update, copy, error) && (fsync(copy) == 0 || voxlime_fail_errno(error)) &&
        check_unmodified(update, error))
        return voxlime_output_commit(output, error);
    voxlime_output_discard(output);
    return false;
}

bool update_metadata(const char *path, const MetadataField *fields, size_t field_count, bool force,
                     FieldOutcome *outcomes, VoxlimeError *error)
{
    // Opening a named pipe must not block.
    MetadataUpdate update = {.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (update.descriptor < 0)
        return voxlime_fail_errno(error);
    const bool is_updated =
        plan_changes(&update, fields, field_count, force, outcomes, error) &&
        (update.change_count == 0 || (check_replaceable(&update, error) && replace_file(&update, error)));
    close(update.descriptor);
    return is_updated;
}
