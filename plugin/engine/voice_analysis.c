// SPDX-License-Identifier: GPL-3.0-or-later
// The analysis of the detector plugins: decisions, explanations, meters and logs.
#include <math.h>
#include <stdlib.h>

#include "plugin/engine/frozen_moment.h"
#include "plugin/engine/logger.h"
#include "plugin/engine/worker.h"

// The backlog at which a live explanation is skipped, and at which one in progress is cancelled.
constexpr double MAX_BACKLOG_SECONDS = 0.25;
constexpr double MAX_BACKLOG_SECONDS_LOGGING = 1;
constexpr double MAX_BACKLOG_SECONDS_IN_PROGRESS = 3;

/// What the window shows, plus the context of its oldest decision.
constexpr size_t AUDIO_HISTORY_SECONDS = 37;
/// Bridges the gaps between words, so that a phrase gets one note.
constexpr uint32_t MIDI_HOLD_DECISIONS = 4;

typedef struct {
    uint64_t decision_count, voice_count, region_count;
    double first_voice;
    bool is_in_region;
} VoiceTotals;

typedef struct {
    AnalysisContext context;
    Controls controls;
    Detector detector;
    bool has_model_file, is_explaining, has_history_segment;
    Pass pass;
    int64_t end_position; ///< Of the pass so far.
    double interpolation_phase;
    float previous_sample;
    VoiceTotals totals;
    AudioHistory history;
    Logger logger;
    char line[VOXLIME_MAX_RECORD_BYTES];
} VoiceAnalysis;

static void update_explanation_meters(EventPublisher *publisher, const VoxlimeExplanation *fit)
{
    Meters *meters = publisher_edit_meters(publisher);
    const PortInfo *weight_info = port_get_info(&voice_ports, PORT_WEIGHTS);
    publisher_set_meter(publisher, PORT_R2, fit->r2);
    for (uint32_t i = 0; i < PORT_COMPONENTS; ++i) {
        meters->values[PORT_WEIGHTS + i] = i < fit->components ? port_clamp(weight_info, fit->weights[i]) : 0;
        meters->values[PORT_MASK + i] = 0;
    }
    if (!voxlime_explanation_has_effect(fit, VOXLIME_SUPPORTING))
        return;
    for (uint32_t i = 0; i < fit->supporting.count; ++i)
        if (fit->supporting.components[i] < PORT_COMPONENTS)
            meters->values[PORT_MASK + fit->supporting.components[i]] = 1;
}

static void update_total_meters(const VoiceAnalysis *self)
{
    const VoiceTotals *totals = &self->totals;
    EventPublisher *publisher = self->context.publisher;
    const bool has_voice = totals->voice_count > 0;
    publisher_set_meter(publisher, PORT_VOICE_SHARE,
                        has_voice ? (float)totals->voice_count / (float)totals->decision_count : 0);
    publisher_set_meter(publisher, PORT_REGION_COUNT, (float)totals->region_count);
    publisher_set_meter(publisher, PORT_FIRST_VOICE, has_voice ? (float)totals->first_voice : -1);
}

static void add_to_totals(VoiceAnalysis *self, const VoxlimeRecord *decision)
{
    VoiceTotals *totals = &self->totals;
    const bool has_voice = decision->decision.voice;
    if (has_voice && totals->voice_count == 0)
        totals->first_voice = fmax(decision->time - VOXLIME_DECISION_SECONDS / 2, 0);
    totals->region_count += has_voice && !totals->is_in_region;
    totals->is_in_region = has_voice;
    totals->voice_count += has_voice;
    totals->decision_count += has_voice || self->context.publisher->is_history_enabled;
    update_total_meters(self);
}

static void update_display(const VoiceAnalysis *self, const VoxlimeRecord *record)
{
    const DisplayCallbacks *display = &self->context.display;
    if (display->push_record && display->push_record(display->user, record))
        ++publisher_edit_meters(self->context.publisher)->redraw_count;
}

static void handle_decision(VoiceAnalysis *self, const VoxlimeRecord *record)
{
    EventPublisher *publisher = self->context.publisher;
    trigger_source_observe_decision(&self->detector.trigger, record);
    add_to_totals(self, record);
    publisher_set_meter(publisher, PORT_PROBABILITY, record->decision.probability);
    publisher_set_meter(publisher, PORT_VOICE, record->decision.voice);
    publisher_set_meter(publisher, PORT_SPEECH, record->decision.speech);
    Meters *meters = publisher_edit_meters(publisher);
    meters->clock = trigger_source_get_clock(&self->detector.trigger, record->position);
    meters->has_result = true;
    if (self->controls.values[PORT_EXPLAIN_EVERY] == 0)
        update_explanation_meters(publisher, &(VoxlimeExplanation){});
}

static void handle_explanation(VoiceAnalysis *self, const VoxlimeRecord *record)
{
    update_explanation_meters(self->context.publisher, &record->explanation.fit);
    const double rate = self->context.rate;
    const PassSpan span = {(double)self->pass.position / rate, (double)self->end_position / rate,
                           (double)self->pass.clock / rate, self->pass.speed};
    if (self->controls.values[PORT_LISTEN] != LISTEN_OFF)
        monitor_enqueue_explanation(self->context.monitor, record, span);
}

static void on_record(void *user, const VoxlimeRecord *record)
{
    VoiceAnalysis *self = user;
    EventPublisher *publisher = self->context.publisher;
    self->is_explaining = false;
    if (record->type == VOXLIME_RECORD_DECISION)
        handle_decision(self, record);
    else if (record->type == VOXLIME_RECORD_EXPLANATION)
        handle_explanation(self, record);
    publisher_set_meter(publisher, PORT_SKIPPED, (float)voxlime_analyser_skipped(self->detector.analyser));
    update_display(self, record);

    VoxlimeError error;
    const bool formatted = voxlime_record_format(record, self->line, &error) > 0;
    if (formatted)
        publisher_send_record(publisher, self->line, record->position, record->type == VOXLIME_RECORD_HEADER);
    else
        publisher_set_error(publisher, ERROR_ANALYSIS, nullptr, error.message);
    logger_add_record(&self->logger, record, formatted ? self->line : nullptr);
}

static void on_preview(void *user, const VoxlimeRecord *record)
{
    VoiceAnalysis *self = user;
    if (self->pass.is_freewheeling || self->pass.is_bounce)
        return;
    update_display(self, record);
    if (voxlime_record_format(record, self->line, nullptr) > 0)
        publisher_send_transient(self->context.publisher, MESSAGE_PREVIEW, self->line, record->position);
}

static void on_early(void *user, int64_t, float voice_early, float)
{
    VoiceAnalysis *self = user;
    trigger_source_observe_early(&self->detector.trigger, voice_early);
    publisher_set_meter(self->context.publisher, PORT_VOICE_EARLY, voice_early);
}

static bool should_skip(void *user)
{
    VoiceAnalysis *self = user;
    const double max_backlog_seconds = self->is_explaining              ? MAX_BACKLOG_SECONDS_IN_PROGRESS
                                       : self->logger.state != LOG_NONE ? MAX_BACKLOG_SECONDS_LOGGING
                                                                        : MAX_BACKLOG_SECONDS;
    self->is_explaining = true;
    return worker_should_skip(self->context.worker, max_backlog_seconds);
}

/// Activates the controls, `grid` and `model`, or changes nothing. Takes ownership of `model`, which may be null.
static bool configure_detector(VoiceAnalysis *self, VoxlimeModel *model, VoxlimeGrid grid, VoxlimeError *error)
{
    VoxlimeSettings settings = {.grid = grid};
    for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting)
        voxlime_settings_set(&settings, setting, self->controls.values[PORT_FIRST_SETTING + setting]);
    return detector_configure(&self->detector, model, &settings, error);
}

static VoxlimeModel *get_selected_model(const VoiceAnalysis *self, VoxlimeError *error)
{
    const VoxlimeDetector builtin = (VoxlimeDetector)self->controls.values[PORT_DETECTOR];
    VoxlimeModel *model = self->detector.model;
    if (model && (self->has_model_file || voxlime_model_detector(model) == builtin))
        return model;
    return voxlime_model_builtin(builtin, error);
}

static bool set_model(VoiceAnalysis *self, const char *path, VoxlimeError *error)
{
    if (!*path && !self->has_model_file)
        return true;
    const VoxlimeDetector builtin = (VoxlimeDetector)self->controls.values[PORT_DETECTOR];
    VoxlimeModel *model = *path ? voxlime_model_load(path, error) : voxlime_model_builtin(builtin, error);
    if (!configure_detector(self, model, self->detector.settings.grid, error))
        return false;
    self->has_model_file = *path != '\0';
    return true;
}

static bool set_grid(VoiceAnalysis *self, const char *text, VoxlimeError *error)
{
    VoxlimeGrid grid = {};
    if (!*text && !self->detector.analyser)
        return true;
    return (!*text || voxlime_grid_parse(text, &grid, error)) &&
           configure_detector(self, get_selected_model(self, error), grid, error);
}

static bool set_parameter(void *analysis, Parameter parameter, const char *text, VoxlimeError *error)
{
    VoiceAnalysis *self = analysis;
    switch (parameter) {
    case PARAMETER_MODEL:
        return set_model(self, text, error);
    case PARAMETER_LOG_DIRECTORY:
        return logger_set_directory(&self->logger, text, error);
    case PARAMETER_GRID:
        return set_grid(self, text, error);
    default:
        logger_set_label(&self->logger, text);
        return true;
    }
}

static void apply_controls(VoiceAnalysis *self)
{
    VoxlimeError error;
    if (!configure_detector(self, get_selected_model(self, &error), self->detector.settings.grid, &error))
        publisher_set_error(self->context.publisher, ERROR_SETTINGS, nullptr, error.message);
}

static void set_controls(void *analysis, const Controls *controls)
{
    VoiceAnalysis *self = analysis;
    self->controls = *controls;
    logger_set_enabled(&self->logger, controls->values[PORT_WRITE_LOG] > 0);
    apply_controls(self);
}

static void handle_request(void *analysis, MessageType type, int64_t position)
{
    VoiceAnalysis *self = analysis;
    if (type == MESSAGE_INSPECT) {
        explain_frozen_moment(&self->detector, &self->history, position);
    } else if (type == MESSAGE_AUDITION) {
        play_frozen_moment(&self->detector, &self->history, position, self->context.monitor,
                           (Listen)self->controls.values[PORT_LISTEN]);
    } else {
        self->totals = (VoiceTotals){};
        update_total_meters(self);
    }
}

static void begin_pass(void *analysis, const Pass *pass)
{
    VoiceAnalysis *self = analysis;
    if (!self->detector.analyser)
        apply_controls(self);
    self->pass = *pass;
    self->end_position = pass->position;
    self->interpolation_phase = 1;
    self->previous_sample = 0;
    self->has_history_segment = pass->transport != TRANSPORT_STOPPED;
    self->totals.is_in_region = false;
    if (self->detector.analyser)
        logger_begin_pass(&self->logger, pass);
    detector_begin(&self->detector, pass);
}

static void feed_timeline_samples(VoiceAnalysis *self, const float *mono, size_t count)
{
    // Positions run on while the transport is stopped, and its silence must not hide what was played there.
    for (size_t i = 0; i < count && !self->has_history_segment; ++i)
        self->has_history_segment = mono[i] != 0;
    if (self->has_history_segment && self->context.publisher->is_history_enabled)
        audio_history_append(&self->history, self->end_position, mono, count);
    self->end_position += (int64_t)count;
    logger_observe_audio(&self->logger, mono, count);
    detector_feed(&self->detector, mono, count);
}

/// Undoes the host's playback speed by linear interpolation, so that records keep timeline times.
static void feed_resampled(VoiceAnalysis *self, const float *mono, size_t count)
{
    float resampled[SLICE_FRAMES];
    size_t resampled_count = 0;
    for (size_t i = 0; i < count; ++i) {
        while (self->interpolation_phase <= 1) {
            resampled[resampled_count++] =
                self->previous_sample + (float)self->interpolation_phase * (mono[i] - self->previous_sample);
            self->interpolation_phase += 1 / self->pass.speed;
            if (resampled_count == SLICE_FRAMES) {
                feed_timeline_samples(self, resampled, resampled_count);
                resampled_count = 0;
            }
        }
        self->interpolation_phase -= 1;
        self->previous_sample = mono[i];
    }
    feed_timeline_samples(self, resampled, resampled_count);
}

static void feed_audio(void *analysis, const float *mono, size_t count)
{
    VoiceAnalysis *self = analysis;
    (self->pass.speed == 1 ? feed_timeline_samples : feed_resampled)(self, mono, count);
}

static void finish_pass(void *analysis)
{
    VoiceAnalysis *self = analysis;
    detector_finish(&self->detector);
    logger_end_pass(&self->logger);
}

static void destroy_analysis(void *analysis)
{
    VoiceAnalysis *self = analysis;
    logger_release(&self->logger);
    detector_release(&self->detector);
    audio_history_release(&self->history);
    free(self);
}

static void *create_analysis(AnalysisContext context)
{
    VoiceAnalysis *self = calloc(1, sizeof *self);
    if (!self)
        return nullptr;
    self->context = context;
    for (uint32_t port = 0; port < VOICE_PORT_COUNT; ++port)
        self->controls.values[port] = port_get_info(&voice_ports, port)->initial;
    const VoxlimeListener listener = {
        .user = self, .record = on_record, .skip = should_skip, .preview = on_preview, .early = on_early};
    detector_init(&self->detector, context.publisher, listener, MIDI_HOLD_DECISIONS);
    logger_init(&self->logger, context.publisher, context.rate);
    update_total_meters(self);
    if (audio_history_init(&self->history, AUDIO_HISTORY_SECONDS * context.rate))
        return self;
    destroy_analysis(self);
    return nullptr;
}

const AnalysisClass voice_analysis = {
    .ports = &voice_ports,
    .parameter_count = PARAMETER_COUNT,
    .create = create_analysis,
    .destroy = destroy_analysis,
    .set_parameter = set_parameter,
    .set_controls = set_controls,
    .handle_request = handle_request,
    .begin = begin_pass,
    .feed = feed_audio,
    .finish = finish_pass,
};
