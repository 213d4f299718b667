// SPDX-License-Identifier: GPL-3.0-or-later
// Models, and sessions that evaluate them on arrays of features.
#include "python/extension/module.h"

DEFINE_HANDLE_TYPE(model_type, voxlime_model_free);
DEFINE_HANDLE_TYPE(session_type, voxlime_session_free);

enum { WINDOW_CELLS = VOXLIME_WINDOW_FRAMES * VOXLIME_BANDS, DETECTOR_BATCH_SIZE = 32 };

static PyObject *load_builtin_model(PyObject *, PyObject *arguments)
{
    unsigned detector = 0;
    VoxlimeError error;
    return PyArg_ParseTuple(arguments, "I", &detector)
               ? wrap_handle(&model_type, WITHOUT_GIL(voxlime_model_builtin(detector, &error)), nullptr, &error)
               : nullptr;
}

static PyObject *parse_model(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER file = {};
    VoxlimeError error;
    return PyArg_ParseTuple(arguments, "y*", &file)
               ? wrap_handle(&model_type, WITHOUT_GIL(voxlime_model_parse(file.buf, file.len, &error)), nullptr, &error)
               : nullptr;
}

/// Runs on any thread. The callable keeps its own exception, and returns None after one.
static bool call_detector(void *user, const float *inputs, size_t batch_size, float *outputs)
{
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result =
        PyObject_CallFunction(user, "N", copy_to_bytearray(inputs, batch_size * WINDOW_CELLS * sizeof(float)));
    const bool has_scores = result && PyBytes_Size(result) == (Py_ssize_t)(batch_size * sizeof(float));
    if (has_scores)
        memcpy(outputs, PyBytes_AsString(result), batch_size * sizeof(float));
    Py_XDECREF(result);
    PyErr_Clear();
    PyGILState_Release(state);
    return has_scores;
}

static PyObject *wrap_detector(PyObject *, PyObject *arguments)
{
    PyObject *predict = nullptr;
    if (!PyArg_ParseTuple(arguments, "O", &predict))
        return nullptr;
    const VoxlimeCallback callback = {.user = predict,
                                      .predict = call_detector,
                                      .frame_count = VOXLIME_WINDOW_FRAMES,
                                      .band_count = VOXLIME_BANDS,
                                      .output_count = 1,
                                      .max_batch_size = DETECTOR_BATCH_SIZE,
                                      .is_detector = true};
    VoxlimeError error;
    return wrap_handle(&model_type, voxlime_model_from_callback(&callback, &error), predict, &error);
}

static PyObject *describe_model(PyObject *, PyObject *arguments)
{
    Handle model = {.type = &model_type};
    if (!PyArg_ParseTuple(arguments, "O&", convert_handle, &model))
        return nullptr;
    const VoxlimeModelDescriptor *descriptor = voxlime_model_get_descriptor(model.pointer);
    PyObject *names = PyList_New(0);
    for (size_t i = 0; names && i < descriptor->output_count; ++i)
        names = append_item(names, PyUnicode_FromString(descriptor->outputs[i].name));
    return Py_BuildValue("s(II)N", voxlime_model_identity(model.pointer)->name, descriptor->frame_count,
                         descriptor->band_count, names);
}

static bool is_monitor_cancelled(void *user)
{
    return ((const Monitor *)user)->is_cancelled;
}

static PyObject *create_session(PyObject *, PyObject *arguments)
{
    Handle model = {.type = &model_type};
    Handle monitor = {.type = &monitor_type};
    VoxlimeSettings settings;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", convert_handle, &model, convert_settings, &settings, convert_handle,
                          &monitor))
        return nullptr;
    VoxlimeError error;
    const VoxlimeCancel cancel = {monitor.pointer, is_monitor_cancelled};
    return wrap_handle(&session_type, WITHOUT_GIL(voxlime_session_new(model.pointer, &settings, cancel, &error)),
                       arguments, &error);
}

static bool predict_inputs(VoxlimeSession *session, const VoxlimeModelDescriptor *descriptor, const float *inputs,
                           size_t count, float *outputs, VoxlimeError *error)
{
    for (size_t i = 0; i < count; ++i)
        if (!voxlime_session_set_input(session, inputs + i * descriptor->frame_count * descriptor->band_count, error) ||
            !voxlime_session_predict(session, outputs + i * descriptor->output_count, error))
            return false;
    return true;
}

/// The last of the inputs stays the session's current one, so the caller must keep the buffer alive.
static PyObject *predict(PyObject *, PyObject *arguments)
{
    Handle model = {.type = &model_type};
    Handle session = {.type = &session_type};
    SCOPED_BUFFER inputs = {};
    if (!PyArg_ParseTuple(arguments, "O&O&y*", convert_handle, &model, convert_handle, &session, &inputs))
        return nullptr;
    const VoxlimeModelDescriptor *descriptor = voxlime_model_get_descriptor(model.pointer);
    const size_t count = count_floats(&inputs) / descriptor->frame_count / descriptor->band_count;
    float *outputs = nullptr;
    PyObject *result = allocate_floats(count * descriptor->output_count, &outputs);
    VoxlimeError error = {};
    return return_or_raise(
        result && WITHOUT_GIL(predict_inputs(session.pointer, descriptor, inputs.buf, count, outputs, &error)), result,
        &error);
}

static PyObject *explain_output(PyObject *, PyObject *arguments)
{
    Handle session = {.type = &session_type};
    unsigned output_index = 0;
    int with_curves = false;
    if (!PyArg_ParseTuple(arguments, "O&Ip", convert_handle, &session, &output_index, &with_curves))
        return nullptr;
    VoxlimeExplanation explanation;
    VoxlimeFaithfulness faithfulness;
    float standard_errors[VOXLIME_MAX_COMPONENTS];
    const VoxlimeEvidence evidence = {standard_errors, with_curves ? &faithfulness : nullptr};
    VoxlimeError error;
    if (!WITHOUT_GIL(
            voxlime_session_explain_with_evidence(session.pointer, output_index, &explanation, evidence, &error)))
        return raise_error(&error);
    return with_curves ? build_faithfulness(&faithfulness) : build_explanation(&explanation, standard_errors);
}

static PyObject *get_session_edges(PyObject *, PyObject *arguments)
{
    Handle session = {.type = &session_type};
    if (!PyArg_ParseTuple(arguments, "O&", convert_handle, &session))
        return nullptr;
    const VoxlimeGrid *grid = voxlime_session_get_grid(session.pointer);
    return Py_BuildValue("NN", build_edges(&grid->time), build_edges(&grid->band));
}

static PyObject *compute_saliency(PyObject *, PyObject *arguments)
{
    Handle model = {.type = &model_type};
    SCOPED_BUFFER log_mel = {};
    int is_gradient = false;
    const char *line = nullptr;
    if (!PyArg_ParseTuple(arguments, "O&y*ps", convert_handle, &model, &log_mel, &is_gradient, &line) ||
        !check_float_count(&log_mel, WINDOW_CELLS))
        return nullptr;
    VoxlimeMoment moment = {};
    float saliency[WINDOW_CELLS];
    const VoxlimeSaliencyRule rule = is_gradient ? VOXLIME_SALIENCY_GRADIENT : VOXLIME_SALIENCY_DECONVNET;
    VoxlimeError error;
    if (!voxlime_record_parse(line, strlen(line), &moment.record, &error) ||
        !WITHOUT_GIL(voxlime_saliency(model.pointer, log_mel.buf, rule, saliency, &error)))
        return raise_error(&error);
    return Py_BuildValue("Nf", copy_to_bytearray(saliency, sizeof saliency), voxlime_agreement(&moment, saliency));
}

PyMethodDef model_methods[] = {METHOD(load_builtin_model), METHOD(parse_model),
                               METHOD(wrap_detector),      METHOD(describe_model),
                               METHOD(create_session),     METHOD(predict),
                               METHOD(explain_output),     METHOD(get_session_edges),
                               METHOD(compute_saliency),   {}};
