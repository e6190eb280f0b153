/* OpenGL 4.5 on Mesa's llvmpipe, with no window: the peer of the techniques that rasterise. Like
 * the rest of the harness, these functions end the program when they fail. */
#ifndef BENCH_GL_GL_H
#define BENCH_GL_GL_H

#include "harness/scenes.h"

#include <epoxy/gl.h>

/* Makes a context current on this thread. Closing it frees all its objects, after which another
 * may be opened with another number of threads. */
void bench_gl_open(uint32_t threads);
void bench_gl_close(void);

/* Waits for all drawing, and fails if any call has set an error. */
void bench_gl_finish(void);

/* Each stage is given a #version line. `fragment` may be NULL, which is fastest for depth or
 * stencil alone. */
GLuint bench_gl_program(const char *vertex, const char *fragment);
GLuint bench_gl_compute_program(const char *source);

/* `data` may be NULL. */
GLuint bench_gl_buffer(const void *data, size_t bytes);

/* A vertex array with `components` floats a vertex in attribute 0, and 32-bit indices. */
GLuint bench_gl_mesh(GLuint vertices, int components, GLuint indices);

/* A texture of one level, with nearest sampling and clamped edges. */
GLuint bench_gl_texture(GLenum format, size_t width, size_t height);

/* The same in GL_RGBA32F, from three packed floats a texel. */
GLuint bench_gl_triples(const float *triples, size_t width, size_t height);

/* Either texture may be 0. One that has a stencil is attached as that too. */
GLuint bench_gl_framebuffer(GLuint color, GLuint depth);

/* A vertex stage that covers the viewport, and the call that draws it. */
extern const char bench_gl_cover_vertex[];
void bench_gl_draw_cover(void);

/* By rows, so pass GL_TRUE for `transpose`. */
typedef struct bench_matrix {
    float m[4][4];
} bench_matrix;

/* From the scene to clip space. The picture's top row is at y = -1, so that textures have their
 * rows in the same order as receivers. A far plane of 0 is at infinity. */
bench_matrix bench_gl_camera(const gn_camera *camera, size_t width, size_t height);

#endif
