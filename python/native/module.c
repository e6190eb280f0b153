/* The module itself, and its contexts. */
#include "call.h"
#include "handle.h"
#include "record.h"

#include <gnomon/gl.h>

static const field context_fields[] = {FIELD(gn_context_options, threads, WORDS), {0}};

static gn_status open_context(gn_context_options *options, bool wants_gpu, gn_context **context)
{
#ifdef GN_HAVE_GL
    options->device = wants_gpu ? gn_gl_headless_device() : NULL;
#else
    if (wants_gpu) {
        options->on_message(NULL, GN_ERROR_UNSUPPORTED, GN_GL_NOT_BUILT);
        return GN_ERROR_UNSUPPORTED;
    }
#endif
    return gn_context_create(options, context);
}

FUNCTION(create_context)
{
    PyObject *given;
    int wants_gpu;
    if (!PyArg_ParseTuple(args, "Op", &given, &wants_gpu))
        return NULL;
    gn_context_options options = call_context_options();
    handle *made = handle_create(NULL);
    return handle_finish(made, made && record_read(given, context_fields, &options, made->kept) &&
                                   CALL(open_context(&options, wants_gpu, &made->context)));
}

static PyMethodDef functions[] = {ENTRY(create_context), {0}};

static int fill_module(PyObject *module)
{
    PyMethodDef *tables[] = {spec_functions,
                             model_functions,
                             query_functions,
                             picture_functions,
                             measure_functions,
                             sun_functions,
                             NULL};
    for (PyMethodDef **table = tables; *table; table++)
        if (PyModule_AddFunctions(module, *table) != 0)
            return -1;
    if (!handles_watch_forks() || !plain_context_create())
        return -1;
    return PyModule_AddStringConstant(module, "version", GN_VERSION);
}

PyMODINIT_FUNC PyInit__native(void); /* NOLINT(*-identifier-naming): Python looks for this name */

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)fill_module}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "gnomon._native",
                                     .m_methods = functions, .m_slots = slots};
    return PyModuleDef_Init(&definition);
}
