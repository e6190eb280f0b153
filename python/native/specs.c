/* Specs, and the tables of options and names that the library keeps. */
#include "call.h"
#include "record.h"

#include <string.h>

static const field option_fields[] = {
    FIELD(gn_option, key, TEXT),    FIELD(gn_option, preset, TEXT), FIELD(gn_option, min, DOUBLES),
    FIELD(gn_option, max, DOUBLES), FIELD(gn_option, help, TEXT),   {0}};

static const field table_fields[] = {
    FIELD(gn_option_table, name, TEXT), FIELD(gn_option_table, help, TEXT), {0}};

static const field pass_fields[] = {
    FIELD(gn_pass_info, name, TEXT), FIELD(gn_pass_info, needs_lights, SWITCH), {0}};

static const field measure_fields[] = {FIELD(gn_measure_info, name, TEXT),
                                       FIELD(gn_measure_info, unit, TEXT),
                                       FIELD(gn_measure_info, help, TEXT),
                                       {0}};

static PyObject *write_value(const gn_option *option, const char *record)
{
    const void *at = record + option->offset;
    const double *numbers = at;
    switch (option->type) {
    case GN_OPTION_INTEGER:
        return PyLong_FromUnsignedLong(*(const uint32_t *)at);
    case GN_OPTION_CHOICE:
        return PyUnicode_FromString(option->choices[*(const uint32_t *)at]);
    case GN_OPTION_TEXT:
        return PyUnicode_FromString(at);
    case GN_OPTION_VECTOR:
        return Py_BuildValue("ddd", numbers[0], numbers[1], numbers[2]);
    case GN_OPTION_PLANE:
        return Py_BuildValue("dddd", numbers[0], numbers[1], numbers[2], numbers[3]);
    default:
        return option->type == GN_OPTION_AUTO && *numbers == GN_AUTO ? PyUnicode_FromString("auto")
                                                                     : PyFloat_FromDouble(*numbers);
    }
}

typedef union any_spec {
    gn_light light;
    gn_camera camera;
    gn_technique technique;
} any_spec;

static const gn_option_table *table_of(field_kind kind, const any_spec *parsed)
{
    if (kind == LIGHT)
        return gn_light_options(parsed->light.kind);
    return kind == CAMERA ? gn_camera_options()
                          : &gn_technique_describe(parsed->technique.kind)->table;
}

/* Gives the spec as the library prints it, its table's name, and the value of every key. */
FUNCTION(parse)
{
    const char *what;
    PyObject *text;
    if (!PyArg_ParseTuple(args, "sU", &what, &text))
        return NULL;
    field fields[] = {{.key = "", .kind = TECHNIQUE}, {0}};
    if (strcmp(what, "technique") != 0)
        fields->kind = strcmp(what, "light") == 0 ? LIGHT : CAMERA;
    any_spec parsed;
    if (!record_read(text, fields, &parsed, NULL))
        return NULL;
    const gn_option_table *table = table_of(fields->kind, &parsed);
    PyObject *values = PyDict_New();
    for (const gn_option *each = table->options; values && each < table->options + table->count;
         each++)
        values = record_add(values, each->key, write_value(each, (const char *)&parsed));
    return values ? Py_BuildValue("NsN", record_write(fields, &parsed), table->name, values) : NULL;
}

/* The index of a word among names; the error for an unknown one suggests the nearest. */
FUNCTION(choose)
{
    const char *what, *word;
    PyObject *list;
    if (!PyArg_ParseTuple(args, "ssO", &what, &word, &list))
        return NULL;
    size_t count, index;
    PyObject *kept = PyList_New(0);
    const char **given = kept ? records_read(list, each_text, sizeof *given, &count, kept) : NULL;
    const char **names = given ? kept_memory(kept, count + 1, sizeof *names) : NULL;
    for (size_t i = 0; names && i < count; i++)
        names[i] = given[i];
    bool is_found = names && CALL(gn_name_find(plain_context(), what, word, names, &index));
    Py_XDECREF(kept);
    return is_found ? PyLong_FromSize_t(index) : NULL;
}

static PyObject *write_names(const char *const *names)
{
    size_t count = 0;
    while (names && names[count])
        count++;
    return records_write(each_text, (const void *)names, sizeof *names, count);
}

static PyObject *write_table(const gn_option_table *table, uint32_t capabilities)
{
    PyObject *options = PyList_New(0), *words = PyList_New(0);
    for (const gn_option *each = table->options; each < table->options + table->count; each++)
        options = list_add(options, record_add(record_write(option_fields, each), "choices",
                                               write_names(each->choices)));
    for (uint32_t rest = capabilities; rest; rest &= rest - 1)
        words = list_add(words,
                         PyUnicode_FromString(gn_capability_name((gn_capability)(rest & -rest))));
    PyObject *record = record_add(record_write(table_fields, table), "options", options);
    return record_add(record, "capabilities", words);
}

/* All the library's tables, by what they list. */
FUNCTION(tables)
{
    (void)args;
    PyObject *lights = PyList_New(0), *techniques = PyList_New(0), *needs = PyList_New(0);
    PyObject *passes = PyList_New(0), *measures = PyList_New(0);
    for (gn_light_kind kind = 0; kind < GN_LIGHT_KIND_COUNT; kind++)
        lights = list_add(lights, write_table(gn_light_options(kind), 0));
    for (gn_technique_kind kind = 0; kind < GN_TECHNIQUE_KIND_COUNT; kind++) {
        const gn_technique_info *info = gn_technique_describe(kind);
        techniques = list_add(techniques, write_table(&info->table, info->capabilities));
    }
    for (gn_pass pass = 0; pass < GN_PASS_COUNT; pass++)
        passes = list_add(passes, record_write(pass_fields, gn_pass_describe(pass)));
    for (gn_measure measure = 0; measure < GN_MEASURE_COUNT; measure++)
        measures = list_add(measures, record_write(measure_fields, gn_measure_describe(measure)));
    for (int bit = 0; bit < GN_NEED_COUNT; bit++)
        needs = list_add(needs, PyUnicode_FromString(gn_need_name((gn_need)(1 << bit))));

    static const char *const shadings[] = {[GN_SHADING_CENTRE] = "centre",
                                           [GN_SHADING_SAMPLED] = "sampled",
                                           [GN_SHADING_AUTO] = "auto",
                                           NULL};
    const gn_advice_words *advice = gn_advice_names();
    return Py_BuildValue("{sN sN sN sN sN sN sN sN sN sN sN sN sN}", "light", lights, "technique",
                         techniques, "slot", write_names(gn_bake_slot_names()), "pass", passes,
                         "measure", measures, "need", needs, "use", write_names(advice->uses),
                         "platform", write_names(advice->platforms), "renderer",
                         write_names(advice->renderers), "basis", write_names(advice->bases),
                         "bake pass", write_names(gn_bake_pass_names()), "target",
                         write_names(gn_bake_target_names()), "shading", write_names(shadings));
}

PyMethodDef spec_functions[] = {ENTRY(parse), ENTRY(choose), ENTRY(tables), {0}};
