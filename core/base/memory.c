// SPDX-License-Identifier: GPL-3.0-or-later
#include "base/memory.h"

#include <stdckdint.h>
#include <string.h>

void *allocate(size_t count, size_t size, VoxlimeError *error)
{
    constexpr size_t alignment = 64;
    size_t bytes = 0;
    void *memory = nullptr;
    if (ckd_mul(&bytes, count, size) || posix_memalign(&memory, alignment, bytes ? bytes : 1) != 0) {
        voxlime_fail_memory(error);
        return nullptr;
    }
    return memset(memory, 0, bytes);
}
