# SPDX-License-Identifier: GPL-3.0-or-later
# shellcheck shell=bash
# The test runner and its assertions fail when they should.

run_suite() { "$ROOT/tests/cli/run.sh" suite.sh "$@" >printed 2>&1; }

expect_suite_failure() { if run_suite "$@"; then fail "passed: $(<suite.sh)"; fi; }

test_an_unknown_case_fails() {
    echo 'test_one() { true; }' >suite.sh
    run_suite one
    expect_suite_failure two
    expect_text 'test_two' printed
}

test_a_syntax_error_fails() {
    printf 'test_one() { true; }\ntest_two() { if; }\n' >suite.sh
    expect_suite_failure
}

test_expect_same_output_needs_two_successes_with_equal_output() {
    echo 'test_one() { expect_same_output echo a --versus echo a; }' >suite.sh
    run_suite
    for commands in 'false --versus false' 'true --versus true' 'echo a --versus echo b' 'echo a' \
        'echo a --versus sh -c "echo a; exit 1"'; do
        echo "test_one() { expect_same_output $commands; }" >suite.sh
        expect_suite_failure
    done
}
