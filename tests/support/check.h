// SPDX-License-Identifier: GPL-3.0-or-later
// cmocka, with the headers that it needs first, and comparisons of floats that NaN cannot pass.
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/// Defines a test that needs no fixture.
#define TEST(name) static void name([[maybe_unused]] void **state)

#define assert_near(got, want, tolerance)                                                          \
    do {                                                                                           \
        const double got_ = (got), want_ = (want);                                                 \
        if (!(fabs(got_ - want_) <= (tolerance)))                                                  \
            fail_msg("%s is %.9g, not within %g of %.9g", #got, got_, (double)(tolerance), want_); \
    } while (false)

#define assert_all_near(got, want, count, tolerance)            \
    for (size_t index_ = 0; index_ < (size_t)(count); ++index_) \
    assert_near((got)[index_], (want)[index_], tolerance)
