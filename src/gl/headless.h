/* An OpenGL context with no window and no display, through EGL. */
#ifndef GN_GL_HEADLESS_H
#define GN_GL_HEADLESS_H

#include "base/context.h"

/* libepoxy would abort at its first call into a library that is missing. */
bool gn_gl_can_be_loaded(void);

/* EGL's. */
typedef struct gn_gl_headless {
    void *display, *context;
} gn_gl_headless;

GN_SHARED gn_status gn_gl_headless_create(const gn_context *context, gn_gl_headless *own);
void gn_gl_headless_destroy(const gn_gl_headless *own);

/* What was current on this thread before. */
typedef struct gn_gl_previous {
    void *display, *context, *draw, *read;
    unsigned api;
} gn_gl_previous;

GN_SHARED gn_status gn_gl_headless_enter(const gn_context *context, const gn_gl_headless *own,
                                         gn_gl_previous *previous);
void gn_gl_headless_leave(const gn_gl_headless *own, const gn_gl_previous *previous);

#endif
