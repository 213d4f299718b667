// SPDX-License-Identifier: GPL-3.0-or-later
// Explains a model of your own. Build it with: cc explain_callback.c $(pkg-config --cflags --libs voxlime)
#include <stdio.h>
#include <voxlime.h>

enum { COMPONENTS = 12 };

/// Stands in for any model: run yours here on your input, with the absent components hidden.
/// This one likes components 2 and 7, above all together, and is put off by component 4.
static bool score(void *user, const uint8_t *masks, size_t count, float *scores)
{
    (void)user;
    for (size_t i = 0; i < count; ++i) {
        const uint8_t *present = masks + i * COMPONENTS;
        scores[i] = 0.2F + 0.4F * present[2] + 0.1F * present[7] + 0.2F * (present[2] & present[7]) - 0.1F * present[4];
    }
    return true;
}

int main(void)
{
    VoxlimeSettings settings = voxlime_default_settings();
    settings.top = 2;
    VoxlimeError error;
    VoxlimeExplanation explanation;
    VoxlimeExplainer *explainer = voxlime_explainer_new(&settings, COMPONENTS, &error);
    const bool explained = explainer && voxlime_explain(explainer, score, NULL, &explanation, &error);
    voxlime_explainer_free(explainer);
    if (!explained) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (uint32_t rank = 0; rank < explanation.supporting.count; ++rank) {
        const int component = explanation.supporting.components[rank];
        printf("component %d: %+.2f\n", component, explanation.weights[component]);
    }
    printf("without them the score falls by %.2f\n", explanation.supporting.drop);
    return 0;
}
