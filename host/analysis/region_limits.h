// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <argp.h>

/// --min-duration and --merge-gap, as a child parser whose input is a `VoxlimeRegionLimits *`.
extern const struct argp region_limits_argp;
