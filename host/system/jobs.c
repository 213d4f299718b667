// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/system/jobs.h"

#include "host/system/terminal.h"

static bool print_result(void *, size_t, const char *bytes, size_t size)
{
    progress_hide();
    (void)fwrite(bytes, 1, size, stdout);
    return flush_standard_output();
}

bool run_jobs(const Jobs *jobs)
{
    Jobs with_consumer = *jobs;
    if (!jobs->consume_result)
        with_consumer.consume_result = print_result;
    VoxlimeError error = {};
    const bool succeeded = voxlime_run_jobs(&with_consumer, &error);
    return error.status == VOXLIME_OK ? succeeded : report_library_error(nullptr, &error);
}
