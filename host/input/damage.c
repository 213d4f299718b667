// SPDX-License-Identifier: GPL-3.0-or-later
#include "host/input/damage.h"

#include <math.h>
#include <string.h>

#include "host/system/terminal.h"

// One fault often leaves a few decodable frames between those that it destroys.
constexpr double MERGE_GAP_SECONDS = 0.1;
constexpr uint32_t MAX_LISTED_SPANS = 5;

void damage_add_span(VoxlimeDamage *damage, double start, double end)
{
    auto last = &damage->spans[damage->span_count ? damage->span_count - 1 : 0];
    if (damage->span_count == 0 ||
        (damage->span_count < VOXLIME_MAX_DAMAGED_SPANS && start > last->end + MERGE_GAP_SECONDS)) {
        last = &damage->spans[damage->span_count++];
        last->start = start;
    }
    last->end = fmax(last->end, end);
}

void damage_report(const VoxlimeDamage *damage, const char *name, double end_seconds)
{
    char list[64 * MAX_LISTED_SPANS] = "";
    for (uint32_t i = 0; i < damage->span_count && i < MAX_LISTED_SPANS; ++i) {
        const size_t length = strlen(list);
        (void)snprintf(list + length, sizeof list - length, "%s%.2f-%.2f s", i ? ", " : "", damage->spans[i].start,
                       damage->spans[i].end);
    }
    if (damage->span_count > 0)
        report_error(name, "warning: it is damaged at %s%s; silence replaces the lost audio", list,
                     damage->span_count > MAX_LISTED_SPANS ? " and later" : "");
    if (damage->is_truncated)
        report_error(name, "warning: it is truncated; the audio ends at %.2f s", end_seconds);
}
