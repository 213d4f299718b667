// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/kernels.h"

/// Takes turns among the kernels that this CPU runs, and the AVX-512 source built for any CPU.
const Kernels *kernels_for_trial(int trial);
