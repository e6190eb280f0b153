/* A forked process has none of its parent's threads, so it can neither use nor destroy a context
 * that it inherits. It leaves such handles alone, and the package builds their objects anew. */
#include "handle.h"

#include <pthread.h>
#include <stdlib.h>

#define NAME "gnomon.handle"

static unsigned forks;

static void count_fork(void)
{
    forks++;
}

bool handles_watch_forks(void)
{
    return pthread_atfork(NULL, NULL, count_fork) == 0 || PyErr_NoMemory();
}

static void destroy_objects(const handle *self)
{
    gn_sun_job_destroy(self->job);
    gn_bake_destroy(self->bake);
    gn_comparison_destroy(self->comparison);
    gn_lighting_destroy(self->lighting);
    gn_scene_destroy(self->scene);
    gn_model_destroy(self->model);
    if (!self->parent)
        gn_context_destroy(self->context);
}

/* Calls to a GPU take turns, and the one whose turn it is may be waiting for the GIL. */
static void destroy(PyObject *capsule)
{
    handle *self = PyCapsule_GetPointer(capsule, NAME);
    if (self->forks == forks) {
        PyThreadState *thread = PyEval_SaveThread();
        destroy_objects(self);
        PyEval_RestoreThread(thread);
    }
    Py_XDECREF(self->kept);
    free(self);
}

handle *handle_create(const handle *parent)
{
    handle *self = calloc(1, sizeof *self);
    if (!self) {
        PyErr_NoMemory();
        return NULL;
    }
    *self = (handle){.parent = parent, .forks = forks, .context = parent ? parent->context : NULL};
    self->capsule = PyCapsule_New(self, NAME, destroy);
    if (!self->capsule) {
        free(self);
        return NULL;
    }
    self->kept = Py_BuildValue("[O]", parent ? parent->capsule : Py_None);
    return handle_finish(self, self->kept) ? self : NULL;
}

PyObject *handle_finish(handle *self, bool has_succeeded)
{
    if (has_succeeded)
        return self->capsule;
    if (self)
        Py_DECREF(self->capsule);
    return NULL;
}

int handle_from(PyObject *capsule, void *result)
{
    handle *self = *(handle **)result = PyCapsule_GetPointer(capsule, NAME);
    if (self && self->forks != forks) {
        PyErr_SetString(PyExc_RuntimeError, "this result belongs to the process before the fork");
        return false;
    }
    return self != NULL;
}
