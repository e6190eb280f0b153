/* gnomon._native: the library's calls, with dictionaries for its structs and buffers for its
 * arrays. It is private to the package, which checks the type and shape of every array first. A
 * function that returns false or NULL has set a Python exception. */
#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

#include <Python.h>

#include <gnomon/tools.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        gn_status tried = (call);                                                                  \
        if (tried != GN_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Defines a function of the module, which has no use for the module itself. */
#define FUNCTION(name)                                                                             \
    static PyObject *name(PyObject *module __attribute__((unused)), PyObject *args)

/* Its row in one of the tables below. */
/* clang-format off */
#define ENTRY(name) {#name, name, METH_VARARGS, NULL}
/* clang-format on */

extern PyMethodDef spec_functions[], model_functions[], query_functions[], picture_functions[],
    measure_functions[], sun_functions[];

#endif
