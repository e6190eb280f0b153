/* Calls into the library, made without the GIL. */
#ifndef PYTHON_CALL_H
#define PYTHON_CALL_H

#include "native.h"

enum {
    MESSAGE_SIZE = 2048,
    PHASE_SIZE = 32
};

typedef struct call {
    PyObject *progress; /* called with a phase and a share; or None */
    struct call *outer; /* the one whose callback made this one */
    PyThreadState *thread;
    bool has_raised; /* in a callback */
    double next_report;
    char phase[PHASE_SIZE];
    char message[MESSAGE_SIZE];
} call;

void call_begin(call *self);
bool call_end(gn_status status);

/* Evaluates a gn_status without the GIL. A failure raises its message, and gives false. */
#define CALL_REPORTING(callback, expression)                                                       \
    (call_begin(&(call){.progress = (callback)}), call_end(expression))
#define CALL(expression) CALL_REPORTING(Py_None, expression)

/* For the library's callbacks: runs `work` with the GIL. If that raises, the call is cancelled. */
gn_status call_python(bool (*work)(void *user), void *user);

/* Options whose messages and progress go to the call that the thread is making. */
gn_context_options call_context_options(void);

/* A context with no threads of its own, for reading specs and writing files. */
gn_context *plain_context(void);
bool plain_context_create(void);

#endif
