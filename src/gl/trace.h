/* Shadow rays on the GPU: shaders/tile.comp, and then shaders/lone.comp for what that leaves over.
 */
#ifndef GN_GL_TRACE_H
#define GN_GL_TRACE_H

#include "gl/batch.h"
#include "scene/samples.h"

/* Runs a look-up over a batch, and traces the receivers that it leaves over: to `samples`, or if
 * that is NULL to the light's centre. The world must be loaded. */
gn_status gn_gl_look_up_or_trace(gn_gl *gl, gn_gl_batch *batch, gn_gl_shaders lookup,
                                 const gn_samples *samples);

#endif
