// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/output/output_paths.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/output/stamp.h"
#include "host/system/files.h"
#include "host/system/terminal.h"
#include "host/system/text.h"

const char *const result_extensions[RESULT_COUNT] = {".jsonl", ".labels.txt", ".markers.mid", ".html"};

// These leave room within NAME_MAX for the rest of a name.
constexpr size_t MAX_STEM_BYTES = 180;
constexpr size_t MAX_HINT_BYTES = 40;

static int get_stem_length(const char *path)
{
    return (int)(extension_of(path) - path);
}

static int compare_stems(const void *a, const void *b)
{
    const char *first = (*(const InputFile *const *)a)->relative;
    const char *second = (*(const InputFile *const *)b)->relative;
    const int difference = get_stem_length(first) - get_stem_length(second);
    return difference ? difference : memcmp(first, second, (size_t)get_stem_length(first));
}

bool find_shared_names(const InputFileList *inputs, bool *is_shared)
{
    const InputFile **sorted = calloc(inputs->count + 1, sizeof *sorted);
    if (!sorted)
        return report_error(nullptr, "out of memory");
    for (size_t i = 0; i < inputs->count; ++i)
        sorted[i] = &inputs->entries[i];
    qsort(sorted, inputs->count, sizeof *sorted, compare_stems);
    for (size_t i = 1; i < inputs->count; ++i)
        if (compare_stems(&sorted[i - 1], &sorted[i]) == 0 && !is_same_file(sorted[i - 1]->path, sorted[i]->path))
            is_shared[sorted[i - 1] - inputs->entries] = is_shared[sorted[i] - inputs->entries] = true;
    free(sorted);
    return true;
}

/// Returns the length of the longest prefix of `length` bytes of `text` that fits `limit` and splits no character.
static int get_utf8_prefix_length(const char *text, size_t length, size_t limit)
{
    size_t prefix_length = strnlen(text, MIN(length, limit));
    while (prefix_length > 0 && prefix_length < length && (text[prefix_length] & 0xC0) == 0x80)
        --prefix_length;
    return (int)prefix_length;
}

/// `base` is a result's path without its extension. False if a path would be too long.
static bool set_paths_from_base(OutputPaths *paths, const char *base)
{
    const char *slash = strrchr(base, '/');
    const char *name = slash ? slash + 1 : base;
    bool fits = snprintf(paths->stamp, PATH_MAX, "%.*s.%s.voxlime", (int)(name - base), base, name) < PATH_MAX;
    for (ResultKind kind = 0; kind < RESULT_COUNT; ++kind)
        fits &= snprintf(paths->results[kind], PATH_MAX, "%s%s", base, result_extensions[kind]) < PATH_MAX;
    return fits;
}

static bool set_paths(OutputPaths *paths, const char *directory, const char *relative, const char *suffix)
{
    const char *slash = strrchr(relative, '/');
    const char *name = slash ? slash + 1 : strcmp(relative, "-") == 0 ? "stdin" : relative;
    const int parent_length = slash ? (int)(name - relative) : 0;
    const int stem_length = get_utf8_prefix_length(name, (size_t)get_stem_length(name), MAX_STEM_BYTES);
    const char *separator = directory[strlen(directory) - 1] == '/' ? "" : "/";
    char base[PATH_MAX];
    return snprintf(base, sizeof base, "%s%s%.*s%.*s%s", directory, separator, parent_length, relative, stem_length,
                    name, suffix) < PATH_MAX &&
           set_paths_from_base(paths, base);
}

bool derive_output_paths(OutputPaths *paths, const char *path, ResultKind kind)
{
    *paths = (OutputPaths){};
    const int base_length = (int)strlen(path) - (int)strlen(result_extensions[kind]);
    char base[PATH_MAX];
    return base_length >= 0 && strcmp(path + base_length, result_extensions[kind]) == 0 &&
           snprintf(base, sizeof base, "%.*s", base_length, path) < PATH_MAX && set_paths_from_base(paths, base);
}

/// Makes "-DIRECTORY-HASH": the name of the input's directory, and the FNV-1a hash of its path.
static void make_unique_suffix(const char *source, char suffix[static NAME_MAX])
{
    uint32_t hash = 2166136261;
    for (const char *c = source; *c; ++c)
        hash = (hash ^ (unsigned char)*c) * 16777619;
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s", source);
    const char *hint = basename(dirname(copy));
    (void)snprintf(suffix, NAME_MAX, "-%.*s-%08x", get_utf8_prefix_length(hint, strcspn(hint, "/"), MAX_HINT_BYTES),
                   hint, hash);
}

static bool stamp_file_matches(const OutputPaths *paths)
{
    Stamp stamp;
    const bool matches = stamp_load(paths->stamp, &stamp) && strcmp(stamp.source, paths->source) == 0;
    stamp_release(&stamp);
    return matches;
}

static bool path_exists(const char *path)
{
    return lstat(path, &(struct stat){}) == 0;
}

static bool has_any_result(const OutputPaths *paths)
{
    for (ResultKind kind = 0; kind < RESULT_COUNT; ++kind)
        if (path_exists(paths->results[kind]))
            return true;
    return false;
}

static bool is_available(const OutputPaths *paths, bool allow_unused)
{
    return (allow_unused && !has_any_result(paths) && !path_exists(paths->stamp)) || stamp_file_matches(paths);
}

static void describe_source(OutputPaths *paths, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) && realpath(path, paths->source))
        (void)snprintf(paths->source_state, sizeof paths->source_state, "%jd %jd.%09ld %jd.%09ld",
                       (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                       (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    else
        (void)snprintf(paths->source, sizeof paths->source, "%s", path);
}

bool choose_output_paths(OutputPaths *paths, const char *directory, const InputFile *input, bool is_shared)
{
    *paths = (OutputPaths){};
    describe_source(paths, input->path);
    char suffix[NAME_MAX];
    make_unique_suffix(paths->source, suffix);
    if (!set_paths(paths, directory, input->relative, suffix))
        return report_error(input->path, "its output paths would exceed the maximum of %d bytes", PATH_MAX - 1);
    if (is_available(paths, false))
        return true;
    if (set_paths(paths, directory, input->relative, "") && is_available(paths, !is_shared))
        return true;
    return (set_paths(paths, directory, input->relative, suffix) && is_available(paths, true)) ||
           report_error(input->path, "unrelated files have the names of its results, such as %s",
                        paths->results[RESULT_LOG]);
}

bool reserve_output_name(OutputPaths *paths, bool *is_taken)
{
    *is_taken = false;
    if (stamp_file_matches(paths))
        return true;
    if (!create_parent_directories(paths->stamp))
        return false;
    VoxlimeError error;
    paths->is_newly_reserved = stamp_write(paths->stamp, paths->source, nullptr, VOXLIME_OUTPUT_NEW_ONLY, &error);
    *is_taken = !paths->is_newly_reserved && errno == EEXIST;
    return paths->is_newly_reserved || *is_taken || report_library_error(paths->results[RESULT_LOG], &error);
}

void release_output_name(const OutputPaths *paths)
{
    if (paths->is_newly_reserved && !has_any_result(paths))
        (void)unlink(paths->stamp);
}
