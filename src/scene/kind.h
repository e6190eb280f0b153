/* How a kind of geometry other than triangles enters a scene: it boxes its items, gets a shape with
 * a tree over them, stores the items in the tree's order, and adds the shape. Its half on the CPU
 * is a gn_kind_tracer. */
#ifndef GN_SCENE_KIND_H
#define GN_SCENE_KIND_H

#include "scene/shape.h"

typedef struct gn_shape_plan {
    gn_kind kind;
    uint32_t needs; /* the set of gn_capability that a technique must have */
    gn_vec3 origin; /* the caller's coordinates of the boxes' zero: see gn_bounds_local_origin */
    gn_item *items; /* left in the tree's order, with their numbers */
    uint32_t count; /* up to GN_MAX_MESH_TRIANGLES */
    uint32_t leaf_size; /* the most items in a leaf, up to 16 */
} gn_shape_plan;

/* The shape's `data` is NULL, for the kind to set. */
gn_status gn_shape_from_items(gn_context *context, const gn_shape_plan *plan, gn_shape **shape);

/* Fits the shape's boxes anew to its items, which are in the tree's order. */
void gn_shape_fit_items(gn_shape *shape, const gn_item *items);

/* For a kind that builds its own tree: sets the shape's box, and its magnitude from that. */
void gn_shape_set_box(gn_shape *shape, gn_box box);

gn_context *gn_scene_context(const gn_scene *scene);

/* The id that the next mesh will get, for messages. */
uint32_t gn_scene_next_mesh(const gn_scene *scene);

/* Gives the shape the next mesh id. The scene takes the reference, and releases it on failure. */
gn_status gn_scene_add_shape(gn_scene *scene, gn_shape *shape, bool is_prototype, uint32_t *id);

/* Changes to a shape that wait for the next commit. */
typedef struct gn_edits {
    void *records; /* the kind's own, in one block */
    size_t count;

    /* Replaces the shape with an edited one. On failure it can be repeated. */
    gn_status (*apply)(gn_context *context, struct gn_edits *edits, gn_shape **shape);
} gn_edits;

/* A mesh's shape without its waiting edits; NULL if there is no such scene or mesh. */
const gn_shape *gn_scene_shape(const gn_scene *scene, uint32_t mesh);
gn_edits *gn_scene_edits(gn_scene *scene, uint32_t mesh);

#endif
