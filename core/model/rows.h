// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/layers.h"

/// Consecutive rows of one map's channels.
typedef struct {
    int width;      ///< Values in a row.
    int word_count; ///< 64-bit words of `nonzero` for each row.
    float *values;
    uint64_t *nonzero; ///< A bit for each channel that is not zero.
} Rows;

/// The source of a tap that lies in the padding.
constexpr uint32_t NO_ROW = UINT32_MAX;

/// Release the rows whether or not this succeeds.
[[nodiscard]] bool rows_init(Rows *rows, int width, size_t row_count, VoxlimeError *error);
void rows_release(Rows *rows);

static inline float *rows_get(const Rows *rows, size_t index)
{
    return rows->values + index * rows->width;
}

/// Copies `row_count` rows from index `source` on to the front. The ranges may overlap.
void rows_move_to_front(const Rows *rows, size_t source, size_t row_count);
