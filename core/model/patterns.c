// SPDX-License-Identifier: GPL-3.0-or-later
#include "model/patterns.h"

#include <string.h>

#include "base/memory.h"

// When all patterns are numbered, a pattern is one more than the bits of its blocks, wrapped round. That makes
// ALL_PRESENT and ALL_ABSENT the first two.

void pattern_cache_release(PatternCache *cache)
{
    while (cache->entries) {
        Patterns *patterns = cache->entries;
        cache->entries = patterns->next;
        free(patterns->of_mask);
        free(patterns->example_of);
        free(patterns);
    }
}

static uint8_t is_block_present(const PatternCache *cache, const uint8_t *mask, int time, int band)
{
    return mask[cache->grid_time_blocks[time] * cache->band_block_count + band] != 0;
}

/// Splits the masks into classes that agree on every block, by refining them one block at a time.
static bool number_used_patterns(const PatternCache *cache, Patterns *patterns, VoxlimeError *error)
{
    const size_t max_count = cache->mask_count + FIRST_MIXED;
    uint32_t (*refined)[2] = nullptr; // One more than the new class of each old one, with the block absent or present.
    if (!ALLOCATE(patterns->of_mask, cache->mask_count, error) || !ALLOCATE(patterns->example_of, max_count, error) ||
        !ALLOCATE(refined, max_count, error))
        return false;
    const Blocks blocks = patterns->blocks;
    uint32_t absent_class = ALL_PRESENT; // Before any block is looked at, all masks are in one class.
    for (int time = blocks.first[TIME]; time <= blocks.last[TIME]; ++time)
        for (int band = blocks.first[BAND]; band <= blocks.last[BAND]; ++band) {
            memset(refined, 0, max_count * sizeof *refined);
            refined[ALL_PRESENT][1] = ALL_PRESENT + 1;
            refined[absent_class][0] = ALL_ABSENT + 1;
            absent_class = ALL_ABSENT;
            patterns->count = FIRST_MIXED;
            for (size_t i = 0; i < cache->mask_count; ++i) {
                const uint8_t present = is_block_present(cache, cache->masks + i * cache->component_count, time, band);
                uint32_t *class = &refined[patterns->of_mask[i]][present];
                if (*class == 0) {
                    patterns->example_of[patterns->count] = i;
                    *class = ++patterns->count;
                }
                patterns->of_mask[i] = *class - 1;
            }
        }
    free(refined);
    return true;
}

const Patterns *pattern_cache_get(PatternCache *cache, Blocks blocks, VoxlimeError *error)
{
    for (const Patterns *entry = cache->entries; entry; entry = entry->next)
        if (blocks_equal(entry->blocks, blocks))
            return entry;
    Patterns *patterns = nullptr;
    if (!ALLOCATE(patterns, 1, error))
        return nullptr;
    *patterns = (Patterns){.blocks = blocks, .next = cache->entries};
    cache->entries = patterns;
    if (blocks_count(blocks) > cache->max_exhaustive_block_count)
        return number_used_patterns(cache, patterns, error) ? patterns : nullptr;
    patterns->count = 1U << blocks_count(blocks);
    return patterns;
}

uint32_t patterns_find_mask(const PatternCache *cache, const Patterns *patterns, const uint8_t *mask, size_t index)
{
    if (patterns->of_mask)
        return patterns->of_mask[index];
    const Blocks blocks = patterns->blocks;
    uint32_t bits = 0;
    for (int time = blocks.last[TIME]; time >= blocks.first[TIME]; --time)
        for (int band = blocks.last[BAND]; band >= blocks.first[BAND]; --band)
            bits = 2 * bits + is_block_present(cache, mask, time, band);
    return (bits + 1) & (patterns->count - 1);
}

static uint32_t extract_part_bits(uint32_t bits, Blocks whole, Blocks part)
{
    const int whole_bands = whole.last[BAND] - whole.first[BAND] + 1;
    const int part_bands = part.last[BAND] - part.first[BAND] + 1;
    uint32_t part_bits = 0;
    for (int time = part.last[TIME]; time >= part.first[TIME]; --time) {
        const int first_bit = (time - whole.first[TIME]) * whole_bands + part.first[BAND] - whole.first[BAND];
        part_bits = part_bits << part_bands | (bits >> first_bit & ((1U << part_bands) - 1));
    }
    return part_bits;
}

void patterns_project(const PatternCache *cache, const Patterns *whole, const Patterns *part, uint32_t *projection)
{
    projection[ALL_PRESENT] = ALL_PRESENT;
    projection[ALL_ABSENT] = ALL_ABSENT;
    for (uint32_t pattern = FIRST_MIXED; pattern < whole->count; ++pattern) {
        if (whole->of_mask) {
            const size_t example = whole->example_of[pattern];
            projection[pattern] =
                patterns_find_mask(cache, part, cache->masks + example * cache->component_count, example);
        } else {
            projection[pattern] = (extract_part_bits(pattern - 1, whole->blocks, part->blocks) + 1) & (part->count - 1);
        }
    }
}
