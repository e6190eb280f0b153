/* A world is one commit of a scene: placed shapes under a tree. It never changes, and lives as long
 * as the scene or any shadow refers to it.
 *
 * Devices work in the world's local frame: the caller's coordinates less `origin`, in floats. */
#ifndef GN_SCENE_WORLD_H
#define GN_SCENE_WORLD_H

#include "base/maths.h"
#include "scene/shape.h"

#include <gnomon/trace.h>

/* One appearance of a shape. */
typedef struct gn_placement {
    const gn_shape *shape;
    float to_local[3][4]; /* from the shape's coordinates */
    float to_shape[3][3]; /* the inverse of that map's linear part */
    float to_shape_scale; /* about the most that it stretches a length */
    bool is_identity;
    uint32_t mesh, instance; /* the caller's ids; `instance` may be GN_NONE */
} gn_placement;

typedef const float gn_affine_row[4];

/* The rows that take a tree's coordinates to the local frame. NULL stands for the world's own tree.
 */
GN_INLINE gn_affine_row *gn_tree_to_local(const gn_placement *placement)
{
    static gn_affine_row identity[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    return placement ? placement->to_local : identity;
}

typedef struct gn_world {
    atomic_uint references;
    gn_context *context;
    gn_shape **shapes; /* by mesh id */
    size_t shape_count;

    gn_placement *placements; /* in the tree's order, one to a leaf; none is empty */
    uint32_t placement_count;
    gn_tree tree;

    gn_vec3 origin;
    gn_bounds bounds;        /* in the caller's coordinates */
    float magnitude;         /* the typical size of a local coordinate */
    uint64_t triangle_count; /* of all placements */
    bool has_probed_shapes;
    uint32_t needs; /* the set of gn_capability that a technique must have */
    gn_resident *resident;
    struct gn_motion *motion; /* NULL unless something has time keys */
} gn_world;

/* An appearance as the caller gave it. */
typedef struct gn_instance {
    gn_transform transform;
    uint32_t mesh, id;
} gn_instance;

gn_status gn_world_create(gn_context *context, gn_shape *const *shapes, size_t shape_count,
                          const gn_instance *instances, size_t instance_count, gn_world **world);

/* A world with the local frame and the magnitude of another, so that receivers suit both. */
gn_status gn_world_create_part(const gn_world *whole, gn_shape *const *shapes, size_t shape_count,
                               const gn_instance *instances, size_t instance_count,
                               gn_world **world);
GN_SHARED gn_world *gn_world_retain(gn_world *world);
GN_SHARED void gn_world_release(gn_world *world);

/* Takes a point of a shape to the local frame, rounding just as vector code does. */
GN_INLINE void gn_placement_move(const gn_placement *placement, float xyz[3])
{
    float x = xyz[0], y = xyz[1], z = xyz[2];
    for (int row = 0; !placement->is_identity && row < 3; row++) {
        const float *m = placement->to_local[row];
        xyz[row] = m[0] * x + m[1] * y + m[2] * z + m[3];
    }
}

/* A triangle's corner in the local frame. */
GN_INLINE void gn_placement_read_corner(const gn_placement *placement, uint32_t leaf, int member,
                                        int corner, float xyz[3])
{
    gn_vec3_to_floats(gn_shape_corner(placement->shape, leaf, member, corner), xyz);
    gn_placement_move(placement, xyz);
}

GN_INLINE gn_vec3 gn_placement_corner(const gn_placement *placement, uint32_t leaf, int member,
                                      int corner)
{
    float xyz[3];
    gn_placement_read_corner(placement, leaf, member, corner, xyz);
    return gn_vec3_from_floats(xyz);
}

static inline bool gn_placement_is_mirror(const gn_placement *placement)
{
    const float(*m)[4] = placement->to_local;
    return gn_vec3_dot(gn_vec3_cross(gn_vec3_from_floats(m[0]), gn_vec3_from_floats(m[1])),
                       gn_vec3_from_floats(m[2])) < 0;
}

/* Above 0, and at least the size of any local coordinate in the world. */
GN_SHARED double gn_world_reach(const gn_world *world);

/* The parameters between which a ray in the local frame can meet the world's bounding sphere. */
void gn_world_span(const gn_world *world, const gn_ray *ray, double *enter, double *leave);

/* The scene's last commit. Fails if there is none. */
GN_SHARED gn_status gn_scene_world(const gn_scene *scene, gn_world **world);

#endif
