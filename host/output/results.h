// SPDX-License-Identifier: GPL-3.0-or-later
// Writes the log, labels, markers and page of one input.
#pragma once

#include "host/lv2/instance_pool.h"
#include "host/output/output_paths.h"
#include "host/output/summary.h"

typedef struct {
    Audio *audio;
    InstancePool *instances;
    unsigned threads;
    const VoxlimeTagger *tagger; ///< For the page; may be null.
    VoxlimeRegionLimits region_limits;
    const char *cache_key; ///< Everything that the results depend on, besides the input.
    FILE *region_listing;  ///< Receives a line for each region; may be null.
    bool force;            ///< Rename edited results and write new ones, instead of keeping them.
} Analysis;

/// Analyses the input and writes its results, none of which appears before all are complete. Reports its errors.
[[nodiscard]] bool write_results(const Analysis *analysis, const OutputPaths *paths, Summary *summary);
