// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <locale.h>

/// Selects the C locale for the calling thread, and returns the previous one for uselocale(). Call it around any
/// Jansson function that reads or writes text, since a host may change the process's locale at any moment. It does not
/// allocate.
locale_t use_c_locale(void);
