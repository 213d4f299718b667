// SPDX-License-Identifier: GPL-3.0-or-later
// Each test runs in an empty directory of its own, and must leave only the file "out" there.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <voxlime.h>

#include "tests/support/check.h"

static int enter_directory(void **state)
{
    static char directory[64];
    (void)snprintf(directory, sizeof directory, "/tmp/voxlime-output-XXXXXX");
    *state = mkdtemp(directory);
    return *state ? chdir(directory) : -1;
}

static int leave_directory(void **state)
{
    unlink("out");
    return rmdir(*state);
}

static VoxlimeOutput *open_with_text(const char *path, VoxlimeOutputMode mode, const char *text)
{
    VoxlimeOutput *output = voxlime_output_open(path, mode, nullptr);
    assert_non_null(output);
    assert_true(fputs(text, voxlime_output_stream(output)) >= 0 && fflush(voxlime_output_stream(output)) == 0);
    return output;
}

static void assert_content(const char *expected)
{
    char text[16] = "";
    FILE *file = fopen("out", "r");
    assert_true(file && fread(text, 1, sizeof text - 1, file) > 0);
    assert_true(file && fclose(file) == 0);
    assert_string_equal(text, expected);
}

TEST(a_file_changes_only_at_the_commit)
{
    VoxlimeOutput *output = open_with_text("out", VOXLIME_OUTPUT_REPLACE, "old");
    assert_int_not_equal(access("out", F_OK), 0);
    assert_true(voxlime_output_commit(output, nullptr));
    assert_int_equal(chmod("out", 0600), 0);
    voxlime_output_discard(open_with_text("out", VOXLIME_OUTPUT_REPLACE, "dropped"));
    output = open_with_text("out", VOXLIME_OUTPUT_REPLACE, "new");
    assert_content("old");
    assert_true(voxlime_output_commit(output, nullptr));
    assert_content("new");
    struct stat status;
    assert_true(stat("out", &status) == 0 && (status.st_mode & ACCESSPERMS) == 0600);
}

TEST(a_new_file_never_replaces_one)
{
    VoxlimeOutput *first = open_with_text("out", VOXLIME_OUTPUT_NEW_ONLY, "first");
    VoxlimeOutput *second = open_with_text("out", VOXLIME_OUTPUT_NEW_ONLY, "second");
    assert_true(voxlime_output_commit(first, nullptr));
    assert_true(!voxlime_output_commit(second, nullptr) && errno == EEXIST);
    assert_true(!voxlime_output_open("out", VOXLIME_OUTPUT_NEW_ONLY, nullptr) && errno == EEXIST);
    assert_content("first");
}

TEST(a_killed_writer_leaves_the_old_file)
{
    assert_true(voxlime_output_commit(open_with_text("out", VOXLIME_OUTPUT_REPLACE, "old"), nullptr));
    const pid_t child = fork();
    if (child == 0) {
        open_with_text("out", VOXLIME_OUTPUT_REPLACE, "half");
        (void)raise(SIGKILL);
    }
    int status = 0;
    assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    assert_content("old");
}

TEST(a_full_disk_leaves_the_old_file)
{
    assert_true(voxlime_output_commit(open_with_text("out", VOXLIME_OUTPUT_REPLACE, "old"), nullptr));
    struct rlimit usual = {};
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &usual) == 0);
    VoxlimeOutput *output = open_with_text("out", VOXLIME_OUTPUT_REPLACE, "");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    (void)fprintf(voxlime_output_stream(output), "%100000s", "");
    VoxlimeError error;
    const bool committed = voxlime_output_commit(output, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(committed);
    assert_string_equal(error.message, "File too large");
    assert_content("old");
}

TEST(a_pipe_is_written_and_not_replaced)
{
    int ends[2];
    char text[32] = "";
    assert_int_equal(pipe(ends), 0);
    (void)snprintf(text, sizeof text, "/dev/fd/%d", ends[1]);
    assert_true(voxlime_output_commit(open_with_text(text, VOXLIME_OUTPUT_REPLACE, "through"), nullptr));
    assert_int_equal(read(ends[0], text, sizeof text), 7);
}

TEST(a_bad_path_names_the_cause)
{
    VoxlimeError error;
    assert_null(voxlime_output_open("missing/out", VOXLIME_OUTPUT_REPLACE, &error));
    assert_string_equal(error.message, "No such file or directory");
    assert_null(voxlime_output_open(".", VOXLIME_OUTPUT_REPLACE, &error));
    assert_string_equal(error.message, "Is a directory");
}

#define IN_DIRECTORY(test) cmocka_unit_test_setup_teardown(test, enter_directory, leave_directory)

TEST(a_closed_standard_descriptor_is_not_reused)
{
    close(STDIN_FILENO);
    VoxlimeOutput *output = open_with_text("out", VOXLIME_OUTPUT_REPLACE, "text");
    assert_true(fileno(voxlime_output_stream(output)) > STDERR_FILENO);
    assert_true(voxlime_output_commit(output, nullptr));
    assert_content("text");
    assert_int_equal(open("/dev/null", O_RDONLY), STDIN_FILENO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_DIRECTORY(a_file_changes_only_at_the_commit),          IN_DIRECTORY(a_new_file_never_replaces_one),
        IN_DIRECTORY(a_killed_writer_leaves_the_old_file),        IN_DIRECTORY(a_full_disk_leaves_the_old_file),
        IN_DIRECTORY(a_pipe_is_written_and_not_replaced),         IN_DIRECTORY(a_bad_path_names_the_cause),
        IN_DIRECTORY(a_closed_standard_descriptor_is_not_reused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
