// SPDX-License-Identifier: GPL-3.0-or-later
// What writing and reading a record's line share.
#pragma once

#include <voxlime.h>

#include "base/json_locale.h"

static const char *const record_type_names[] = {"header", "mel", "decision", "explanation", "end", nullptr};

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Mel frames are base64 of a byte a cell, in these steps from VOXLIME_LOG_FLOOR.
constexpr float MEL_STEP = 0.1F;
constexpr int MEL_CELLS = VOXLIME_DECISION_FRAMES * VOXLIME_BANDS;
constexpr int MEL_TEXT_LENGTH = MEL_CELLS / 3 * 4;
static_assert(MEL_CELLS % 3 == 0, "base64 would need padding");
