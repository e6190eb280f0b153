/* Geometry that is not triangles, from arrays. */
#ifndef PYTHON_BODIES_H
#define PYTHON_BODIES_H

#include "handle.h"

/* Adds "hair", "points", "voxels", "heights", "patches" or "smoke" to the world's model. The keys
 * are the fields of the core's struct, with the body's `shift`, `bounds`, `count` and `material`.
 */
bool body_add(const handle *world, const char *kind, PyObject *given, uint32_t *id);

#endif
