/* The part of a commit that has time keys, apart from the part that stands still. All its worlds
 * have the local frame of the whole. */
#ifndef GN_SCENE_MOTION_MOTION_H
#define GN_SCENE_MOTION_MOTION_H

#include "scene/motion/keys.h"
#include "scene/world.h"

/* A mesh at one time: its shape's tree, refitted. It owns only its corners and nodes. */
typedef struct gn_shape_key {
    double time;
    gn_shape shape;
} gn_shape_key;

/* Where a triangle is kept. It is the same in all the shapes of a mesh. */
typedef struct gn_slot {
    uint32_t leaf;
    int member;
} gn_slot;

/* The mesh of some mover. If it has no keys, it is rigid. */
typedef struct gn_moving_mesh {
    gn_shape *pose;
    gn_shape_key *keys;
    size_t key_count;
    gn_slot *slots; /* by the caller's number, if it has keys */
} gn_moving_mesh;

typedef struct gn_mover {
    gn_instance pose;        /* its mesh is among the motion's, and its id is the mover's number */
    uint32_t mesh, instance; /* the caller's ids */
    gn_instance_keys path;
} gn_mover;

/* All movers at one time. */
typedef struct gn_troupe {
    gn_world *world;
    uint32_t *places; /* of each mover, among the world's placements */
} gn_troupe;

typedef struct gn_motion {
    gn_world *still;
    gn_troupe posed;
    gn_moving_mesh *meshes;
    uint32_t mesh_count;
    gn_mover *movers; /* in the order of the commit's instances */
    uint32_t mover_count;
    _Atomic(struct gn_reel *) reel; /* the first that was asked for, which lights then share */
} gn_motion;

typedef struct gn_keys_of_instance {
    gn_instance_keys path;
    gn_mesh_keys vertices;
} gn_keys_of_instance;

typedef gn_keys_of_instance gn_key_finder(const void *user, const gn_instance *instance);

/* Sets the `motion` of a new world that was made from these instances. The world then owns it, also
 * after a failure. */
gn_status gn_world_add_motion(gn_world *world, const gn_instance *instances, size_t count,
                              gn_key_finder *find_keys, const void *user);
void gn_motion_destroy(gn_context *context, gn_motion *motion);

GN_INLINE bool gn_world_has_movers(const gn_world *world)
{
    return world->motion && world->motion->mover_count;
}

/* The mover with the ids of a gn_hit, or GN_NONE. */
GN_INLINE uint32_t gn_motion_find(const gn_motion *motion, uint32_t mesh, uint32_t instance)
{
    /* Meshes that stand where their vertices are come first, since GN_NONE + 1 is 0. */
    uint64_t rank = (uint64_t)(instance + 1) << 32 | mesh;
    const gn_mover *found = motion->movers;
    for (uint32_t count = motion->mover_count; count > 1; count -= count / 2) {
        const gn_mover *middle = found + count / 2;
        found = ((uint64_t)(middle->instance + 1) << 32 | middle->mesh) <= rank ? middle : found;
    }
    return found->mesh == mesh && found->instance == instance ? found->pose.id : GN_NONE;
}

/* Places the movers, with `shapes` for the motion's meshes. Release the troupe either way. */
gn_status gn_troupe_place(const gn_world *whole, gn_shape *const *shapes,
                          const gn_instance *instances, gn_troupe *troupe);
void gn_troupe_release(gn_context *context, gn_troupe *troupe);

GN_INLINE const gn_placement *gn_troupe_member(const gn_troupe *troupe, uint32_t mover)
{
    return &troupe->world->placements[troupe->places[mover]];
}

#endif
