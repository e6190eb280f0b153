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
    GN_MAX_STRAYS = GN_GROUP * GN_GROUP + 2, /* so that a ray for each receiver fits */
    GN_MAX_ERRANDS = 1280,
    GN_STRAY_BATCH = 64,
    GN_ROOMY_PILE = 512, /* with more nodes waiting, they are opened one at a time */
    GN_NODE_PILE = GN_ROOMY_PILE + GN_GROUP * (GN_STRAY_BATCH + GN_DEEPEST_TREE),
    GN_LEAF_PILE = GN_MAX_STRAYS + GN_GROUP * (GN_STRAY_BATCH + 1)
};

/* The points origin + t direction of the local frame, for t from 0 to `reach`. */
typedef struct gn_stray_ray {
    quad origin, direction;
    float reach;
    uint32_t number; /* its bit in the set of live rays */
} gn_stray_ray;

/* All that lies below a link of a placed shape. */
typedef struct gn_errand {
    const gn_placement *placement;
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

/* Clears, in the set of live rays, the bits of those that their leaves block; or shortens their
 * reach. */
typedef void gn_stray_blocker(void *user, const gn_stray_pair *leaves, int count);

/* Strays count from 1, and the errand of the same index only leads to each one's first. */
typedef struct gn_strays {
    gn_stray_blocker *block;
    void *user;
    const uint8_t *live;
    uint16_t *index_of; /* by a ray's number; 0 for one that is no stray */

    uint32_t stray_end, errand_end;
    gn_stray strays[GN_MAX_STRAYS];
    gn_errand errands[GN_MAX_STRAYS + GN_MAX_ERRANDS];

    /* The piles: links, and the index of the stray that has reached each. */
    int32_t nodes[GN_NODE_PILE], node_owners[GN_NODE_PILE];
    int32_t leaves[GN_LEAF_PILE], leaf_owners[GN_LEAF_PILE];
    int node_count, leaf_count;
} gn_strays;

/* For rays with numbers below `count`. `live` has a bit for each, and `room` is scratch. */
#define gn_strays_start GN_TIERED(gn_strays_start)
void gn_strays_start(gn_strays *self, gn_stray_blocker *block, void *user, const void *live,
                     uint16_t *room, size_t count);

/* Runs all errands. */
#define gn_strays_finish GN_TIERED(gn_strays_finish)
void gn_strays_finish(gn_strays *self);

/* Has a ray traced, now or later, through all below a link. Its shape must not be probed. */
GN_INLINE void gn_strays_add(gn_strays *self, gn_stray_ray ray, const gn_placement *placement,
                             uint32_t link)
{
    uint32_t known = self->index_of[ray.number], errand = self->errand_end++;
    uint32_t fresh = self->stray_end, index = known ? known : fresh;
    self->strays[fresh].last_errand = fresh;
    self->stray_end += !known;
    self->index_of[ray.number] = (uint16_t)index;

    gn_stray *stray = &self->strays[index];
    stray->ray = ray;
    self->errands[stray->last_errand].next = errand;
    self->errands[errand] = (gn_errand){placement, link, 0};
    stray->last_errand = errand;
    if (self->stray_end == GN_MAX_STRAYS || self->errand_end == GN_MAX_STRAYS + GN_MAX_ERRANDS)
        gn_strays_finish(self);
}

#endif
