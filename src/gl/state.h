/* The part of an OpenGL context's state that the device changes, so that it can be put back. */
#ifndef GN_GL_STATE_H
#define GN_GL_STATE_H

#include "gl/shaders/layout.h"

#include <epoxy/gl.h>

#include <stdbool.h>
#include <stdint.h>

typedef struct gn_gl_range {
    GLint buffer;
    GLint64 start, size;
} gn_gl_range;

typedef struct gn_gl_state {
    GLint program, active_texture, buffers[7];
    GLint textures[UNIT_COUNT][3], samplers[UNIT_COUNT];
    GLint images[IMAGE_COUNT][6];
    gn_gl_range storage[STORAGE_COUNT], blocks[BLOCK_COUNT];

    /* Of drawing. */
    GLint framebuffer, vertex_array;
    uint32_t switches;
    GLboolean cuts_to_scissor, blends, writes_depth, writes_colors[4];
    GLfloat viewport[4];
    GLdouble depth_range[2];
    GLint depth_function, cull_face, front_face, polygon_modes[2], clip_origin, clip_depth;
    GLint blending[6];
} gn_gl_state;

/* What computing changes. */
void gn_gl_state_save(gn_gl_state *state);
void gn_gl_state_restore(const gn_gl_state *state);

/* What drawing changes besides. Resetting turns off whatever would change what is drawn. */
void gn_gl_drawing_save(gn_gl_state *state, bool has_clip_control);
void gn_gl_drawing_restore(const gn_gl_state *state, bool has_clip_control);
void gn_gl_drawing_reset(bool has_clip_control);

#endif
