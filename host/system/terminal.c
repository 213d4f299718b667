// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/system/terminal.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "host/system/text.h"

constexpr double REDRAW_SECONDS = 0.1;
constexpr int BAR_WIDTH = 30;

// Guarded by the lock of stderr.
static struct {
    double total, done, drawn_at;
    bool visible;
} progress;

static double get_seconds(void)
{
    struct timespec now = {};
    (void)timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool report_error(const char *file, const char *format, ...)
{
    char line[4 * PATH_MAX] = "";
    if (file)
        (void)snprintf(line, PATH_MAX, "%s: ", file);
    const size_t used = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-security.VAList): it does not know C23's va_start.
    (void)vsnprintf(line + used, sizeof line - used, format, arguments);
    va_end(arguments);

    flockfile(stderr);
    progress_hide();
    (void)fputs("voxlime: ", stderr);
    write_printable(stderr, line);
    (void)fputc('\n', stderr);
    funlockfile(stderr);
    return false;
}

bool report_library_error(const char *file, const VoxlimeError *error)
{
    return report_error(file, "%s", error->message);
}

bool flush_standard_output(void)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    if (!atomic_flag_test_and_set(&reported))
        report_error("standard output", "%s", errno ? strerror(errno) : "write error");
    return false;
}

void progress_begin(size_t files)
{
    flockfile(stderr);
    progress.total = isatty(STDERR_FILENO) ? (double)files : 0;
    progress.done = 0;
    progress.drawn_at = get_seconds();
    funlockfile(stderr);
}

void progress_advance(double files)
{
    flockfile(stderr);
    progress.done += files;
    if (progress.total > 0 && fabs(get_seconds() - progress.drawn_at) >= REDRAW_SECONDS) {
        const double share = fmin(progress.done / progress.total, 1);
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', (size_t)(share * BAR_WIDTH));
        (void)fprintf(stderr, "\r[%-*s] %3.0f%%", BAR_WIDTH, bar, 100 * share);
        (void)fflush(stderr);
        progress.drawn_at = get_seconds();
        progress.visible = true;
    }
    funlockfile(stderr);
}

void progress_hide(void)
{
    flockfile(stderr);
    if (progress.visible) {
        (void)fputs("\r\033[K", stderr);
        (void)fflush(stderr);
    }
    progress.visible = false;
    funlockfile(stderr);
}
