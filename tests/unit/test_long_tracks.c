// SPDX-License-Identifier: GPL-3.0-or-later
// Tracks that are longer than a section: their features, and the memory that they take.
#include <malloc.h>

#include "base/integers.h"
#include "tagging/signal/decimated_buffer.h"
#include "tagging/stft.h"
#include "tests/support/check.h"
#include "tests/support/music.h"

constexpr double LOOP_SECONDS = 8;
constexpr double BPM = 120;
constexpr VoxlimeFeatureSet REQUESTED_FEATURES =
    VOXLIME_CHORDS | VOXLIME_FEATURE(VOXLIME_BPM) | VOXLIME_FEATURE(VOXLIME_ONSET_RATE) |
    VOXLIME_FEATURE(VOXLIME_BEATS_LOUDNESS) | VOXLIME_FEATURE(VOXLIME_LENGTH);

static void feed_repeatedly(VoxlimeExtractor *extractor, Track loop, size_t times)
{
    for (size_t i = 0; i < times; ++i)
        assert_true(voxlime_extractor_feed(extractor, loop.samples, loop.count, nullptr));
}

static double get_allocated_bytes(void)
{
    const struct mallinfo2 info = mallinfo2();
    return (double)(info.uordblks + info.hblkhd);
}

TEST(a_second_section_takes_no_more_memory_and_has_no_boundary_artefact)
{
    const Track loop = track_new(FEATURE_RATE, LOOP_SECONDS);
    track_add_triad(loop, 10, false, 0, LOOP_SECONDS / 2);
    track_add_triad(loop, 3, false, LOOP_SECONDS / 2, INFINITY);
    track_add_drum(loop, BPM);
    const size_t loops_in_section = ceil_div(SECTION_SAMPLES, (int64_t)loop.count);
    VoxlimeExtractor *extractor = voxlime_extractor_new(loop.rate, REQUESTED_FEATURES, nullptr);
    // The silence gate delays the stages by 20 s.
    constexpr size_t delay_loops = 3;
    feed_repeatedly(extractor, loop, delay_loops + loops_in_section);
    const double after_one = get_allocated_bytes();
    feed_repeatedly(extractor, loop, loops_in_section);
    assert_near(get_allocated_bytes(), after_one, 100e3); // The levels are still filling their decimated buffers.

    VoxlimeFeatures whole;
    assert_true(voxlime_extractor_finish(extractor, &whole, nullptr));
    assert_int_equal(whole.chord_count, 2 * (delay_loops + 2 * loops_in_section));
    for (size_t i = 0; i < whole.chord_count; ++i) {
        assert_near(whole.chords[i].start, (double)i * LOOP_SECONDS / 2, 0.25);
        assert_int_equal(whole.chords[i].root, i % 2 ? 0 : 7);
    }
    VoxlimeFeatures brief;
    voxlime_extractor_reset(extractor);
    feed_repeatedly(extractor, loop, 10);
    assert_true(voxlime_extractor_finish(extractor, &brief, nullptr));
    assert_near(whole.values[VOXLIME_BPM], BPM, 0.2);
    assert_near(whole.values[VOXLIME_ONSET_RATE] / brief.values[VOXLIME_ONSET_RATE], 1, 0.02);
    assert_near(whole.values[VOXLIME_BEATS_LOUDNESS] / brief.values[VOXLIME_BEATS_LOUDNESS], 1, 0.02);
    voxlime_extractor_free(extractor);
    free(loop.samples);
}

TEST(a_decimated_buffer_spans_its_stream_evenly)
{
    DecimatedBuffer buffer = {};
    const size_t lengths[] = {5 * DECIMATED_BUFFER_CAPACITY, DECIMATED_BUFFER_CAPACITY, DECIMATED_BUFFER_CAPACITY + 1};
    const size_t strides[] = {8, 1, 2};
    for (size_t round = 0; round < 3; ++round) {
        decimated_buffer_clear(&buffer);
        for (size_t i = 0; i < lengths[round]; ++i)
            decimated_buffer_push(&buffer, (float)i);
        assert_int_equal(buffer.kept.count, ceil_div((int64_t)lengths[round], (int64_t)strides[round]));
        for (size_t i = 0; i < buffer.kept.count; ++i)
            assert_int_equal((size_t)buffer.kept.values[i], i * strides[round]);
    }
    float_array_release(&buffer.kept);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_section_takes_no_more_memory_and_has_no_boundary_artefact),
        cmocka_unit_test(a_decimated_buffer_spans_its_stream_evenly),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
