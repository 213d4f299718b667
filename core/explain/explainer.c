// SPDX-License-Identifier: GPL-3.0-or-later
#include <string.h>

#include "base/memory.h"
#include "base/vector.h"
#include "explain/fit.h"

struct VoxlimeExplainer {
    Masks masks;
    Fit *fit;
    float *scores;
    uint32_t top;
    VoxlimeExplanation latest; ///< The fit of `scores`. It has no components before the first.
};

VoxlimeExplainer *voxlime_explainer_new(const VoxlimeSettings *settings, uint32_t components, VoxlimeError *error)
{
    VoxlimeExplainer *explainer = nullptr;
    if (!check_component_count(components, error) || !voxlime_settings_check(settings, error) ||
        !ALLOCATE(explainer, 1, error) || !masks_draw(&explainer->masks, settings, components, error) ||
        !ALLOCATE(explainer->scores, explainer->masks.count, error) ||
        !(explainer->fit = fit_new(&explainer->masks, settings->selection, settings->top, error))) {
        voxlime_explainer_free(explainer);
        return nullptr;
    }
    explainer->top = settings->top;
    return explainer;
}

void voxlime_explainer_free(VoxlimeExplainer *explainer)
{
    if (!explainer)
        return;
    fit_free(explainer->fit);
    free(explainer->masks.present);
    free(explainer->scores);
    free(explainer);
}

const uint8_t *voxlime_explainer_masks(const VoxlimeExplainer *explainer, size_t *count)
{
    *count = explainer->masks.count;
    return explainer->masks.present;
}

/// Ranks the components whose weights have this sign.
static VoxlimeRanking rank_components(const VoxlimeExplanation *explanation, float sign, uint32_t top)
{
    VoxlimeRanking ranking = {};
    bool is_ranked[VOXLIME_MAX_COMPONENTS] = {};
    while (ranking.count < top) {
        uint32_t best = 0;
        float strongest = 0;
        for (uint32_t component = 0; component < explanation->components; ++component)
            if (!is_ranked[component] && sign * explanation->weights[component] > strongest) {
                best = component;
                strongest = sign * explanation->weights[component];
            }
        if (strongest == 0)
            break;
        is_ranked[best] = true;
        ranking.components[ranking.count++] = best;
    }
    return ranking;
}

static void fit_scores(VoxlimeExplainer *explainer, VoxlimeExplanation *explanation)
{
    *explanation = (VoxlimeExplanation){.components = explainer->masks.components, .samples = explainer->masks.count};
    fit_solve(explainer->fit, explainer->scores, explanation);
    explanation->supporting = rank_components(explanation, 1, explainer->top);
    explanation->opposing = rank_components(explanation, -1, explainer->top);
    explainer->latest = *explanation;
}

bool voxlime_explainer_fit(VoxlimeExplainer *explainer, const float *scores, VoxlimeExplanation *explanation,
                           VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(explainer, error) || !VOXLIME_REQUIRE(scores, error) || !VOXLIME_REQUIRE(explanation, error))
        return false;
    if (!are_all_finite(scores, explainer->masks.count))
        return voxlime_fail(error, "scores holds a value that is not finite");
    memcpy(explainer->scores, scores, explainer->masks.count * sizeof(float));
    fit_scores(explainer, explanation);
    return true;
}

bool voxlime_explainer_estimate_errors(const VoxlimeExplainer *explainer, float *standard_errors, VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(explainer, error) || !VOXLIME_REQUIRE(standard_errors, error))
        return false;
    if (!explainer->latest.components)
        return voxlime_fail_with(error, VOXLIME_INVALID_ARGUMENT, "the explainer has no explanation yet");
    return fit_estimate_errors(explainer->fit, explainer->scores, &explainer->latest, standard_errors, error);
}

static void mask_ranking(const VoxlimeRanking *ranking, uint8_t *mask)
{
    for (size_t i = 0; i < ranking->count; ++i)
        mask[ranking->components[i]] = 0;
}

bool voxlime_explain(VoxlimeExplainer *explainer, VoxlimeScorer scorer, void *user, VoxlimeExplanation *explanation,
                     VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(explainer, error) || !VOXLIME_REQUIRE(scorer, error) || !VOXLIME_REQUIRE(explanation, error))
        return false;
    const Masks *masks = &explainer->masks;
    explainer->latest.components = 0;
    if (!run_scorer(scorer, user, masks->present, masks->count, explainer->scores, error))
        return false;
    fit_scores(explainer, explanation);

    enum { UNMASKED, WITHOUT_SUPPORTING, WITHOUT_OPPOSING, TRIAL_COUNT };
    uint8_t trials[TRIAL_COUNT * VOXLIME_MAX_COMPONENTS];
    float scores[TRIAL_COUNT] = {};
    memset(trials, 1, sizeof trials);
    mask_ranking(&explanation->supporting, trials + WITHOUT_SUPPORTING * masks->components);
    mask_ranking(&explanation->opposing, trials + WITHOUT_OPPOSING * masks->components);
    if (!run_scorer(scorer, user, trials, TRIAL_COUNT, scores, error))
        return false;
    explanation->probability = scores[UNMASKED];
    explanation->supporting.drop = scores[UNMASKED] - scores[WITHOUT_SUPPORTING];
    explanation->opposing.drop = scores[UNMASKED] - scores[WITHOUT_OPPOSING];
    return true;
}
