// SPDX-License-Identifier: GPL-3.0-or-later
// Jansson 2.14 reads the decimal point from localeconv(), whose static result any thread with another locale
// overwrites; Jansson then aborts. So it is linked statically, and the linker's --wrap option redirects that call.
#include "base/json_locale.h"

#include <stdio.h>

locale_t use_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
extern FILE *__real_stdin;
FILE *__wrap_stdin; ///< A local copy, which Jansson's position-dependent reference can reach in a shared library.

[[gnu::constructor]] static void copy_stdin(void)
{
    __wrap_stdin = __real_stdin;
}

const struct lconv *__wrap_localeconv(void);

const struct lconv *__wrap_localeconv(void)
{
    static const struct lconv c_locale = {.decimal_point = "."};
    return &c_locale;
}
// NOLINTEND(bugprone-reserved-identifier)
