// SPDX-License-Identifier: GPL-3.0-or-later
// Summarises an explanation: whether its effect is measurable, where its weight is concentrated, and both as text.
#include <math.h>
#include <voxlime.h>

#include "base/integers.h"

/// The minimum change in probability, measured by masking the ranked components, that counts as an effect.
constexpr float MIN_DROP = 0.1F;
/// Near a probability of 1, a smaller drop counts if it doubles the probability of the opposite class.
constexpr float MIN_SATURATED_DROP = 0.01F;
/// Any fill moves a low probability towards uncertainty, so a rise counts only if it ends above this value.
constexpr float MIN_RAISED_PROBABILITY = 0.5F;

static float get_sign(VoxlimeDirection direction)
{
    return direction == VOXLIME_SUPPORTING ? 1 : -1;
}

bool voxlime_explanation_has_effect(const VoxlimeExplanation *fit, VoxlimeDirection direction)
{
    const VoxlimeRanking *ranking = direction == VOXLIME_SUPPORTING ? &fit->supporting : &fit->opposing;
    if (ranking->count == 0 || get_sign(direction) * fit->weights[ranking->components[0]] <= 0)
        return false;
    if (direction == VOXLIME_OPPOSING)
        return -ranking->drop >= MIN_DROP && fit->probability - ranking->drop > MIN_RAISED_PROBABILITY;
    return ranking->drop >= MIN(MAX(1 - fit->probability, MIN_SATURATED_DROP), MIN_DROP);
}

/// Returns the weight of `component` in `direction`, or 0 if it has the other sign.
static double get_evidence(const VoxlimeExplanation *fit, VoxlimeDirection direction, uint32_t component)
{
    return fmaxf(get_sign(direction) * fit->weights[component], 0);
}

VoxlimeArea voxlime_explanation_find_area(const VoxlimeExplanation *fit, uint32_t band_blocks,
                                          VoxlimeDirection direction)
{
    double total = 0;
    for (uint32_t component = 0; component < fit->components; ++component)
        total += get_evidence(fit, direction, component);
    VoxlimeArea best = {.direction = direction};
    double best_excess = -INFINITY;
    // Kadane's maximum subarray over time, for each range of bands.
    for (uint32_t first_band = 0; total > 0 && first_band < band_blocks; ++first_band) {
        double column_shares[VOXLIME_MAX_COMPONENTS] = {};
        for (uint32_t band = first_band; band < band_blocks; ++band) {
            const double column_size = (double)(band + 1 - first_band) / fit->components;
            double share = 0;
            for (uint32_t time = 0, first_time = 0; time < fit->components / band_blocks; ++time) {
                column_shares[time] += get_evidence(fit, direction, time * band_blocks + band) / total;
                share += column_shares[time];
                const double excess = share - column_size * (time + 1 - first_time);
                if (excess > best_excess) {
                    best_excess = excess;
                    best = (VoxlimeArea){direction, first_time, time + 1, first_band, band + 1, (float)share};
                }
                if (excess <= 0) {
                    first_time = time + 1;
                    share = 0;
                }
            }
        }
    }
    return best;
}

bool voxlime_record_find_area(const VoxlimeRecord *record, VoxlimeArea *area)
{
    if (record->type != VOXLIME_RECORD_EXPLANATION)
        return false;
    const VoxlimeExplanation *fit = &record->explanation.fit;
    const bool supports = voxlime_explanation_has_effect(fit, VOXLIME_SUPPORTING);
    const bool opposes = !record->explanation.voice && voxlime_explanation_has_effect(fit, VOXLIME_OPPOSING) &&
                         !(supports && fit->supporting.drop >= -fit->opposing.drop);
    if (!supports && !opposes)
        return false;
    *area = voxlime_explanation_find_area(fit, record->explanation.edges.band_blocks,
                                          opposes ? VOXLIME_OPPOSING : VOXLIME_SUPPORTING);
    return true;
}

static long round_to_two_digits(float hertz)
{
    const float step = hertz >= 10000 ? 1000 : hertz >= 1000 ? 100 : hertz >= 100 ? 10 : 1;
    return lroundf(hertz / step) * (long)step;
}

/// Formats from integers, so the result is independent of the locale. A window can start before the audio does.
static void format_time_range(double start, double end, char *text, size_t size)
{
    const long from = lround(fmax(start, 0) * 10);
    const long to = MAX(lround(end * 10), from + 1);
    (void)snprintf(text, size, "%ld:%02ld.%ld–%ld:%02ld.%ld", from / 600, from / 10 % 60, from % 10, to / 600,
                   to / 10 % 60, to % 10);
}

static void format_area(const VoxlimeRecord *record, VoxlimeArea area, double origin, char *text, size_t size)
{
    const VoxlimeEdges *edges = &record->explanation.edges;
    char hertz[32] = "";
    char seconds[64] = "";
    if (edges->band_blocks > 1)
        (void)snprintf(hertz, sizeof hertz, "%ld–%ld Hz", round_to_two_digits(edges->hertz[area.first_band_block]),
                       round_to_two_digits(edges->hertz[area.end_band_block]));
    if (edges->time_blocks > 1 || edges->band_blocks == 1)
        format_time_range(edges->seconds[area.first_time_block] - origin, edges->seconds[area.end_time_block] - origin,
                          seconds, sizeof seconds);
    const char *subject = area.direction == VOXLIME_OPPOSING ? "evidence against"
                          : record->explanation.voice        ? "evidence"
                                                             : "voice-like sound";
    (void)snprintf(text, size, ": %ld%% of the %s is at %s%s%s", lroundf(100 * area.share), subject, hertz,
                   hertz[0] && seconds[0] ? ", " : "", seconds);
}

void voxlime_record_sentence(const VoxlimeRecord *record, double origin, char text[VOXLIME_SENTENCE_BYTES])
{
    const bool is_explanation = record->type == VOXLIME_RECORD_EXPLANATION;
    const bool has_voice = is_explanation ? record->explanation.voice : record->decision.voice;
    const float probability = is_explanation ? record->explanation.fit.probability : record->decision.probability;
    const int length =
        snprintf(text, VOXLIME_SENTENCE_BYTES, "%s %ld%%)",
                 has_voice ? "Voice (probability" : "No voice (probability of voice", lroundf(100 * probability));
    VoxlimeArea area;
    if (voxlime_record_find_area(record, &area))
        format_area(record, area, origin, text + length, VOXLIME_SENTENCE_BYTES - length);
    else if (is_explanation)
        (void)snprintf(text + length, VOXLIME_SENTENCE_BYTES - length, ": %s",
                       has_voice ? "no single area decides it" : "nothing voice-like found");
}
