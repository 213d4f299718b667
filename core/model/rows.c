// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/rows.h"

#include <string.h>

#include "base/integers.h"
#include "base/memory.h"

bool rows_init(Rows *rows, int width, size_t row_count, VoxlimeError *error)
{
    *rows = (Rows){.width = width, .word_count = width > 1 ? (int)ceil_div(width, 64) : 0};
    return ALLOCATE(rows->values, row_count * width, error) &&
           ALLOCATE(rows->nonzero, row_count * rows->word_count, error);
}

void rows_release(Rows *rows)
{
    free(rows->values);
    free(rows->nonzero);
    *rows = (Rows){};
}

void rows_move_to_front(const Rows *rows, size_t source, size_t row_count)
{
    memmove(rows->values, rows_get(rows, source), row_count * rows->width * sizeof *rows->values);
    memmove(rows->nonzero, rows->nonzero + source * rows->word_count,
            row_count * rows->word_count * sizeof *rows->nonzero);
}
