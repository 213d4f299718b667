// SPDX-License-Identifier: GPL-3.0-or-later
// A stamp's description has "source_state", "cache_key", "summary", and a fingerprint under each result's extension:
// its "size", and its "crc32" or, for the labels, its "text". An edited result that was kept has no fingerprint.
#include "host/output/result_state.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <zlib.h>

#include "host/output/stamp.h"
#include "host/report/report.h"
#include "host/system/terminal.h"

/// Returns -1 if there is no such file.
static json_int_t get_file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

/// Returns a new string, or null if the file is unreadable or contains a zero byte.
static char *read_text_file(const char *path)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return nullptr;
    char *text = nullptr;
    const ssize_t length = getdelim(&text, &(size_t){}, '\0', stream);
    const bool is_text = feof(stream);
    (void)fclose(stream);
    if (is_text && length > 0)
        return text;
    free(text);
    return is_text ? strdup("") : nullptr;
}

/// Returns -1 if the file is unreadable.
static json_int_t compute_crc32(const char *path)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return -1;
    uLong crc = 0;
    for (unsigned char block[65536]; !feof(stream) && !ferror(stream);)
        crc = crc32_z(crc, block, fread(block, 1, sizeof block, stream));
    const bool is_read = !ferror(stream);
    (void)fclose(stream);
    return is_read ? (json_int_t)crc : -1;
}

/// Returns null on failure.
static json_t *make_fingerprint(const OutputPaths *paths, ResultKind kind)
{
    const char *path = paths->results[kind];
    if (kind != RESULT_LABELS)
        return json_pack("{sI sI}", "size", get_file_size(path), "crc32", compute_crc32(path));
    char *text = read_text_file(path);
    json_t *fingerprint = json_pack("{sI ss}", "size", get_file_size(path), "text", text);
    free(text);
    return fingerprint;
}

static bool add_to_regions(void *regions, const VoxlimeRecord *record, const char *, size_t, VoxlimeError *error)
{
    return voxlime_regions_add(regions, record, error);
}

/// Returns the fingerprint of the labels that the log gives, or null if there is no complete log.
static json_t *derive_label_fingerprint(const char *log_path)
{
    FILE *log = fopen(log_path, "re");
    if (!log)
        return nullptr;
    VoxlimeRegions regions = {};
    bool is_complete = false;
    char *text = nullptr;
    size_t size = 0;
    FILE *labels = voxlime_log_read(log, add_to_regions, &regions, &is_complete, nullptr) && is_complete
                       ? open_memstream(&text, &size)
                       : nullptr;
    if (labels)
        voxlime_regions_write_labels(&regions, labels);
    json_t *fingerprint =
        labels && fclose(labels) == 0 ? json_pack("{sI ss}", "size", (json_int_t)size, "text", text) : nullptr;
    free(text);
    voxlime_regions_release(&regions);
    (void)fclose(log);
    return fingerprint;
}

/// Whether the file ends as every complete file of its format does.
static bool has_terminator(const char *path, ResultKind kind, json_int_t size)
{
    char tail[VOXLIME_MAX_RECORD_BYTES + 1] = "";
    const long length = MIN(size, VOXLIME_MAX_RECORD_BYTES);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return true;
    const bool is_read = fseek(stream, -length, SEEK_END) == 0 && fread(tail, (size_t)length, 1, stream) == 1;
    (void)fclose(stream);
    if (!is_read)
        return true;
    if (kind == RESULT_MARKERS)
        return length >= 3 && memcmp(tail + length - 3, "\xff\x2f", 3) == 0;
    const char *terminator = strstr(tail, kind == RESULT_LOG ? "\"type\":\"end\"" : REPORT_TERMINATOR);
    return terminator && strchr(terminator, '\n');
}

/// A label file without its last lines has been edited. One that stops within a line has been truncated.
static bool are_labels_truncated(const char *path, const json_t *fingerprint)
{
    const char *expected = json_string_value(json_object_get(fingerprint, "text"));
    char *actual = read_text_file(path);
    const size_t length = actual ? strlen(actual) : 0;
    const bool is_truncated = expected && length > 0 && strncmp(actual, expected, length) == 0 &&
                              actual[length - 1] != '\n' && expected[length] != '\n';
    free(actual);
    return is_truncated;
}

/// Reads only the end of a large file. `fingerprint` may be null.
static bool is_missing_or_truncated(const char *path, ResultKind kind, const json_t *fingerprint)
{
    const json_int_t size = get_file_size(path);
    if (!fingerprint)
        return size <= 0;
    if (size >= json_integer_value(json_object_get(fingerprint, "size")))
        return false;
    return size <= 0 ||
           (kind == RESULT_LABELS ? are_labels_truncated(path, fingerprint) : !has_terminator(path, kind, size));
}

static bool has_string(const json_t *object, const char *key, const char *expected)
{
    const char *actual = json_string_value(json_object_get(object, key));
    return actual && strcmp(actual, expected) == 0;
}

bool are_results_up_to_date(const OutputPaths *paths, const char *cache_key, Summary *summary)
{
    Stamp stamp;
    bool is_up_to_date = stamp_load(paths->stamp, &stamp) && *paths->source_state &&
                         has_string(stamp.description, "source_state", paths->source_state) &&
                         has_string(stamp.description, "cache_key", cache_key) &&
                         summary_from_json(json_object_get(stamp.description, "summary"), summary);
    for (ResultKind kind = 0; is_up_to_date && kind < RESULT_COUNT; ++kind)
        is_up_to_date = !is_missing_or_truncated(paths->results[kind], kind,
                                                 json_object_get(stamp.description, result_extensions[kind]));
    stamp_release(&stamp);
    return is_up_to_date;
}

/// Sets a new reference to the fingerprint of the result as it was written, or null if it was kept after an edit.
/// False if nothing records it. Without a complete stamp, the labels can still be derived from the log.
static bool find_fingerprint(const OutputPaths *paths, ResultKind kind, json_t **fingerprint)
{
    Stamp stamp;
    const bool is_described = stamp_load(paths->stamp, &stamp) && stamp.description;
    *fingerprint = json_incref(json_object_get(stamp.description, result_extensions[kind]));
    stamp_release(&stamp);
    if (!is_described && kind == RESULT_LABELS)
        *fingerprint = derive_label_fingerprint(paths->results[RESULT_LOG]);
    return is_described || *fingerprint;
}

static bool matches_fingerprint(const OutputPaths *paths, ResultKind kind, const json_t *expected)
{
    json_t *actual = make_fingerprint(paths, kind);
    const bool matches = json_equal(actual, expected);
    json_decref(actual);
    return matches;
}

bool is_result_edited(const OutputPaths *paths, ResultKind kind)
{
    if (get_file_size(paths->results[kind]) <= 0)
        return false;
    json_t *fingerprint = nullptr;
    if (!find_fingerprint(paths, kind, &fingerprint))
        return kind == RESULT_LABELS;
    const bool is_edited = !is_missing_or_truncated(paths->results[kind], kind, fingerprint) &&
                           !matches_fingerprint(paths, kind, fingerprint);
    json_decref(fingerprint);
    return is_edited;
}

/// Whether every inner boundary lies halfway between two decisions, as only a detector's do.
static bool has_only_detector_boundaries(const char *path)
{
    VoxlimeLabels labels;
    if (!voxlime_labels_load(path, &labels, nullptr))
        return false;
    size_t match_count = 0;
    bool has_other_boundary = false;
    for (size_t i = 0; i < 2 * labels.count; ++i) {
        const double seconds = i % 2 ? labels.voice[i / 2].end : labels.voice[i / 2].start;
        const bool is_halfway =
            fabs(remainder(seconds - VOXLIME_DECISION_SECONDS / 2, VOXLIME_DECISION_SECONDS)) < 1e-5;
        // Some halfway points, such as 0.45 s, are also times that a person would type.
        match_count += is_halfway && fabs(remainder(seconds, 0.01)) > 1e-7;
        has_other_boundary |= !is_halfway && seconds > 0 && i + 1 < 2 * labels.count;
    }
    voxlime_labels_release(&labels);
    return match_count > 0 && !has_other_boundary;
}

bool is_generated_label_file(const char *path)
{
    OutputPaths paths;
    if (!derive_output_paths(&paths, path, RESULT_LABELS))
        return false;
    json_t *fingerprint = nullptr;
    if (!find_fingerprint(&paths, RESULT_LABELS, &fingerprint))
        return get_file_size(path) == 0 || has_only_detector_boundaries(path);
    const bool is_generated =
        matches_fingerprint(&paths, RESULT_LABELS, fingerprint) || are_labels_truncated(path, fingerprint);
    json_decref(fingerprint);
    return is_generated;
}

static bool replace_stamp(const char *path, const char *source, const json_t *description)
{
    VoxlimeError error;
    return stamp_write(path, source, description, VOXLIME_OUTPUT_REPLACE, &error) || report_library_error(path, &error);
}

static bool set_fingerprint(json_t *description, const OutputPaths *paths, ResultKind kind)
{
    return json_object_set_new(description, result_extensions[kind], make_fingerprint(paths, kind)) == 0 ||
           report_error(paths->results[kind], "cannot read the file back to record its checksum");
}

bool mark_results_incomplete(const OutputPaths *paths)
{
    return paths->is_newly_reserved || replace_stamp(paths->stamp, paths->source, nullptr);
}

bool mark_results_complete(const OutputPaths *paths, const char *cache_key, const bool is_kept[static RESULT_COUNT],
                           const Summary *summary)
{
    json_t *description = json_pack("{ss ss so}", "source_state", paths->source_state, "cache_key", cache_key,
                                    "summary", summary_to_json(summary));
    bool is_described = description || report_error(paths->stamp, "out of memory");
    for (ResultKind kind = 0; is_described && kind < RESULT_COUNT; ++kind)
        is_described = is_kept[kind] || set_fingerprint(description, paths, kind);
    const bool is_written = is_described && replace_stamp(paths->stamp, paths->source, description);
    json_decref(description);
    return is_written;
}

bool mark_result_rewritten(const OutputPaths *paths, ResultKind kind)
{
    Stamp stamp;
    if (!stamp_load(paths->stamp, &stamp) || !stamp.description)
        return true;
    const bool is_written =
        set_fingerprint(stamp.description, paths, kind) && replace_stamp(paths->stamp, stamp.source, stamp.description);
    stamp_release(&stamp);
    return is_written;
}
