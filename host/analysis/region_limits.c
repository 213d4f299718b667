// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/analysis/region_limits.h"

#include "host/options/options.h"

enum { MIN_DURATION = 0x400, MERGE_GAP };

constexpr double MAX_SECONDS = 86400;

static const struct argp_option options[] = {
    {"min-duration", MIN_DURATION, "SECONDS", .doc = "Remove regions that are shorter, after merging (default: 0)"},
    {"merge-gap", MERGE_GAP, "SECONDS", .doc = "Merge regions that are at most this far apart (default: 0)"},
    {},
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    VoxlimeRegionLimits *limits = state->input;
    if (key == MIN_DURATION)
        limits->min_duration = parse_float_option(state, "--min-duration", text, 0, MAX_SECONDS);
    else if (key == MERGE_GAP)
        limits->merge_gap = parse_float_option(state, "--merge-gap", text, 0, MAX_SECONDS);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp region_limits_argp = {.options = options, .parser = parse_option};
