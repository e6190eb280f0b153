/* GLFW, cairo and OpenGL, as tables of functions that are looked up when the viewer starts. */
#ifndef VIEWER_LIBRARIES_H
#define VIEWER_LIBRARIES_H

#include "basics.h"

#include <GLFW/glfw3.h>
#include <cairo.h>

/* clang-format off */
#define GLFW_FUNCTIONS(X)                                                                          \
    X(Init) X(Terminate) X(GetError) X(WindowHint) X(CreateWindow)                     \
    X(MakeContextCurrent) X(GetProcAddress) X(SwapBuffers) X(SetWindowTitle) X(GetWindowSize)      \
    X(GetFramebufferSize) X(GetWindowContentScale) X(WindowShouldClose) X(SetWindowShouldClose)    \
    X(WaitEvents) X(WaitEventsTimeout) X(PostEmptyEvent) X(SetKeyCallback) X(SetCharCallback)      \
    X(SetMouseButtonCallback) X(SetCursorPosCallback) X(SetScrollCallback) X(GetCursorPos)         \
    X(SetWindowRefreshCallback) X(SetClipboardString) X(GetClipboardString)
#define CAIRO_FUNCTIONS(X)                                                                         \
    X(create) X(destroy) X(image_surface_create) X(image_surface_get_data) X(surface_destroy)      \
    X(surface_flush) X(set_source_rgba) X(paint) X(move_to) X(select_font_face) X(set_font_size)   \
    X(text_extents) X(show_text)
#define GL_FUNCTIONS(X)                                                                            \
    X(Viewport) X(Clear) X(Enable) X(BlendFunc) X(BindTexture) X(TexParameteri) X(TexImage2D)      \
    X(Begin) X(End) X(TexCoord2d) X(Vertex2d)
/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DECLARE_GLFW(name) __typeof__(glfw##name) *name;
#define DECLARE_CAIRO(name) __typeof__(cairo_##name) *name;
#define DECLARE_GL(name) __typeof__(gl##name) *name;
/* NOLINTEND(bugprone-macro-parentheses) */

/* Like the libraries' own state, there is one of each in a process. */
extern struct glfw_functions {
    GLFW_FUNCTIONS(DECLARE_GLFW)
} glfw;

extern struct cairo_functions {
    CAIRO_FUNCTIONS(DECLARE_CAIRO)
} cairo;

extern struct gl_functions {
    GL_FUNCTIONS(DECLARE_GL)
} gl;

/* Fills `glfw` and `cairo`, or says what to install. */
gn_status libraries_open(void);

/* Fills `gl`, for the context that is current. */
void libraries_find_gl(void);

#endif
