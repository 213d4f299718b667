// SPDX-License-Identifier: GPL-3.0-or-later
#include "explain/dense_tables.h"

#include "base/memory.h"

// Rows that are summed and multiplied together, while they are in cache.
constexpr uint32_t DENSE_TILE = 64;

struct DenseTable {
    const Patterns *patterns;
    DenseTable *parent;
    RowRun run;           ///< Its rows, and the rows of its children that each starts from.
    uint32_t *child_rows; ///< The storage of `run.sources`.
};

/// By size, and then by index, so that sums are taken in the same order in every run.
static int compare_tables(const void *first, const void *second)
{
    const Blocks a = ((const DenseTable *)first)->patterns->blocks;
    const Blocks b = ((const DenseTable *)second)->patterns->blocks;
    const int differences[] = {blocks_count(a) - blocks_count(b), a.first[TIME] - b.first[TIME],
                               a.first[BAND] - b.first[BAND], a.last[TIME] - b.last[TIME]};
    for (size_t i = 0; i < COUNT_OF(differences); ++i)
        if (differences[i])
            return differences[i];
    return 0;
}

bool dense_tables_plan(DenseTables *dense, const Layer *layer, const PatternMap *below, VoxlimeError *error)
{
    *dense = (DenseTables){.layer = layer, .below = below};
    if (!ALLOCATE(dense->tables, count_taps(layer), error))
        return false;
    for (int position = 0; position < count_taps(layer); ++position) {
        int i = 0;
        while (i < dense->table_count && dense->tables[i].patterns != below->patterns[position])
            ++i;
        dense->tables[i].patterns = below->patterns[position];
        dense->table_count += i == dense->table_count;
    }
    qsort(dense->tables, dense->table_count, sizeof *dense->tables, compare_tables);
    DenseTable *const end = dense->tables + dense->table_count;
    for (DenseTable *table = dense->tables; table < end; ++table) {
        for (DenseTable *larger = table + 1; larger < end && !table->parent; ++larger)
            if (blocks_contain(larger->patterns->blocks, table->patterns->blocks))
                table->parent = larger;
        ++*(table->parent ? &table->parent->run.fan_in : &dense->root_count);
        table->run.first = dense->row_count;
        table->run.count = table->patterns->count;
        dense->row_count += table->run.count;
    }
    return true;
}

static bool link_children(const DenseTables *dense, DenseTable *table, const PatternCache *cache, uint32_t *projection,
                          VoxlimeError *error)
{
    if (!ALLOCATE(table->child_rows, (size_t)table->run.count * table->run.fan_in, error))
        return false;
    table->run.sources = table->child_rows;
    size_t column = 0;
    for (const DenseTable *child = dense->tables; child < table; ++child) {
        if (child->parent != table)
            continue;
        patterns_project(cache, table->patterns, child->patterns, projection);
        for (size_t pattern = 0; pattern < table->run.count; ++pattern)
            table->child_rows[pattern * table->run.fan_in + column] = child->run.first + projection[pattern];
        ++column;
    }
    return true;
}

bool dense_tables_allocate(DenseTables *dense, const PatternCache *cache, VoxlimeError *error)
{
    uint32_t *projection = nullptr;
    bool ready = rows_init(&dense->rows, dense->layer->out.width, dense->row_count, error) &&
                 ALLOCATE(projection, pattern_cache_get_max_count(cache), error);
    for (int i = 0; ready && i < dense->table_count; ++i)
        ready = link_children(dense, &dense->tables[i], cache, projection, error);
    free(projection);
    return ready;
}

void dense_tables_release(DenseTables *dense)
{
    for (int i = 0; i < dense->table_count; ++i)
        free(dense->tables[i].child_rows);
    free(dense->tables);
    rows_release(&dense->rows);
    *dense = (DenseTables){};
}

static void fill_rows(const DenseTables *dense, const DenseTable *table, uint32_t first_pattern, const Kernels *kernels)
{
    const RowRun run = slice_run(table->run, first_pattern, DENSE_TILE);
    kernels->sum_rows((RowSum){.scale = 1}, &dense->rows, &dense->rows, run);
    Product products[DENSE_TILE];
    uint32_t targets[DENSE_TILE];
    for (int position = 0; position < count_taps(dense->layer); ++position) {
        if (dense->below->patterns[position] != table->patterns)
            continue;
        for (uint32_t i = 0; i < run.count; ++i) {
            products[i] = (Product){pattern_map_get_row(dense->below, position, first_pattern + i), 1};
            targets[i] = run.first + i;
        }
        kernels->multiply_tap(dense->layer, position, &dense->below->rows, &dense->rows,
                              (ProductList){products, run.count, targets});
    }
}

void dense_tables_fill(const DenseTables *dense, const Kernels *kernels)
{
    for (const DenseTable *table = dense->tables; table < dense->tables + dense->table_count; ++table)
        for (uint32_t pattern = 0; pattern < table->run.count; pattern += DENSE_TILE)
            fill_rows(dense, table, pattern, kernels);
}

void dense_tables_find_rows(const DenseTables *dense, const PatternCache *cache, const uint8_t *masks,
                            size_t mask_count, uint32_t *rows)
{
    for (size_t i = 0; i < mask_count; ++i, masks += cache->component_count)
        for (const DenseTable *table = dense->tables; table < dense->tables + dense->table_count; ++table)
            if (!table->parent)
                *rows++ = table->run.first + patterns_find_mask(cache, table->patterns, masks, i);
}
