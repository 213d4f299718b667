// SPDX-License-Identifier: GPL-3.0-or-later
#include <stdlib.h>
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/records.h"

constexpr double STEP = VOXLIME_DECISION_SECONDS;

/// `pattern` has a character for each decision from `first` on: 'v' for singing, 's' for speech.
static VoxlimeRegions make_regions(double start, int first, const char *pattern, double end)
{
    VoxlimeRegions regions = {};
    VoxlimeRecord record = header_record(start);
    assert_true(voxlime_regions_add(&regions, &record, nullptr));
    for (int i = 0; pattern[i]; ++i) {
        record = decision_record((first + i) * STEP, 0.5F, pattern[i] != '.');
        record.decision.speech = pattern[i] == 's';
        assert_true(voxlime_regions_add(&regions, &record, nullptr));
    }
    assert_true(voxlime_regions_add(&regions, &(VoxlimeRecord){.type = VOXLIME_RECORD_END, .time = end}, nullptr));
    return regions;
}

static void assert_file(void (*write)(const VoxlimeRegions *, FILE *), VoxlimeRegions regions, const char *expected,
                        size_t expected_size)
{
    char *bytes = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    write(&regions, stream);
    assert_int_equal(fclose(stream), 0);
    assert_int_equal(size, expected_size);
    assert_memory_equal(bytes, expected, size);
    free(bytes);
    voxlime_regions_release(&regions);
}

static void assert_labels(VoxlimeRegions regions, const char *expected)
{
    assert_file(voxlime_regions_write_labels, regions, expected, strlen(expected));
}

TEST(regions_reach_the_ends_of_the_pass)
{
    assert_labels(make_regions(0.01, 1, "vv..v", 0.75), "0.010000\t0.321429\tvoice\n0.578571\t0.750000\tvoice\n");
    assert_labels(make_regions(0, 0, ".v.", 0.3), "0.064286\t0.192857\tvoice\n");
    assert_labels(make_regions(0, 0, "...", 0.3), "");
}

TEST(a_pre_roll_is_left_out)
{
    assert_labels(make_regions(-0.6, -4, "v.vvvv", 0.14), "0.000000\t0.140000\tvoice\n");
    assert_labels(make_regions(-0.6, -4, "vvv", -0.2), "");
}

TEST(a_header_later_than_its_decisions_reverses_no_region)
{
    assert_labels(make_regions(5, 1, "v.", 6), "0.064286\t0.192857\tvoice\n");
}

TEST(many_regions_are_all_kept)
{
    char pattern[2001] = {};
    for (int i = 0; i < 2000; ++i)
        pattern[i] = i % 2 ? '.' : 'v';
    VoxlimeRegions regions = make_regions(0, 0, pattern, 2000 * STEP);
    assert_int_equal(regions.count, 1000);
    assert_near(regions.items[999].start, 1997.5 * STEP, 1e-9);
    voxlime_regions_release(&regions);
}

TEST(tidying_merges_before_it_removes)
{
    VoxlimeRegions regions = make_regions(0, 0, ".v.v...v...vvv.", 15 * STEP);
    voxlime_regions_tidy(&regions, (VoxlimeRegionLimits){});
    assert_int_equal(regions.count, 4);
    voxlime_regions_tidy(&regions, (VoxlimeRegionLimits){.min_duration = 2 * STEP, .merge_gap = 2 * STEP});
    assert_int_equal(regions.count, 2);
    const VoxlimeRegionSummary summary = voxlime_regions_summarize(&regions);
    assert_near(summary.first_voice, 0.5 * STEP, 1e-9);
    assert_near(summary.last_voice, 13.5 * STEP, 1e-9);
    assert_near(summary.voice_seconds, 6 * STEP, 1e-9);
    assert_near(summary.longest_region, 3 * STEP, 1e-9);
    voxlime_regions_release(&regions);
    assert_true(isnan(voxlime_regions_summarize(&regions).first_voice));
}

TEST(the_type_follows_the_mean_speech_probability)
{
    VoxlimeRegions regions = make_regions(0, 0, "ssv.vvvv", 8 * STEP);
    assert_int_equal(voxlime_region_get_type(&regions.items[0]), VOXLIME_SPEECH);
    assert_int_equal(voxlime_region_get_type(&regions.items[1]), VOXLIME_SINGING);
    voxlime_regions_tidy(&regions, (VoxlimeRegionLimits){.merge_gap = 1});
    assert_near(regions.items[0].speech, 2.0 / 7, 1e-6);
    voxlime_regions_release(&regions);
}

TEST(markers_are_a_standard_midi_file)
{
    // 1 s is 1920 ticks (8f 00), and 0.1 s is 192 (81 40).
    static const char expected[] = "MThd\0\0\0\6\0\0\0\1\3\xc0MTrk\0\0\0\x33"
                                   "\0\xff\3\5Voice\0\xff\x51\3\7\xa1\x20"
                                   "\x8f\0\xff\6\5voice\0\x90\x3c\x64"
                                   "\x81\x40\xff\6\10no voice\0\x80\x3c\x64"
                                   "\0\xff\x2f\0";
    assert_file(voxlime_regions_write_markers, make_regions(1, 8, "v", 1.1), expected, sizeof expected - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_reach_the_ends_of_the_pass),
        cmocka_unit_test(a_pre_roll_is_left_out),
        cmocka_unit_test(a_header_later_than_its_decisions_reverses_no_region),
        cmocka_unit_test(many_regions_are_all_kept),
        cmocka_unit_test(tidying_merges_before_it_removes),
        cmocka_unit_test(the_type_follows_the_mean_speech_probability),
        cmocka_unit_test(markers_are_a_standard_midi_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
