// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <voxlime.h>

#include "tests/support/check.h"

static bool parse_text(const char *text, VoxlimeLabels *labels, VoxlimeError *error)
{
    const int descriptor = memfd_create("labels", 0);
    assert_int_equal(write(descriptor, text, strlen(text)), strlen(text));
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    const bool is_loaded = voxlime_labels_load(path, labels, error);
    close(descriptor);
    return is_loaded;
}

static void assert_spans(const char *text, const char *expected)
{
    VoxlimeLabels labels;
    assert_true(parse_text(text, &labels, nullptr));
    char actual[256] = "";
    for (size_t i = 0; i < labels.count; ++i)
        (void)snprintf(strchr(actual, '\0'), 32, "[%g,%g)", labels.voice[i].start, labels.voice[i].end);
    assert_string_equal(actual, expected);
    voxlime_labels_release(&labels);
}

TEST(spans_are_sorted_and_merged)
{
    assert_spans("7 8 speech\n2 3 sing\n\"1\";\"2,5\";\"Voice\"\n3 7 nosing\n1.1 1.2 sing\n", "[1,3)[7,8)");
    assert_spans("", "");
}

TEST(a_point_label_holds_until_the_next_label)
{
    assert_spans("4 4 voice\n11 11 no voice\n16 16 voice\n23 23 no voice\n", "[4,11)[16,23)");
    assert_spans("9 9 voice\n0 0 voice\n5 5 nosing\n", "[0,5)[9,inf)");
    assert_spans("1 1 sing\n3 5 nosing\n", "[1,3)");
    assert_spans("0 5 nosing\n5 9 nosing\n5 5 sing\n", "");
}

TEST(lookup_includes_the_start_and_excludes_the_end)
{
    VoxlimeLabels labels;
    assert_true(parse_text("1 2 sing\n2 3 nosing\n3 4 sing\n6 6 sing\n", &labels, nullptr));
    assert_int_equal(labels.label_count, 4);
    assert_near(labels.last_start, 6, 0);
    for (int second = 0; second < 8; ++second)
        assert_int_equal(voxlime_labels_have_voice(&labels, second), "-v-v--vv"[second] == 'v');
    voxlime_labels_release(&labels);
    assert_false(voxlime_labels_have_voice(&labels, 1));
}

TEST(errors_have_a_status_and_name_the_line)
{
    VoxlimeLabels labels;
    VoxlimeError error;
    assert_false(parse_text("0 1\n4 4\n", &labels, &error));
    assert_string_equal(error.message, "line 2: the point label at 4 s has no name; name it sing or nosing");
    assert_int_equal(error.status, VOXLIME_INVALID_INPUT);
    assert_null(labels.voice);
    assert_false(voxlime_labels_load("/dev/zero", &labels, &error));
    assert_string_equal(error.message, "line 1: longer than the maximum of 1023 bytes");
    assert_false(voxlime_labels_load("/", &labels, &error));
    assert_int_equal(error.status, VOXLIME_SYSTEM_ERROR);
    assert_false(voxlime_labels_load(nullptr, &labels, &error));
    assert_int_equal(error.status, VOXLIME_INVALID_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_are_sorted_and_merged),
        cmocka_unit_test(a_point_label_holds_until_the_next_label),
        cmocka_unit_test(lookup_includes_the_start_and_excludes_the_end),
        cmocka_unit_test(errors_have_a_status_and_name_the_line),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
