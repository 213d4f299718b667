// SPDX-License-Identifier: GPL-3.0-or-later
// The first dense layer is a sum over positions, so the positions that see the same blocks share a table with a row
// for each pattern. A table is folded into one that sees more, and a mask adds up a row from each that remains.
#pragma once

#include "model/pattern_map.h"

typedef struct DenseTable DenseTable;

typedef struct {
    const Layer *layer;
    const PatternMap *below;
    DenseTable *tables; ///< Each before the one that it is folded into.
    int table_count;
    int root_count; ///< Of those that are not folded.
    size_t row_count;
    Rows rows;
} DenseTables;

/// Numbers the rows without allocating them. Release the tables whether or not this succeeds.
[[nodiscard]] bool dense_tables_plan(DenseTables *dense, const Layer *layer, const PatternMap *below,
                                     VoxlimeError *error);
[[nodiscard]] bool dense_tables_allocate(DenseTables *dense, const PatternCache *cache, VoxlimeError *error);
void dense_tables_release(DenseTables *dense);

void dense_tables_fill(const DenseTables *dense, const Kernels *kernels);

/// For each mask, writes the `root_count` rows whose sum is the layer's output without its bias. Unless all patterns
/// are numbered, `masks` must be the cache's own.
void dense_tables_find_rows(const DenseTables *dense, const PatternCache *cache, const uint8_t *masks,
                            size_t mask_count, uint32_t *rows);
