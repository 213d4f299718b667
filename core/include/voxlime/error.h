// SPDX-License-Identifier: GPL-3.0-or-later
// Part of <voxlime.h>: error reporting and versions.
#pragma once

/// The version of the binary interface, and the number in the library's soname.
#define VOXLIME_API_VERSION 1

#if (defined(__cplusplus) && __cplusplus >= 201703L) || (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 202311L)
#define VOXLIME_NODISCARD [[nodiscard]]
#else
#define VOXLIME_NODISCARD
#endif

typedef enum {
    VOXLIME_OK,
    VOXLIME_INVALID_INPUT,    ///< Audio, a model, a record or a setting is malformed or exceeds a limit.
    VOXLIME_INVALID_ARGUMENT, ///< A required pointer is null, or a call is out of order.
    VOXLIME_OUT_OF_MEMORY,
    VOXLIME_SYSTEM_ERROR, ///< A system call failed.
    VOXLIME_CANCELLED,    ///< A callback asked to stop.
} VoxlimeStatus;

/// A function that takes a pointer to one returns false or null on failure, and then fills it. The pointer may be null.
typedef struct {
    char message[256]; ///< One line, without the name of the file.
    VoxlimeStatus status;
} VoxlimeError;

/// The release of the loaded library, such as "0.1.0".
const char *voxlime_version(void);
/// The VOXLIME_API_VERSION of the loaded library.
int voxlime_api_version(void);
