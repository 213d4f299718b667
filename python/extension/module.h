// SPDX-License-Identifier: GPL-3.0-or-later
// voxlime._core: the C library for Python 3.11 and later, on the stable ABI. Objects cross as capsules, and arrays as
// contiguous buffers. voxlime/_core.pyi has the signatures.
#pragma once

#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <voxlime.h>

/// Declares a buffer that is released at the end of its scope.
#define SCOPED_BUFFER [[gnu::cleanup(PyBuffer_Release)]] Py_buffer

/// Evaluates an expression with the GIL released.
#define WITHOUT_GIL(expression)                            \
    ({                                                     \
        PyThreadState *thread_state = PyEval_SaveThread(); \
        auto unlocked_result = (expression);               \
        PyEval_RestoreThread(thread_state);                \
        unlocked_result;                                   \
    })

#define METHOD(function) {#function, function, METH_VARARGS, nullptr}

extern PyMethodDef analysis_methods[], audit_methods[], black_box_methods[], front_end_methods[], model_methods[],
    tagging_methods[];

/// Raises the exception that corresponds to `error`, unless a callback has raised one. Returns null.
PyObject *raise_error(const VoxlimeError *error);

/// Raises ValueError unless the buffer holds exactly `count` floats.
bool check_float_count(const Py_buffer *buffer, size_t count);
size_t count_floats(const Py_buffer *buffer);
PyObject *copy_to_bytearray(const void *bytes, size_t size);
/// Allocates a bytearray, and points `floats` at its `count` values.
PyObject *allocate_floats(size_t count, float **floats);
/// Returns `result` if `has_succeeded`. Otherwise releases it and raises `error`.
PyObject *return_or_raise(bool has_succeeded, PyObject *result, const VoxlimeError *error);
/// Decodes and frees `text`, or raises `error` if it is null.
PyObject *take_text(char *text, const VoxlimeError *error);
/// Appends `item` and releases it. If either is null, releases both and returns null.
PyObject *append_item(PyObject *list, PyObject *item);
PyObject *build_names(const char *const *names);

/// The C type of a capsule.
typedef struct {
    const char *name;
    void (*free)(void *pointer);
} HandleType;

/// A converter's argument for "O&": set `type`, and read `pointer`.
typedef struct {
    const HandleType *type;
    void *pointer;
    PyObject *capsule; ///< Borrowed.
} Handle;

/// Defines the HandleType `variable` for pointers that `free_function` releases.
#define DEFINE_HANDLE_TYPE(variable, free_function) \
    static void free_##variable(void *pointer)      \
    {                                               \
        free_function(pointer);                     \
    }                                               \
    const HandleType variable = {"voxlime." #variable, free_##variable}

/// Takes ownership of `pointer`, or raises `error` if it is null. The capsule keeps `dependency` alive; it may be null.
PyObject *wrap_handle(const HandleType *type, void *pointer, PyObject *dependency, const VoxlimeError *error);

/// State that the thread of a long call shares with the thread that waits for it.
typedef struct {
    atomic_size_t completed_count;
    atomic_bool is_cancelled;
} Monitor;

extern const HandleType model_type, monitor_type;

// Converters for "O&".

int convert_handle(PyObject *object, void *handle);
/// From the bytes of make_settings() to a VoxlimeSettings.
int convert_settings(PyObject *object, void *settings);

PyObject *build_edges(const VoxlimeAxis *axis);
PyObject *build_faithfulness(const VoxlimeFaithfulness *faithfulness);
/// The fit as a dict.
PyObject *build_explanation(const VoxlimeExplanation *explanation, const float *standard_errors);
