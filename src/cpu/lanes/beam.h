/* Walks the tree once for a whole tile of rays that end at one light, or start at one eye.
 *
 * In a frame whose z axis runs to the light, a perspective divide by w = 1 - z / (the light's z)
 * makes all rays to its centre parallel; for a sun w is 1. A light's size then becomes a cone of
 * the same slope r about every ray. A receiver and a box each get seven keys,
 *
 *     (r z - x) / w,   (r z + x) / w,   (r z - y) / w,   (r z + y) / w,   z,   and two fronts,
 *
 * the box taking the largest over its points, and the box can shade the receiver only if none of
 * its keys is the smaller. The least keys of 16 receivers stand for their packet, and the least of
 * all for the tile, so the same comparisons cull at every scale. A front is a coordinate along one
 * of the world's other two axes, in the direction that the rays head. Like z, it drops what lies
 * behind a receiver, such as the floor under a low sun.
 *
 * Keys only cull, and have room for their rounding. What is hit is decided by tests that depend on
 * nothing but the receiver and the triangle, so results do not depend on who shares a tile. */
#ifndef GN_CPU_LANES_BEAM_H
#define GN_CPU_LANES_BEAM_H

#include "cpu/lanes/frame.h"

#define GN_KEYS 7
#define GN_KEY_Z 4
#define GN_KEY_FRONT 5 /* and the next */

typedef struct gn_keys {
    gn_group key[GN_KEYS];
} gn_keys;

/* The boxes of a node's children or a leaf's triangles. */
typedef struct gn_blockers {
    gn_keys keys;
    gn_group low[3], high[3]; /* in the frame */
} gn_blockers;

/* A leaf that some packets may meet. If its shape is probed, it has no corners. */
typedef struct gn_visit {
    gn_leaf leaf;
    gn_blockers boxes; /* of its members */
    gn_bits packets;
    gn_bits sparse; /* those of them that have fewer receivers to test than triangles */

    /* For each of `packets`: the members that it may meet, and its receivers that may meet any.
     */
    gn_bits members[GN_GROUP];
    gn_bits receivers[GN_GROUP];
} gn_visit;

/* A child of a node. */
typedef struct gn_branch {
    const gn_placement *placement; /* NULL in the world's own tree */
    const gn_blockers *boxes;      /* the node's; member `box` is the child's */
    int box;
    uint32_t link;
} gn_branch;

/* Which of a node's children is visited first. */
typedef enum gn_order {
    GN_ORDER_ANY,
    GN_ORDER_FROM_LIGHT,
    GN_ORDER_FROM_RECEIVERS
} gn_order;

typedef struct gn_beam gn_beam;

struct gn_beam {
    /* Set by the user. */
    const gn_world *world;
    void (*visit)(gn_beam *beam, gn_visit *visit);
    gn_order order;

    /* Optional: of `packets`, those that still need a branch when its turn comes. */
    gn_bits (*narrow)(gn_beam *beam, const gn_branch *branch, gn_bits packets);
    int narrows_up_to;    /* in a shape, it is not asked where there may be more rays than this */
    bool skips_triangles; /* visit only what is probed */

    /* Optional: deals with a whole placement for these packets, or says that it has not. */
    bool (*take_placement)(gn_beam *beam, const gn_placement *placement, gn_bits packets);

    /* Set by gn_beam_choose, and shrunk by gn_beam_retire. */
    gn_bits live[GN_GROUP];
    gn_bits live_packets;

    /* Set by gn_beam_aim. */
    gn_frame frame;
    float convergence; /* 1 / the light's z; 0 for a sun */
    float spread;      /* r */
    float ceiling;     /* no ray goes beyond this z */
    float least_w;     /* nearer the light than this, a triangle's edges are not widened further */
    const gn_placement *tried_placement; /* with tried_leaf, what gn_beam_try has visited */
    uint32_t tried_leaf;
    gn_keys packets;
    gn_group middle[2], half[2]; /* of each packet, in x and y, where the cones' z is 0 */
    float tile[GN_KEYS];
    gn_group receivers[GN_KEYS][GN_GROUP];
};

GN_INLINE void gn_beam_start(gn_beam *beam, const gn_world *world,
                             void (*visit)(gn_beam *, gn_visit *), gn_order order)
{
    beam->world = world;
    beam->visit = visit;
    beam->order = order;
    beam->narrow = NULL;
    beam->narrows_up_to = GN_GROUP * GN_GROUP;
    beam->take_placement = NULL;
    beam->skips_triangles = false;
}

/* Where the rays go. All is in the local frame, with the axes in turn. */
typedef struct gn_aim {
    gn_axes axes;
    float slope_x, slope_y; /* of a line that runs among the rays, and through `apex` if any */
    bool converges;
    gn_vec3 apex; /* no ray goes beyond its z */
    float spread; /* how far rays stray from the apex, or from that line's slopes */
    float reach;  /* above 0: no ray goes further along z */
    gn_turn turn; /* optional; `spread` is measured after it */
} gn_aim;

/* Makes the keys of the live receivers, which start at `points`. There must be some. */
#define gn_beam_aim GN_TIERED(gn_beam_aim)
void gn_beam_aim(gn_beam *beam, const gn_aim *aim, gn_group (*points)[3]);

/* Visits the leaves that live receivers may meet. */
#define gn_beam_walk GN_TIERED(gn_beam_walk)
void gn_beam_walk(gn_beam *beam);

/* Visits one leaf of opaque triangles out of turn, after which the walk passes over it. */
#define gn_beam_try GN_TIERED(gn_beam_try)
void gn_beam_try(gn_beam *beam, const gn_placement *placement, uint32_t leaf);

/* Brings the packets' and the tile's z keys up to date with their receivers'. */
#define gn_beam_tighten GN_TIERED(gn_beam_tighten)
void gn_beam_tighten(gn_beam *beam);

GN_INLINE void gn_beam_retire(gn_beam *beam, int packet, gn_bits receivers)
{
    beam->live[packet] &= ~receivers;
    beam->live_packets &= ~((gn_bits)(beam->live[packet] == 0) << packet);
}

/* Makes the receivers in `live`, which is by packet, the live ones. Says whether there are any. */
GN_INLINE bool gn_beam_choose(gn_beam *beam, const gn_bits live[GN_GROUP])
{
    beam->live_packets = gn_nonzero_members(live);
    memmove(beam->live, live, sizeof beam->live);
    return beam->live_packets;
}

/* Where rays go: a point, or a direction. */
typedef struct gn_goal {
    float xyz[3];
    bool is_point;
} gn_goal;

GN_INLINE gn_goal gn_goal_of(const gn_emitter *emitter)
{
    return (gn_goal){{emitter->centre[0], emitter->centre[1], emitter->centre[2]},
                     !emitter->is_distant};
}

/* Takes from `waiting`, by packet, the rays on one face of the cube from `points` to the goal, and
 * makes them the live ones. Gives their aim, as for a light of no size. False if none was left. */
#define gn_beam_next_face GN_TIERED(gn_beam_next_face)
bool gn_beam_next_face(gn_beam *beam, gn_group (*points)[3], gn_goal goal,
                       gn_bits waiting[GN_GROUP], gn_aim *aim);

/* The live receivers of a packet that a blocker with these keys may shade. */
GN_INLINE gn_bits gn_beam_receivers_under(const gn_beam *beam, int packet, const gn_keys *boxes,
                                          int box)
{
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        lanes room = {0};
        for (int i = 0; i < GN_KEYS; i++)
            room = lanes_either_negative(
                room, boxes->key[i].at[box] - lanes_load(beam->receivers[i][packet].at + part));
        missed |= lanes_negative(room, part);
    }
    return beam->live[packet] & ~missed;
}

/* The least of each of 16 groups, by halving them all together, and the least of all. */
GN_INLINE float gn_gather_least(const gn_group groups[GN_GROUP], gn_group *least)
{
    enum {
        VECTORS = GN_GROUP * GN_GROUP / GN_LANES / 2
    };
    lanes halves[VECTORS];
    const float *values = (const float *)groups;
#pragma GCC unroll 32
    for (int i = 0; i < VECTORS; i++)
        halves[i] = lanes_min_of_pairs(lanes_load(values + 2 * i * GN_LANES),
                                       lanes_load(values + (2 * i + 1) * GN_LANES));
#pragma GCC unroll 3
    for (int count = VECTORS / 2; count * GN_LANES >= GN_GROUP; count /= 2)
#pragma GCC unroll 16
        for (int i = 0; i < count; i++)
            halves[i] = lanes_min_of_pairs(halves[2 * i], halves[2 * i + 1]);
    memcpy(least, halves, sizeof *least);
    for (int i = 1; i < GN_GROUP / GN_LANES; i++)
        halves[0] = lanes_min(halves[i], halves[0]);
    return lanes_least(halves[0]);
}

/* Takes the next member from the first of `packets`, and drops that packet once it has no more.
 * One loop over all such pairs has one exit to mispredict, where nested loops have many. */
GN_INLINE int gn_take_pair(gn_bits *packets, gn_bits members[GN_GROUP], int *packet)
{
    *packet = gn_bits_first(*packets);
    gn_bits left = members[*packet];
    int member = gn_bits_first(left);
    members[*packet] = left &= left - 1;
    *packets &= *packets - (left == 0);
    return member;
}

#endif
