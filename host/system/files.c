// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/system/files.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/system/terminal.h"

bool create_parent_directories(const char *path)
{
    char directory[PATH_MAX];
    if (snprintf(directory, sizeof directory, "%s", path) >= PATH_MAX)
        return report_error(path, "%s", strerror(ENAMETOOLONG));
    for (char *slash = directory; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        struct stat status;
        if (mkdir(directory, 0777) != 0 && errno != EEXIST)
            return report_error(directory, "cannot make the directory: %m");
        if (stat(directory, &status) != 0 || !S_ISDIR(status.st_mode))
            return report_error(directory, "it is not a directory");
    }
    return true;
}

static bool identify(const char *path, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0;
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && identify(a, &first) && identify(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
