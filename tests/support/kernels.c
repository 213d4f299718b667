// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/support/kernels.h"

#define LANES 16
#include "model/kernel_body.h"

const Kernels *kernels_for_trial(int trial)
{
    static const Kernels sixteen_lanes = KERNELS("16 lanes");
    int count = 0;
    while (kernels_list_available()[count])
        ++count;
    const Kernels *kernels = kernels_list_available()[trial % (count + 1)];
    return kernels ? kernels : &sixteen_lanes;
}
