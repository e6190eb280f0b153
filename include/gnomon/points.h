/* Point clouds and spheres.
 *
 * A cloud samples a surface. Each point is drawn as a disc or a sphere, and these overlap to close
 * it. They do not shade the surface that they stand for: a point casts nothing on a nearby receiver
 * that is as close to its plane as the neighbours that it overlaps. So the cloud's own points, and
 * hits on it, are free of acne.
 *
 * In a gn_hit, `triangle` is the point's number. */
#ifndef GNOMON_POINTS_H
#define GNOMON_POINTS_H

#include <gnomon/scene.h>

#define GN_MAX_POINTS GN_MAX_MESH_TRIANGLES

typedef struct gn_points {
    const float *positions;         /* x, y, z of each point; or */
    const double *positions_double; /* the same in doubles, for map coordinates */
    size_t position_stride;
    size_t count;

    /* Of any length, on either side. Those that are zero, or all if this is NULL, are fitted to the
     * points around them. */
    const float *normals;
    size_t normal_stride;

    /* One radius for all, unless there is an array. With neither, each point gets the radius that
     * closes the gaps around it. */
    float radius;
    const float *radii;
    size_t radius_stride;

    bool are_spheres; /* not discs */

    /* Each is an object of its own, which casts exactly, also on those that it overlaps. Such a
     * sphere is a shell, and is smooth at any size. */
    bool are_separate;

    bool is_prototype; /* appears only where instances place it */
} gn_points;

/* `id` is a mesh's id, and may be NULL. Techniques need GN_CAN_POINT_CLOUDS. */
GN_API gn_status gn_scene_add_points(gn_scene *scene, const gn_points *points, uint32_t *id);

/* Gives the radius and the unit normal that each point would have in a scene, packed. Either array
 * may be NULL. */
GN_API gn_status gn_points_fit(gn_context *context, const gn_points *points, float *radii,
                               float *normals);

#endif
