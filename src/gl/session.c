/* Starts and ends the device, and brackets each call into OpenGL. */
#include "gl/session.h"

#include <stdio.h>

enum {
    MOST_ERROR_FLAGS = 16, /* a lost context may give its error for ever */
    MOST_POOL_TEXELS = 1 << 28
};

/* The first of the errors that have been raised, all of which it clears. */
static GLenum take_error(void)
{
    GLenum first = glGetError();
    for (int i = 0; first && i < MOST_ERROR_FLAGS && glGetError(); i++)
        continue;
    return first;
}

gn_status gn_gl_check(const gn_gl *gl, const char *task)
{
    GLenum error = take_error();
    if (error == GL_NO_ERROR)
        return GN_OK;
    if (error == GL_OUT_OF_MEMORY)
        return GN_FAIL(gl->context, GN_ERROR_MEMORY,
                       "%s ran out of memory while %s; ask for less, or use device 'cpu'",
                       gl->renderer, task);
    return GN_FAIL(gl->context, GN_ERROR_UNSUPPORTED, "%s raised OpenGL error 0x%x while %s",
                   gl->renderer, error, task);
}

static gn_status run_work(gn_gl *gl, gn_status (*work)(gn_gl *, const void *), const void *data)
{
    take_error();
    gl->is_drawing = false;
    for (GLuint unit = 0; unit < UNIT_COUNT; unit++)
        glBindSampler(unit, gl->sampler);
    gn_status status = work(gl, data);
    return status == GN_OK ? gn_gl_check(gl, "computing shadows") : status;
}

static gn_status call_headless(gn_gl *gl, gn_status (*work)(gn_gl *, const void *),
                               const void *data)
{
    gn_gl_previous previous;
    GN_TRY(gn_gl_headless_enter(gl->context, &gl->own, &previous));
    gn_status status = run_work(gl, work, data);
    gn_gl_headless_leave(&gl->own, &previous);
    return status;
}

static gn_status call_borrowing(gn_gl *gl, gn_status (*work)(gn_gl *, const void *),
                                const void *data)
{
    if (!glGetString(GL_VERSION) || (gl->is_started && !glIsSampler(gl->sampler)))
        return GN_FAIL(gl->context, GN_ERROR_ARGUMENT,
                       "the OpenGL context that gn_context_create found is not current on this "
                       "thread");
    gn_gl_state_save(&gl->borrowed);
    gn_status status = run_work(gl, work, data);
    if (gl->is_drawing)
        gn_gl_drawing_restore(&gl->borrowed, gl->has_clip_control);
    gn_gl_state_restore(&gl->borrowed);
    return status;
}

gn_status gn_gl_call(gn_context *context, gn_status (*work)(gn_gl *gl, const void *data),
                     const void *data)
{
    gn_gl *gl = context->device_state;
    pthread_mutex_lock(&gl->lock);
    gn_status status = (gl->own.context ? call_headless : call_borrowing)(gl, work, data);
    pthread_mutex_unlock(&gl->lock);
    return status;
}

gn_status gn_gl_begin_drawing(gn_gl *gl, const gn_gl_texture *target, GLint layer)
{
    if (!gl->is_drawing && !gl->own.context)
        gn_gl_drawing_save(&gl->borrowed, gl->has_clip_control);
    gl->is_drawing = true;
    gn_gl_drawing_reset(gl->has_clip_control);
    bool is_color = target->format == GL_R32F;
    glBindVertexArray(gl->vertex_array);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, gl->framebuffer);
    if (is_color)
        glFramebufferTexture(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, target->name, 0);
    else
        glFramebufferTextureLayer(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, target->name, 0, layer);
    glDrawBuffer(is_color ? GL_COLOR_ATTACHMENT0 : GL_NONE);
    GLenum completeness = glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER);
    if (completeness != GL_FRAMEBUFFER_COMPLETE)
        return GN_FAIL(gl->context, GN_ERROR_LIMIT, "%s cannot draw %d x %d pixels (status 0x%x)",
                       gl->renderer, target->width, target->height, completeness);
    glViewportIndexedf(0, 0, 0, (float)target->width, (float)target->height);
    glClearBufferfv(is_color ? GL_COLOR : GL_DEPTH, 0, (const float[4]){0});
    return GN_OK;
}

void gn_gl_end_drawing(void)
{
    glFramebufferTexture(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, 0, 0);
    glFramebufferTexture(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, 0, 0);
}

static bool is_software(const char *renderer)
{
    static const char *const names[] = {"llvmpipe", "softpipe", "SwiftShader", "SWR",
                                        "Basic Render"};
    for (size_t i = 0; i < GN_COUNT(names); i++)
        if (strstr(renderer, names[i]))
            return true;
    return false;
}

static gn_status start(gn_gl *gl, const void *data)
{
    (void)data;
    snprintf(gl->renderer, sizeof gl->renderer, "%s", (const char *)glGetString(GL_RENDERER));
    snprintf(gl->version, sizeof gl->version, "%s", (const char *)glGetString(GL_VERSION));
    gl->is_software = is_software(gl->renderer);
    gl->has_clip_control =
        epoxy_gl_version() >= 45 || epoxy_has_gl_extension("GL_ARB_clip_control");
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &gl->largest_texture);
    glGetIntegerv(GL_MAX_ARRAY_TEXTURE_LAYERS, &gl->most_layers);
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &gl->most_pool_texels);
    gl->most_pool_texels = (GLint)gn_size_min((size_t)gl->most_pool_texels, MOST_POOL_TEXELS);

    glGenBuffers(GN_GL_BUFFER_COUNT, gl->buffers);
    glGenTextures(1, &gl->pool.texture);
    glGenFramebuffers(1, &gl->framebuffer);
    glGenVertexArrays(1, &gl->vertex_array);
    /* Whatever filter or comparison the caller's textures have, they are read texel by texel. */
    glGenSamplers(1, &gl->sampler);
    glSamplerParameteri(gl->sampler, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glSamplerParameteri(gl->sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->is_started = true;
    gl->context->device_info =
        (gn_device_info){"gpu", gl->renderer, gl->version, true, gl->is_software};
    return GN_OK;
}

static gn_gl *allocate_session(gn_context *context)
{
    gn_gl *gl = context->device_state = gn_allocate_zeroed(context, 1, sizeof *gl);
    if (gl) {
        gl->context = context;
        pthread_mutex_init(&gl->lock, NULL);
    }
    return gl;
}

gn_status gn_gl_open_headless(gn_context *context)
{
    gn_gl *gl = allocate_session(context);
    if (!gl)
        return GN_ERROR_MEMORY;
    GN_TRY(gn_gl_headless_create(context, &gl->own));
    return gn_gl_call(context, start, NULL);
}

gn_status gn_gl_open_current(gn_context *context)
{
    const char *version = gn_gl_can_be_loaded() ? (const char *)glGetString(GL_VERSION) : NULL;
    if (!version)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "gn_gl_current_device: no OpenGL context is current on this thread");
    if (!epoxy_is_desktop_gl() || epoxy_gl_version() < 43)
        return GN_FAIL(context, GN_ERROR_UNSUPPORTED,
                       "device 'gpu' needs OpenGL 4.3, and the current context has %s", version);
    return allocate_session(context) ? gn_gl_call(context, start, NULL) : GN_ERROR_MEMORY;
}

static gn_status delete_objects(gn_gl *gl, const void *data)
{
    (void)data;
    gn_gl_programs_release(gl);
    gn_gl_textures_release(gl);
    glDeleteBuffers(GN_GL_BUFFER_COUNT, gl->buffers);
    glDeleteTextures(1, &gl->pool.texture);
    glDeleteBuffers(1, &gl->pool.buffer);
    glDeleteFramebuffers(1, &gl->framebuffer);
    glDeleteVertexArrays(1, &gl->vertex_array);
    glDeleteSamplers(1, &gl->sampler);
    return GN_OK;
}

void gn_gl_close(gn_context *context)
{
    gn_gl *gl = context->device_state;
    if (!gl)
        return;
    if (gl->is_started)
        gn_gl_call(context, delete_objects, NULL);
    gn_gl_headless_destroy(&gl->own);
    pthread_mutex_destroy(&gl->lock);
    gn_release(context, gl->programs);
    gn_release(context, gl);
}

static gn_status wait_for_gpu(gn_gl *gl, const void *data)
{
    (void)gl;
    (void)data;
    glFinish();
    return GN_OK;
}

void gn_gl_finish(gn_context *context)
{
    gn_gl_call(context, wait_for_gpu, NULL);
}
