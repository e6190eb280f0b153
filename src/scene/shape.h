/* A shape is a mesh of any kind as devices read it: a tree, and items in the order of its leaves.
 * Commits share shapes, so one that has more than one reference is never changed. */
#ifndef GN_SCENE_SHAPE_H
#define GN_SCENE_SHAPE_H

#include "scene/cutout.h"
#include "scene/tree.h"

#include <gnomon/technique.h>

typedef enum gn_kind {
    GN_KIND_TRIANGLES, /* opaque, or cut out */
    GN_KIND_GLASS,     /* triangles that let light through */
    GN_KIND_HAIR,
    GN_KIND_POINTS,
    GN_KIND_PATCHES,
    GN_KIND_VOXELS,
    GN_KIND_HEIGHTS,
    GN_KIND_SMOKE,
    GN_KIND_COUNT
} gn_kind;

/* Checked positions in floats, relative to an origin near them. */
typedef struct gn_vertices {
    float *xyz; /* with a spare float at the end */
    gn_vec3 origin;
} gn_vertices;

typedef struct gn_shape {
    atomic_uint references;
    gn_kind kind;
    uint32_t needs; /* the set of gn_capability that a technique must have */
    uint32_t item_count;
    gn_tree tree;
    bool data_holds_tree; /* so the nodes are not released with the shape */

    /* A kind's own, unless it is made of triangles. With no `release_data` it is one block. */
    void *data;
    void (*release_data)(gn_context *context, void *data);

    /* Triangles and glass. */
    uint32_t triangle_count, vertex_count;
    float transmittance[3];
    double cost_when_built;

    /* A leaf of n triangles starts at 9 x its first, and holds nine rows of n floats: x, y and z
     * of the first corners, then of the second and third. A whole group may be read from any row.
     */
    float *corners;

    /* Of a shape between two time keys: the corners are a `share` of the way to these. */
    const float *later_corners;
    float share;

    uint32_t *numbers;      /* each triangle's place in the caller's mesh */
    uint32_t (*indices)[3]; /* each triangle's vertices */

    float (*uvs)[2]; /* of each vertex; NULL, like the map, if the shape is opaque */
    gn_alpha_map *alpha_map;

    _Atomic(struct gn_edges *) edges; /* one block, or NULL until gn_shape_edges is asked */

    gn_resident *resident;

    gn_vec3 origin;  /* the caller's coordinates of the shape's zero */
    gn_box box;      /* of its items */
    float magnitude; /* the typical size of its coordinates, whatever a few huge triangles do */
} gn_shape;

/* Copies and checks the positions of `mesh`, which messages call mesh number `id`. */
gn_status gn_vertices_copy(gn_context *context, const gn_mesh *mesh, uint32_t id,
                           gn_vertices *vertices);

/* Copies and checks the rest of `mesh`. The shape has no tree until it is updated. */
gn_status gn_shape_create(gn_context *context, const gn_mesh *mesh, uint32_t id,
                          gn_alpha_map *alpha_map, gn_shape **shape);
gn_shape *gn_shape_retain(gn_shape *shape);
void gn_shape_release(gn_context *context, gn_shape *shape);

/* Replaces a shared shape with a copy that the caller may change. */
gn_status gn_shape_unshare(gn_context *context, gn_shape **shape);

/* Starts a shape of the same triangles, with the other's corners and nodes for now. It owns
 * nothing, so it must not outlive the other, and its one reference is never released. */
void gn_shape_borrow(const gn_shape *lender, gn_shape *shape);

typedef struct gn_shape_update {
    gn_shape *shape; /* not shared */
    gn_vertices vertices;
} gn_shape_update;

/* Gives shapes their vertices, building or refitting their trees. After a failure it can be
 * repeated, and must be before the shapes are used. `updates` is reordered. */
gn_status gn_shapes_update(gn_context *context, gn_shape_update *updates, size_t count);

/* The same for shapes that have trees, which are only refitted. */
gn_status gn_shapes_refit(gn_context *context, gn_shape_update *updates, size_t count);

/* Whether tracers reach it through its kind, as they do all but opaque triangles. */
GN_INLINE bool gn_shape_is_probed(const gn_shape *shape)
{
    return shape->kind != GN_KIND_TRIANGLES;
}

/* Whether any of it lets light through. */
GN_INLINE bool gn_shape_is_clear(const gn_shape *shape)
{
    return shape->needs & (GN_CAN_TRANSMIT | GN_CAN_SMOKE);
}

/* Corner 0, 1 or 2 of one triangle of a leaf, in the shape's coordinates. */
GN_INLINE gn_vec3 gn_shape_corner(const gn_shape *shape, uint32_t leaf, int member, int corner)
{
    size_t count = gn_leaf_count(leaf);
    size_t at = 9 * (size_t)gn_leaf_first(leaf) + 3 * count * corner + member;
    float xyz[3];
    for (int axis = 0; axis < 3; axis++, at += count) {
        xyz[axis] = shape->corners[at];
        if (shape->later_corners)
            xyz[axis] += (shape->later_corners[at] - xyz[axis]) * shape->share;
    }
    return (gn_vec3){xyz[0], xyz[1], xyz[2]};
}

#endif
