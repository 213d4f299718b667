// SPDX-License-Identifier: GPL-3.0-or-later
// What an existing report holds that its log does not.
#pragma once

#include <jansson.h>
#include <limits.h>
#include <voxlime.h>

/// Fields that the page lacks are empty, null or 0.
typedef struct {
    char title[NAME_MAX + 1];
    char audio_path[2 * PATH_MAX]; ///< Resolved against the page's directory.
    json_t *tags;                  ///< The caller releases it.
    VoxlimeRegionLimits region_limits;
} PageMetadata;

/// Leaves `metadata` empty unless `page_path` is a report that Voxlime wrote.
void read_page_metadata(const char *page_path, PageMetadata *metadata);
