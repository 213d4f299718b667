// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/output/stamp.h"

#include <string.h>

static const char SIGNATURE[] = "voxlime stamp 1\n";

/// The source's length precedes it, since a path may contain a line break.
static bool read_source(FILE *stream, char source[static PATH_MAX])
{
    char signature[sizeof SIGNATURE];
    char digits[8] = "";
    if (!fgets(signature, sizeof signature, stream) || strcmp(signature, SIGNATURE) != 0 ||
        fscanf(stream, "%7[0-9]", digits) != 1 || getc(stream) != ' ')
        return false;
    const size_t length = strtoul(digits, nullptr, 10);
    return length < PATH_MAX && fread(source, 1, length, stream) == length && getc(stream) == '\n';
}

bool stamp_load(const char *path, Stamp *stamp)
{
    *stamp = (Stamp){};
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    const bool is_stamp = read_source(stream, stamp->source);
    if (is_stamp)
        stamp->description = json_loadf(stream, 0, nullptr);
    else
        *stamp->source = '\0';
    (void)fclose(stream);
    return is_stamp;
}

void stamp_release(Stamp *stamp)
{
    json_decref(stamp->description);
    stamp->description = nullptr;
}

bool stamp_write(const char *path, const char *source, const json_t *description, VoxlimeOutputMode mode,
                 VoxlimeError *error)
{
    VoxlimeOutput *output = voxlime_output_open(path, mode, error);
    if (!output)
        return false;
    FILE *stream = voxlime_output_stream(output);
    (void)fprintf(stream, "%s%zu %s\n", SIGNATURE, strlen(source), source);
    if (description && json_dumpf(description, stream, JSON_COMPACT) != 0 && !ferror(stream)) {
        voxlime_output_discard(output);
        return voxlime_fail_memory(error);
    }
    return voxlime_output_commit(output, error);
}
