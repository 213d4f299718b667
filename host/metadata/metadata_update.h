// SPDX-License-Identifier: GPL-3.0-or-later
// Updates an audio file's metadata atomically: a copy is tagged, verified, and then renamed over the file.
#pragma once

#include <voxlime.h>

#include "host/metadata/taglib_shim.h"

constexpr size_t MAX_METADATA_FIELDS = 8;

typedef enum {
    FIELD_UNCHANGED, ///< The new value is empty or equals the existing one.
    FIELD_WRITTEN,
    FIELD_KEPT, ///< A different value exists, and `force` is false.
} FieldOutcome;

/// Fills one element of `outcomes` for each field. On failure the file is unchanged.
[[nodiscard]] bool update_metadata(const char *path, const MetadataField *fields, size_t field_count, bool force,
                                   FieldOutcome *outcomes, VoxlimeError *error);
