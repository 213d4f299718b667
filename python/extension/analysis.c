// SPDX-License-Identifier: GPL-3.0-or-later
// Passes over audio, logs, and single moments. Explanations cross as the JSON lines that the command writes.
#include "python/extension/module.h"

DEFINE_HANDLE_TYPE(analyser_type, voxlime_analyser_free);

enum { DECISION_STREAM, LINE_STREAM, STREAM_COUNT };

/// Collects the records of a pass without the GIL.
typedef struct {
    FILE *streams[STREAM_COUNT]; ///< A row of doubles for each decision; a line for the header and each explanation.
    char *bytes[STREAM_COUNT];
    size_t sizes[STREAM_COUNT];
    VoxlimeRegions regions;
    Monitor *monitor;
    VoxlimeError error;
} Collector;

static bool open_collector(Collector *self, VoxlimeError *error)
{
    for (int i = 0; i < STREAM_COUNT; ++i)
        if (!(self->streams[i] = open_memstream(&self->bytes[i], &self->sizes[i])))
            return voxlime_fail_memory(error);
    return true;
}

static bool collect_record(void *user, const VoxlimeRecord *record, VoxlimeError *error)
{
    Collector *self = user;
    if (self->monitor->is_cancelled)
        return voxlime_fail_with(error, VOXLIME_CANCELLED, "the analysis was cancelled");
    if (record->type == VOXLIME_RECORD_DECISION) {
        const double row[] = {record->time, record->decision.probability, record->decision.voice,
                              record->decision.speech, record->decision.voice_early};
        if (fwrite(row, sizeof row, 1, self->streams[DECISION_STREAM]) != 1)
            return voxlime_fail_memory(error);
    }
    const bool has_line = record->type == VOXLIME_RECORD_HEADER || record->type == VOXLIME_RECORD_EXPLANATION;
    return voxlime_regions_add(&self->regions, record, error) &&
           (!has_line || voxlime_record_write(record, self->streams[LINE_STREAM], error));
}

static bool collect_analysed_record(void *user, const VoxlimeRecord *record)
{
    return collect_record(user, record, &((Collector *)user)->error);
}

static bool poll_analysis(void *user, size_t sample_count)
{
    Monitor *monitor = ((Collector *)user)->monitor;
    monitor->completed_count += sample_count;
    return !monitor->is_cancelled;
}

static bool collect_logged_record(void *user, const VoxlimeRecord *record, const char *, size_t, VoxlimeError *error)
{
    return collect_record(user, record, error);
}

/// Releases the collector. Returns its contents, or raises `error` unless `has_succeeded`.
static PyObject *close_collector(Collector *self, bool has_succeeded, bool is_complete, VoxlimeError *error)
{
    for (int i = 0; i < STREAM_COUNT; ++i)
        if (self->streams[i] && fclose(self->streams[i]) != 0)
            has_succeeded = voxlime_fail_memory(error);
    PyObject *regions = has_succeeded ? PyList_New(0) : raise_error(self->error.status ? &self->error : error);
    for (size_t i = 0; regions && i < self->regions.count; ++i) {
        const VoxlimeRegion *region = &self->regions.items[i];
        regions = append_item(regions, Py_BuildValue("dds", region->start, region->end,
                                                     voxlime_voice_type_names[voxlime_region_get_type(region)]));
    }
    PyObject *result =
        regions ? Py_BuildValue("Ns#NO", copy_to_bytearray(self->bytes[DECISION_STREAM], self->sizes[DECISION_STREAM]),
                                self->bytes[LINE_STREAM], (Py_ssize_t)self->sizes[LINE_STREAM], regions,
                                is_complete ? Py_True : Py_False)
                : nullptr;
    for (int i = 0; i < STREAM_COUNT; ++i)
        free(self->bytes[i]);
    voxlime_regions_release(&self->regions);
    return result;
}

static PyObject *analyse(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER mono = {};
    unsigned rate = 0;
    unsigned thread_count = 0;
    Handle model = {.type = &model_type};
    Handle monitor = {.type = &monitor_type};
    VoxlimeSettings settings;
    VoxlimeRegionLimits limits = {};
    if (!PyArg_ParseTuple(arguments, "y*IO&O&I(dd)O&", &mono, &rate, convert_handle, &model, convert_settings,
                          &settings, &thread_count, &limits.min_duration, &limits.merge_gap, convert_handle, &monitor))
        return nullptr;
    Collector collector = {.monitor = monitor.pointer};
    const VoxlimeAnalysis analysis = {.model = model.pointer,
                                      .settings = &settings,
                                      .threads = thread_count,
                                      .skip_mel = true,
                                      .user = &collector,
                                      .record = collect_analysed_record,
                                      .poll = poll_analysis};
    VoxlimeError error;
    const bool is_analysed =
        open_collector(&collector, &error) &&
        WITHOUT_GIL(voxlime_analyse_samples(mono.buf, count_floats(&mono), rate, &analysis, &error));
    voxlime_regions_tidy(&collector.regions, limits);
    return close_collector(&collector, is_analysed, true, &error);
}

static PyObject *read_log(PyObject *, PyObject *arguments)
{
    const char *path = nullptr;
    Handle monitor = {.type = &monitor_type};
    if (!PyArg_ParseTuple(arguments, "yO&", &path, convert_handle, &monitor))
        return nullptr;
    FILE *stream = WITHOUT_GIL(fopen(path, "rbe"));
    if (!stream)
        return PyErr_SetFromErrnoWithFilename(PyExc_OSError, path);
    Collector collector = {.monitor = monitor.pointer};
    bool is_complete = false;
    VoxlimeError error;
    const bool is_read = open_collector(&collector, &error) &&
                         WITHOUT_GIL(voxlime_log_read(stream, collect_logged_record, &collector, &is_complete, &error));
    (void)fclose(stream);
    return close_collector(&collector, is_read, is_complete, &error);
}

static PyObject *create_analyser(PyObject *, PyObject *arguments)
{
    Handle model = {.type = &model_type};
    unsigned rate = 0;
    VoxlimeSettings settings;
    if (!PyArg_ParseTuple(arguments, "O&O&I", convert_handle, &model, convert_settings, &settings, &rate))
        return nullptr;
    VoxlimeError error;
    VoxlimeAnalyser *analyser =
        WITHOUT_GIL(voxlime_analyser_new(rate, model.pointer, &settings, (VoxlimeListener){}, &error));
    return wrap_handle(&analyser_type, analyser, model.capsule, &error);
}

static PyObject *explain_moment(PyObject *, PyObject *arguments)
{
    Handle analyser = {.type = &analyser_type};
    SCOPED_BUFFER mono = {};
    long long position = 0;
    long long decision = 0;
    int with_curves = false;
    if (!PyArg_ParseTuple(arguments, "O&y*LLp", convert_handle, &analyser, &mono, &position, &decision, &with_curves))
        return nullptr;
    VoxlimeMoment moment;
    VoxlimeFaithfulness faithfulness;
    float standard_errors[VOXLIME_MAX_COMPONENTS];
    const VoxlimeEvidence evidence = {standard_errors, with_curves ? &faithfulness : nullptr};
    char line[VOXLIME_MAX_RECORD_BYTES];
    VoxlimeError error;
    if (!WITHOUT_GIL(voxlime_analyser_moment_with_evidence(analyser.pointer, mono.buf, count_floats(&mono), position,
                                                           decision, &moment, evidence, &error) &&
                     voxlime_record_format(&moment.record, line, &error)))
        return raise_error(&error);
    return Py_BuildValue("sNNN", line,
                         copy_to_bytearray(standard_errors, moment.record.explanation.fit.components * sizeof(float)),
                         copy_to_bytearray(moment.log_mel, sizeof moment.log_mel),
                         with_curves ? build_faithfulness(&faithfulness) : PyDict_New());
}

static int convert_record(PyObject *object, void *record)
{
    Py_ssize_t length = 0;
    const char *line = PyUnicode_AsUTF8AndSize(object, &length);
    VoxlimeError error = {};
    return (line && voxlime_record_parse(line, length, record, &error)) || raise_error(&error);
}

static PyObject *describe_record(PyObject *, PyObject *arguments)
{
    VoxlimeRecord record;
    if (!PyArg_ParseTuple(arguments, "O&", convert_record, &record))
        return nullptr;
    char sentence[VOXLIME_SENTENCE_BYTES];
    voxlime_record_sentence(&record, 0, sentence);
    return Py_BuildValue("sO", sentence, voxlime_record_find_area(&record, &(VoxlimeArea){}) ? Py_True : Py_False);
}

DEFINE_HANDLE_TYPE(audition_type, voxlime_audition_free);

static PyObject *create_audition(PyObject *, PyObject *arguments)
{
    unsigned rate = 0;
    if (!PyArg_ParseTuple(arguments, "I", &rate))
        return nullptr;
    VoxlimeError error;
    VoxlimeAudition *audition = voxlime_audition_new(rate, 1, VOXLIME_AUDITION_WAIT, &error);
    PyObject *handle = wrap_handle(&audition_type, audition, nullptr, &error);
    if (!handle)
        return nullptr;
    voxlime_audition_begin(audition, 0);
    return Py_BuildValue("NI", handle, voxlime_audition_latency(audition));
}

/// Masks a block of mono samples in place, then adds the explanation if there is one.
static PyObject *process_audition(PyObject *, PyObject *arguments)
{
    Handle audition = {.type = &audition_type};
    unsigned part = 0;
    SCOPED_BUFFER block = {};
    VoxlimeRecord record = {.type = VOXLIME_RECORD_END};
    if (!PyArg_ParseTuple(arguments, "O&Iw*|O&", convert_handle, &audition, &part, &block, convert_record, &record))
        return nullptr;
    float *samples = block.buf;
    voxlime_audition_process(audition.pointer, part, (const float *const *)&samples, &samples, count_floats(&block));
    voxlime_audition_add(audition.pointer, &record);
    return Py_NewRef(Py_None);
}

static PyObject *render_part(PyObject *, PyObject *arguments)
{
    VoxlimeRecord record;
    unsigned part = 0;
    SCOPED_BUFFER interleaved = {};
    unsigned channel_count = 0;
    unsigned rate = 0;
    long long position = 0;
    if (!PyArg_ParseTuple(arguments, "O&Iw*IIL", convert_record, &record, &part, &interleaved, &channel_count, &rate,
                          &position))
        return nullptr;
    const size_t frame_count = channel_count ? count_floats(&interleaved) / channel_count : 0;
    VoxlimeError error;
    return return_or_raise(WITHOUT_GIL(voxlime_audition_render(&record, part, rate, channel_count, position,
                                                               interleaved.buf, frame_count, &error)),
                           Py_NewRef(Py_None), &error);
}

PyMethodDef analysis_methods[] = {METHOD(analyse),         METHOD(read_log),         METHOD(create_analyser),
                                  METHOD(explain_moment),  METHOD(describe_record),  METHOD(render_part),
                                  METHOD(create_audition), METHOD(process_audition), {}};
