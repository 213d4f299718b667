// SPDX-License-Identifier: GPL-3.0-or-later
// The ducker's analysis: detection without explanations or records.
#include <stdlib.h>

#include "plugin/engine/detector.h"
#include "plugin/engine/ducker.h"
#include "plugin/engine/worker.h"

constexpr uint32_t LIVE_HOLD_DECISIONS = 0; // The `hold` control bridges gaps instead.

typedef struct {
    AnalysisContext context;
    Detector detector;
    float threshold, depth_db;
} DuckAnalysis;

static void on_record(void *user, const VoxlimeRecord *record)
{
    DuckAnalysis *self = user;
    if (record->type != VOXLIME_RECORD_DECISION)
        return;
    trigger_source_observe_decision(&self->detector.trigger, record);
    const DisplayCallbacks *display = &self->context.display;
    const DuckerLevel level = ducker_get_level(self->context.ducker);
    Meters *meters = publisher_edit_meters(self->context.publisher);
    if (display->push_gain)
        meters->redraw_count += display->push_gain(display->user, level.reduction_db, self->depth_db, level.has_voice);
    meters->has_result = true;
    if (self->detector.trigger.pass.timing == TIMING_ALIGNED)
        meters->clock = trigger_source_get_clock(&self->detector.trigger, record->position);
}

static void on_early(void *user, int64_t position, float voice_early, float)
{
    DuckAnalysis *self = user;
    trigger_source_observe_early(&self->detector.trigger, voice_early);
    if (self->detector.trigger.pass.timing == TIMING_LIVE)
        publisher_edit_meters(self->context.publisher)->clock =
            trigger_source_get_clock(&self->detector.trigger, position);
}

/// Takes ownership of `model`, which may be null. On failure, nothing changes.
static bool configure_analyser(DuckAnalysis *self, VoxlimeModel *model, VoxlimeError *error)
{
    VoxlimeSettings settings = voxlime_default_settings();
    settings.threshold = self->threshold;
    settings.explain_every = 0;
    return detector_configure(&self->detector, model, &settings, error);
}

static bool set_parameter(void *analysis, Parameter, const char *path, VoxlimeError *error)
{
    return configure_analyser(
        analysis, *path ? voxlime_model_load(path, error) : voxlime_model_builtin(VOXLIME_CNN, error), error);
}

static void set_controls(void *analysis, const Controls *controls)
{
    DuckAnalysis *self = analysis;
    self->threshold = controls->values[PORT_DUCK_THRESHOLD];
    self->depth_db = controls->values[PORT_DUCK_DEPTH];
    VoxlimeError error;
    if (!configure_analyser(
            self, self->detector.model ? self->detector.model : voxlime_model_builtin(VOXLIME_CNN, &error), &error))
        publisher_set_error(self->context.publisher, ERROR_SETTINGS, nullptr, error.message);
}

static void begin_pass(void *analysis, const Pass *pass)
{
    DuckAnalysis *self = analysis;
    Pass unscaled = *pass;
    unscaled.speed = 1; // The gain follows the audio as it sounds, whatever the timeline does.
    detector_begin(&self->detector, &unscaled);
}

static void feed_audio(void *analysis, const float *mono, size_t count)
{
    detector_feed(&((DuckAnalysis *)analysis)->detector, mono, count);
}

static void finish_pass(void *analysis)
{
    detector_finish(&((DuckAnalysis *)analysis)->detector);
}

static void *create_analysis(AnalysisContext context)
{
    DuckAnalysis *self = calloc(1, sizeof *self);
    if (self) {
        self->context = context;
        detector_init(&self->detector, context.publisher,
                      (VoxlimeListener){.user = self, .record = on_record, .early = on_early}, LIVE_HOLD_DECISIONS);
    }
    return self;
}

static void destroy_analysis(void *analysis)
{
    DuckAnalysis *self = analysis;
    detector_release(&self->detector);
    free(self);
}

const AnalysisClass duck_analysis = {
    .ports = &duck_ports,
    .parameter_count = PARAMETER_MODEL + 1,
    .create = create_analysis,
    .destroy = destroy_analysis,
    .set_parameter = set_parameter,
    .set_controls = set_controls,
    .begin = begin_pass,
    .feed = feed_audio,
    .finish = finish_pass,
};
