/* A stand-in for your engine: a window, one mesh and one shading pass. The left and right arrows
 * move its camera, and Escape closes it. Any failure ends the program. */
#ifndef EXAMPLES_ENGINE_H
#define EXAMPLES_ENGINE_H

#include "yard.h"

#include <epoxy/gl.h>

#include <GLFW/glfw3.h>

/* By rows, like Gnomon's. */
typedef struct matrix {
    float m[4][4];
} matrix;

typedef struct engine {
    GLFWwindow *window;
    GLuint mesh;
    int width, height;
    double turn, time;
    int way;        /* in which the camera is going round */
    gn_view view;   /* of this frame, */
    matrix to_clip; /* and the same for OpenGL */
} engine;

/* Makes an OpenGL 4.3 context current. */
engine engine_open(const char *title);
void engine_close(engine *app);

/* Shows the last frame, and moves the camera. False once the window is closed. */
bool engine_next_frame(engine *app);

/* A program for the mesh, whose fragments have a `position` and a `normal`. */
GLuint engine_program(const char *fragment);
void engine_draw(const engine *app, GLuint program, const matrix *to_clip);

/* The shading pass asks `code` for `float sunlight()`, which may call `library` and read `sun`. */
GLuint engine_shading_program(const char *library, const char *code);
void engine_shade(const engine *app, GLuint program);

/* Options that print the library's messages. */
gn_context_options engine_context_options(void);
void check(gn_status status);

#endif
