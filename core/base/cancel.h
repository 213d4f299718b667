// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <voxlime.h>

static inline bool is_cancelled(VoxlimeCancel cancel)
{
    return cancel.is_cancelled && cancel.is_cancelled(cancel.user);
}

static inline bool fail_cancelled(VoxlimeError *error)
{
    return voxlime_fail_with(error, VOXLIME_CANCELLED, "the computation was cancelled");
}
