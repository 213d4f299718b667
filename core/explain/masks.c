// SPDX-License-Identifier: GPL-3.0-or-later
#include "explain/masks.h"

#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/vector.h"

bool check_component_count(size_t component_count, VoxlimeError *error)
{
    return (component_count >= 1 && component_count <= VOXLIME_MAX_COMPONENTS) ||
           voxlime_fail(error, "the number of components must be from 1 to %d, got %zu", VOXLIME_MAX_COMPONENTS,
                        component_count);
}

bool run_scorer(VoxlimeScorer scorer, void *user, const uint8_t *masks, size_t mask_count, float *scores,
                VoxlimeError *error)
{
    if (!scorer(user, masks, mask_count, scores))
        return voxlime_fail_with(error, VOXLIME_CANCELLED, "the scorer cancelled the explanation");
    return are_all_finite(scores, mask_count) || voxlime_fail(error, "the scorer returned a score that is not finite");
}

void shuffle_values(uint32_t *values, uint32_t count, uint64_t *random)
{
    for (uint32_t i = count; i > 1; --i) {
        const uint32_t other = random_below(random, i);
        const uint32_t last = values[i - 1];
        values[i - 1] = values[other];
        values[other] = last;
    }
}

static void flip_coins(uint8_t *mask, uint32_t components, uint64_t *random)
{
    for (uint32_t component = 0; component < components; ++component)
        mask[component] = random_next(random) >> 63;
}

static void remove_uniformly(uint8_t *mask, uint32_t components, uint64_t *random)
{
    uint32_t to_remove = 1 + random_below(random, components);
    for (uint32_t component = 0; component < components; ++component) {
        mask[component] = random_below(random, components - component) >= to_remove;
        to_remove -= !mask[component];
    }
}

/// As in the paper, the first sample is the untouched input.
static void draw_independently(Masks *masks, void (*draw)(uint8_t *, uint32_t, uint64_t *), uint64_t *random)
{
    memset(masks->present, 1, masks->components);
    for (size_t i = 1; i < masks->count; ++i)
        draw(masks->present + i * masks->components, masks->components, random);
}

static void list_all(Masks *masks)
{
    for (size_t i = 0; i < masks->count; ++i)
        for (uint32_t component = 0; component < masks->components; ++component)
            masks->present[i * masks->components + component] = !(i >> component & 1);
}

// When a set of columns XORs to zero, the interaction of all but one of them is mistaken for that one's own weight.
// Interactions weaken with their order, so each further member multiplies such a set's aliasing by this factor.
constexpr double ALIASING_DECAY = 0.05;

/// Greedily gives each component a column of `bits` bits. Returns, for each possible column, the attenuated count of
/// the sets of chosen columns that XOR to it. The caller frees that.
static double *choose_columns(uint32_t *columns, uint32_t components, uint32_t bits, VoxlimeError *error)
{
    const uint32_t words = 1U << bits;
    double *aliasing = nullptr;
    if (!ALLOCATE(aliasing, words, error))
        return nullptr;
    aliasing[0] = 1;
    for (uint32_t component = 0; component < components; ++component) {
        uint32_t best = component < bits ? 1U << component : 1;
        for (uint32_t column = 2; component >= bits && column < words; ++column)
            if (aliasing[column] < aliasing[best] * (1 - 1e-9)) // Rounding, which differs by CPU, must not break a tie.
                best = column;
        columns[component] = best;
        for (uint32_t word = 0; word < words; ++word)
            if (word < (word ^ best)) {
                const double own = aliasing[word];
                aliasing[word] += ALIASING_DECAY * aliasing[word ^ best];
                aliasing[word ^ best] += ALIASING_DECAY * own;
            }
    }
    return aliasing;
}

static bool draw_coded(Masks *masks, uint64_t *random, VoxlimeError *error)
{
    const uint32_t bits = 31 - __builtin_clz(masks->count);
    if (masks->components >= 1U << bits) { // Too few masks for each component to have a column of its own.
        draw_independently(masks, flip_coins, random);
        return true;
    }
    uint32_t columns[VOXLIME_MAX_COMPONENTS] = {};
    uint8_t shift[VOXLIME_MAX_COMPONENTS] = {};
    double *aliasing = choose_columns(columns, masks->components, bits, error);
    if (!aliasing)
        return false;
    free(aliasing);
    masks->code_bits = bits;
    shuffle_values(columns, masks->components, random);
    for (size_t i = 0; i < masks->count; ++i) {
        if (i % (1U << bits) == 0) // Masks beyond a power of two run through the code again, shifted anew.
            flip_coins(shift, masks->components, random);
        for (uint32_t component = 0; component < masks->components; ++component)
            masks->present[i * masks->components + component] =
                shift[component] ^ __builtin_parity(i & columns[component]);
    }
    return true;
}

bool masks_draw(Masks *masks, const VoxlimeSettings *settings, uint32_t components, VoxlimeError *error)
{
    const bool listed =
        settings->sampler == VOXLIME_SAMPLER_CODED && components < 32 && 1U << components <= settings->samples;
    *masks = (Masks){
        .count = listed ? 1U << components : settings->samples, .components = components, .is_exhaustive = listed};
    masks->multiplicity = (double)settings->samples / masks->count;
    if (!ALLOCATE(masks->present, (size_t)masks->count * components, error))
        return false;
    uint64_t random = settings->seed;
    if (listed)
        list_all(masks);
    else if (settings->sampler == VOXLIME_SAMPLER_CODED)
        return draw_coded(masks, &random, error);
    else
        draw_independently(masks, settings->sampler == VOXLIME_SAMPLER_COIN ? flip_coins : remove_uniformly, &random);
    return true;
}

constexpr size_t MIN_POOLED_CONTRASTS = 8;
constexpr size_t MAX_POOLED_CONTRASTS = 32;

static void transform_walsh_hadamard(double *values, size_t count)
{
    for (size_t stride = 1; stride < count; stride *= 2)
        for (size_t i = 0; i < count; ++i)
            if (!(i & stride)) {
                const double first = values[i];
                values[i] += values[i + stride];
                values[i + stride] = first - values[i + stride];
            }
}

static int compare_indexed_values(const void *a, const void *b, void *user)
{
    const double *values = user;
    const uint32_t first = *(const uint32_t *)a;
    const uint32_t second = *(const uint32_t *)b;
    return values[first] != values[second] ? (values[first] > values[second] ? 1 : -1) : (int)first - (int)second;
}

// With coded masks, a weight's error is the sum of the high-order interactions aliased with its column. As in the
// analysis of a fractional factorial design, the contrasts of the least aliased unused columns estimate that sum.
bool masks_estimate_variance_ratio(const Masks *masks, double *residuals, double *ratio, VoxlimeError *error)
{
    *ratio = masks->is_exhaustive ? 0 : 1;
    if (!masks->code_bits)
        return true;
    const size_t word_count = (size_t)1 << masks->code_bits;
    uint32_t columns[VOXLIME_MAX_COMPONENTS] = {};
    uint32_t *order = nullptr;
    double *aliasing = choose_columns(columns, masks->components, masks->code_bits, error);
    const bool is_allocated = aliasing && ALLOCATE(order, word_count, error);
    const size_t pooled_count = MIN(MAX_POOLED_CONTRASTS, word_count - 1 - masks->components);
    if (is_allocated && pooled_count >= MIN_POOLED_CONTRASTS) {
        for (size_t word = 0; word < word_count; ++word)
            order[word] = word;
        qsort_r(order, word_count, sizeof *order, compare_indexed_values, aliasing);
        transform_walsh_hadamard(residuals, word_count);
        double pooled_power = 0;
        double total_power = 0;
        for (size_t i = 0; i < word_count; ++i) {
            pooled_power += i < pooled_count ? residuals[order[i]] * residuals[order[i]] / (double)pooled_count : 0;
            total_power += residuals[i] * residuals[i] / (double)(word_count - 1 - masks->components);
        }
        // Masks beyond the last whole run of the code count as independent.
        const double coded_share = (double)word_count / masks->count;
        *ratio = total_power > 0 ? coded_share * pooled_power / total_power + 1 - coded_share : 0;
    }
    free(aliasing);
    free(order);
    return is_allocated;
}
