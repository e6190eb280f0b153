/* Finishes the walk for shadow rays that have become too few to share a beam.
 *
 * A beam pays a few hundred cycles for each box that it opens, mostly in branches that cannot be
 * predicted, however few rays are under it. So those few are set aside as pairs of a ray and a
 * link. A shadow ray may meet its leaves in any order, so all pairs share one stack and are worked
 * off in batches, by loops that have no branch and whose loads overlap. */
#ifndef GN_CPU_LANES_STRAYS_H
#define GN_CPU_LANES_STRAYS_H

#include "cpu/lanes/slabs.h"

enum {
    GN_STRAY_BATCH = 64,
    GN_MAX_STRAYS = 128,
    GN_ROOMY_STACK = 1024, /* with more pairs waiting, they are taken one at a time */
    GN_STRAY_STACK = GN_ROOMY_STACK + GN_GROUP * (GN_STRAY_BATCH + GN_DEEPEST_TREE)
};

/* The points origin + t direction of the local frame, for t from 0 to `reach`. */
typedef struct gn_stray_ray {
    quad origin, direction;
    float reach;
    uint32_t number; /* its bit in the set of live rays */
} gn_stray_ray;

/* A ray in one tree. */
typedef struct gn_stray {
    gn_slabs slabs;
    gn_stray_ray ray;
    const gn_placement *placement;
    const gn_node *nodes;
} gn_stray;

typedef struct gn_stray_pair {
    const gn_stray *stray;
    uint32_t link;
} gn_stray_pair;

typedef struct gn_stray_stack {
    gn_stray strays[GN_MAX_STRAYS];
    int32_t links[GN_STRAY_STACK], owners[GN_STRAY_STACK];
    int stray_count, pair_count;
} gn_stray_stack;

typedef struct gn_strays gn_strays;

struct gn_strays {
    /* Set by the user. `block` clears the bits in `live` of the rays that their leaves block. */
    void (*block)(void *user, const gn_stray_pair *leaves, int count);
    void *user;
    const uint8_t *live;

    const gn_world *world;
    gn_stray_stack in_world, in_shapes;
};

GN_INLINE void gn_strays_start(gn_strays *self, const gn_world *world)
{
    self->world = world;
    self->in_world.stray_count = self->in_world.pair_count = 0;
    self->in_shapes.stray_count = self->in_shapes.pair_count = 0;
}

/* Traces all that was added. */
#define gn_strays_finish GN_TIERED(gn_strays_finish)
void gn_strays_finish(gn_strays *self);

/* Empties one of the two stacks. */
#define gn_strays_work_off GN_TIERED(gn_strays_work_off)
void gn_strays_work_off(gn_strays *self, gn_stray_stack *stack);

/* Has a ray traced, now or later, through all below a link. That must be opaque triangles only.
 * `placement` is NULL for a link of the world's own tree. */
GN_INLINE void gn_strays_add(gn_strays *self, gn_stray_ray ray, const gn_placement *placement,
                             uint32_t link)
{
    gn_stray_stack *stack = placement ? &self->in_shapes : &self->in_world;
    const gn_tree *tree = placement ? &placement->shape->tree : &self->world->tree;
    int owner = stack->stray_count++;
    stack->strays[owner] =
        (gn_stray){gn_slabs_in(placement, ray.origin, ray.direction), ray, placement, tree->nodes};
    stack->links[stack->pair_count] = (int32_t)link;
    stack->owners[stack->pair_count++] = owner;
    if (stack->stray_count == GN_MAX_STRAYS)
        gn_strays_work_off(self, stack);
}

#endif
