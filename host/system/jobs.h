// SPDX-License-Identifier: GPL-3.0-or-later
// The library's thread pool, with the command's error reporting.
#pragma once

#include <voxlime.h>

typedef VoxlimeJobs Jobs;

/// Each job reports its own error. If `consume_result` is null, results go to standard output. True if no job failed.
bool run_jobs(const Jobs *jobs);
