// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/output/output_file.h"

#include <string.h>
#include <sys/stat.h>

#include "host/report/html.h"
#include "host/system/files.h"
#include "host/system/terminal.h"

/// Includes a report's style sheet, markup and header record.
constexpr size_t HEAD_BYTES = 32768;

static const char *const kind_descriptions[OUTPUT_KIND_COUNT] = {
    [OUTPUT_REPORT] = "a report", [OUTPUT_TAG_PAGE] = "a tag page", [OUTPUT_INDEX_PAGE] = "an index page",
    [OUTPUT_FIGURE] = "a figure", [OUTPUT_EXCERPT] = "an excerpt",  [OUTPUT_AUDIT_PAGE] = "an audit page",
};

static bool has_bytes_at(const char *head, size_t offset, const char *bytes, size_t size)
{
    return memcmp(head + offset, bytes, size) == 0;
}

#define HAS_LITERAL_AT(head, offset, literal) has_bytes_at(head, offset, literal, sizeof(literal) - 1)

static bool is_own_excerpt(const char *head)
{
    constexpr size_t max_chunk_offset = 1024;
    constexpr size_t format_tag_offset = 20;
    constexpr size_t originator_offset = 8 + 256; // After the chunk's header and the description.
    const char *bext = memmem(head, max_chunk_offset, "bext", 4);
    return HAS_LITERAL_AT(head, 0, "RIFF") && HAS_LITERAL_AT(head, format_tag_offset, "\3\0") && bext &&
           HAS_LITERAL_AT(bext, originator_offset, OUTPUT_CREATOR "\0");
}

/// Returns OUTPUT_KIND_COUNT for any other content. `head` has HEAD_BYTES, padded with zeros.
static OutputKind detect_kind(const char *head)
{
    constexpr size_t second_chunk_type_offset = 37;
    if (HAS_LITERAL_AT(head, 0, "\x89PNG") &&
        HAS_LITERAL_AT(head, second_chunk_type_offset, "tEXtSoftware\0" OUTPUT_CREATOR))
        return OUTPUT_FIGURE;
    if (is_own_excerpt(head))
        return OUTPUT_EXCERPT;
    if (HAS_LITERAL_AT(head, 0, HTML_PROLOGUE "<title>" OUTPUT_CREATOR " audit</title>"))
        return OUTPUT_AUDIT_PAGE;
    if (!HAS_LITERAL_AT(head, 0, HTML_PROLOGUE) || !strstr(head, HTML_BRAND))
        return OUTPUT_KIND_COUNT;
    if (strstr(head, "<table id=\"" HTML_INDEX_TABLE_ID "\""))
        return OUTPUT_INDEX_PAGE;
    return strstr(head, "\n{\"type\":\"header\"") ? OUTPUT_REPORT : OUTPUT_TAG_PAGE;
}

bool is_own_output(const char *path, OutputKind kind)
{
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : nullptr;
    if (!stream)
        return false;
    char head[HEAD_BYTES] = "";
    const bool is_read = fread(head, 1, sizeof head - 1, stream) > 0;
    (void)fclose(stream);
    return is_read && detect_kind(head) == kind;
}

bool check_output_file(const OutputFile *file)
{
    for (const char *const *input = file->inputs; input && *input; ++input)
        if (is_same_file(file->path, *input))
            return report_error(file->path, "it is an input, and will not be replaced");
    struct stat status;
    const bool has_data = stat(file->path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
    return !has_data || file->force || is_own_output(file->path, file->kind) ||
           report_error(file->path, "the file exists and is not %s that Voxlime wrote; --force replaces it",
                        kind_descriptions[file->kind]);
}

bool write_output_file(const OutputFile *file, OutputWriter *writer, void *user)
{
    if (!check_output_file(file))
        return false;
    VoxlimeError error;
    VoxlimeOutput *output = voxlime_output_open(file->path, VOXLIME_OUTPUT_REPLACE, &error);
    if (output && writer(user, voxlime_output_stream(output), &error))
        return voxlime_output_commit(output, &error) || report_library_error(file->path, &error);
    voxlime_output_discard(output);
    return error.status != VOXLIME_CANCELLED && report_library_error(file->path, &error);
}
