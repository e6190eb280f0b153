/* The program round the manual's C examples. Each is compiled as the body of a function, and may
 * use these names without declaring them. Any error that the library reports fails the test. */
#ifndef TEST_DOCS_HOST_H
#define TEST_DOCS_HOST_H

#include <gnomon/gl.h>
#include <gnomon/tools.h>

#include <stdio.h>

enum {
    HOST_SIDE = 16,
    HOST_PIXELS = HOST_SIDE * HOST_SIDE
};

/* house.glb under a sun. The shadow is by `map`. */
extern gn_context *context;
extern gn_model *model;
extern gn_scene *scene;
extern gn_light sun;
extern gn_shadow *shadow;
extern gn_lighting *lighting;
extern uint32_t instance;
extern gn_transform start, end;

/* One triangle. */
extern const float xyz[];
extern const uint32_t corners[];
extern const size_t vertices, triangles;

/* A view, its points and normals, and room for results. */
extern const size_t width, height, count;
extern gn_camera camera;
extern gn_view view;
extern gn_subject subject;
extern gn_receivers receivers;
extern float p[], n[], depths[], visibility[], direct[], indirect[], texels[];
extern uint32_t depth, mask; /* textures, on the GPU */

void print_message(void *user, gn_status status, const char *text);
gn_status take_rows(void *user, const float *rows, size_t row_count);
gn_status add_polygon(void *user, const gn_vec3 *points, size_t point_count);

/* Sets all of the above anew. */
void host_prepare(bool is_on_gpu);

/* So that a context that an example makes reports its errors too. */
gn_status host_context_create(const gn_context_options *options, gn_context **made);

#endif
