// SPDX-License-Identifier: GPL-3.0-or-later
// The order in which one layer computes a run of rows. It is worked out once, and then serves every window.
#pragma once

#include "model/kernels.h"

typedef struct {
    const Layer *layer;
    RowRun run;
    uint32_t *sources;
    /// One for each tap of each tile: rows few enough to stay in cache while the taps add to them in turn.
    ProductList *lists;
    Product *products;
    uint32_t *targets;
} Schedule;

/// Makes room in `schedule->sources` for the input row under each tap of each of `count` rows, for the caller to fill.
/// Release the schedule whether or not this succeeds.
[[nodiscard]] bool schedule_init(Schedule *schedule, const Layer *layer, uint32_t first, uint32_t count,
                                 VoxlimeError *error);
/// Once the sources are filled in, finds the rows that share a product. The sources are below `source_count`.
[[nodiscard]] bool schedule_group_products(Schedule *schedule, uint32_t source_count, VoxlimeError *error);
void schedule_release(Schedule *schedule);

void schedule_run(const Schedule *schedule, const Kernels *kernels, const Rows *in, const Rows *out);
