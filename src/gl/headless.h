/* An OpenGL context with no window and no display, through EGL. */
#ifndef GN_GL_HEADLESS_H
#define GN_GL_HEADLESS_H

#include "gl/session.h"

/* libepoxy would abort at its first call into a library that is missing. */
bool gn_gl_can_be_loaded(void);

/* Sets `display` and `own_context`. */
gn_status gn_gl_headless_create(gn_gl *gl);
void gn_gl_headless_destroy(const gn_gl *gl);

/* What was current on this thread before. */
typedef struct gn_gl_previous {
    void *display, *context, *draw, *read;
    unsigned api;
} gn_gl_previous;

gn_status gn_gl_headless_enter(const gn_gl *gl, gn_gl_previous *previous);
void gn_gl_headless_leave(const gn_gl *gl, const gn_gl_previous *previous);

#endif
