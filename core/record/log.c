// SPDX-License-Identifier: GPL-3.0-or-later
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <voxlime.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

typedef struct {
    FILE *stream;
    size_t line_number;
    bool begun, ended;
    double latest[VOXLIME_RECORD_END + 1]; ///< For each type of record.
} Log;

/// Skips blanks, and the zeros that a power cut leaves. False at the end of the file.
static bool find_line(Log *log)
{
    int byte = 0;
    while ((byte = getc_unlocked(log->stream)) == 0 || isspace(byte))
        log->line_number += byte == '\n';
    return ungetc(byte, log->stream) != EOF;
}

/// Stops before the newline, or at a length that no record has. Trailing blanks are not counted.
static size_t read_line(Log *log, char line[VOXLIME_MAX_RECORD_BYTES])
{
    size_t length = 0;
    int byte = 0;
    while ((byte = getc_unlocked(log->stream)) > 0 && byte != '\n' && length < VOXLIME_MAX_RECORD_BYTES)
        line[length++] = (char)byte;
    (void)ungetc(byte, log->stream);
    while (length > 0 && length < VOXLIME_MAX_RECORD_BYTES && isspace((unsigned char)line[length - 1]))
        --length;
    return length;
}

static bool check_order(Log *log, const VoxlimeRecord *record, VoxlimeError *error)
{
    if (!log->begun && record->type != VOXLIME_RECORD_HEADER)
        return voxlime_fail(error, "the header is missing");
    if (log->ended || (log->begun && record->type == VOXLIME_RECORD_HEADER))
        return voxlime_fail(error, "a second pass begins; give each a file of its own");
    if (record->time < log->latest[record->type])
        return voxlime_fail(error, "time runs backwards");
    log->latest[record->type] = record->time;
    log->begun = true;
    log->ended = record->type == VOXLIME_RECORD_END;
    return true;
}

bool voxlime_log_read(FILE *stream, VoxlimeLogSink *sink, void *user, bool *is_complete, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(stream, error) || !VOXLIME_REQUIRE(sink, error) || !VOXLIME_REQUIRE(is_complete, error))
        return false;
    Log log = {.stream = stream, .line_number = 1};
    for (int type = 0; type <= VOXLIME_RECORD_END; ++type)
        log.latest[type] = -INFINITY;
    while (find_line(&log)) {
        char line[VOXLIME_MAX_RECORD_BYTES];
        const size_t number = log.line_number;
        const size_t length = read_line(&log, line);
        const size_t start = length >= 3 && memcmp(line, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
        VoxlimeRecord record;
        VoxlimeError cause;
        const bool parsed = voxlime_record_parse(line + start, length - start, &record, &cause);
        if (!parsed && log.begun && !find_line(&log))
            break;
        if (!parsed || !check_order(&log, &record, &cause))
            return voxlime_fail(error, "%sline %zu: %s", log.begun ? "" : "not a log that this version reads: ", number,
                                cause.message);
        if (!sink(user, &record, line + start, length - start, error))
            return false;
    }
    *is_complete = log.ended;
    if (ferror(stream))
        return voxlime_fail_errno(error);
    return log.begun || voxlime_fail(error, "the log is empty");
}
