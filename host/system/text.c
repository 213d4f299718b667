// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/system/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

static void write_replacing(FILE *out, const char *text, char special, const char *replacement)
{
    for (; *text; ++text)
        (void)(*text == special ? fputs(replacement, out) : fputc(*text, out));
}

void write_csv_cell(FILE *out, const char *text)
{
    const char *quote = strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    const char first = text[strspn(text, " \t\r\n")];
    (void)fprintf(out, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
    write_replacing(out, text, '"', "\"\"");
    (void)fputs(quote, out);
}

void write_printable(FILE *out, const char *text)
{
    for (; *text; ++text)
        (void)fputc(iscntrl((unsigned char)*text) ? '?' : *text, out);
}

char *new_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? nullptr : text;
}

const char *extension_of(const char *path)
{
    const char *name = basename(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : strchr(name, '\0');
}
