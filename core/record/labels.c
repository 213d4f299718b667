// SPDX-License-Identifier: GPL-3.0-or-later
// The label file parser. docs/formats.md lists the accepted syntax.
#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

constexpr size_t MAX_LINE_BYTES = 1024;
static const char SEPARATORS[] = " \t;\"";

static const char *const voice_names[] = {"sing", "singing", "speech", "voice", "vocal", "vocals", "1", nullptr};
static const char *const no_voice_names[] = {"nosing",   "nosinging", "novoice",      "novocal", "novocals",
                                             "nonvocal", "silence",   "instrumental", "0",       nullptr};

typedef struct {
    VoxlimeLabelSpan span;
    size_t line_number;
    bool is_voice;
} Label;

typedef struct {
    FILE *stream;
    size_t line_number;
    char line[MAX_LINE_BYTES];
    size_t line_length; ///< MAX_LINE_BYTES when the line does not fit.
    int previous_byte;
    bool has_named_label, has_unnamed_label;
    Label *labels;
    size_t count, capacity;
} Parser;

/// The syntax is ASCII, so skipping zero bytes and byte-order marks decodes UTF-16 as well as UTF-8.
static bool read_line(Parser *parser)
{
    parser->line_length = 0;
    ++parser->line_number;
    int byte = 0;
    for (size_t zero_count = 0; parser->line_length < MAX_LINE_BYTES && (byte = getc(parser->stream)) != EOF;) {
        if (byte == 0 && ++zero_count > 4 * MAX_LINE_BYTES)
            parser->line_length = MAX_LINE_BYTES;
        if (byte == 0 || (parser->line_length == 0 && strchr("\xef\xbb\xbf\xfe\xff", byte)))
            continue;
        const bool completes_crlf = byte == '\n' && parser->previous_byte == '\r';
        parser->previous_byte = byte;
        if (completes_crlf)
            continue;
        if (byte == '\n' || byte == '\r')
            break;
        parser->line[parser->line_length++] = (char)byte;
    }
    parser->line[parser->line_length % MAX_LINE_BYTES] = '\0';
    return (byte != EOF || parser->line_length > 0) && !ferror(parser->stream);
}

static bool parse_seconds(char *word, double *seconds)
{
    if (!word)
        return false;
    char *comma = strchr(word, ',');
    if (comma)
        *comma = '.';
    char *end = nullptr;
    *seconds = strtod(word, &end);
    return *end == '\0' && isfinite(*seconds);
}

/// In place: "No voice" and "no_voice" become "novoice".
static const char *normalize_name(char *name)
{
    char *output = name;
    for (const char *input = name; *input; ++input)
        if (!strchr(SEPARATORS, *input) && (input == name || !strchr("-_", *input)))
            *output++ = (char)tolower((unsigned char)*input);
    *output = '\0';
    return name;
}

static bool append_label(Parser *parser, Label label, VoxlimeError *error)
{
    if (parser->count == parser->capacity) {
        const size_t capacity = 2 * parser->capacity + 64;
        Label *labels = reallocarray(parser->labels, capacity, sizeof *labels);
        if (!labels)
            return voxlime_fail_memory(error);
        parser->labels = labels;
        parser->capacity = capacity;
    }
    parser->labels[parser->count++] = label;
    return true;
}

/// A label without a name is voice, except where it could also mark the absence of voice.
static bool check_unnamed_label(const Parser *parser, VoxlimeLabelSpan span, VoxlimeError *error)
{
    if (span.start == span.end)
        return voxlime_fail(error, "the point label at %g s has no name; name it sing or nosing", span.start);
    if (parser->count > 0 && parser->labels[parser->count - 1].span.end == span.start)
        return voxlime_fail(error, "two labels meet at %g s but have no names; name them sing or nosing", span.start);
    return true;
}

/// A spreadsheet's error value, such as #N/A or #VALUE!, is not a comment: it stands where a time was lost.
static bool is_comment(const char *first_word)
{
    return *first_word == '#' && !(isupper((unsigned char)first_word[1]) && strpbrk(first_word, "/!?") &&
                                   !strpbrk(first_word, "abcdefghijklmnopqrstuvwxyz"));
}

static bool parse_line(Parser *parser, VoxlimeError *error)
{
    if (parser->line_length == MAX_LINE_BYTES)
        return voxlime_fail(error, "longer than the maximum of %zu bytes", MAX_LINE_BYTES - 1);
    char *remainder = nullptr;
    char *first_word = strtok_r(parser->line, SEPARATORS, &remainder);
    // Audacity follows a label that has a frequency range with a line that starts with a backslash.
    if (!first_word || *first_word == '\\' || is_comment(first_word))
        return true;
    VoxlimeLabelSpan span = {};
    if (!parse_seconds(first_word, &span.start) || !parse_seconds(strtok_r(nullptr, SEPARATORS, &remainder), &span.end))
        return voxlime_fail(error, "expected START END LABEL, in seconds and with spaces or tabs between them");
    if (span.start < 0 || span.end < span.start)
        return voxlime_fail(error, "the times %g and %g are negative or out of order", span.start, span.end);

    const char *name = normalize_name(remainder);
    *(*name ? &parser->has_named_label : &parser->has_unnamed_label) = true;
    if (parser->has_named_label && parser->has_unnamed_label)
        return voxlime_fail(error, "some labels have a name and some have none; name them all sing or nosing");
    if (!*name && !check_unnamed_label(parser, span, error))
        return false;
    const bool is_voice = !*name || voxlime_name_index(voice_names, name) >= 0;
    if (!is_voice && voxlime_name_index(no_voice_names, name) < 0)
        return voxlime_fail(error, "the label \"%.40s\" is neither sing nor nosing", name);
    return append_label(parser, (Label){span, parser->line_number, is_voice}, error);
}

static bool parse_lines(Parser *parser, VoxlimeError *error)
{
    VoxlimeError cause;
    while (!feof(parser->stream) && read_line(parser))
        if (!parse_line(parser, &cause))
            return voxlime_fail_with(error, cause.status, "line %zu: %s", parser->line_number, cause.message);
    return !ferror(parser->stream) || voxlime_fail_errno(error);
}

/// By start, then end, so that a range supersedes a point label at its start; then by line.
static int compare_labels(const void *first, const void *second)
{
    const Label *a = first;
    const Label *b = second;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    if (a->span.end != b->span.end)
        return a->span.end < b->span.end ? -1 : 1;
    return (a->line_number > b->line_number) - (a->line_number < b->line_number);
}

/// Extends each point label to the start of the next label, and merges the spans of voice that touch.
static bool collect_voice_spans(Parser *parser, VoxlimeLabels *labels, VoxlimeError *error)
{
    if (parser->count == 0)
        return true;
    if (!ALLOCATE(labels->voice, parser->count, error))
        return false;
    qsort(parser->labels, parser->count, sizeof *parser->labels, compare_labels);
    for (size_t i = 0; i < parser->count; ++i) {
        VoxlimeLabelSpan span = parser->labels[i].span;
        if (span.start == span.end)
            span.end = i + 1 < parser->count ? parser->labels[i + 1].span.start : INFINITY;
        if (!parser->labels[i].is_voice || span.start == span.end)
            continue;
        VoxlimeLabelSpan *previous = labels->count ? &labels->voice[labels->count - 1] : nullptr;
        if (previous && span.start <= previous->end)
            previous->end = fmax(previous->end, span.end);
        else
            labels->voice[labels->count++] = span;
    }
    labels->label_count = parser->count;
    labels->last_start = parser->labels[parser->count - 1].span.start;
    return true;
}

bool voxlime_labels_load(const char *path, VoxlimeLabels *labels, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(path, error) || !VOXLIME_REQUIRE(labels, error))
        return false;
    *labels = (VoxlimeLabels){};
    Parser parser = {.stream = fopen(path, "re")};
    if (!parser.stream)
        return voxlime_fail_errno(error);
    const locale_t previous_locale = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
    const bool is_loaded = parse_lines(&parser, error) && collect_voice_spans(&parser, labels, error);
    uselocale(previous_locale);
    (void)fclose(parser.stream);
    free(parser.labels);
    return is_loaded;
}

void voxlime_labels_release(VoxlimeLabels *labels)
{
    free(labels->voice);
    *labels = (VoxlimeLabels){};
}

static int compare_time_with_span(const void *time, const void *element)
{
    const double seconds = *(const double *)time;
    const VoxlimeLabelSpan *span = element;
    return seconds >= span->end ? 1 : seconds >= span->start ? 0 : -1;
}

bool voxlime_labels_have_voice(const VoxlimeLabels *labels, double seconds)
{
    return labels->count > 0 &&
           bsearch(&seconds, labels->voice, labels->count, sizeof *labels->voice, compare_time_with_span) != nullptr;
}
