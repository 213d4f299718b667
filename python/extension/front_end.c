// SPDX-License-Identifier: GPL-3.0-or-later
// Downmixing, resampling, spectra and label files.
#include "python/extension/module.h"

static PyObject *downmix(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER interleaved = {};
    unsigned channel_count = 0;
    unsigned rate = 0;
    long long position = 0;
    if (!PyArg_ParseTuple(arguments, "y*IIL", &interleaved, &channel_count, &rate, &position))
        return nullptr;
    if (channel_count < 1 || channel_count > VOXLIME_MAX_CHANNELS)
        return PyErr_Format(PyExc_ValueError, "audio must have 1 to %d channels, got %u", VOXLIME_MAX_CHANNELS,
                            channel_count);
    const size_t frame_count = count_floats(&interleaved) / channel_count;
    float *mono = nullptr;
    PyObject *result = allocate_floats(frame_count, &mono);
    if (!result)
        return nullptr;
    const float *channels[VOXLIME_MAX_CHANNELS] = {};
    for (size_t channel = 0; channel < channel_count; ++channel)
        channels[channel] = (const float *)interleaved.buf + channel;
    VoxlimeDownmixer downmixer;
    voxlime_downmixer_begin(&downmixer, rate, position);
    return WITHOUT_GIL(
        (voxlime_downmixer_process(&downmixer, channels, channel_count, channel_count, frame_count, mono), result));
}

static PyObject *resample(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER samples = {};
    unsigned from_rate = 0;
    unsigned to_rate = 0;
    if (!PyArg_ParseTuple(arguments, "y*II", &samples, &from_rate, &to_rate))
        return nullptr;
    const size_t count = count_floats(&samples);
    float *output = nullptr;
    PyObject *result = allocate_floats(from_rate ? (count * to_rate + from_rate - 1) / from_rate : 0, &output);
    VoxlimeError error = {};
    return return_or_raise(result &&
                               WITHOUT_GIL(voxlime_resample(samples.buf, count, from_rate, to_rate, output, &error)),
                           result, &error);
}

static PyObject *compute_frames(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER samples = {};
    int is_mel = false;
    if (!PyArg_ParseTuple(arguments, "y*p", &samples, &is_mel))
        return nullptr;
    const size_t count = count_floats(&samples);
    float *frames = nullptr;
    PyObject *result =
        allocate_floats((count + VOXLIME_HOP - 1) / VOXLIME_HOP * (is_mel ? VOXLIME_BANDS : VOXLIME_BINS), &frames);
    VoxlimeError error = {};
    return return_or_raise(
        result && WITHOUT_GIL((is_mel ? voxlime_log_mel : voxlime_spectrogram)(samples.buf, count, frames, &error)),
        result, &error);
}

static PyObject *compute_mel_filters(PyObject *, PyObject *arguments)
{
    double pitch = 0;
    float *weights = nullptr;
    PyObject *result =
        PyArg_ParseTuple(arguments, "d", &pitch) ? allocate_floats(VOXLIME_BANDS * VOXLIME_BINS, &weights) : nullptr;
    if (result)
        voxlime_mel_filters(pitch, weights);
    return result;
}

static PyObject *get_band_edge(PyObject *, PyObject *arguments)
{
    double edge = 0;
    return PyArg_ParseTuple(arguments, "d", &edge) ? PyFloat_FromDouble(voxlime_band_edge_hz(edge)) : nullptr;
}

static PyObject *compute_mfcc(PyObject *, PyObject *arguments)
{
    SCOPED_BUFFER windows = {};
    if (!PyArg_ParseTuple(arguments, "y*", &windows))
        return nullptr;
    const size_t count = count_floats(&windows) / VOXLIME_RATE;
    float *features = nullptr;
    float *levels = nullptr;
    PyObject *result = Py_BuildValue("NN", allocate_floats(count * VOXLIME_MFCC_FEATURES, &features),
                                     allocate_floats(count * VOXLIME_MFCC_FRAMES * VOXLIME_MFCC_BANDS, &levels));
    VoxlimeError error = {};
    return return_or_raise(result && WITHOUT_GIL(voxlime_mfcc_features(windows.buf, count, features, levels, &error)),
                           result, &error);
}

static PyObject *load_labels(PyObject *, PyObject *arguments)
{
    const char *path = nullptr;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return nullptr;
    VoxlimeLabels labels;
    VoxlimeError error;
    if (!voxlime_labels_load(path, &labels, &error))
        return raise_error(&error);
    static_assert(sizeof *labels.voice == 2 * sizeof(double));
    PyObject *spans = copy_to_bytearray(labels.voice, labels.count * sizeof *labels.voice);
    voxlime_labels_release(&labels);
    return spans;
}

PyMethodDef front_end_methods[] = {
    METHOD(downmix),       METHOD(resample),     METHOD(compute_frames), METHOD(compute_mel_filters),
    METHOD(get_band_edge), METHOD(compute_mfcc), METHOD(load_labels),    {}};
