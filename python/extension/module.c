// SPDX-License-Identifier: GPL-3.0-or-later
#include "python/extension/module.h"

PyObject *raise_error(const VoxlimeError *error)
{
    if (PyErr_Occurred())
        return nullptr;
    PyObject *type = error->status == VOXLIME_OUT_OF_MEMORY  ? PyExc_MemoryError
                     : error->status == VOXLIME_SYSTEM_ERROR ? PyExc_OSError
                     : error->status == VOXLIME_CANCELLED    ? PyExc_InterruptedError
                                                             : PyExc_ValueError;
    return PyErr_Format(type, "%s", error->message);
}

size_t count_floats(const Py_buffer *buffer)
{
    return (size_t)buffer->len / sizeof(float);
}

bool check_float_count(const Py_buffer *buffer, size_t count)
{
    if (count_floats(buffer) != count)
        PyErr_Format(PyExc_ValueError, "expected %zu values, got %zu", count, count_floats(buffer));
    return count_floats(buffer) == count;
}

PyObject *copy_to_bytearray(const void *bytes, size_t size)
{
    return PyByteArray_FromStringAndSize(bytes, (Py_ssize_t)size);
}

PyObject *allocate_floats(size_t count, float **floats)
{
    PyObject *array = copy_to_bytearray(nullptr, count * sizeof(float));
    *floats = array ? (float *)PyByteArray_AsString(array) : nullptr;
    return array;
}

PyObject *return_or_raise(bool has_succeeded, PyObject *result, const VoxlimeError *error)
{
    if (has_succeeded)
        return result;
    Py_XDECREF(result);
    return raise_error(error);
}

PyObject *take_text(char *text, const VoxlimeError *error)
{
    PyObject *string = text ? PyUnicode_FromString(text) : raise_error(error);
    free(text);
    return string;
}

PyObject *append_item(PyObject *list, PyObject *item)
{
    if (!list || !item || PyList_Append(list, item) != 0)
        Py_CLEAR(list);
    Py_XDECREF(item);
    return list;
}

PyObject *build_names(const char *const *names)
{
    PyObject *list = PyList_New(0);
    for (; list && *names; ++names)
        list = append_item(list, PyUnicode_FromString(*names));
    return list;
}

typedef struct {
    const HandleType *type;
    PyObject *dependency;
    void *pointer;
} OwnedPointer;

static void destroy_capsule(PyObject *capsule)
{
    OwnedPointer *owned = PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule));
    owned->type->free(owned->pointer);
    Py_XDECREF(owned->dependency);
    free(owned);
}

PyObject *wrap_handle(const HandleType *type, void *pointer, PyObject *dependency, const VoxlimeError *error)
{
    if (!pointer)
        return raise_error(error);
    OwnedPointer *owned = malloc(sizeof *owned);
    PyObject *capsule = owned ? PyCapsule_New(owned, type->name, destroy_capsule) : PyErr_NoMemory();
    if (owned && capsule) {
        *owned = (OwnedPointer){type, Py_XNewRef(dependency), pointer};
        return capsule;
    }
    type->free(pointer);
    free(owned);
    return nullptr;
}

int convert_handle(PyObject *object, void *handle)
{
    Handle *result = handle;
    const OwnedPointer *owned = PyCapsule_GetPointer(object, result->type->name);
    *result = (Handle){result->type, owned ? owned->pointer : nullptr, object};
    return owned != nullptr;
}

int convert_settings(PyObject *object, void *settings)
{
    if (PyBytes_Size(object) != sizeof(VoxlimeSettings)) {
        PyErr_SetString(PyExc_TypeError, "settings must come from make_settings()");
        return false;
    }
    memcpy(settings, PyBytes_AsString(object), sizeof(VoxlimeSettings));
    return true;
}

static bool parse_choice(const VoxlimeSettingInfo *info, PyObject *object, double *value)
{
    const char *name = PyUnicode_Check(object) ? PyUnicode_AsUTF8AndSize(object, nullptr) : "";
    *value = name ? voxlime_name_index(info->choice_names, name) : -1;
    PyObject *names = name && *value < 0 ? build_names(info->choice_names) : nullptr;
    if (names)
        PyErr_Format(PyExc_ValueError, "%s must be one of %R, got %R", info->name, names, object);
    Py_XDECREF(names);
    return *value >= 0;
}

static bool parse_number(const VoxlimeSettingInfo *info, PyObject *object, double *value)
{
    const bool is_integer = info->type == VOXLIME_SETTING_TYPE_INTEGER;
    *value = PyFloat_AsDouble(object);
    if (!PyErr_Occurred() && (!is_integer || PyIndex_Check(object)) && *value >= info->minimum &&
        *value <= info->maximum)
        return true;
    PyErr_Clear();
    PyErr_Format(PyExc_ValueError, "%s must be %s from %lld to %lld, got %R", info->name,
                 is_integer ? "an integer" : "a number", (long long)info->minimum, (long long)info->maximum, object);
    return false;
}

static PyObject *make_settings(PyObject *, PyObject *arguments)
{
    PyObject *values = nullptr;
    const char *grid = nullptr;
    unsigned short component_count = 0;
    if (!PyArg_ParseTuple(arguments, "O!zH", &PyDict_Type, &values, &grid, &component_count))
        return nullptr;
    VoxlimeSettings settings = voxlime_default_settings();
    VoxlimeError error;
    if (grid && !voxlime_grid_parse(grid, &settings.grid, &error))
        return raise_error(&error);
    const VoxlimeGrid parsed_grid = settings.grid;
    if (component_count)
        settings.grid = (VoxlimeGrid){.time.blocks = component_count, .band.blocks = 1};
    voxlime_settings_scale(&settings);
    settings.grid = parsed_grid;
    for (VoxlimeSetting setting = 0; setting < VOXLIME_SETTING_COUNT; ++setting) {
        const VoxlimeSettingInfo *info = &voxlime_setting_table[setting];
        PyObject *object = PyDict_GetItemString(values, info->name);
        double value = voxlime_settings_get(&settings, setting);
        if (object && !(info->choice_names ? parse_choice : parse_number)(info, object, &value))
            return nullptr;
        voxlime_settings_set(&settings, setting, value);
    }
    return PyBytes_FromStringAndSize((const char *)&settings, sizeof settings);
}

DEFINE_HANDLE_TYPE(monitor_type, free);

static PyObject *create_monitor(PyObject *, PyObject *)
{
    return wrap_handle(&monitor_type, calloc(1, sizeof(Monitor)), nullptr,
                       &(VoxlimeError){.status = VOXLIME_OUT_OF_MEMORY});
}

static PyObject *poll_monitor(PyObject *, PyObject *arguments)
{
    Handle handle = {.type = &monitor_type};
    int is_cancelled = false;
    if (!PyArg_ParseTuple(arguments, "O&p", convert_handle, &handle, &is_cancelled))
        return nullptr;
    Monitor *monitor = handle.pointer;
    monitor->is_cancelled = is_cancelled;
    return PyLong_FromSize_t(monitor->completed_count);
}

static bool add_object(PyObject *module, const char *name, PyObject *object)
{
    const bool is_added = object && PyModule_AddObjectRef(module, name, object) == 0;
    Py_XDECREF(object);
    return is_added;
}

static bool add_constants(PyObject *module)
{
#define CONSTANT(name)        \
    {                         \
        #name, VOXLIME_##name \
    }
    static const struct {
        const char *name;
        double value;
    } constants[] = {
        CONSTANT(MIN_RATE),
        CONSTANT(MAX_RATE),
        CONSTANT(MAX_CHANNELS),
        CONSTANT(MAX_COMPONENTS),
        CONSTANT(MAX_THREADS),
        CONSTANT(MAX_AUDIT_CASES),
        CONSTANT(RATE),
        CONSTANT(HOP),
        CONSTANT(BINS),
        CONSTANT(BANDS),
        CONSTANT(WINDOW_FRAMES),
        CONSTANT(DECISION_SECONDS),
        CONSTANT(SECONDS_BEFORE),
        CONSTANT(SECONDS_AFTER),
        CONSTANT(MFCC_FRAMES),
        CONSTANT(MFCC_BANDS),
        CONSTANT(MFCC_FEATURES),
        CONSTANT(DOWNMIX_SECONDS_BEFORE),
        CONSTANT(FEATURE_COUNT),
        CONSTANT(DEFAULT_AUDIT_MOMENTS),
        CONSTANT(DEFAULT_AUDIT_CASES),
    };
    for (size_t i = 0; i < sizeof constants / sizeof *constants; ++i) {
        const double value = constants[i].value;
        if (!add_object(module, constants[i].name,
                        (value == floor(value) ? PyLong_FromDouble : PyFloat_FromDouble)(value)))
            return false;
    }
    // The type of a capsule in annotations.
    return add_object(module, "Handle", Py_NewRef((PyObject *)&PyCapsule_Type)) &&
           add_object(module, "VERSION", PyUnicode_FromString(voxlime_version())) &&
           add_object(module, "DETECTOR_NAMES", build_names(voxlime_detector_names)) &&
           add_object(module, "PART_NAMES", build_names(voxlime_part_names)) &&
           add_object(module, "FEATURE_NAMES", build_names(voxlime_feature_names));
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyMethodDef methods[] = {METHOD(make_settings), METHOD(create_monitor), METHOD(poll_monitor), {}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "voxlime._core", .m_methods = methods};
    PyMethodDef *const groups[] = {analysis_methods, audit_methods, black_box_methods, front_end_methods, model_methods,
                                   tagging_methods,  nullptr};
    PyObject *module = PyModule_Create(&definition);
    for (PyMethodDef *const *group = groups; module && *group; ++group)
        if (PyModule_AddFunctions(module, *group) != 0)
            Py_CLEAR(module);
    if (module && !add_constants(module))
        Py_CLEAR(module);
    return module;
}
