// SPDX-License-Identifier: GPL-3.0-or-later
// The feature extractor and the tagger. A VoxlimeFeatures crosses as opaque bytes, without its chords.
#include "python/extension/module.h"

#include <sys/param.h>

DEFINE_HANDLE_TYPE(tagger_type, voxlime_tagger_free);

typedef struct {
    const float *samples;
    size_t count;
    Monitor *monitor;
} MemoryReader;

static size_t read_samples(void *user, float *mono, size_t count)
{
    const MemoryReader *reader = user;
    const size_t position = reader->monitor->completed_count;
    count = reader->monitor->is_cancelled ? 0 : MIN(count, reader->count - position);
    memcpy(mono, reader->samples + position, count * sizeof(float));
    reader->monitor->completed_count += count;
    return count;
}

static PyObject *build_features(const VoxlimeFeatures *features)
{
    PyObject *chords = PyList_New(0);
    for (const VoxlimeChord *chord = features->chords; chords && chord < features->chords + features->chord_count;
         ++chord)
        chords = append_item(
            chords, Py_BuildValue("ddiO", chord->start, chord->end, chord->root, chord->minor ? Py_True : Py_False));
    return Py_BuildValue("{sN sN sf sf ss sf sy#}", "values",
                         copy_to_bytearray(features->values, sizeof features->values), "chords", chords, "bpm",
                         features->tempo.bpm, "bpm_confidence", features->tempo.confidence, "key",
                         voxlime_key_get_name(features->key), "key_confidence", features->key.confidence, "struct",
                         (const char *)features, (Py_ssize_t)sizeof *features);
}

static PyObject *get_feature_bit(PyObject *, PyObject *arguments)
{
    int index = 0;
    if (!PyArg_ParseTuple(arguments, "i", &index))
        return nullptr;
    return PyLong_FromUnsignedLongLong(index < 0 ? VOXLIME_CHORDS : VOXLIME_FEATURE_BIT(index));
}

static PyObject *extract_features(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER mono = {};
    unsigned rate = 0;
    unsigned long long requested_features = 0;
    unsigned thread_count = 0;
    Handle monitor = {.type = &monitor_type};
    if (!PyArg_ParseTuple(arguments, "y*IKIO&", &mono, &rate, &requested_features, &thread_count, convert_handle,
                          &monitor))
        return nullptr;
    MemoryReader reader = {mono.buf, count_floats(&mono), monitor.pointer};
    reader.monitor->completed_count = 0;
    VoxlimeFeatures features = {};
    VoxlimeError error = {.status = VOXLIME_CANCELLED};
    VoxlimeExtractor *extractor = WITHOUT_GIL(voxlime_extractor_new(rate, requested_features, &error));
    const bool is_extracted =
        extractor &&
        WITHOUT_GIL(voxlime_extractor_read(extractor, read_samples, &reader, thread_count, &error) &&
                    !reader.monitor->is_cancelled && voxlime_extractor_finish(extractor, &features, &error));
    PyObject *result = is_extracted ? build_features(&features) : raise_error(&error);
    voxlime_extractor_free(extractor);
    return result;
}

static PyObject *load_tagger(PyObject *, PyObject *arguments)
{
    const char *path = nullptr;
    if (!PyArg_ParseTuple(arguments, "|y", &path))
        return nullptr;
    VoxlimeError error;
    VoxlimeTagger *tagger = WITHOUT_GIL(path ? voxlime_tagger_load(path, &error) : voxlime_tagger_builtin(&error));
    PyObject *handle = wrap_handle(&tagger_type, tagger, nullptr, &error);
    return handle ? Py_BuildValue("NK", handle,
                                  (unsigned long long)(voxlime_tagger_needs(tagger) | VOXLIME_FEATURE(VOXLIME_LENGTH)))
                  : nullptr;
}

/// Accepts the "struct" of extract_features(), or its values alone.
static int convert_features(PyObject *object, void *result)
{
    VoxlimeFeatures *features = result;
    const Py_ssize_t size = PyBytes_Size(object);
    if (size != sizeof *features && size != sizeof features->values) {
        PyErr_Format(PyExc_ValueError, "features must have %d values", VOXLIME_TOTAL_FEATURE_COUNT);
        return false;
    }
    *features = (VoxlimeFeatures){};
    memcpy(size == sizeof *features ? (void *)features : features->values, PyBytes_AsString(object), size);
    features->chords = nullptr;
    features->chord_count = 0;
    return true;
}

static char *format_tags(const VoxlimeTagger *tagger, const VoxlimeFeatures *features, unsigned explained_count,
                         VoxlimeError *error)
{
    VoxlimeTags tags;
    if (!voxlime_tag_features(tagger, features, &tags, error))
        return nullptr;
    tags.end = features->values[VOXLIME_LENGTH];
    return voxlime_tags_to_json(&tags, nullptr, explained_count, error);
}

static PyObject *tag_features(PyObject *, PyObject *arguments)
{
    Handle tagger = {.type = &tagger_type};
    VoxlimeFeatures features;
    int with_reasons = false;
    if (!PyArg_ParseTuple(arguments, "O&O&p", convert_handle, &tagger, convert_features, &features, &with_reasons))
        return nullptr;
    VoxlimeError error;
    return take_text(WITHOUT_GIL(format_tags(tagger.pointer, &features, with_reasons ? VOXLIME_MAX_TAGS : 0, &error)),
                     &error);
}

static PyObject *compute_shap(PyObject *, PyObject *arguments)
{
    Handle tagger = {.type = &tagger_type};
    VoxlimeFeatures features;
    unsigned tag_index = 0;
    if (!PyArg_ParseTuple(arguments, "O&O&I", convert_handle, &tagger, convert_features, &features, &tag_index))
        return nullptr;
    float shap[VOXLIME_TOTAL_FEATURE_COUNT];
    VoxlimeError error;
    return WITHOUT_GIL(voxlime_tag_features_shap(tagger.pointer, &features, tag_index, shap, &error))
               ? copy_to_bytearray(shap, sizeof shap)
               : raise_error(&error);
}

PyMethodDef tagging_methods[] = {METHOD(get_feature_bit), METHOD(extract_features), METHOD(load_tagger),
                                 METHOD(tag_features),    METHOD(compute_shap),     {}};
