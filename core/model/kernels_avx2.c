// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/kernels.h"

#ifdef __x86_64__
#pragma GCC target("arch=x86-64-v3")
#include <immintrin.h>
#define LANES 8
#define GET_NONZERO_BITS(vector) _mm256_movemask_ps(_mm256_cmp_ps(vector, (__m256){}, _CMP_NEQ_UQ))
#include "model/kernel_body.h"

const Kernels kernels_avx2 = KERNELS("avx2");
#endif
