// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/report/page_metadata.h"

#include <string.h>

#include "host/output/output_file.h"

/// Returns the text after `prefix`, or null if `line` does not start with it.
static const char *skip_prefix(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : nullptr;
}

/// Reverses html_write_text(), up to the next tag.
static void decode_text(const char *html, char *text, size_t size)
{
    for (; *html && *html != '<' && size > 1; --size) {
        char *end = nullptr;
        const char *digits = skip_prefix(html, "&#");
        *text++ = digits ? (char)strtol(digits, &end, 10) : *html;
        html = digits ? end + (*end == ';') : html + 1;
    }
    *text = '\0';
}

/// Reverses percent-encoding, up to the attribute's closing quote.
static void decode_url(const char *url, char *path, size_t size)
{
    for (; *url && *url != '"' && size > 1; --size) {
        const bool is_escape = url[0] == '%' && url[1] && url[2];
        *path++ = is_escape ? (char)strtol((char[]){url[1], url[2], '\0'}, nullptr, 16) : *url;
        url += is_escape ? 3 : 1;
    }
    *path = '\0';
}

static void parse_line(const char *line, const char *page_path, PageMetadata *metadata)
{
    const char *title = skip_prefix(line, "<title>");
    const char *url = skip_prefix(line, "<audio id=\"audio\" preload=\"metadata\" src=\"");
    if (title) {
        decode_text(title, metadata->title, sizeof metadata->title);
    } else if (url) {
        const int directory_length = (int)(basename(page_path) - page_path);
        (void)snprintf(metadata->audio_path, PATH_MAX, "%.*s", directory_length, page_path);
        decode_url(url, strchr(metadata->audio_path, '\0'), PATH_MAX);
    } else if (skip_prefix(line, "{\"type\":\"tags\"") && !metadata->tags) {
        metadata->tags = json_loads(line, JSON_DISABLE_EOF_CHECK, nullptr);
    } else if (skip_prefix(line, "{\"type\":\"regions\"")) {
        json_t *regions = json_loads(line, JSON_DISABLE_EOF_CHECK, nullptr);
        metadata->region_limits.min_duration = json_number_value(json_object_get(regions, "minDuration"));
        metadata->region_limits.merge_gap = json_number_value(json_object_get(regions, "mergeGap"));
        json_decref(regions);
    }
}

void read_page_metadata(const char *page_path, PageMetadata *metadata)
{
    *metadata = (PageMetadata){};
    FILE *stream = is_own_output(page_path, OUTPUT_REPORT) ? fopen(page_path, "re") : nullptr;
    if (!stream)
        return;
    char *line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, stream) > 0;)
        parse_line(line, page_path, metadata);
    free(line);
    (void)fclose(stream);
}
