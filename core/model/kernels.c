// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/kernels.h"

#include <stdlib.h>
#include <string.h>

const Kernels *const *kernels_list_available(void)
{
#ifdef __x86_64__
    static const Kernels *const all[] = {&kernels_avx512, &kernels_avx2, &kernels_baseline, nullptr};
    return all + !__builtin_cpu_supports("x86-64-v4") + !__builtin_cpu_supports("x86-64-v3");
#else
    static const Kernels *const all[] = {&kernels_baseline, nullptr};
    return all;
#endif
}

const Kernels *kernels_choose(void)
{
    const char *requested_name = getenv("VOXLIME_KERNELS");
    for (const Kernels *const *kernels = kernels_list_available(); requested_name && *kernels; ++kernels)
        if (strcmp((*kernels)->name, requested_name) == 0)
            return *kernels;
    return *kernels_list_available();
}
