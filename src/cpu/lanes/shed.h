/* Decides where a beam of one ray a receiver gives up rays to the strays: at a box that few of them
 * are under, and at a placement whose triangles are much finer than the gaps between them. */
#ifndef GN_CPU_LANES_SHED_H
#define GN_CPU_LANES_SHED_H

#include "cpu/lanes/beam.h"
#include "cpu/lanes/strays.h"

enum {
    /* Rays leave the beam at a branch that has no more than this many under it. */
    GN_STRAYS_IN_WORLD = 8,
    GN_STRAYS_IN_SHAPE = 3,

    GN_STRAY_NUMBERS = 8 * sizeof(gn_bits) * GN_GROUP
};

/* With this many triangles to a packet, its rays hardly share a leaf. */
#define GN_FINE_TRIANGLES 320.0f

/* A ray's number is that of its bit in the beam's `live`. */
GN_INLINE uint32_t gn_stray_number(int packet, int lane)
{
    return (uint32_t)(packet * 8 * sizeof(gn_bits) + lane);
}

GN_INLINE int gn_stray_packet(const gn_stray *stray)
{
    return (int)(stray->ray.number / (8 * sizeof(gn_bits)));
}

GN_INLINE int gn_stray_lane(const gn_stray *stray)
{
    return (int)(stray->ray.number % (8 * sizeof(gn_bits)));
}

/* Whether most of these packets are spread over many of a placement's leaves. */
GN_INLINE bool gn_is_finer_than_rays(const gn_beam *beam, const gn_branch *branch, gn_bits packets)
{
    const gn_keys *keys = &branch->boxes->keys;
    float width = 0;
    for (int i = 0; i < GN_KEY_Z; i++)
        width += keys->key[i].at[branch->box] / 4;
    const gn_shape *shape = beam->world->placements[gn_leaf_first(branch->link)].shape;
    float least = width * sqrtf(GN_FINE_TRIANGLES / (float)shape->triangle_count);
    gn_bits dense = 0;
    GN_EACH_PART (part)
        dense |= lanes_negative(lanes_load(beam->half[0].at + part) +
                                    lanes_load(beam->half[1].at + part) - 2 * least,
                                part);
    return 2 * gn_bits_count(packets & dense) < gn_bits_count(packets);
}

/* The most rays that are better off as strays than in the beam. */
GN_INLINE int gn_most_strays(const gn_beam *beam, const gn_branch *branch, gn_bits packets)
{
    if (branch->placement)
        return gn_shape_is_probed(branch->placement->shape) ? 0 : GN_STRAYS_IN_SHAPE;
    if (!gn_link_is_leaf(branch->link) ||
        gn_shape_is_probed(beam->world->placements[gn_leaf_first(branch->link)].shape))
        return 0;
    return gn_is_finer_than_rays(beam, branch, packets) ? GN_GROUP * GN_GROUP : GN_STRAYS_IN_WORLD;
}

/* For a beam's `narrow`: hands the rays under a branch to the strays if that pays, and gives the
 * packets that stay in the beam. */
GN_INLINE gn_bits gn_beam_shed(gn_beam *beam, gn_strays *strays, const gn_branch *branch,
                               gn_bits packets,
                               gn_stray_ray (*ray_of)(const gn_beam *beam, int packet, int lane))
{
    int most = gn_most_strays(beam, branch, packets);
    if (!most)
        return packets;
    gn_bits under[GN_GROUP], met = 0;
    int count = 0;
    GN_EACH_BIT (packet, packets) {
        under[packet] = gn_beam_receivers_under(beam, packet, &branch->boxes->keys, branch->box);
        count += gn_bits_count(under[packet]);
        met |= (gn_bits)(under[packet] != 0) << packet;
    }
    if (count > most)
        return met;
    const gn_placement *placement = branch->placement;
    uint32_t link = branch->link;
    if (!placement) {
        placement = &beam->world->placements[gn_leaf_first(link)];
        link = placement->shape->tree.node_count - 1;
    }
    while (met) {
        int packet, lane = gn_take_pair(&met, under, &packet);
        gn_strays_add(strays, ray_of(beam, packet, lane), placement, link);
    }
    return 0;
}

#endif
