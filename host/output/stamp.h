// SPDX-License-Identifier: GPL-3.0-or-later
// The hidden file beside the results of `analyze`. A text header names the input that owns the results' name. Once the
// results are complete, a JSON object follows that describes them.
#pragma once

#include <jansson.h>
#include <limits.h>
#include <voxlime.h>

typedef struct {
    char source[PATH_MAX];
    json_t *description; ///< Null while the results are incomplete, and in the stamps of release 0.1.0.
} Stamp;

/// False, with an empty `stamp`, if the file is absent or is not a stamp.
bool stamp_load(const char *path, Stamp *stamp);
void stamp_release(Stamp *stamp);

/// `description` may be null.
[[nodiscard]] bool stamp_write(const char *path, const char *source, const json_t *description, VoxlimeOutputMode mode,
                               VoxlimeError *error);
