#include "engine.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void fail(const char *what, const char *why)
{
    fprintf(stderr, "%s: %s\n", what, why);
    exit(1);
}

void check(gn_status status)
{
    if (status != GN_OK)
        exit(1);
}

static void print_message(void *user, gn_status status, const char *text)
{
    (void)user;
    fprintf(stderr, "%s: %s\n", gn_status_name(status), text);
}

gn_context_options engine_context_options(void)
{
    gn_context_options options = gn_context_options_default();
    options.on_message = print_message;
    return options;
}

static void on_glfw_error(int code, const char *text)
{
    (void)code;
    fail("GLFW", text);
}

static GLuint upload_mesh(void)
{
    yard_vertex vertices[YARD_VERTEX_COUNT];
    yard_build(vertices);
    GLuint mesh, buffer;
    glGenVertexArrays(1, &mesh);
    glBindVertexArray(mesh);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW);
    glBindVertexBuffer(0, buffer, 0, sizeof *vertices);
    for (GLuint i = 0; i < 2; i++) {
        glVertexAttribFormat(i, 3, GL_FLOAT, GL_FALSE, i * sizeof vertices->position);
        glVertexAttribBinding(i, 0);
        glEnableVertexAttribArray(i);
    }
    return mesh;
}

engine engine_open(const char *title)
{
    glfwSetErrorCallback(on_glfw_error);
    glfwInit();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_RESIZABLE, GLFW_FALSE);
    engine app = {.window = glfwCreateWindow(640, 360, title, NULL, NULL)};
    glfwSetInputMode(app.window, GLFW_STICKY_KEYS, GLFW_TRUE);
    glfwMakeContextCurrent(app.window);
    glfwGetFramebufferSize(app.window, &app.width, &app.height);
    app.mesh = upload_mesh();
    glEnable(GL_DEPTH_TEST);
    glClearColor(0.55f, 0.7f, 0.9f, 1);
    return app;
}

void engine_close(engine *app)
{
    if (glGetError() != GL_NO_ERROR)
        fail("OpenGL", "a call has failed");
    glfwDestroyWindow(app->window);
    glfwTerminate();
}

/* OpenGL's usual perspective, for a camera that has y up. */
static matrix clip_matrix(const gn_view *view)
{
    const gn_camera *camera = &view->camera;
    gn_vec3 eye = camera->eye, at = camera->target;
    double yaw = atan2(eye.x - at.x, eye.z - at.z);
    double pitch = atan2(eye.y - at.y, hypot(eye.x - at.x, eye.z - at.z));
    gn_vec3 right = {cos(yaw), 0, -sin(yaw)};
    gn_vec3 up = {-sin(yaw) * sin(pitch), cos(pitch), -cos(yaw) * sin(pitch)};
    gn_vec3 ahead = {-sin(yaw) * cos(pitch), -sin(pitch), -cos(yaw) * cos(pitch)};

    double zoom = 1 / tan(camera->fov * acos(-1) / 360);
    double near = camera->near_plane, far = camera->far_plane;
    const gn_vec3 axes[4] = {right, up, ahead, ahead};
    const double scales[4] = {zoom * (double)view->height / (double)view->width, zoom,
                              (far + near) / (far - near), 1};
    matrix made;
    for (int i = 0; i < 4; i++) {
        gn_vec3 a = axes[i];
        const double row[4] = {a.x, a.y, a.z, -(a.x * eye.x + a.y * eye.y + a.z * eye.z)};
        for (int k = 0; k < 4; k++)
            made.m[i][k] = (float)(scales[i] * row[k]);
    }
    made.m[2][3] -= (float)(2 * far * near / (far - near));
    return made;
}

bool engine_next_frame(engine *app)
{
    if (app->view.width) {
        glfwSwapBuffers(app->window);
        if (app->way)
            glfwPollEvents();
        else
            glfwWaitEvents();
    }
    double time = glfwGetTime();
    app->turn += app->way * (time - app->time);
    app->way = glfwGetKey(app->window, GLFW_KEY_RIGHT) - glfwGetKey(app->window, GLFW_KEY_LEFT);
    app->time = time;
    app->view =
        (gn_view){yard_camera(app->turn), (size_t)app->width, .height = (size_t)app->height};
    app->to_clip = clip_matrix(&app->view);
    return !glfwWindowShouldClose(app->window) && !glfwGetKey(app->window, GLFW_KEY_ESCAPE);
}

static void attach(GLuint program, GLenum stage, const char *const *parts, int count)
{
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, count, parts, NULL);
    glCompileShader(shader);
    GLint is_compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    if (!is_compiled) {
        char log[4096];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fail("GLSL", log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint link_program(const char *library, const char *code, const char *fragment)
{
    static const char *const vertex = "#version 430 core\n"
                                      "layout(location = 0) in vec3 corner;\n"
                                      "layout(location = 1) in vec3 facing;\n"
                                      "uniform mat4 to_clip;\n"
                                      "out vec3 position, normal;\n"
                                      "void main() {\n"
                                      "    position = corner;\n"
                                      "    normal = facing;\n"
                                      "    gl_Position = to_clip * vec4(corner, 1);\n"
                                      "}\n";
    const char *parts[] = {"#version 430 core\n", library,
                           "in vec3 position, normal;\nuniform vec3 sun;\n", code, fragment};
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, &vertex, 1);
    attach(program, GL_FRAGMENT_SHADER, parts, sizeof parts / sizeof *parts);
    glLinkProgram(program);
    return program;
}

GLuint engine_program(const char *fragment)
{
    return link_program("", "", fragment);
}

GLuint engine_shading_program(const char *library, const char *code)
{
    GLuint program =
        link_program(library, code,
                     "out vec4 color;\n"
                     "void main() {\n"
                     "    float direct = max(dot(normal, sun), 0) * sunlight();\n"
                     "    vec3 sky = vec3(0.2, 0.24, 0.3) + 0.06 * (normal.y + normal.z);\n"
                     "    color = vec4(sky + vec3(1, 0.9, 0.7) * direct, 1);\n"
                     "}\n");
    gn_vec3 sun = yard_sun().toward;
    glProgramUniform3f(program, glGetUniformLocation(program, "sun"), (float)sun.x, (float)sun.y,
                       (float)sun.z);
    return program;
}

void engine_draw(const engine *app, GLuint program, const matrix *to_clip)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "to_clip"), 1, GL_TRUE, to_clip->m[0]);
    glBindVertexArray(app->mesh);
    glDrawArrays(GL_TRIANGLES, 0, YARD_VERTEX_COUNT);
}

void engine_shade(const engine *app, GLuint program)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, app->width, app->height);
    engine_draw(app, program, &app->to_clip);
}
