// SPDX-License-Identifier: GPL-3.0-or-later
// The on/off patterns that a set of masks gives each rectangle of blocks.
#pragma once

#include "model/layers.h"

/// The blocks under a receptive field, first to last on each axis.
typedef struct {
    uint8_t first[AXES], last[AXES];
} Blocks;

enum { ALL_PRESENT, ALL_ABSENT, FIRST_MIXED };

/// Numbers the patterns of some blocks. With few blocks these are all that can occur; with many, those that the masks
/// use.
typedef struct Patterns {
    Blocks blocks;
    uint32_t count;
    uint32_t *of_mask;    ///< Each mask's pattern; null when all patterns are numbered.
    uint32_t *example_of; ///< A mask for each mixed pattern, likewise.
    struct Patterns *next;
} Patterns;

typedef struct {
    const uint8_t *masks;
    size_t mask_count;
    int component_count, band_block_count;
    const uint8_t *grid_time_blocks; ///< For each time block here, the one of the masks' grid that it is part of.
    int max_exhaustive_block_count;  ///< Up to this many blocks, all patterns are numbered.
    Patterns *entries;               ///< A linked list.
} PatternCache;

void pattern_cache_release(PatternCache *cache);

/// The same pointer for the same blocks.
[[nodiscard]] const Patterns *pattern_cache_get(PatternCache *cache, Blocks blocks, VoxlimeError *error);

/// The pattern of `mask`. Unless all patterns are numbered, it must be the cache's own mask number `index`.
uint32_t patterns_find_mask(const PatternCache *cache, const Patterns *patterns, const uint8_t *mask, size_t index);

/// For each pattern of `whole`, writes the pattern of `part`, whose blocks lie within it.
void patterns_project(const PatternCache *cache, const Patterns *whole, const Patterns *part, uint32_t *projection);

static inline bool blocks_contain(Blocks whole, Blocks part)
{
    return whole.first[TIME] <= part.first[TIME] && part.last[TIME] <= whole.last[TIME] &&
           whole.first[BAND] <= part.first[BAND] && part.last[BAND] <= whole.last[BAND];
}

static inline bool blocks_equal(Blocks a, Blocks b)
{
    return blocks_contain(a, b) && blocks_contain(b, a);
}

static inline int blocks_count(Blocks blocks)
{
    return (blocks.last[TIME] - blocks.first[TIME] + 1) * (blocks.last[BAND] - blocks.first[BAND] + 1);
}

/// No blocks have more patterns than this.
static inline size_t pattern_cache_get_max_count(const PatternCache *cache)
{
    return ((size_t)1 << cache->max_exhaustive_block_count) + cache->mask_count + FIRST_MIXED;
}
