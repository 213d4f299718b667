// SPDX-License-Identifier: GPL-3.0-or-later
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/options/options.h"

static double number_in(const char *text)
{
    char *end;
    const double value = strtod(text, &end);
    return end != text && !*end ? value : NAN;
}

uint32_t parse_integer_option(const struct argp_state *state, const char *option, const char *text, uint32_t least,
                              uint32_t most)
{
    const double value = number_in(text);
    if (!(value >= least && value <= most && value == floor(value)))
        argp_failure(state, EXIT_USAGE, 0, "%s takes a whole number from %u to %u, not '%s'", option, least, most,
                     text);
    return (uint32_t)value;
}

double parse_float_option(const struct argp_state *state, const char *option, const char *text, double least,
                          double most)
{
    const double value = number_in(text);
    if (!(value >= least && value <= most))
        argp_failure(state, EXIT_USAGE, 0, "%s takes a number from %.10g to %.10g, not '%s'", option, least, most,
                     text);
    return value;
}

int parse_choice_option(const struct argp_state *state, const char *option, const char *text, const char *const *names)
{
    char choices[256] = "";
    for (int i = 0; names[i]; ++i) {
        if (strcmp(names[i], text) == 0)
            return i;
        const size_t used = strlen(choices);
        (void)snprintf(choices + used, sizeof choices - used, "%s%s", !i ? "" : names[i + 1] ? ", " : " or ", names[i]);
    }
    argp_failure(state, EXIT_USAGE, 0, "%s takes %s, not '%s'", option, choices, text);
    return 0;
}
