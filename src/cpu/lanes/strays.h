/* Finishes the walk for rays that have become too few to share a beam.
 *
 * A beam pays a few hundred cycles for each box that it opens, mostly in branches that cannot be
 * predicted, however few rays are under it. So each of those few gets the box as an errand. Errands
 * are run in rounds, one for each ray, so that a ray that is blocked is spared its others. Within a
 * round, the nodes and leaves that all rays have reached are piled together and worked off in
 * batches, by loops that have no branch and whose loads overlap. */
#ifndef GN_CPU_LANES_STRAYS_H
#define GN_CPU_LANES_STRAYS_H

#include "cpu/lanes/slabs.h"

enum {
    GN_STRAY_NUMBERS = 1 << 14,
    GN_MAX_STRAYS = 512,
    GN_MAX_ERRANDS = 2048,
    GN_STRAY_BATCH = 64,
    GN_ROOMY_PILE = 1024, /* with more nodes waiting, they are opened one at a time */
    GN_STRAY_PILE = GN_ROOMY_PILE + GN_GROUP * (GN_STRAY_BATCH + GN_DEEPEST_TREE)
};

/* The points origin + t direction of the local frame, for t from 0 to `reach`. */
typedef struct gn_stray_ray {
    quad origin, direction;
    float reach;
    uint32_t number; /* its bit in the set of live rays */
} gn_stray_ray;

/* All that lies below a link. */
typedef struct gn_errand {
    const gn_placement *placement; /* NULL for a link of the world's own tree */
    uint32_t link;
    uint32_t next; /* of the same ray; 0 for none */
} gn_errand;

typedef struct gn_stray {
    gn_stray_ray ray;
    uint32_t last_errand;

    /* Of the errand that it is on. */
    gn_slabs slabs;
    const gn_placement *placement;
    const gn_node *nodes;
} gn_stray;

typedef struct gn_stray_pair {
    gn_stray *stray;
    uint32_t link;
} gn_stray_pair;

/* Links, and the index of the stray that has reached each. */
typedef struct gn_stray_pile {
    int32_t links[GN_STRAY_PILE], owners[GN_STRAY_PILE];
    int count;
} gn_stray_pile;

/* The rays in the world's own tree, or those in shapes. Strays count from 1, and the errand of the
 * same index only leads to each one's first. */
typedef struct gn_herd {
    gn_stray strays[GN_MAX_STRAYS];
    gn_errand errands[GN_MAX_STRAYS + GN_MAX_ERRANDS];
    uint32_t stray_end, errand_end;
    uint16_t index_of[GN_STRAY_NUMBERS]; /* 0 for a ray that is not in the herd */
    gn_stray_pile nodes, leaves;
} gn_herd;

/* Clears, in the set of live rays, the bits of those that their leaves block; or shortens their
 * reach. */
typedef void gn_stray_blocker(void *user, const gn_stray_pair *leaves, int count);

typedef struct gn_strays {
    const gn_world *world; /* set by the user */
    gn_stray_blocker *block;
    void *user;
    const uint8_t *live;
    gn_herd in_world, in_shapes;
} gn_strays;

/* `live` is `size` bytes, with a bit for each of at most GN_STRAY_NUMBERS rays. */
#define gn_strays_start GN_TIERED(gn_strays_start)
void gn_strays_start(gn_strays *self, gn_stray_blocker *block, void *user, const void *live,
                     size_t size);

/* Runs all errands of one herd, and empties it. */
#define gn_strays_run GN_TIERED(gn_strays_run)
void gn_strays_run(gn_strays *self, gn_herd *herd);

/* Has a ray traced, now or later, through all below a link. That must be opaque triangles only. */
GN_INLINE void gn_strays_add(gn_strays *self, gn_stray_ray ray, const gn_placement *placement,
                             uint32_t link)
{
    if (!placement && gn_link_is_leaf(link)) {
        placement = &self->world->placements[gn_leaf_first(link)];
        link = placement->shape->tree.node_count - 1;
    }
    gn_herd *herd = placement ? &self->in_shapes : &self->in_world;
    uint32_t known = herd->index_of[ray.number], errand = herd->errand_end++;
    uint32_t fresh = herd->stray_end, index = known ? known : fresh;
    herd->strays[fresh].last_errand = fresh;
    herd->stray_end += !known;
    herd->index_of[ray.number] = (uint16_t)index;

    gn_stray *stray = &herd->strays[index];
    stray->ray = ray;
    herd->errands[stray->last_errand].next = errand;
    herd->errands[errand] = (gn_errand){placement, link, 0};
    stray->last_errand = errand;
    if (herd->stray_end == GN_MAX_STRAYS || herd->errand_end == GN_MAX_STRAYS + GN_MAX_ERRANDS)
        gn_strays_run(self, herd);
}

/* Traces all that was added. */
GN_INLINE void gn_strays_finish(gn_strays *self)
{
    if (self->in_world.stray_end > 1)
        gn_strays_run(self, &self->in_world);
    if (self->in_shapes.stray_end > 1)
        gn_strays_run(self, &self->in_shapes);
}

#endif
