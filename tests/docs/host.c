/* Nothing is released, since an example may have released it or put something in its place. */
#include "host.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <stdlib.h>

gn_context *context;
gn_model *model;
gn_scene *scene;
gn_light sun;
gn_shadow *shadow;
gn_lighting *lighting;
uint32_t instance;
gn_transform start, end;

const float xyz[] = {0, 2, 0, 1, 2, 0, 0, 2, 1};
const uint32_t corners[] = {0, 1, 2};
const size_t vertices = 3, triangles = 1;

const size_t width = HOST_SIDE, height = HOST_SIDE, count = HOST_PIXELS;
gn_camera camera;
gn_view view;
gn_subject subject;
gn_receivers receivers;
float p[3 * HOST_PIXELS], n[3 * HOST_PIXELS], direct[3 * HOST_PIXELS], indirect[3 * HOST_PIXELS];
float depths[HOST_PIXELS], visibility[HOST_PIXELS], texels[HOST_PIXELS];
uint32_t depth, mask;

void print_message(void *user, gn_status status, const char *text)
{
    (void)user;
    fprintf(stderr, "%s: %s\n", gn_status_name(status), text);
    if (status != GN_OK)
        _Exit(EXIT_FAILURE);
}

gn_status take_rows(void *user, const float *rows, size_t row_count)
{
    (void)user, (void)rows, (void)row_count;
    return GN_OK;
}

gn_status add_polygon(void *user, const gn_vec3 *points, size_t point_count)
{
    (void)user, (void)points, (void)point_count;
    return GN_OK;
}

gn_status host_context_create(const gn_context_options *options, gn_context **made)
{
    gn_context_options watched = options ? *options : gn_context_options_default();
    watched.on_message = print_message;
    return gn_context_create(&watched, made);
}

static GLuint make_texture(GLenum format)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, HOST_SIDE, HOST_SIDE);
    return texture;
}

static void open_gl(void)
{
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3,
                                     EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                        eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version)))
        print_message(NULL, GN_ERROR_UNSUPPORTED, "there is no OpenGL 4.3");
    depth = make_texture(GL_DEPTH_COMPONENT32F);
    mask = make_texture(GL_R8);
}

void host_prepare(bool is_on_gpu)
{
    if (is_on_gpu)
        open_gl();
    gn_context_options options = {.device = is_on_gpu ? gn_gl_current_device() : NULL};
    gn_technique map = gn_technique_default(GN_TECHNIQUE_MAP);
    map.size = HOST_SIDE;
    sun = gn_light_sun((gn_vec3){0.3, 1, 0.2}, 0);
    host_context_create(&options, &context);
    gn_model_load(context, (const char *[]){"house.glb"}, 1, NULL, &model);
    gn_model_add_light(model, &sun);
    gn_model_build_scene(model, &scene);
    gn_shadow_create(scene, &sun, &map, &shadow);
    gn_lighting_create_for_model(model, scene, NULL, &lighting);
    start = gn_transform_identity();
    end = gn_transform_translation((gn_vec3){1, 0, 0});

    camera = gn_camera_look_at((gn_vec3){0, 6, 8}, (gn_vec3){0, 0, 0});
    camera.near_plane = 1;
    camera.far_plane = 20;
    view = (gn_view){.camera = camera, .width = width, .height = height};
    subject = (gn_subject){scene, &sun, 1, camera, width, height, .name = "house"};
    receivers = (gn_receivers){width, height, .positions = p, .normals = n};
    for (size_t i = 0; i < count; i++) {
        p[3 * i] = (float)i / HOST_PIXELS;
        n[3 * i + 1] = 1;
        depths[i] = 0.95f;
    }
}
