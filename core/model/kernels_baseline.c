// SPDX-License-Identifier: GPL-3.0-or-later
// SSE2 on x86-64, NEON on arm64.
#define LANES 4
#include "model/kernel_body.h"

const Kernels kernels_baseline = KERNELS("baseline");
