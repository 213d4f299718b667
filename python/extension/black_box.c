// SPDX-License-Identifier: GPL-3.0-or-later
// Masks, masked inputs and fits, for models that Python evaluates.
#include "python/extension/module.h"

DEFINE_HANDLE_TYPE(components_type, voxlime_components_free);
DEFINE_HANDLE_TYPE(explainer_type, voxlime_explainer_free);

static PyObject *build_indices(const uint16_t *indices, size_t count)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; ++i)
        list = append_item(list, PyLong_FromLong(indices[i]));
    return list;
}

PyObject *build_edges(const VoxlimeAxis *axis)
{
    return build_indices(axis->edges, axis->blocks + 1);
}

PyObject *build_explanation(const VoxlimeExplanation *explanation, const float *standard_errors)
{
    const size_t size = explanation->components * sizeof(float);
    return Py_BuildValue("{sN sN sf sf sN sN}", "weights", copy_to_bytearray(explanation->weights, size),
                         "standard_errors", copy_to_bytearray(standard_errors, size), "intercept",
                         explanation->intercept, "r2", explanation->r2, "mask",
                         build_indices(explanation->supporting.components, explanation->supporting.count), "opposing",
                         build_indices(explanation->opposing.components, explanation->opposing.count));
}

PyObject *build_faithfulness(const VoxlimeFaithfulness *faithfulness)
{
    const size_t size = faithfulness->point_count * sizeof(float);
    PyObject *curves = PyList_New(0);
    for (VoxlimeCurve curve = 0; curves && curve < VOXLIME_CURVE_COUNT; ++curve)
        curves = append_item(curves, Py_BuildValue("sNf", voxlime_curve_names[curve],
                                                   copy_to_bytearray(faithfulness->scores[curve], size),
                                                   faithfulness->areas[curve]));
    return Py_BuildValue("{sN sN}", "fractions", copy_to_bytearray(faithfulness->fractions, size), "curves", curves);
}

static PyObject *fill_features(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER features = {};
    unsigned frame_count = 0;
    unsigned band_count = 0;
    VoxlimeSettings settings;
    if (!PyArg_ParseTuple(arguments, "y*(II)O&", &features, &frame_count, &band_count, convert_settings, &settings) ||
        !check_float_count(&features, (size_t)frame_count * band_count))
        return nullptr;
    float *replacement = nullptr;
    PyObject *result = allocate_floats(count_floats(&features), &replacement);
    VoxlimeError error = {};
    return return_or_raise(
        result && voxlime_fill_features(settings.fill, features.buf, frame_count, band_count, replacement, &error),
        result, &error);
}

static PyObject *divide_by_grid(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER features = {};
    SCOPED_BUFFER replacement = {};
    unsigned frame_count = 0;
    unsigned band_count = 0;
    VoxlimeSettings settings;
    if (!PyArg_ParseTuple(arguments, "y*y*(II)O&", &features, &replacement, &frame_count, &band_count, convert_settings,
                          &settings) ||
        !check_float_count(&features, (size_t)frame_count * band_count) ||
        !check_float_count(&replacement, count_floats(&features)))
        return nullptr;
    VoxlimeError error;
    VoxlimeComponents *components = WITHOUT_GIL(
        voxlime_components_from_grid(features.buf, replacement.buf, frame_count, band_count, &settings.grid, &error));
    PyObject *handle = wrap_handle(&components_type, components, nullptr, &error);
    return handle ? Py_BuildValue("NNN", handle, build_edges(&settings.grid.time), build_edges(&settings.grid.band))
                  : nullptr;
}

static PyObject *divide_by_segments(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER features = {};
    SCOPED_BUFFER replacement = {};
    SCOPED_BUFFER segments = {};
    if (!PyArg_ParseTuple(arguments, "y*y*y*", &features, &replacement, &segments))
        return nullptr;
    const size_t cell_count = (size_t)segments.len / sizeof(uint16_t);
    if (!check_float_count(&features, cell_count) || !check_float_count(&replacement, cell_count))
        return nullptr;
    VoxlimeError error;
    VoxlimeComponents *components =
        WITHOUT_GIL(voxlime_components_from_segments(features.buf, replacement.buf, segments.buf, cell_count, &error));
    return wrap_handle(&components_type, components, nullptr, &error);
}

static PyObject *divide_by_stems(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER mixture = {};
    SCOPED_BUFFER stems = {};
    unsigned stem_count = 0;
    unsigned time_blocks = 0;
    if (!PyArg_ParseTuple(arguments, "y*y*II", &mixture, &stems, &stem_count, &time_blocks) ||
        !check_float_count(&stems, stem_count * count_floats(&mixture)))
        return nullptr;
    VoxlimeError error;
    VoxlimeComponents *components = WITHOUT_GIL(
        voxlime_components_from_stems(mixture.buf, stems.buf, stem_count, count_floats(&mixture), time_blocks, &error));
    return wrap_handle(&components_type, components, nullptr, &error);
}

static PyObject *divide_by_spectrum(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER samples = {};
    SCOPED_BUFFER seconds = {};
    SCOPED_BUFFER hertz = {};
    unsigned rate = 0;
    VoxlimeSettings settings;
    if (!PyArg_ParseTuple(arguments, "y*Iy*y*O&", &samples, &rate, &seconds, &hertz, convert_settings, &settings))
        return nullptr;
    const VoxlimeSpectrumGrid grid = {seconds.len / sizeof(double) - 1, hertz.len / sizeof(double) - 1, seconds.buf,
                                      hertz.buf};
    VoxlimeError error;
    VoxlimeComponents *components = WITHOUT_GIL(
        voxlime_components_from_waveform(samples.buf, count_floats(&samples), rate, &grid, settings.fill, &error));
    return wrap_handle(&components_type, components, nullptr, &error);
}

static PyObject *compute_mel_edges(PyObject *, PyObject *arguments)
{
    double max_hertz = 0;
    unsigned short block_count = 0;
    if (!PyArg_ParseTuple(arguments, "dH", &max_hertz, &block_count))
        return nullptr;
    PyObject *result = copy_to_bytearray(nullptr, (block_count + 1) * sizeof(double));
    if (result)
        voxlime_compute_mel_edges(max_hertz, block_count, (double *)PyByteArray_AsString(result));
    return result;
}

static PyObject *render_inputs(PyObject *, PyObject *arguments)
{
    Handle components = {.type = &components_type};
    SCOPED_BUFFER masks = {};
    if (!PyArg_ParseTuple(arguments, "O&y*", convert_handle, &components, &masks))
        return nullptr;
    const size_t mask_count = (size_t)masks.len / voxlime_components_get_count(components.pointer);
    float *inputs = nullptr;
    PyObject *result = allocate_floats(mask_count * voxlime_components_get_input_size(components.pointer), &inputs);
    return result ? WITHOUT_GIL((voxlime_components_render(components.pointer, masks.buf, mask_count, inputs), result))
                  : nullptr;
}

static PyObject *create_explainer(PyObject *, PyObject *arguments)
{
    VoxlimeSettings settings;
    unsigned component_count = 0;
    if (!PyArg_ParseTuple(arguments, "O&I", convert_settings, &settings, &component_count))
        return nullptr;
    VoxlimeError error;
    VoxlimeExplainer *explainer = WITHOUT_GIL(voxlime_explainer_new(&settings, component_count, &error));
    PyObject *handle = wrap_handle(&explainer_type, explainer, nullptr, &error);
    if (!handle)
        return nullptr;
    size_t mask_count = 0;
    const uint8_t *masks = voxlime_explainer_masks(explainer, &mask_count);
    return Py_BuildValue("NN", handle, copy_to_bytearray(masks, mask_count * component_count));
}

static PyObject *fit_scores(PyObject *, PyObject *arguments)
{
    Handle explainer = {.type = &explainer_type};
    SCOPED_BUFFER scores = {};
    if (!PyArg_ParseTuple(arguments, "O&y*", convert_handle, &explainer, &scores))
        return nullptr;
    size_t mask_count = 0;
    voxlime_explainer_masks(explainer.pointer, &mask_count);
    VoxlimeExplanation explanation;
    float standard_errors[VOXLIME_MAX_COMPONENTS];
    VoxlimeError error = {};
    const bool is_fitted = check_float_count(&scores, mask_count) &&
                           WITHOUT_GIL(voxlime_explainer_fit(explainer.pointer, scores.buf, &explanation, &error) &&
                                       voxlime_explainer_estimate_errors(explainer.pointer, standard_errors, &error));
    return is_fitted ? build_explanation(&explanation, standard_errors) : raise_error(&error);
}

typedef struct {
    PyObject *callable;
    size_t component_count;
} PythonScorer;

/// Runs with the GIL, and leaves the callable's exception set.
static bool call_scorer(void *user, const uint8_t *masks, size_t mask_count, float *scores)
{
    const PythonScorer *scorer = user;
    PyObject *result =
        PyObject_CallFunction(scorer->callable, "N", copy_to_bytearray(masks, mask_count * scorer->component_count));
    SCOPED_BUFFER buffer = {};
    const bool has_scores =
        result && PyObject_GetBuffer(result, &buffer, PyBUF_SIMPLE) == 0 && check_float_count(&buffer, mask_count);
    if (has_scores)
        memcpy(scores, buffer.buf, mask_count * sizeof(float));
    Py_XDECREF(result);
    return has_scores;
}

static PyObject *measure_faithfulness(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER weights = {};
    VoxlimeSettings settings;
    PythonScorer scorer = {};
    if (!PyArg_ParseTuple(arguments, "y*O&O", &weights, convert_settings, &settings, &scorer.callable))
        return nullptr;
    scorer.component_count = count_floats(&weights);
    VoxlimeFaithfulness faithfulness;
    VoxlimeError error;
    return voxlime_measure_faithfulness(weights.buf, scorer.component_count, settings.seed, call_scorer, &scorer,
                                        &faithfulness, &error)
               ? build_faithfulness(&faithfulness)
               : raise_error(&error);
}

PyMethodDef black_box_methods[] = {METHOD(fill_features),
                                   METHOD(divide_by_grid),
                                   METHOD(divide_by_segments),
                                   METHOD(divide_by_stems),
                                   METHOD(divide_by_spectrum),
                                   METHOD(compute_mel_edges),
                                   METHOD(render_inputs),
                                   METHOD(create_explainer),
                                   METHOD(fit_scores),
                                   METHOD(measure_faithfulness),
                                   {}};
