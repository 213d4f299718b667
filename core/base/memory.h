// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <stdlib.h>
#include <voxlime.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/// Zeroed, aligned for any vector, and released with free(). On failure, says so in `error` and returns null.
[[nodiscard]] void *allocate(size_t count, size_t size, VoxlimeError *error);

/// Sets `pointer` to `count` new elements; true if that worked. Chains with &&.
#define ALLOCATE(pointer, count, error) (((pointer) = allocate(count, sizeof *(pointer), error)) != nullptr)
