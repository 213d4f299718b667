// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "base/random.h"
#include "tests/support/check.h"
#include "tests/support/records.h"

static void assert_sentence(const VoxlimeRecord *record, double origin, const char *expected)
{
    char actual[VOXLIME_SENTENCE_BYTES];
    voxlime_record_sentence(record, origin, actual);
    assert_string_equal(actual, expected);
}

TEST(the_sentence_names_the_strongest_area_and_its_share)
{
    VoxlimeRecord record = explanation_record(70.75);
    rank_component(&record, 5, 0.3F);
    rank_component(&record, 9, 0.2F);
    rank_component(&record, 23, 0.19F); // Strong but distant.
    rank_component(&record, 13, 0.01F); // Adjacent but weak.
    rank_component(&record, 0, -0.1F);
    assert_sentence(&record, 0, "Voice (probability 94%): 71% of the evidence is at 660–1800 Hz, 1:10.3–1:10.8");
    assert_sentence(&record, 70, "Voice (probability 94%): 71% of the evidence is at 660–1800 Hz, 0:00.3–0:00.8");
}

TEST(unranked_neighbours_outweigh_a_single_stronger_component)
{
    VoxlimeRecord record = explanation_record(10.75);
    rank_component(&record, 23, 0.2F);
    for (int time = 0; time < 4; ++time)
        record.explanation.fit.weights[4 * time + 1] = 0.09F;
    assert_sentence(&record, 0, "Voice (probability 94%): 64% of the evidence is at 660–1800 Hz, 0:10.0–0:11.0");
}

TEST(components_are_named_only_with_a_measured_effect)
{
    VoxlimeRecord record = explanation_record(10.75);
    VoxlimeExplanation *fit = &record.explanation.fit;
    rank_component(&record, 5, 0.3F);
    fit->supporting.drop = 0.03F;
    assert_sentence(&record, 0, "Voice (probability 94%): no single area decides it");
    fit->probability = 0.98F;
    assert_true(voxlime_explanation_has_effect(fit, VOXLIME_SUPPORTING));
    fit->probability = 0.999F;
    fit->supporting.drop = 0.005F;
    assert_false(voxlime_explanation_has_effect(fit, VOXLIME_SUPPORTING));

    record = explanation_record(10.75);
    record.explanation.voice = false;
    fit->probability = 0.03F;
    rank_component(&record, 5, 0.02F);
    rank_component(&record, 2, -0.03F);
    assert_sentence(&record, 0, "No voice (probability of voice 3%): nothing voice-like found");
    fit->opposing.drop = -0.2F;
    assert_false(voxlime_explanation_has_effect(fit, VOXLIME_OPPOSING));
    fit->opposing.drop = -0.5F;
    assert_sentence(
        &record, 0,
        "No voice (probability of voice 3%): 100% of the evidence against is at 1800–4000 Hz, 0:10.0–0:10.3");
    fit->probability = 0.4F;
    fit->supporting.drop = 0.3F;
    fit->opposing.drop = -0.2F;
    assert_sentence(
        &record, 0,
        "No voice (probability of voice 40%): 100% of the voice-like sound is at 660–1800 Hz, 0:10.3–0:10.5");
    record = decision_record(1, 0.031F, false);
    assert_sentence(&record, 0, "No voice (probability of voice 3%)");
}

/// Returns the area's share of the positive weight, minus its share of the components.
static double compute_excess(const VoxlimeExplanation *fit, uint32_t band_blocks, VoxlimeArea area, double *share)
{
    double inside = 0, total = 0, size = 0;
    for (uint32_t component = 0; component < fit->components; ++component) {
        const uint32_t time = component / band_blocks, band = component % band_blocks;
        const bool is_inside = time >= area.first_time_block && time < area.end_time_block &&
                               band >= area.first_band_block && band < area.end_band_block;
        total += fmaxf(fit->weights[component], 0);
        inside += is_inside ? fmaxf(fit->weights[component], 0) : 0;
        size += is_inside;
    }
    *share = inside / total;
    return *share - size / fit->components;
}

TEST(no_random_rectangle_exceeds_the_area_found)
{
    uint64_t random = 7;
    for (int trial = 0; trial < 100; ++trial) {
        const uint32_t time_blocks = 1 + random_below(&random, 12), band_blocks = 1 + random_below(&random, 9);
        VoxlimeExplanation fit = {.components = time_blocks * band_blocks, .weights = {0.1F}};
        for (uint32_t component = 1; component < fit.components; ++component)
            fit.weights[component] = random_signed(&random);
        VoxlimeArea area = voxlime_explanation_find_area(&fit, band_blocks, VOXLIME_SUPPORTING);
        double share;
        const double best_excess = compute_excess(&fit, band_blocks, area, &share);
        assert_near(area.share, share, 1e-6);
        for (int candidate = 0; candidate < 200; ++candidate) {
            area.first_time_block = random_below(&random, time_blocks);
            area.end_time_block = 1 + random_below(&random, time_blocks);
            area.first_band_block = random_below(&random, band_blocks);
            area.end_band_block = 1 + random_below(&random, band_blocks);
            assert_true(compute_excess(&fit, band_blocks, area, &share) <= best_excess + 1e-9);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sentence_names_the_strongest_area_and_its_share),
        cmocka_unit_test(unranked_neighbours_outweigh_a_single_stronger_component),
        cmocka_unit_test(components_are_named_only_with_a_measured_effect),
        cmocka_unit_test(no_random_rectangle_exceeds_the_area_found),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
