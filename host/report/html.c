// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/report/html.h"

#include <ctype.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
static const unsigned char style_sheet[] = {
#embed "host/report/page/style.css"
    , 0};
// clang-format on

void html_write_head(FILE *stream, const char *title)
{
    (void)fputs(HTML_PROLOGUE "<meta name=\"viewport\" content=\"width=device-width\">\n<title>", stream);
    html_write_text(stream, title);
    (void)fprintf(stream, "</title>\n<style>\n%s</style>\n", (const char *)style_sheet);
}

void html_write_text(FILE *stream, const char *text)
{
    for (; *text; ++text)
        (void)fprintf(stream, strchr("&<>\n", *text) ? "&#%d;" : "%c", *text);
}

void html_write_link_attribute(FILE *stream, const char *attribute, const char *page_path, const char *target_path)
{
    char page[PATH_MAX];
    char directory[PATH_MAX + 1];
    char target[PATH_MAX];
    (void)snprintf(page, sizeof page, "%s", page_path);
    if (!target_path || !realpath(dirname(page), directory) || !realpath(target_path, target))
        return;
    if (directory[1])
        memcpy(strchr(directory, '\0'), "/", sizeof "/");
    size_t prefix_length = 0;
    for (size_t i = 0; directory[i] && directory[i] == target[i]; ++i)
        prefix_length = directory[i] == '/' ? i + 1 : prefix_length;
    (void)fprintf(stream, " %s=\"", attribute);
    for (const char *slash = strchr(directory + prefix_length, '/'); slash; slash = strchr(slash + 1, '/'))
        (void)fputs("../", stream);
    for (const unsigned char *byte = (unsigned char *)target + prefix_length; *byte; ++byte)
        (void)fprintf(stream, isalnum(*byte) || strchr("/.-_", *byte) ? "%c" : "%%%02X", *byte);
    (void)fputc('"', stream);
}
