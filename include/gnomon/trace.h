/* Finding surfaces: the usual source of receivers. These calls use the scene's last commit, and
 * any number of threads may make them between edits. */
#ifndef GNOMON_TRACE_H
#define GNOMON_TRACE_H

#include <gnomon/camera.h>
#include <gnomon/scene.h>

typedef struct gn_ray {
    gn_vec3 origin;
    gn_vec3 direction; /* of any length but 0 */
} gn_ray;

/* The first surface along a ray. An array of hits can be queried in place as receivers: pass
 * `position` and `normal` with a stride of sizeof(gn_hit). */
typedef struct gn_hit {
    double position[3]; /* NaN if nothing was hit */
    float normal[3];    /* geometric, of unit length, on the side that the ray came from */
    float distance;     /* in lengths of the ray's direction; for a view, depth along its axis */
    float u, v;    /* the weights of a triangle's second and third corners; see each other kind */
    uint32_t mesh; /* GN_NONE if nothing was hit */
    uint32_t instance; /* GN_NONE for a mesh that stands where its vertices are */
    uint32_t triangle; /* or the item of another kind */
} gn_hit;

GN_API gn_status gn_scene_trace(const gn_scene *scene, const gn_ray *rays, size_t count,
                                gn_hit *hits);

/* A camera's picture, or a window of it. */
typedef struct gn_view {
    gn_camera camera;
    size_t width, height;
    gn_window window;
} gn_view;

/* Finds the surface at each pixel's centre, row by row. Much faster than tracing the same rays. */
GN_API gn_status gn_scene_view(const gn_scene *scene, const gn_view *view, gn_hit *hits);

/* The same for the pixels that are `wanted`, or all if that is NULL. Other hits are kept. */
GN_API gn_status gn_scene_view_some(const gn_scene *scene, const gn_view *view, const bool *wanted,
                                    gn_hit *hits);

#endif
