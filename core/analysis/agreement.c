// SPDX-License-Identifier: GPL-3.0-or-later
// Saliency maps, and how far an explanation agrees with one.
#include <math.h>
#include <string.h>

#include "backend/backend.h"
#include "explain/saliency.h"

bool voxlime_saliency(const VoxlimeModel *model, const float *log_mel, VoxlimeSaliencyRule rule, float *saliency,
                      VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(model, error) || !VOXLIME_REQUIRE(log_mel, error) || !VOXLIME_REQUIRE(saliency, error))
        return false;
    if (model->backend != &network_backend || !model_is_detector(model))
        return voxlime_fail(error, "only a network has a saliency map");
    const size_t first_cell = (size_t)(VOXLIME_WINDOW_FRAMES / 2 - model->descriptor.frame_count / 2) * VOXLIME_BANDS;
    memset(saliency, 0, sizeof(float) * VOXLIME_WINDOW_FRAMES * VOXLIME_BANDS);
    return network_saliency(model->parameters, log_mel + first_cell, voxlime_model_find_output(model, "voice"), rule,
                            saliency + first_cell, error);
}

static bool is_supporting(const VoxlimeRecord *record, int frame, int band)
{
    const VoxlimeEdges *edges = &record->explanation.edges;
    const VoxlimeRanking *supporting = &record->explanation.fit.supporting;
    const double time = record->time + (frame - (VOXLIME_WINDOW_FRAMES - 1) / 2.0) * VOXLIME_HOP / VOXLIME_RATE;
    const double hertz = voxlime_band_edge_hz(band + 0.5);
    for (size_t i = 0; i < supporting->count; ++i) {
        const double *seconds = edges->seconds + supporting->components[i] / edges->band_blocks;
        const float *range = edges->hertz + supporting->components[i] % edges->band_blocks;
        if (time >= seconds[0] && time < seconds[1] && hertz >= range[0] && hertz < range[1])
            return true;
    }
    return false;
}

float voxlime_agreement(const VoxlimeMoment *moment, const float *saliency)
{
    constexpr int cells = VOXLIME_WINDOW_FRAMES * VOXLIME_BANDS;
    float highest = 0;
    for (int cell = 0; cell < cells; ++cell)
        highest = fmaxf(highest, saliency[cell]);
    if (highest == 0)
        return 0;
    float salient = 0;
    float agreeing = 0;
    for (int cell = 0; cell < cells; ++cell)
        if (saliency[cell] >= highest / 2) {
            salient += 1;
            agreeing += (float)is_supporting(&moment->record, cell / VOXLIME_BANDS, cell % VOXLIME_BANDS);
        }
    return agreeing / salient;
}
