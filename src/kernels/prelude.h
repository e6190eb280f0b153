/* Kernels are the maths of one receiver, written once for C and GLSL. In C a `lanes` holds a vector
 * of receivers, and in GLSL it is a float.
 *
 * The shared subset passes structs by value and has no pointers, casts, enums or initialiser lists.
 * Literals end in f. What differs between lanes is chosen with masks; `if` and `for` see only
 * uniform values and mask_any, which may skip work but never change a result. */
#ifndef GN_KERNELS_PRELUDE_H
#define GN_KERNELS_PRELUDE_H

#ifdef __STDC__
#include "kernels/prelude_c.h"
#else
#include "kernels/prelude.glsl"
#endif

#endif
