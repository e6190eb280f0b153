/* Receivers that lie on movers, and ride along with them.
 *
 * A rider keeps its coordinates in a frame that moves: its instance's matrix or, on a mesh that
 * deforms, its triangle's corner, two edges and unit normal. */
#ifndef GN_CPU_LANES_MOTION_RIDERS_H
#define GN_CPU_LANES_MOTION_RIDERS_H

#include "cpu/lanes/tile.h"
#include "scene/motion/motion.h"

/* One frame, and the riders of a packet that share it. */
typedef struct gn_carrier {
    uint32_t mover;
    gn_slot slot; /* its leaf is GN_NONE on a rigid mover */
    gn_bits riders;
} gn_carrier;

typedef struct gn_riders {
    gn_group point[GN_GROUP][3];  /* the multiples of the frame's axes */
    gn_group normal[GN_GROUP][3]; /* and of the cross products of its axes */
    gn_carrier carriers[GN_GROUP][GN_GROUP];
    int carrier_count[GN_GROUP];
    gn_bits members[GN_GROUP];
    gn_bits packets;
} gn_riders;

/* Among a tile's wanted receivers. */
#define gn_riders_find GN_TIERED(gn_riders_find)
void gn_riders_find(gn_riders *self, const gn_tile *tile, const gn_motion *motion);

/* Sets their positions and normals in a tile, for the movers at some time. */
#define gn_riders_place GN_TIERED(gn_riders_place)
void gn_riders_place(const gn_riders *self, const gn_troupe *movers, gn_tile *tile);

#endif
