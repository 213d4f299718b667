// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/kernels.h"

#ifdef __x86_64__
#pragma GCC target("arch=x86-64-v4")
#include <immintrin.h>
#define LANES 16
#define GET_NONZERO_BITS(vector) _mm512_cmp_ps_mask(vector, (__m512){}, _CMP_NEQ_UQ)
#include "model/kernel_body.h"

const Kernels kernels_avx512 = KERNELS("avx512");
#endif
