/* What the passes that rasterise a world share. */
#ifndef GN_GL_DRAW_H
#define GN_GL_DRAW_H

#include "device/raster.h"
#include "gl/world.h"

/* Nearness is `start` + `length` x depth, and a depth of 0 is empty. */
typedef struct gn_gl_range_of_depths {
    float start, length;
} gn_gl_range_of_depths;

/* Draws a loaded world into a layer of a GL_DEPTH_COMPONENT32F texture of the pass's size. */
gn_status gn_gl_draw_depth(gn_gl *gl, const gn_depth_pass *pass, const gn_gl_texture *target,
                           GLint layer, gn_gl_range_of_depths *range);

/* Sets a mat4 to a projection whose pixels from (x, y) on fill a viewport of this size. */
void gn_gl_set_projection(GLint location, const gn_projection *projection, double x, double y,
                          double width, double height);

/* Feeds an attribute from a texel of each instance's placement, and so turns it on. */
void gn_gl_feed_placements(const gn_gl *gl, const gn_world *world, GLuint attribute, int texel);

/* Turns all attributes off, so that the vertex array holds on to no buffer that was replaced. */
void gn_gl_stop_feeding(void);

#endif
