/* The state of a tile under a light that has a size. soft.c sets it up, narrow.c steers its
 * walk, and cover.c and window.c find the samples that each leaf hides. */
#ifndef GN_CPU_LANES_PENUMBRA_H
#define GN_CPU_LANES_PENUMBRA_H

#include "cpu/lanes/beam.h"
#include "cpu/lanes/fan.h"
#include "cpu/lanes/strays.h"

/* The rectangle of slopes that holds all the rays of each receiver in a packet. */
typedef struct gn_cones {
    gn_group middle_x, middle_y, half_x, half_y;
} gn_cones;

typedef struct gn_penumbra {
    gn_beam beam;
    gn_cones cones[GN_GROUP];
    uint64_t open[GN_GROUP][GN_GROUP]; /* the batch's samples that each receiver still sees */
    gn_bits has_fan[GN_GROUP];         /* the others have seen either all of the light or none */
    const gn_fan *fan_of[GN_GROUP][GN_GROUP];

    gn_group sample_area; /* by packet: the area of slopes for each sample of a batch */
    bool has_strays;      /* they are set up when the first is needed */
    gn_strays strays;
    uint16_t stray_room[GN_GROUP * GN_GROUP * GN_BATCH];

    const gn_tile *tile;
    const gn_samples *samples;
    uint32_t batch;
    float doubt; /* a triangle whose plane is nearer a receiver than this is settled in doubles */

    const gn_placement *last_placement; /* with last_leaf, what last hid a receiver wholly */
    uint32_t last_leaf;

    /* One fan a receiver or, since a sun looks the same from everywhere, one a pattern. */
    uint64_t sun_fans_filled;
    gn_fan fans[GN_GROUP * GN_GROUP];

    /* The red, green and blue left in each sample, for receivers that something clear has dimmed.
     */
    gn_bits is_dimmed[GN_GROUP];
    _Alignas(64) float light[GN_GROUP][GN_GROUP][3][GN_BATCH];
} gn_penumbra;

#define gn_penumbra_add_fans GN_TIERED(gn_penumbra_add_fans)
void gn_penumbra_add_fans(gn_penumbra *self, int packet, gn_bits receivers);

GN_INLINE void gn_penumbra_need_fans(gn_penumbra *self, int packet, gn_bits receivers)
{
    if (receivers & ~self->has_fan[packet])
        gn_penumbra_add_fans(self, packet, receivers & ~self->has_fan[packet]);
}

/* Close or dim the samples that a leaf hides: of triangles, and of a shape that is probed. */
#define gn_penumbra_cover GN_TIERED(gn_penumbra_cover)
void gn_penumbra_cover(gn_penumbra *self, const gn_visit *visit);
#define gn_penumbra_probe GN_TIERED(gn_penumbra_probe)
void gn_penumbra_probe(gn_penumbra *self, const gn_visit *visit);

/* The strays' `block`. */
#define gn_penumbra_block_strays GN_TIERED(gn_penumbra_block_strays)
void gn_penumbra_block_strays(void *user, const gn_stray_pair *leaves, int count);

/* The beam's `narrow`. */
#define gn_penumbra_narrow GN_TIERED(gn_penumbra_narrow)
gn_bits gn_penumbra_narrow(gn_beam *beam, const gn_branch *branch, gn_bits packets);

#endif
