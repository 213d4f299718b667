// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "analysis/decision_smoother.h"
#include "tests/support/check.h"

/// A digit is a probability in tenths, '+' and '-' lie just either side of the threshold, and '.' is silence.
static void assert_flags(const char *decisions, const char *expected)
{
    DecisionSmoother flag = {};
    char got[64] = {};
    const size_t count = strlen(decisions);
    for (size_t i = 0; i < count + SMOOTHER_DELAY; ++i) {
        const int symbol = i < count ? decisions[i] : '.';
        const float probability = symbol == '+' ? 0.52F : symbol == '-' ? 0.48F : (float)(symbol - '0') / 10;
        const bool voice = smooth_decision(&flag, symbol == '.' ? 1 : probability, symbol != '.', 0.5F);
        if (i >= SMOOTHER_DELAY)
            got[i - SMOOTHER_DELAY] = voice ? 'V' : '_';
    }
    assert_string_equal(got, expected);
}

TEST(short_blips_and_dips_are_smoothed_without_delay)
{
    assert_flags("0000990000099999009999900000", "___________VVVVVVVVVVVV_____");
}

TEST(hovering_at_the_threshold_keeps_the_flag_for_a_while)
{
    assert_flags("99999----99999", "VVVVVVVVVVVVVV");
    assert_flags("00000++++00000", "______________");
    assert_flags("99999------------", "VVVVVVVVVVVVV____");
}

TEST(silence_is_never_voice_and_does_not_shorten_a_phrase)
{
    assert_flags("....99....9.9..", "____VV____V_V__");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_blips_and_dips_are_smoothed_without_delay),
        cmocka_unit_test(hovering_at_the_threshold_keeps_the_flag_for_a_while),
        cmocka_unit_test(silence_is_never_voice_and_does_not_shorten_a_phrase),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
