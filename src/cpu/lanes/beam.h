/* Walks the tree once for a whole tile of rays that end at one light, or start at one eye.
 *
 * In a frame whose z axis runs to the light, a perspective divide by w = 1 - z / (the light's z)
 * makes all rays to its centre parallel; for a sun w is 1. A light's size then becomes a cone of
 * the same slope r about every ray. A receiver and a box each get five keys,
 *
 *     (r z - x) / w,   (r z + x) / w,   (r z - y) / w,   (r z + y) / w,   z,
 *
 * the box taking the largest over its points, and the box can shade the receiver only if none of
 * its keys is the smaller. The least keys of 16 receivers stand for their packet, and the least of
 * all for the tile, so the same five comparisons cull at every scale.
 *
 * Keys only cull, and have room for their rounding. What is hit is decided by tests that depend on
 * nothing but the receiver and the triangle, so results do not depend on who shares a tile. */
#ifndef GN_CPU_LANES_BEAM_H
#define GN_CPU_LANES_BEAM_H

#include "cpu/lanes/frame.h"

#define GN_KEYS 5
#define GN_KEY_Z 4

typedef struct gn_keys {
    gn_group key[GN_KEYS];
} gn_keys;

/* The boxes of a node's children or a leaf's triangles. */
typedef struct gn_blockers {
    gn_keys keys;
    gn_group low[3], high[3]; /* in the frame */
} gn_blockers;

/* A leaf that some packets may meet. */
typedef struct gn_visit {
    gn_leaf leaf;
    gn_blockers triangles;
    gn_bits packets;
    gn_bits members[GN_GROUP]; /* for each of `packets`: the triangles that it may meet */
} gn_visit;

typedef struct gn_beam gn_beam;

struct gn_beam {
    /* Set by the user, who may shrink `live` during a walk through gn_beam_retire. */
    const gn_world *world;
    void (*visit)(gn_beam *beam, const gn_visit *visit);
    gn_bits (*narrow)(gn_beam *beam, const gn_blockers *boxes, int box,
                      gn_bits packets); /* or NULL */
    bool needs_order;                   /* visit what is nearest the light first */
    gn_bits live[GN_GROUP];

    /* Set by gn_beam_aim. */
    gn_bits live_packets;
    gn_frame frame;
    float convergence; /* 1 / the light's z; 0 for a sun */
    float spread;      /* r */
    gn_keys packets;
    float tile[GN_KEYS];
    gn_group receivers[GN_KEYS][GN_GROUP];
};

/* Where the rays go. All is in the local frame, with the axes in turn. */
typedef struct gn_aim {
    gn_axes axes;
    float slope_x, slope_y; /* of a line that runs among the rays, and through `apex` if any */
    bool converges;
    gn_vec3 apex; /* no ray goes beyond its z */
    float spread; /* how far rays stray from the apex, or from that line's slopes */
} gn_aim;

/* Makes the keys of the live receivers, which start at `points`. There must be some. */
#define gn_beam_aim GN_TIERED(gn_beam_aim)
void gn_beam_aim(gn_beam *beam, const gn_aim *aim, gn_group (*points)[3]);

/* Visits the leaves that live receivers may meet, until none is live. */
#define gn_beam_walk GN_TIERED(gn_beam_walk)
void gn_beam_walk(gn_beam *beam);

/* Visits one leaf out of turn. */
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

/* Makes those receivers live whose rays are on `face`, and says whether there are any. */
GN_INLINE bool gn_beam_choose_face(gn_beam *beam, const gn_faces *faces, int face)
{
    gn_bits any = 0;
    for (int packet = 0; packet < GN_GROUP; packet++)
        any |= beam->live[packet] = faces->members[face][packet];
    return any;
}

/* The aim of hard rays from the live `points` toward a centre: a point, or a direction. */
GN_INLINE gn_aim gn_aim_at(const gn_beam *beam, gn_group (*points)[3], gn_axes axes,
                           const float centre[3], bool is_point)
{
    int packet = 0;
    while (!beam->live[packet])
        packet++;
    int lane = gn_bits_first(beam->live[packet]);
    float direction[3];
    for (int i = 0; i < 3; i++)
        direction[i] = centre[i] - (is_point ? points[packet][i].at[lane] : 0);
    float inverse = 1 / direction[axes.z];
    return (gn_aim){axes, direction[axes.x] * inverse, direction[axes.y] * inverse, is_point,
                    .apex = {centre[axes.x], centre[axes.y], centre[axes.z]}};
}

/* The live receivers of a packet that a blocker with these keys may shade. */
GN_INLINE gn_bits gn_beam_receivers_under(const gn_beam *beam, int packet, const gn_keys *boxes,
                                          int box)
{
    gn_bits under = 0;
    GN_EACH_PART (part) {
        lane_mask passes = mask_from_bits(beam->live[packet], part);
        for (int i = 0; i < GN_KEYS; i++)
            passes &= lanes_at_most(lanes_load(beam->receivers[i][packet].at + part),
                                    lanes_splat(boxes->key[i].at[box]));
        under |= mask_to_bits(passes, part);
    }
    return under;
}

#endif
