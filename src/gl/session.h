/* What the GL device keeps for a context, and the services that all its operations use. */
#ifndef GN_GL_SESSION_H
#define GN_GL_SESSION_H

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "gl/headless.h"
#include "gl/shaders/layout.h"
#include "gl/state.h"

#include <pthread.h>
#include <string.h>

/* Buffers that are filled anew for each use. */
typedef enum gn_gl_buffer {
    GN_GL_STORAGE, /* + a STORAGE_ binding */
    GN_GL_BLOCK = GN_GL_STORAGE + STORAGE_COUNT,
    GN_GL_COMMANDS = GN_GL_BLOCK + BLOCK_COUNT,
    GN_GL_BUFFER_COUNT
} gn_gl_buffer;

typedef struct gn_gl_texture {
    GLuint name;
    GLenum format;
    GLsizei width, height;
    GLsizei layers; /* 0 for a GL_TEXTURE_2D, and otherwise it is an array */
} gn_gl_texture;

#define GN_GL_SPARE_TEXTURES 12

/* Everything that stays on the GPU between queries, but for maps, lies in one buffer of 16-byte
 * texels. Blocks are added at its end, and closed up when it has to be replaced. */
typedef struct gn_gl_pool {
    GLuint buffer, texture;
    size_t capacity;
    struct gn_gl_block *last;
    uint64_t move_count;
} gn_gl_pool;

typedef struct gn_gl {
    gn_context *context;
    pthread_mutex_t lock;
    gn_gl_headless own; /* zeros if it works in the caller's context */
    bool is_started;
    char renderer[256], version[256];
    bool is_software, has_clip_control;
    GLint largest_texture, most_layers, most_pool_texels;

    gn_gl_state borrowed; /* the caller's, during a call */
    bool is_drawing;      /* gn_gl_begin_drawing has been called in this call */
    atomic_bool has_noted_strays;

    GLuint buffers[GN_GL_BUFFER_COUNT], sampler, framebuffer, vertex_array;
    size_t buffer_sizes[GN_GL_BUFFER_COUNT];
    gn_gl_texture spares[GN_GL_SPARE_TEXTURES]; /* the newest first */
    gn_gl_pool pool;
    struct gn_gl_program *programs;
    size_t program_count;
} gn_gl;

/* The two devices' drivers. */
gn_status gn_gl_open_headless(gn_context *context);
gn_status gn_gl_open_current(gn_context *context);
void gn_gl_close(gn_context *context);
void gn_gl_finish(gn_context *context);

/* Runs `work` with the OpenGL context current and to itself, and reports any error that it raised.
 * All else below may be called only from such work. */
gn_status gn_gl_call(gn_context *context, gn_status (*work)(gn_gl *gl, const void *data),
                     const void *data);

/* Fails if OpenGL has raised an error. `task` completes "while ...". */
gn_status gn_gl_check(const gn_gl *gl, const char *task);

/* Binds the framebuffer, with floats or one layer of depths attached and cleared to zeros, and
 * the vertex array. All tests are off. Ending detaches the target. */
gn_status gn_gl_begin_drawing(gn_gl *gl, const gn_gl_texture *target, GLint layer);
void gn_gl_end_drawing(void);

/* Gives a buffer room for `bytes`, with `data` unless that is NULL, and binds it where it belongs.
 * Its old content may be lost. */
gn_status gn_gl_fill(gn_gl *gl, gn_gl_buffer buffer, const void *data, size_t bytes);
void gn_gl_read(const gn_gl *gl, gn_gl_buffer buffer, void *data, size_t bytes);

/* Sets the name of a texture that has its format and size. Those given back are kept for a while,
 * since a driver takes longer to allocate a map than to draw it. */
gn_status gn_gl_texture_take(gn_gl *gl, gn_gl_texture *texture);
void gn_gl_texture_give_back(gn_gl *gl, gn_gl_texture *texture);
void gn_gl_textures_release(gn_gl *gl);
void gn_gl_bind_texture(GLuint unit, GLenum target, GLuint name);

/* OpenGL takes offsets into buffers as pointers. */
static inline const void *gn_gl_offset(size_t bytes)
{
    return (const void *)bytes; /* NOLINT(performance-no-int-to-ptr) */
}

/* What a shader is compiled for; each is a macro in it. */
typedef enum gn_gl_feature {
    GN_GL_SOFT = 1 << 0,
    GN_GL_PLANAR = 1 << 1,
    GN_GL_CUTOUTS = 1 << 2,
    GN_GL_HEIGHTS = 1 << 3,
    GN_GL_WRITES_DEPTH = 1 << 4,
    GN_GL_SOFTWARE = 1 << 5,
    GN_GL_SHORT_RAYS = 1 << 6
} gn_gl_feature;

/* Files of gl/shaders/. */
typedef struct gn_gl_shaders {
    const char *first;    /* a compute or a vertex shader */
    const char *fragment; /* may be NULL */
    unsigned features;
    int variant, width; /* the macros VARIANT and WIDTH */
} gn_gl_shaders;

/* Makes a program current, compiling it the first time. */
gn_status gn_gl_use(gn_gl *gl, gn_gl_shaders shaders);

void gn_gl_programs_release(gn_gl *gl);

#endif
