// SPDX-License-Identifier: GPL-3.0-or-later
#include "analysis/analyser.h"

#include <math.h>
#include <string.h>

#include "analysis/decision_smoother.h"
#include "analysis/window_stream.h"
#include "base/integers.h"
#include "base/memory.h"

/// An output describes a time at most this many decisions after its window's centre.
constexpr int MAX_OUTPUT_LEAD = VOXLIME_WINDOW_FRAMES / 2 / VOXLIME_DECISION_FRAMES;

/// A decision's records, which are held until its voice flag is known.
typedef struct {
    VoxlimeRecord mel, decision, explanation;
    bool is_explained;
} PendingRecords;

typedef struct {
    bool is_valid;
    int64_t decision;
    float probability;
} EarlyPrediction;

typedef struct {
    bool is_active;
    int64_t position;   ///< Of the next sample.
    int64_t first, end; ///< The decisions that get records.
    int64_t next_preview, next_window;
    uint64_t skipped_count;
    float header_threshold;
    DecisionSmoother smoother;
    EarlyPrediction early[MAX_OUTPUT_LEAD + 1];
    VoxlimeMoment *moment;    ///< When set, it receives the explanation, and the listener is not called.
    VoxlimeEvidence evidence; ///< For `moment`.
    VoxlimeError failure;
} Pass;

/// The model and what runs it.
typedef struct {
    const VoxlimeModel *model;
    VoxlimeSession *session;
    float *outputs;
    int voice_index, voice_early_index, speech_index; ///< Of the outputs; -1 where the model has none.
} Detector;

struct VoxlimeAnalyser {
    uint32_t rate;
    int batch_size;
    VoxlimeListener listener;
    VoxlimeSettings settings;
    Detector detector;
    InputWindowStream *windows;
    Pass pass;
    PendingRecords pending[SMOOTHER_DELAY + 1];
};

/// The first decision at or after `position`.
static int64_t find_next_decision(const VoxlimeAnalyser *self, int64_t position)
{
    const int64_t period = (int64_t)self->rate * DECISION_SAMPLES; // Split, so that no product overflows.
    return position / period * VOXLIME_RATE + ceil_div(position % period * VOXLIME_RATE, period);
}

static double get_decision_time(int64_t decision)
{
    return (double)decision * VOXLIME_DECISION_SECONDS;
}

static void init_record(const VoxlimeAnalyser *self, VoxlimeRecord *record, VoxlimeRecordType type, double time)
{
    record->type = type;
    record->time = time;
    record->position = llround(time * self->rate);
    record->detector = self->detector.model->detector;
    record->model = self->detector.model->identity;
    record->settings = self->settings;
}

static void emit_record(const VoxlimeAnalyser *self, const VoxlimeRecord *record)
{
    if (!self->pass.moment)
        self->listener.record(self->listener.user, record);
    else if (record->type == VOXLIME_RECORD_EXPLANATION)
        self->pass.moment->record = *record;
}

static bool should_skip(void *user)
{
    const VoxlimeAnalyser *self = user;
    return !self->pass.moment && self->listener.skip && self->listener.skip(self->listener.user);
}

static PendingRecords *get_pending(VoxlimeAnalyser *self, int64_t decision)
{
    return &self->pending[floor_mod(decision, COUNT_OF(self->pending))];
}

static EarlyPrediction *get_early_slot(Pass *pass, int64_t decision)
{
    return &pass->early[floor_mod(decision, COUNT_OF(pass->early))];
}

static bool has_records(const Pass *pass, int64_t decision)
{
    return decision >= pass->first && decision < pass->end;
}

static void make_mel_record(const VoxlimeAnalyser *self, const Window *window, int64_t decision, VoxlimeRecord *record)
{
    const int64_t middle = VOXLIME_WINDOW_FRAMES / 2 + (decision - window->decision) * VOXLIME_DECISION_FRAMES;
    init_record(self, record, VOXLIME_RECORD_MEL, get_decision_time(decision));
    memcpy(record->mel, window->log_mel + (middle - VOXLIME_DECISION_FRAMES / 2) * VOXLIME_BANDS, sizeof record->mel);
}

static void emit_previews(VoxlimeAnalyser *self, const Window *window)
{
    constexpr int lead = (VOXLIME_WINDOW_FRAMES / 2 - VOXLIME_DECISION_FRAMES / 2) / VOXLIME_DECISION_FRAMES;
    Pass *pass = &self->pass;
    for (; pass->next_preview <= window->decision + lead && pass->next_preview < pass->end; ++pass->next_preview) {
        VoxlimeRecord record;
        make_mel_record(self, window, pass->next_preview, &record);
        self->listener.preview(self->listener.user, &record);
    }
}

/// Output `index` of the last prediction, or 0 for an index of -1.
static float get_probability(const Detector *detector, int index)
{
    return index < 0 ? 0 : MIN(MAX(detector->outputs[index], 0), 1);
}

static void emit_early_prediction(VoxlimeAnalyser *self, const Window *window)
{
    const Detector *detector = &self->detector;
    const int index = detector->voice_early_index >= 0 ? detector->voice_early_index : detector->voice_index;
    const int frame_offset = detector->model->outputs[index].frame_offset;
    const int64_t decision = window->decision + frame_offset / VOXLIME_DECISION_FRAMES;
    const float probability = get_probability(detector, index);
    *get_early_slot(&self->pass, decision) = (EarlyPrediction){true, decision, probability};
    if (self->listener.early && !self->pass.moment && has_records(&self->pass, decision))
        self->listener.early(self->listener.user, llround(get_decision_time(decision) * self->rate),
                             is_decision_audible(window->centre + frame_offset * VOXLIME_HOP) ? probability : 0,
                             get_probability(detector, detector->speech_index));
}

static void make_decision_record(VoxlimeAnalyser *self, int64_t decision, bool is_audible, VoxlimeRecord *record)
{
    const Detector *detector = &self->detector;
    const EarlyPrediction *early = get_early_slot(&self->pass, decision);
    const float probability = get_probability(detector, detector->voice_index);
    // Just after a change of model there may be no early prediction.
    const bool has_early = detector->voice_early_index >= 0 && early->is_valid && early->decision == decision;
    init_record(self, record, VOXLIME_RECORD_DECISION, get_decision_time(decision));
    record->decision = (typeof(record->decision)){.probability = probability,
                                                  .is_silent = !is_audible,
                                                  .has_speech = detector->speech_index >= 0,
                                                  .has_voice_early = has_early,
                                                  .speech = get_probability(detector, detector->speech_index),
                                                  .voice_early = has_early ? early->probability : probability};
}

static bool is_window_silent(const Window *window)
{
    for (int offset = -MAX_OUTPUT_LEAD; offset <= MAX_OUTPUT_LEAD; ++offset)
        if (is_decision_audible(window->centre + offset * DECISION_SAMPLES))
            return false;
    return true;
}

static bool make_explanation_record(VoxlimeAnalyser *self, const Window *window, VoxlimeRecord *record)
{
    const Detector *detector = &self->detector;
    init_record(self, record, VOXLIME_RECORD_EXPLANATION, get_decision_time(window->decision));
    session_describe_components(detector->session, record);
    const VoxlimeEvidence evidence = self->pass.evidence;
    const bool is_silent = is_window_silent(window);
    VoxlimeExplanation *fit = &record->explanation.fit;
    VoxlimeError error;
    if ((!is_silent || evidence.faithfulness) &&
        !voxlime_session_explain_with_evidence(detector->session, detector->voice_index, fit, evidence, &error)) {
        if (error.status != VOXLIME_CANCELLED || self->pass.moment)
            self->pass.failure = error;
        return false;
    }
    if (is_silent) { // Hiding silence could only show the effect of the fill.
        const VoxlimeEdges *edges = &record->explanation.edges;
        *fit = (VoxlimeExplanation){.components = edges->time_blocks * edges->band_blocks,
                                    .samples = self->settings.samples,
                                    .intercept = get_probability(detector, detector->voice_index),
                                    .r2 = 1};
        if (evidence.standard_errors)
            memset(evidence.standard_errors, 0, fit->components * sizeof(float));
    }
    return true;
}

static void make_records(VoxlimeAnalyser *self, const Window *window, bool is_audible)
{
    Pass *pass = &self->pass;
    PendingRecords *pending = get_pending(self, window->decision);
    make_mel_record(self, window, window->decision, &pending->mel);
    make_decision_record(self, window->decision, is_audible, &pending->decision);
    const int64_t interval = pass->moment ? 1 : self->settings.explain_every;
    const bool is_due = interval && window->decision % interval == 0;
    pending->is_explained =
        is_due && !should_skip(self) && make_explanation_record(self, window, &pending->explanation);
    pass->skipped_count += is_due && !pending->is_explained;
    if (pass->moment)
        memcpy(pass->moment->log_mel, window->log_mel, sizeof pass->moment->log_mel);
}

static void emit_records(const VoxlimeAnalyser *self, PendingRecords *pending, bool is_voice)
{
    pending->explanation.explanation.fit.probability = pending->decision.decision.probability;
    pending->decision.decision.voice = pending->explanation.explanation.voice = is_voice;
    pending->decision.settings.threshold = self->settings.threshold;
    pending->decision.decision.has_threshold = self->settings.threshold != self->pass.header_threshold;
    emit_record(self, &pending->mel);
    emit_record(self, &pending->decision);
    if (pending->is_explained)
        emit_record(self, &pending->explanation);
}

static void on_window(void *user, const Window *window)
{
    VoxlimeAnalyser *self = user;
    const Detector *detector = &self->detector;
    Pass *pass = &self->pass;
    pass->next_window = window->decision + 1;
    session_set_window(detector->session, window);
    if (!voxlime_session_predict(detector->session, detector->outputs, &pass->failure))
        memset(detector->outputs, 0, detector->model->descriptor.output_count * sizeof(float));
    emit_early_prediction(self, window);
    if (self->listener.preview && !pass->moment)
        emit_previews(self, window);
    const bool is_audible = is_decision_audible(window->centre);
    if (has_records(pass, window->decision))
        make_records(self, window, is_audible);
    const bool is_voice = smooth_decision(&pass->smoother, get_probability(detector, detector->voice_index), is_audible,
                                          self->settings.threshold);
    if (has_records(pass, window->decision - SMOOTHER_DELAY))
        emit_records(self, get_pending(self, window->decision - SMOOTHER_DELAY), is_voice);
}

static void release_detector(const Detector *detector)
{
    voxlime_session_free(detector->session);
    free(detector->outputs);
}

VoxlimeAnalyser *voxlime_analyser_new(uint32_t rate, const VoxlimeModel *model, const VoxlimeSettings *settings,
                                      VoxlimeListener listener, VoxlimeError *error)
{
    return analyser_new_batched(rate, model, settings, listener, 1, error);
}

VoxlimeAnalyser *analyser_new_batched(uint32_t rate, const VoxlimeModel *model, const VoxlimeSettings *settings,
                                      VoxlimeListener listener, int batch_size, VoxlimeError *error)
{
    VoxlimeAnalyser *self = nullptr;
    if (!ALLOCATE(self, 1, error))
        return nullptr;
    self->rate = rate;
    self->batch_size = batch_size;
    self->listener = listener;
    if ((self->windows = window_stream_new(rate, batch_size, on_window, self, error)) &&
        voxlime_analyser_configure(self, model, settings, error))
        return self;
    voxlime_analyser_free(self);
    return nullptr;
}

void voxlime_analyser_free(VoxlimeAnalyser *analyser)
{
    if (!analyser)
        return;
    release_detector(&analyser->detector);
    window_stream_free(analyser->windows);
    free(analyser);
}

static bool replace_detector(VoxlimeAnalyser *self, const VoxlimeModel *model, const VoxlimeSettings *settings,
                             VoxlimeError *error)
{
    Detector detector = {
        .model = model,
        .session = session_new_stream(model, settings, self->batch_size, (VoxlimeCancel){self, should_skip}, error),
        .voice_index = voxlime_model_find_output(model, "voice"),
        .voice_early_index = voxlime_model_find_output(model, "voice_early"),
        .speech_index = voxlime_model_find_output(model, "speech")};
    const bool is_ready = detector.session && ALLOCATE(detector.outputs, model->descriptor.output_count, error) &&
                          (!settings->explain_every || session_prepare_masks(detector.session, error));
    release_detector(is_ready ? &self->detector : &detector);
    if (is_ready)
        self->detector = detector;
    return is_ready;
}

bool voxlime_analyser_configure(VoxlimeAnalyser *analyser, const VoxlimeModel *model, const VoxlimeSettings *settings,
                                VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(analyser, error) || !VOXLIME_REQUIRE(model, error) || !voxlime_settings_check(settings, error))
        return false;
    VoxlimeSettings adjusted = analyser->settings;
    adjusted.threshold = settings->threshold;
    adjusted.explain_every = settings->explain_every;
    const bool keeps_session = model == analyser->detector.model && voxlime_settings_equal(&adjusted, settings);
    const bool is_ready = keeps_session
                              ? !settings->explain_every || session_prepare_masks(analyser->detector.session, error)
                              : replace_detector(analyser, model, settings, error);
    if (is_ready)
        analyser->settings = *settings;
    return is_ready;
}

static void start_pass(VoxlimeAnalyser *self, Pass pass)
{
    self->pass = pass;
    self->pass.header_threshold = self->settings.threshold;
    self->pass.next_preview = pass.first;
    // Earlier windows supply the first decisions' early predictions, and the last of them counts in the smoother.
    self->pass.next_window = find_next_decision(self, pass.position) - MAX_OUTPUT_LEAD;
    session_reset(self->detector.session);
    window_stream_begin(self->windows, pass.position, self->pass.next_window);
}

void voxlime_analyser_begin(VoxlimeAnalyser *analyser, int64_t position)
{
    if (!analyser || !analyser->listener.record) // voxlime_analyser_feed reports either.
        return;
    start_pass(analyser, (Pass){.is_active = true,
                                .position = position,
                                .first = find_next_decision(analyser, position),
                                .end = INT64_MAX});
    VoxlimeRecord header = {.header.rate = analyser->rate};
    init_record(analyser, &header, VOXLIME_RECORD_HEADER, (double)position / analyser->rate);
    emit_record(analyser, &header);
}

static bool check_pass_is_active(const VoxlimeAnalyser *analyser, VoxlimeError *error)
{
    return VOXLIME_REQUIRE(analyser, error) && VOXLIME_REQUIRE(analyser->listener.record, error) &&
           (analyser->pass.is_active ||
            voxlime_fail_with(error, VOXLIME_INVALID_ARGUMENT, "no pass is active: call voxlime_analyser_begin first"));
}

/// Moves the pass's failure, if it has one, to `error`.
static bool report_failure(Pass *pass, VoxlimeError *error)
{
    const bool succeeded = pass->failure.status == VOXLIME_OK;
    if (!succeeded && error)
        *error = pass->failure;
    pass->failure.status = VOXLIME_OK;
    return succeeded;
}

bool voxlime_analyser_feed(VoxlimeAnalyser *analyser, const float *mono, size_t count, VoxlimeError *error)
{
    if (!check_pass_is_active(analyser, error) || (count > 0 && !VOXLIME_REQUIRE(mono, error)))
        return false;
    analyser->pass.position += (int64_t)count;
    window_stream_feed(analyser->windows, mono, count);
    return report_failure(&analyser->pass, error);
}

static void pad_to_end(VoxlimeAnalyser *self)
{
    while (self->pass.next_window < self->pass.end + SMOOTHER_DELAY)
        window_stream_feed(self->windows, nullptr, VOXLIME_FRAME);
    self->pass.is_active = false;
}

bool voxlime_analyser_finish(VoxlimeAnalyser *analyser, VoxlimeError *error)
{
    if (!check_pass_is_active(analyser, error))
        return false;
    Pass *pass = &analyser->pass;
    pass->end = find_next_decision(analyser, pass->position);
    pad_to_end(analyser);
    VoxlimeRecord end = {.end.skipped = pass->skipped_count};
    init_record(analyser, &end, VOXLIME_RECORD_END, (double)pass->position / analyser->rate);
    emit_record(analyser, &end);
    return report_failure(pass, error);
}

uint64_t voxlime_analyser_skipped(const VoxlimeAnalyser *analyser)
{
    return analyser->pass.skipped_count;
}

bool voxlime_analyser_moment(VoxlimeAnalyser *analyser, const float *mono, size_t count, int64_t position,
                             int64_t decision, VoxlimeMoment *moment, VoxlimeError *error)
{
    return voxlime_analyser_moment_with_evidence(analyser, mono, count, position, decision, moment, (VoxlimeEvidence){},
                                                 error);
}

bool voxlime_analyser_moment_with_evidence(VoxlimeAnalyser *analyser, const float *mono, size_t count, int64_t position,
                                           int64_t decision, VoxlimeMoment *moment, VoxlimeEvidence evidence,
                                           VoxlimeError *error)
{
    if (!VOXLIME_REQUIRE(analyser, error) || !VOXLIME_REQUIRE(moment, error) ||
        (count > 0 && !VOXLIME_REQUIRE(mono, error)))
        return false;
    const double time = get_decision_time(decision);
    const int64_t from = llround((time - VOXLIME_SECONDS_BEFORE) * analyser->rate);
    const int64_t to = llround((time + VOXLIME_SECONDS_AFTER) * analyser->rate);
    const int64_t first = MAX(from, position);
    const int64_t end = MIN(to, position + (int64_t)count);
    start_pass(
        analyser,
        (Pass){.position = from, .first = decision, .end = decision + 1, .moment = moment, .evidence = evidence});
    if (first < end) {
        window_stream_feed(analyser->windows, nullptr, first - from);
        window_stream_feed(analyser->windows, mono + (first - position), end - first);
    }
    pad_to_end(analyser);
    analyser->pass.moment = nullptr;
    return report_failure(&analyser->pass, error);
}
