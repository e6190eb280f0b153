/* Walks one shape's tree for a tile of parallel shadow rays, in the shape's own coordinates.
 *
 * It serves kinds whose leaves are best seen as boxes along the shape's axes. The beam bounds such
 * a box loosely, but here the test is exact: with the axes mirrored so that the rays' direction d
 * runs up all three, a ray from p meets a box unless one of nine keys,
 *
 *     p_i   and   +-(p_i d_j - p_j d_i)   for each axis i and the next, j,
 *
 * is larger for p than for every point of the box. The last six are the sides of the hexagon that
 * the box shows to the light. The first three dismiss the floor or wall that a receiver stands on.
 * As in the beam, the least keys of 16 receivers stand for their packet, and of all for the tile.
 */
#ifndef GN_CPU_LANES_SUNBEAM_H
#define GN_CPU_LANES_SUNBEAM_H

#include "cpu/lanes/probe.h"
#include "cpu/lanes/tile.h"

#define GN_SUNBEAM_KEYS 9

typedef struct gn_sunbeam {
    /* For kinds to read. Rays have no end, and are otherwise like those of a shadow probe. */
    const gn_shape *shape;
    gn_group origin[GN_GROUP][3];
    float direction[3], slack;
    gn_bits live[GN_GROUP], live_packets;

    float mirror[3], speed[3]; /* the direction's signs and sizes, of which the largest is 1 */
    gn_group receivers[GN_SUNBEAM_KEYS][GN_GROUP], packets[GN_SUNBEAM_KEYS];
    float tile[GN_SUNBEAM_KEYS];
    gn_group widths; /* of each packet's hexagon, summed across its three pairs of sides */
} gn_sunbeam;

/* The receivers whose rays pass through a leaf's box. */
typedef struct gn_sunbeam_visit {
    uint32_t leaf;
    gn_bits packets;
    gn_bits receivers[GN_GROUP]; /* of each of those */
} gn_sunbeam_visit;

/* Takes from `live`, in `packets`, the receivers that a placement hides from the tile's distant
 * light. Its kind must have a `shade`. */
#define gn_sunbeam_trace GN_TIERED(gn_sunbeam_trace)
void gn_sunbeam_trace(gn_sunbeam *beam, const gn_tile *tile, const gn_placement *placement,
                      gn_bits packets, gn_bits live[GN_GROUP]);

/* For kinds: stops the rays that meet any of `members` of these solid boxes. */
#define gn_sunbeam_stop_at_boxes GN_TIERED(gn_sunbeam_stop_at_boxes)
void gn_sunbeam_stop_at_boxes(gn_sunbeam *beam, gn_bits packets, const gn_node *boxes,
                              gn_bits members);

/* For kinds: leaves a visit to their `probe`. */
#define gn_sunbeam_probe GN_TIERED(gn_sunbeam_probe)
void gn_sunbeam_probe(gn_sunbeam *beam, const gn_sunbeam_visit *visit);

GN_INLINE void gn_sunbeam_retire(gn_sunbeam *beam, int packet, gn_bits receivers)
{
    beam->live[packet] &= ~receivers;
    beam->live_packets &= ~((gn_bits)(beam->live[packet] == 0) << packet);
}

#endif
