/* The benchmarks' scenes. Each is one opaque mesh, so that every peer gets the same triangles,
 * with a well-filled view, a sun and a lamp. */
#ifndef BENCH_HARNESS_SCENES_H
#define BENCH_HARNESS_SCENES_H

#include "harness/harness.h"

#define BENCH_SCENE_COUNT 6
#define BENCH_WIDTH 1920
#define BENCH_HEIGHT 1080

/* Ends with NULL. */
extern const char *const bench_scene_names[BENCH_SCENE_COUNT + 1];

typedef struct bench_scene {
    const char *name;
    float *positions; /* packed, and followed by 16 bytes that vector loads may read */
    uint32_t *indices;
    size_t vertex_count, triangle_count;
    gn_bounds bounds;
    gn_camera camera; /* its `up` is the scene's, and its near and far planes are set */
    gn_vec3 sun;      /* toward it */
    gn_vec3 lamp;     /* where a point light stands */
} bench_scene;

/* A scene is a file's triangles, or turned copies of them in rows on the plane y = 0. */
typedef struct bench_recipe {
    const char *file;
    size_t copies, columns;
    double spacing;
    double ground; /* half the side of a floor under the model; 0 for none */
    const char *camera;
    gn_vec3 sun, lamp;
} bench_recipe;

extern const bench_recipe bench_recipes[BENCH_SCENE_COUNT];

bench_scene bench_scene_make(const bench_options *options, const bench_recipe *plan);
bench_scene bench_scene_load(const bench_options *options, size_t index);

void bench_scene_add_triangles(bench_scene *scene, gn_vec3 (*corners)[3], size_t count);

/* Any model file, with lights but no camera. Gives the loader's status if it cannot be read. */
gn_status bench_scene_load_file(const char *path, bench_scene *scene);

void bench_scene_free(bench_scene *scene);

/* The scene as a mesh, with other `positions` unless they are NULL. */
gn_mesh bench_scene_mesh(const bench_scene *scene, const float *positions);

/* The same, committed. */
gn_scene *bench_scene_build(gn_context *context, const bench_scene *scene, const float *positions);

/* The scene's lights, a little further along for each frame. */
gn_light bench_scene_sun(const bench_scene *scene, size_t frame, double angle);
gn_light bench_scene_lamp(const bench_scene *scene, size_t frame);

/* A square at the lamp that looks `angle` degrees wide from the floor under the view's target. */
gn_light bench_scene_panel(const bench_scene *scene, double angle);

/* The vertices at one frame of a wave that runs through the scene. Release them with free. */
float *bench_scene_deform(const bench_scene *scene, size_t frame);

/* What the camera sees, as packed float positions and normals; the background is NaN. */
gn_receivers bench_receivers_create(const bench_scene *scene, const float *positions);

/* The same for any committed scene. */
gn_receivers bench_receivers_view(const gn_scene *built, const gn_camera *camera);
gn_receivers bench_receivers_sized_view(const gn_scene *built, const gn_view *view);

/* A list of what random rays hit, inside and outside the model; those that miss are NaN. */
gn_receivers bench_receivers_scatter(const gn_scene *built, size_t count);

/* The same receivers as a list in random order. */
gn_receivers bench_receivers_shuffle(const gn_receivers *receivers);

void bench_receivers_free(gn_receivers *receivers);

#endif
