#include "gl/gl.h"

#include "scene/camera.h"

#include <epoxy/egl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void bench_gl_open(uint32_t threads)
{
    /* llvmpipe transforms and bins on the caller's thread, and LP_NUM_THREADS more fill pixels. So
     * 0 is its one-thread mode, and with any other number it has a thread more than Gnomon. */
    char count[16];
    snprintf(count, sizeof count, "%u", threads > 1 ? threads : 0);
    setenv("LP_NUM_THREADS", count, 1);
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    setenv("GALLIUM_DRIVER", "llvmpipe", 1);

    /* clang-format off */
    static const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    /* clang-format on */
    EGLDisplay display = EGL_NO_DISPLAY;
    EGLContext context = EGL_NO_CONTEXT;
    if (epoxy_has_egl() && epoxy_has_egl_extension(display, "EGL_MESA_platform_surfaceless"))
        display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (display && eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API))
        context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        bench_fail("cannot start OpenGL 4.5: install libegl-mesa0 and libgl1-mesa-dri");
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    if (!strstr(renderer, "llvmpipe"))
        bench_fail("OpenGL runs on %s, but the peer is llvmpipe", renderer);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
}

void bench_gl_close(void)
{
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext context = eglGetCurrentContext();
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
    eglTerminate(display);
}

void bench_gl_finish(void)
{
    glFinish();
    GLenum error = glGetError();
    if (error != GL_NO_ERROR)
        bench_fail("OpenGL error 0x%x", error);
}

static void attach_stage(GLuint program, GLenum stage, const char *source)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, (const char *[]){"#version 430 core\n", source}, NULL);
    glCompileShader(shader);
    GLint is_compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    if (!is_compiled) {
        char log[4096];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        bench_fail("cannot compile a shader: %s", log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint link_stages(GLuint program)
{
    glLinkProgram(program);
    GLint is_linked;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char log[4096];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        bench_fail("cannot link a program: %s", log);
    }
    return program;
}

GLuint bench_gl_program(const char *vertex, const char *fragment)
{
    GLuint program = glCreateProgram();
    attach_stage(program, GL_VERTEX_SHADER, vertex);
    if (fragment)
        attach_stage(program, GL_FRAGMENT_SHADER, fragment);
    return link_stages(program);
}

GLuint bench_gl_compute_program(const char *source)
{
    GLuint program = glCreateProgram();
    attach_stage(program, GL_COMPUTE_SHADER, source);
    return link_stages(program);
}

GLuint bench_gl_buffer(const void *data, size_t bytes)
{
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, (GLsizeiptr)bytes, data, GL_STATIC_DRAW);
    return buffer;
}

GLuint bench_gl_mesh(GLuint vertices, int components, GLuint indices)
{
    GLuint array;
    glCreateVertexArrays(1, &array);
    glVertexArrayVertexBuffer(array, 0, vertices, 0, components * (GLsizei)sizeof(float));
    glVertexArrayAttribFormat(array, 0, components, GL_FLOAT, GL_FALSE, 0);
    glEnableVertexArrayAttrib(array, 0);
    glVertexArrayElementBuffer(array, indices);
    return array;
}

GLuint bench_gl_texture(GLenum format, size_t width, size_t height)
{
    GLuint texture;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, 1, format, (GLsizei)width, (GLsizei)height);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTextureParameteri(texture, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

GLuint bench_gl_triples(const float *triples, size_t width, size_t height)
{
    GLuint texture = bench_gl_texture(GL_RGBA32F, width, height);
    glTextureSubImage2D(texture, 0, 0, 0, (GLsizei)width, (GLsizei)height, GL_RGB, GL_FLOAT,
                        triples);
    return texture;
}

GLuint bench_gl_framebuffer(GLuint color, GLuint depth)
{
    GLuint framebuffer;
    GLint stencil_bits = 0;
    glCreateFramebuffers(1, &framebuffer);
    if (depth)
        glGetTextureLevelParameteriv(depth, 0, GL_TEXTURE_STENCIL_SIZE, &stencil_bits);
    glNamedFramebufferTexture(framebuffer, GL_COLOR_ATTACHMENT0, color, 0);
    glNamedFramebufferTexture(
        framebuffer, stencil_bits ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT, depth, 0);
    glNamedFramebufferDrawBuffer(framebuffer, color ? GL_COLOR_ATTACHMENT0 : GL_NONE);
    if (glCheckNamedFramebufferStatus(framebuffer, GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        bench_fail("a framebuffer is incomplete");
    return framebuffer;
}

const char bench_gl_cover_vertex[] = "void main() { gl_Position = vec4(4 * (gl_VertexID & 1) - 1, "
                                     "2 * (gl_VertexID & 2) - 1, 0, 1); }";

void bench_gl_draw_cover(void)
{
    GLuint empty;
    glCreateVertexArrays(1, &empty);
    glBindVertexArray(empty);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDeleteVertexArrays(1, &empty);
}

/* The row that gives axis . (p - eye) + constant. */
static void set_row(float row[4], gn_vec3 axis, gn_vec3 eye, double constant)
{
    gn_vec3_to_floats(axis, row);
    row[3] = (float)(constant - gn_vec3_dot(axis, eye));
}

static gn_vec3 half_inverse(gn_vec3 step, size_t count)
{
    return gn_vec3_scale(step, 2 / ((double)count * gn_vec3_dot(step, step)));
}

bench_matrix bench_gl_camera(const gn_camera *camera, size_t width, size_t height)
{
    gn_lens lens = gn_view_lens(&(gn_view){.camera = *camera, .width = width, .height = height});
    double near = lens.near_plane, far = lens.far_plane;
    bench_matrix matrix = {.m[3][3] = 1};
    set_row(matrix.m[0], half_inverse(lens.across, width), lens.eye, 0);
    set_row(matrix.m[1], half_inverse(lens.down, height), lens.eye, 0);
    double scale = lens.is_perspective ? (1 + near / far) / (1 - near / far) : 2 / (far - near);
    double at_near = lens.is_perspective ? -near : -1;
    set_row(matrix.m[2], gn_vec3_scale(lens.forward, scale), lens.eye, at_near - scale * near);
    if (lens.is_perspective)
        set_row(matrix.m[3], lens.forward, lens.eye, 0);
    return matrix;
}
