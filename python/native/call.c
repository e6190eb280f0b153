/* Many Python threads may share a context, so its callbacks find their call through the thread
 * that they run on. The library's own threads have none, and never touch Python. */
#include "call.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* Taking the GIL can wait some milliseconds for other threads, so it is done only this often. */
#define REPORT_SECONDS 0.1

static _Thread_local call *current;
static gn_context *plain;

void call_begin(call *self)
{
    self->outer = current;
    current = self;
    self->thread = PyEval_SaveThread();
}

/* Gives the result of a function of gnomon._errors. */
static PyObject *tell(const char *function, gn_status status, const char *text)
{
    PyObject *errors = PyImport_ImportModule("gnomon._errors");
    if (!errors)
        return NULL;
    PyObject *message = PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
    PyObject *result = PyObject_CallMethod(errors, function, "iN", (int)status, message);
    Py_DECREF(errors);
    return result;
}

static bool succeeded(PyObject *result)
{
    Py_XDECREF(result);
    return result != NULL;
}

static bool show_progress(const call *self, double done)
{
    return self->progress == Py_None ||
           succeeded(PyObject_CallFunction(self->progress, "sd", self->phase, done));
}

bool call_end(gn_status status)
{
    call *self = current;
    PyEval_RestoreThread(self->thread);
    current = self->outer;
    if (self->has_raised)
        return false;
    if (status != GN_OK)
        return succeeded(
            tell("fail", status, *self->message ? self->message : gn_status_name(status)));
    return !*self->phase || show_progress(self, 1);
}

gn_status call_python(bool (*work)(void *user), void *user)
{
    call *self = current;
    if (!self->has_raised) {
        PyEval_RestoreThread(self->thread);
        self->has_raised = !work(user);
        self->thread = PyEval_SaveThread();
    }
    return self->has_raised ? GN_ERROR_CANCELLED : GN_OK;
}

static bool warn(void *text)
{
    return succeeded(tell("note", GN_OK, text));
}

static void on_message(void *user, gn_status status, const char *text)
{
    (void)user;
    if (current && status == GN_OK)
        call_python(warn, (void *)text);
    else if (current)
        snprintf(current->message, sizeof current->message, "%s", text);
}

/* Python's handler of Ctrl-C runs here, and raises KeyboardInterrupt. */
static bool report(void *done)
{
    return PyErr_CheckSignals() == 0 && show_progress(current, *(double *)done);
}

static bool on_progress(void *user, const char *phase, double done)
{
    (void)user;
    call *self = current;
    if (!self)
        return true;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (now < self->next_report)
        return !self->has_raised;
    bool is_first = self->next_report == 0;
    self->next_report = now + REPORT_SECONDS;
    memcpy(self->phase, phase, strnlen(phase, PHASE_SIZE - 1));
    self->phase[strnlen(phase, PHASE_SIZE - 1)] = '\0';
    return is_first ? !self->has_raised : call_python(report, &done) == GN_OK;
}

gn_context_options call_context_options(void)
{
    gn_context_options options = gn_context_options_default();
    options.on_message = on_message;
    options.on_progress = on_progress;
    return options;
}

gn_context *plain_context(void)
{
    return plain;
}

bool plain_context_create(void)
{
    gn_context_options options = call_context_options();
    options.threads = 1;
    return plain || CALL(gn_context_create(&options, &plain));
}
