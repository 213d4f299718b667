// SPDX-License-Identifier: GPL-3.0-or-later
// Deletion and insertion curves (Petsiuk, Das and Saenko, 2018), over components instead of pixels.
#include <string.h>

#include "base/integers.h"
#include "base/memory.h"
#include "explain/masks.h"

/// The random orders are rotations of one permutation, so each component takes evenly spread ranks. The baseline then
/// varies much less than with as many independent permutations.
constexpr uint32_t RANDOM_ORDER_COUNT = 8;
constexpr size_t MASKS_PER_POINT = 2 * (1 + RANDOM_ORDER_COUNT);

const char *const voxlime_curve_names[] = {"deletion", "insertion", "random_deletion", "random_insertion", nullptr};

static uint32_t count_changed_components(uint32_t point, uint32_t point_count, uint32_t component_count)
{
    return point * component_count / (point_count - 1);
}

/// Writes, for each point and order, a deletion mask and an insertion mask. Order 0 is that of the weights.
static void write_masks(const float *weights, uint32_t component_count, uint32_t point_count, uint64_t random,
                        uint8_t *masks)
{
    uint32_t ranks[VOXLIME_MAX_COMPONENTS] = {};
    uint32_t random_ranks[VOXLIME_MAX_COMPONENTS] = {};
    for (uint32_t component = 0; component < component_count; ++component) {
        random_ranks[component] = component;
        for (uint32_t other = 0; other < component_count; ++other)
            ranks[component] +=
                weights[other] > weights[component] || (weights[other] == weights[component] && other < component);
    }
    shuffle_values(random_ranks, component_count, &random);
    for (uint32_t point = 0; point < point_count; ++point)
        for (uint32_t order = 0; order <= RANDOM_ORDER_COUNT; ++order, masks += 2 * component_count)
            for (uint32_t component = 0; component < component_count; ++component) {
                const uint32_t rotated = random_ranks[component] + order * component_count / RANDOM_ORDER_COUNT;
                const uint32_t rank = order ? rotated % component_count : ranks[component];
                masks[component] = rank >= count_changed_components(point, point_count, component_count);
                masks[component_count + component] = !masks[component];
            }
}

static void summarise_scores(const float *scores, uint32_t component_count, VoxlimeFaithfulness *result)
{
    for (uint32_t point = 0; point < result->point_count; ++point) {
        result->fractions[point] =
            (float)count_changed_components(point, result->point_count, component_count) / (float)component_count;
        result->scores[VOXLIME_CURVE_DELETION][point] = *scores++;
        result->scores[VOXLIME_CURVE_INSERTION][point] = *scores++;
        for (uint32_t order = 0; order < RANDOM_ORDER_COUNT; ++order) {
            result->scores[VOXLIME_CURVE_RANDOM_DELETION][point] += *scores++ / RANDOM_ORDER_COUNT;
            result->scores[VOXLIME_CURVE_RANDOM_INSERTION][point] += *scores++ / RANDOM_ORDER_COUNT;
        }
        for (int curve = 0; point && curve < VOXLIME_CURVE_COUNT; ++curve)
            result->areas[curve] += (result->fractions[point] - result->fractions[point - 1]) *
                                    (result->scores[curve][point] + result->scores[curve][point - 1]) / 2;
    }
}

bool voxlime_measure_faithfulness(const float *weights, uint32_t component_count, uint32_t seed, VoxlimeScorer scorer,
                                  void *user, VoxlimeFaithfulness *faithfulness, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(weights, error) || !VOXLIME_REQUIRE(scorer, error) || !VOXLIME_REQUIRE(faithfulness, error) ||
        !check_component_count(component_count, error))
        return false;
    *faithfulness = (VoxlimeFaithfulness){.point_count = MIN(component_count + 1, VOXLIME_MAX_CURVE_POINTS)};
    const size_t mask_count = faithfulness->point_count * MASKS_PER_POINT;
    float scores[VOXLIME_MAX_CURVE_POINTS * MASKS_PER_POINT] = {};
    uint8_t *masks = nullptr;
    if (!ALLOCATE(masks, mask_count * component_count, error))
        return false;
    write_masks(weights, component_count, faithfulness->point_count, seed, masks);
    const bool is_scored = run_scorer(scorer, user, masks, mask_count, scores, error);
    if (is_scored)
        summarise_scores(scores, component_count, faithfulness);
    free(masks);
    return is_scored;
}
