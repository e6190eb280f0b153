/* The library's objects, held in capsules. */
#ifndef PYTHON_HANDLE_H
#define PYTHON_HANDLE_H

#include "native.h"

/* It destroys those of its objects that are not NULL, and before that keeps its parent alive. */
typedef struct handle {
    PyObject *capsule;           /* which holds it */
    PyObject *kept;              /* a list of the parent, and of all that the objects point into */
    const struct handle *parent; /* NULL if it owns the context */
    unsigned forks;              /* those that had made this process when it was created */

    gn_context *context;
    gn_model *model;
    gn_scene *scene;
    gn_lighting *lighting;
    gn_comparison *comparison;
    gn_bake *bake;
    gn_sun_job *job;
    struct timeline *timeline; /* the job's, in memory that is kept */
} handle;

bool handles_watch_forks(void);

/* An empty one. `parent` may be NULL. */
handle *handle_create(const handle *parent);

/* Gives the capsule if `has_succeeded`, and otherwise destroys it and gives NULL. */
PyObject *handle_finish(handle *self, bool has_succeeded);

/* Converts a capsule to a `handle *`, for the "O&" of PyArg_ParseTuple. */
int handle_from(PyObject *capsule, void *result);

#endif
