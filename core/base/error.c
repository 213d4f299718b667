// SPDX-License-Identifier: GPL-3.0-or-later
#include <stdarg.h>
#include <voxlime.h>

bool voxlime_fail_with(VoxlimeError *error, VoxlimeStatus status, const char *format, ...)
{
    if (!error)
        return false;
    error->status = status;
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-security.VAList): the analyser does not know the va_start of C23.
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

const char *voxlime_version(void)
{
    return VOXLIME_VERSION;
}

int voxlime_api_version(void)
{
    return VOXLIME_API_VERSION;
}
