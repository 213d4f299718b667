// SPDX-License-Identifier: GPL-3.0-or-later
#include "python/extension/module.h"

DEFINE_HANDLE_TYPE(audit_type, voxlime_audit_free);

static PyObject *create_audit(PyObject *, PyObject *arguments)
{
    VoxlimeAuditOptions options = {};
    Handle audited = {.type = &model_type};
    Handle other = {.type = &model_type};
    if (!PyArg_ParseTuple(arguments, "O&IIO&|O&", convert_settings, &options.settings, &options.moment_count,
                          &options.case_count, convert_handle, &audited, convert_handle, &other))
        return nullptr;
    options.models[0] = audited.pointer;
    options.models[1] = other.pointer;
    VoxlimeError error;
    return wrap_handle(&audit_type, voxlime_audit_new(&options, &error), arguments, &error);
}

/// `pairs` holds a probability and a voice flag for each decision, as floats.
static bool append_decisions(VoxlimeAuditDecisions *decisions, const Py_buffer *pairs, VoxlimeError *error)
{
    const float *values = pairs->buf;
    for (size_t i = 0; i + 1 < count_floats(pairs); i += 2)
        if (!voxlime_audit_append_decision(decisions, values[i], values[i + 1] != 0, error))
            return false;
    return true;
}

static PyObject *add_audit_track(PyObject *, PyObject *arguments)
{
    Handle audit = {.type = &audit_type};
    const char *name = nullptr;
    SCOPED_BUFFER spans = {};
    SCOPED_BUFFER audited = {};
    SCOPED_BUFFER other = {};
    if (!PyArg_ParseTuple(arguments, "O&yz*y*|y*", convert_handle, &audit, &name, &spans, &audited, &other))
        return nullptr;
    const VoxlimeLabels labels = {.voice = spans.buf, .count = (size_t)spans.len / sizeof *labels.voice};
    VoxlimeAuditDecisions decisions[VOXLIME_MAX_AUDIT_DETECTORS] = {};
    VoxlimeError error;
    const bool is_added =
        append_decisions(&decisions[0], &audited, &error) && append_decisions(&decisions[1], &other, &error) &&
        voxlime_audit_add_track(audit.pointer, name, spans.obj ? &labels : nullptr, decisions, &error);
    free(decisions[0].items);
    free(decisions[1].items);
    return return_or_raise(is_added, Py_NewRef(Py_None), &error);
}

static PyObject *list_audit_cases(PyObject *, PyObject *arguments)
{
    Handle audit = {.type = &audit_type};
    PyObject *cases = PyArg_ParseTuple(arguments, "O&", convert_handle, &audit) ? PyList_New(0) : nullptr;
    for (size_t i = 0; cases && i < voxlime_audit_count_cases(audit.pointer); ++i) {
        const VoxlimeAuditCase selected = voxlime_audit_get_case(audit.pointer, i);
        cases = append_item(cases, Py_BuildValue("nL", (Py_ssize_t)selected.track_index, (long long)selected.decision));
    }
    return cases;
}

static PyObject *explain_audit_case(PyObject *, PyObject *arguments)
{
    Handle audit = {.type = &audit_type};
    unsigned index = 0;
    SCOPED_BUFFER mono = {};
    long long position = 0;
    unsigned rate = 0;
    if (!PyArg_ParseTuple(arguments, "O&Iy*LI", convert_handle, &audit, &index, &mono, &position, &rate))
        return nullptr;
    VoxlimeError error;
    return return_or_raise(WITHOUT_GIL(voxlime_audit_explain_case(audit.pointer, index, mono.buf, count_floats(&mono),
                                                                  position, rate, &error)),
                           Py_NewRef(Py_None), &error);
}

static char *format_page(const VoxlimeAudit *audit, VoxlimeError *error)
{
    char *page = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&page, &size);
    voxlime_fail_memory(error);
    const bool is_written = stream && voxlime_audit_write_page(audit, stream, error) && !ferror(stream);
    if (stream && fclose(stream) == 0 && is_written)
        return page;
    free(page);
    return nullptr;
}

static PyObject *format_audit(PyObject *, PyObject *arguments)
{
    Handle audit = {.type = &audit_type};
    int is_page = false;
    if (!PyArg_ParseTuple(arguments, "O&p", convert_handle, &audit, &is_page))
        return nullptr;
    VoxlimeError error;
    return take_text(
        WITHOUT_GIL(is_page ? format_page(audit.pointer, &error) : voxlime_audit_to_json(audit.pointer, false, &error)),
        &error);
}

PyMethodDef audit_methods[] = {METHOD(create_audit),       METHOD(add_audit_track), METHOD(list_audit_cases),
                               METHOD(explain_audit_case), METHOD(format_audit),    {}};
