/* Finds what a tile of rays from one eye, or of parallel rays, sees first. To the beam, the eye is
 * the light, and a receiver is the nearest hit so far. */
#ifndef GN_CPU_LANES_SIGHT_H
#define GN_CPU_LANES_SIGHT_H

#include "cpu/lanes/hit.h"
#include "cpu/lanes/shed.h"

typedef struct gn_sight gn_sight;

struct gn_sight {
    gn_beam beam;

    /* The rays, in the local frame: origin + t direction for near < t <= far, with `far` finite.
     * Tracing brings `far` in to the surface that `found` names. */
    gn_group origin[GN_GROUP][3], direction[GN_GROUP][3], near[GN_GROUP], far[GN_GROUP];
    gn_goal eye;        /* the rays' common origin, or the direction against them */
    bool is_from_light; /* as in gn_probe */
    gn_finds found[GN_GROUP];

    /* If set, rays pass through whatever lets light through, and report it here as gn_probe does.
     */
    void (*on_layers)(gn_sight *sight, int packet, const gn_layers *layers);

    gn_group slope_x[GN_GROUP], slope_y[GN_GROUP], t_per_z[GN_GROUP], end[GN_GROUP][3];
    gn_strays strays;
    uint16_t stray_room[GN_STRAY_NUMBERS];
};

/* Call it once for a scratch gn_sight, before anything else is set. */
#define gn_sight_start GN_TIERED(gn_sight_start)
void gn_sight_start(gn_sight *sight, const gn_world *world);

/* Sets the rays to those of the 16 x 16 pixels from (x, y) of a lens in the local frame. Returns
 * the depth at which they start, so that depth = that + t. */
#define gn_sight_look GN_TIERED(gn_sight_look)
double gn_sight_look(gn_sight *sight, const gn_lens *lens, size_t x, size_t y);

/* Traces the rays in `wanted`, which is by packet. */
#define gn_sight_trace GN_TIERED(gn_sight_trace)
void gn_sight_trace(gn_sight *sight, const gn_bits wanted[GN_GROUP]);

#endif
