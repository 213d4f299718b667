// SPDX-License-Identifier: GPL-3.0-or-later
#include "tests/support/records.h"

#include <math.h>

#include "base/integers.h"
#include "base/random.h"

constexpr uint32_t RATE = 48000;

static VoxlimeRecord record_at(VoxlimeRecordType type, double time)
{
    return (VoxlimeRecord){.type = type,
                           .time = time,
                           .position = llround(time * RATE),
                           .model = {"a \"modèl\" </script>", "0123456789abcdef"},
                           .settings = voxlime_default_settings()};
}

VoxlimeRecord header_record(double time)
{
    VoxlimeRecord record = record_at(VOXLIME_RECORD_HEADER, time);
    record.header.rate = RATE;
    return record;
}

VoxlimeRecord decision_record(double time, float probability, bool voice)
{
    VoxlimeRecord record = record_at(VOXLIME_RECORD_DECISION, time);
    record.decision.probability = probability;
    record.decision.voice = voice;
    return record;
}

VoxlimeRecord explanation_record(double time)
{
    VoxlimeRecord record = record_at(VOXLIME_RECORD_EXPLANATION, time);
    record.explanation.voice = true;
    record.explanation.fit = (VoxlimeExplanation){.components = 24, .samples = 1024, .probability = 0.94F, .r2 = 0.9F};
    record.explanation.edges = (VoxlimeEdges){6, 4, .hertz = {27.5F, 662, 1803, 3950, 8000}};
    for (int edge = 0; edge <= 6; ++edge)
        record.explanation.edges.seconds[edge] = time + 0.25 * (edge - 3);
    return record;
}

void rank_component(VoxlimeRecord *record, uint16_t component, float weight)
{
    VoxlimeExplanation *fit = &record->explanation.fit;
    VoxlimeRanking *ranking = weight > 0 ? &fit->supporting : &fit->opposing;
    fit->weights[component] = weight;
    ranking->components[ranking->count++] = component;
    ranking->drop = fminf(fmaxf(ranking->drop + weight, -1), 1);
}

static void draw_settings(VoxlimeRecord *record, uint64_t *random)
{
    static const char *const grids[] = {"8x8", "0,40,115x4", "2x0,1,7,80"};
    VoxlimeSettings *settings = &record->settings;
    record->detector = random_below(random, VOXLIME_DETECTOR_COUNT);
    settings->kind = random_below(random, VOXLIME_KIND_COUNT);
    settings->fill = random_below(random, VOXLIME_FILL_COUNT);
    settings->sampler = random_below(random, VOXLIME_SAMPLER_COUNT);
    settings->selection = random_below(random, VOXLIME_SELECTION_COUNT);
    settings->samples = VOXLIME_MIN_SAMPLES + random_below(random, 60000);
    settings->top = 1 + random_below(random, VOXLIME_MAX_TOP);
    settings->seed = (uint32_t)random_next(random);
    settings->explain_every = random_below(random, 9);
    settings->threshold = (float)random_below(random, 101) / 100;
    if (random_below(random, 2))
        (void)voxlime_grid_parse(grids[random_below(random, 3)], &settings->grid, nullptr);
}

static void draw_explanation(VoxlimeRecord *record, uint64_t *random)
{
    VoxlimeEdges *edges = &record->explanation.edges;
    edges->band_blocks = 1 + random_below(random, VOXLIME_BANDS);
    edges->time_blocks =
        1 + random_below(random, MIN(VOXLIME_MAX_COMPONENTS / edges->band_blocks, VOXLIME_WINDOW_FRAMES));
    for (uint32_t i = 0; i <= edges->time_blocks; ++i)
        edges->seconds[i] = record->time - 0.82 + 1.64 * i / edges->time_blocks;
    for (uint32_t i = 0; i <= edges->band_blocks; ++i)
        edges->hertz[i] = (float)voxlime_band_edge_hz((double)VOXLIME_BANDS * i / edges->band_blocks);

    VoxlimeExplanation *fit = &record->explanation.fit;
    fit->components = edges->time_blocks * edges->band_blocks;
    fit->probability = fabsf(random_signed(random));
    fit->intercept = random_signed(random);
    fit->r2 = random_signed(random);
    fit->supporting.drop = random_signed(random);
    fit->opposing.drop = random_signed(random);
    for (uint32_t i = 0; i < fit->components; ++i)
        fit->weights[i] = random_signed(random);
    for (uint32_t i = 0; i < record->settings.top; ++i)
        rank_component(record, random_below(random, fit->components), random_signed(random));
    record->explanation.voice = random_below(random, 2);
}

VoxlimeRecord random_record(VoxlimeRecordType type, uint64_t *random)
{
    const double time = ((double)random_below(random, 700'000) - 100) * VOXLIME_DECISION_SECONDS;
    VoxlimeRecord record = record_at(type, time);
    switch (type) {
    case VOXLIME_RECORD_HEADER:
        record = header_record(time);
        draw_settings(&record, random);
        break;
    case VOXLIME_RECORD_MEL:
        for (int frame = 0; frame < VOXLIME_DECISION_FRAMES; ++frame)
            for (int band = 0; band < VOXLIME_BANDS; ++band)
                record.mel[frame][band] = 12 * random_signed(random) - 4;
        break;
    case VOXLIME_RECORD_DECISION:
        record = decision_record(time, fabsf(random_signed(random)), random_below(random, 2));
        break;
    case VOXLIME_RECORD_EXPLANATION:
        record = explanation_record(time);
        draw_settings(&record, random);
        draw_explanation(&record, random);
        break;
    case VOXLIME_RECORD_END:
        record.end.skipped = random_below(random, 1000);
        break;
    }
    return record;
}
