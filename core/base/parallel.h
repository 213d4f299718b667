// SPDX-License-Identifier: GPL-3.0-or-later
// The only code in the library and the command that starts threads. voxlime_run_jobs() adds ordered results to it.
#pragma once

/// Calls `job` for each index below `count`, the lowest first, on the calling thread and up to `threads` - 1 others.
/// Returns when all are done.
void run_in_parallel(void (*job)(void *user, unsigned index), void *user, unsigned count, unsigned threads);
