#include "record.h"

#include "call.h"

#include <string.h>

const field each_light[] = {{"", LIGHT, 0, sizeof(gn_light)}, {0}};
const field each_technique[] = {{"", TECHNIQUE, 0, sizeof(gn_technique)}, {0}};
const field each_text[] = {{"", TEXT, 0, sizeof(char *)}, {0}};

typedef struct texts {
    const char **items;
    size_t count;
} texts;

static const size_t number_sizes[] = {[WORDS] = sizeof(uint32_t),
                                      [SIZES] = sizeof(size_t),
                                      [FLOATS] = sizeof(float),
                                      [DOUBLES] = sizeof(double)};

/* Hands the reference to `kept`, and gives the object. */
static PyObject *keep(PyObject *kept, PyObject *object)
{
    bool is_kept = object && PyList_Append(kept, object) == 0;
    Py_XDECREF(object);
    return is_kept ? object : NULL;
}

void *kept_memory(PyObject *kept, size_t count, size_t size)
{
    size_t bytes = count * size + 1;
    PyObject *block = keep(kept, PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)bytes));
    return block ? memset(PyByteArray_AsString(block), 0, bytes) : NULL;
}

static bool read_whole(PyObject *value, const field *about, void *target)
{
    PyObject *integer = PyNumber_Index(value);
    size_t number = integer ? PyLong_AsSize_t(integer) : 0;
    Py_XDECREF(integer);
    if (PyErr_Occurred() || (about->kind == WORDS && number > UINT32_MAX)) {
        PyErr_Clear();
        PyErr_Format(integer ? PyExc_ValueError : PyExc_TypeError,
                     "%s must be a whole number of 0 or more, in range, not %R", about->key, value);
        return false;
    }
    if (about->kind == WORDS)
        *(uint32_t *)target = (uint32_t)number;
    else
        *(size_t *)target = number;
    return true;
}

static bool read_number(PyObject *value, const field *about, void *target)
{
    if (about->kind == WORDS || about->kind == SIZES)
        return read_whole(value, about, target);
    double number = PyFloat_AsDouble(value);
    if (PyErr_Occurred()) {
        PyErr_Format(PyExc_TypeError, "%s must be a number, not %R", about->key, value);
        return false;
    }
    if (about->kind == FLOATS)
        *(float *)target = (float)number;
    else
        *(double *)target = number;
    return true;
}

static bool read_numbers(PyObject *value, const field *about, char *target, PyObject *kept)
{
    size_t step = number_sizes[about->kind], count = about->size / step;
    if (count == 1)
        return read_number(value, about, target);
    PyObject *items = keep(kept, PySequence_Tuple(value));
    if (!items || (size_t)PyTuple_Size(items) != count) {
        PyErr_Clear();
        PyErr_Format(PyExc_ValueError, "%s must be %zu numbers, not %R", about->key, count, value);
        return false;
    }
    for (size_t i = 0; i < count; i++)
        if (!read_number(PyTuple_GetItem(items, (Py_ssize_t)i), about, target + i * step))
            return false;
    return true;
}

static const char *read_text(PyObject *value, PyObject *kept)
{
    PyObject *bytes = NULL;
    return PyUnicode_FSConverter(value, &bytes) && keep(kept, bytes) ? PyBytes_AsString(bytes)
                                                                     : NULL;
}

/* The memoryview stops the buffer from moving. */
static bool read_array(PyObject *value, void **target, PyObject *kept)
{
    Py_buffer buffer;
    if (!keep(kept, PyMemoryView_FromObject(value)) ||
        PyObject_GetBuffer(value, &buffer, PyBUF_SIMPLE) != 0)
        return false;
    *target = buffer.buf;
    PyBuffer_Release(&buffer);
    return true;
}

static gn_status parse_spec(field_kind kind, const char *spec, void *target)
{
    if (kind == LIGHT)
        return gn_light_parse(plain_context(), spec, target);
    if (kind == CAMERA)
        return gn_camera_parse(plain_context(), spec, target);
    return gn_technique_parse(plain_context(), spec, target);
}

static bool read_field(PyObject *value, const field *about, void *target, PyObject *kept)
{
    if (about->kind <= DOUBLES)
        return read_numbers(value, about, target, kept);
    if (about->kind == SWITCH) {
        int truth = PyObject_IsTrue(value);
        *(bool *)target = truth > 0;
        return truth >= 0;
    }
    if (about->kind == ARRAY)
        return read_array(value, target, kept);
    if (about->kind == TEXTS) {
        texts *list = target;
        list->items = records_read(value, each_text, sizeof(char *), &list->count, kept);
        return list->items;
    }
    const char *text = read_text(value, kept);
    if (about->kind != TEXT)
        return text && CALL(parse_spec(about->kind, text, target));
    *(const char **)target = text;
    return text;
}

bool record_read(PyObject *dictionary, const field *fields, void *record, PyObject *kept)
{
    PyObject *list = kept ? Py_NewRef(kept) : PyList_New(0);
    bool is_read = list;
    for (const field *about = fields; is_read && about->key; about++) {
        PyObject *value = *about->key ? PyDict_GetItemString(dictionary, about->key) : dictionary;
        if (value && (value != Py_None || !*about->key))
            is_read = read_field(value, about, (char *)record + about->offset, list);
    }
    Py_XDECREF(list);
    return is_read;
}

void *records_read(PyObject *list, const field *fields, size_t size, size_t *count, PyObject *kept)
{
    PyObject *items = keep(kept, PySequence_Tuple(list));
    *count = items ? (size_t)PyTuple_Size(items) : 0;
    char *records = items ? kept_memory(kept, *count, size) : NULL;
    for (size_t i = 0; records && i < *count; i++)
        if (!record_read(PyTuple_GetItem(items, (Py_ssize_t)i), fields, records + i * size, kept))
            return NULL;
    return records;
}

static PyObject *write_number(field_kind kind, const void *source)
{
    if (kind == WORDS)
        return PyLong_FromUnsignedLong(*(const uint32_t *)source);
    if (kind == SIZES)
        return PyLong_FromSize_t(*(const size_t *)source);
    return PyFloat_FromDouble(kind == FLOATS ? *(const float *)source : *(const double *)source);
}

static PyObject *write_numbers(const field *about, const char *source)
{
    size_t step = number_sizes[about->kind];
    if (about->size == step)
        return write_number(about->kind, source);
    PyObject *list = PyList_New(0);
    for (size_t at = 0; list && at < about->size; at += step)
        list = list_add(list, write_number(about->kind, source + at));
    PyObject *tuple = list ? PyList_AsTuple(list) : NULL;
    Py_XDECREF(list);
    return tuple;
}

static PyObject *write_text(const char *text)
{
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace")
                : Py_NewRef(Py_None);
}

static PyObject *write_field(const field *about, const void *source)
{
    char spec[GN_SPEC_SIZE];
    const texts *list = source;
    switch (about->kind) {
    case SWITCH:
        return PyBool_FromLong(*(const bool *)source);
    case TEXT:
        return write_text(*(const char *const *)source);
    case LETTERS:
        return write_text(source);
    case TEXTS:
        return records_write(each_text, (const void *)list->items, sizeof(char *), list->count);
    case ARRAY:
        return Py_NewRef(Py_None);
    case LIGHT:
        gn_light_format(source, spec);
        return write_text(spec);
    case CAMERA:
        gn_camera_format(source, spec);
        return write_text(spec);
    case TECHNIQUE:
        gn_technique_format(source, spec);
        return write_text(spec);
    default:
        return write_numbers(about, source);
    }
}

PyObject *record_add(PyObject *dictionary, const char *key, PyObject *value)
{
    if (dictionary && (!value || PyDict_SetItemString(dictionary, key, value) != 0))
        Py_CLEAR(dictionary);
    Py_XDECREF(value);
    return dictionary;
}

PyObject *list_add(PyObject *list, PyObject *value)
{
    if (list && (!value || PyList_Append(list, value) != 0))
        Py_CLEAR(list);
    Py_XDECREF(value);
    return list;
}

PyObject *record_write(const field *fields, const void *record)
{
    if (!*fields->key)
        return write_field(fields, (const char *)record + fields->offset);
    PyObject *dictionary = PyDict_New();
    for (const field *about = fields; dictionary && about->key; about++)
        dictionary = record_add(dictionary, about->key,
                                write_field(about, (const char *)record + about->offset));
    return dictionary;
}

PyObject *records_write(const field *fields, const void *records, size_t size, size_t count)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        list = list_add(list, record_write(fields, (const char *)records + i * size));
    return list;
}

PyObject *array_write(const void *values, size_t bytes)
{
    return values ? PyBytes_FromStringAndSize(values, (Py_ssize_t)bytes) : Py_NewRef(Py_None);
}
