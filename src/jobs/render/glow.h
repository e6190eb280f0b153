/* The light that a density volume scatters, on a grid of its own. */
#ifndef GN_JOBS_GLOW_H
#define GN_JOBS_GLOW_H

#include "jobs/lighting.h"
#include "jobs/surface.h"
#include "scene/kinds/smoke.h"

/* One instance of a volume. */
typedef struct gn_medium {
    const gn_bricks *bricks;
    gn_transform to_lattice; /* from the world */
    gn_float4 extinction;
    gn_transform to_mesh; /* from the world: extinction is by the mesh's own lengths */
    gn_float4 albedo;

    /* Nodes run from face to face, x fastest. */
    gn_float4 *glow;
    gn_float4 *arrived; /* the glow without its phase; the same array, if it has none */
    int32_t counts[3];
    gn_float4 nodes_a_cell;
} gn_medium;

/* Sets the counts for a grid of at most about `budget` nodes, and gives their product. */
size_t gn_glow_lay_out(gn_medium *medium, size_t budget);

/* What the glow depends on, of the picture. */
typedef struct gn_glow_view {
    gn_lens lens;
    double exposure;
    float anisotropy;
} gn_glow_view;

typedef struct gn_glow_light {
    const gn_source *emitter;
    const gn_shadow *shadow;
} gn_glow_light;

/* Adds a light's first scattering to the glow. */
gn_status gn_glow_add_light(gn_context *context, gn_medium *medium, const gn_glow_light *lamp,
                            const gn_glow_view *seen);

/* Adds an estimate of all later scattering. */
gn_status gn_glow_diffuse(gn_context *context, gn_medium *medium);

/* The table's entry for a place on the lattice, which must be within the volume. */
static inline int32_t gn_medium_brick(const gn_medium *medium, gn_float4 place)
{
    const gn_bricks *bricks = medium->bricks;
    gn_mask4 brick = __builtin_convertvector(place, gn_mask4) >> GN_BRICK_SHIFT;
    return bricks->table[(brick[2] * bricks->counts[1] + brick[1]) * bricks->counts[0] + brick[0]];
}

/* The density at a place whose entry is not empty. */
static inline float gn_medium_density(const gn_medium *medium, int32_t entry, gn_float4 place)
{
    gn_mask4 cube = __builtin_convertvector(place, gn_mask4), within = cube & (GN_BRICK_SIDE - 1);
    gn_float4 t = place - __builtin_convertvector(cube, gn_float4);
    const float *low = medium->bricks->corners + entry + within[0] + within[1] * GN_BRICK_ROW +
                       within[2] * GN_BRICK_SLICE;
    const float *high = low + GN_BRICK_SLICE;
    gn_float4 square = gn_float4_mix(
        (gn_float4){low[0], low[1], low[GN_BRICK_ROW], low[GN_BRICK_ROW + 1]},
        (gn_float4){high[0], high[1], high[GN_BRICK_ROW], high[GN_BRICK_ROW + 1]}, t[2]);
    gn_float4 line =
        gn_float4_mix(square, __builtin_shufflevector(square, square, 2, 3, 2, 3), t[1]);
    return line[0] + (line[1] - line[0]) * t[0];
}

static inline gn_float4 gn_medium_glow(const gn_medium *medium, gn_float4 place)
{
    gn_float4 at = (place - 0.5f) * medium->nodes_a_cell;
    gn_mask4 node = __builtin_convertvector(at, gn_mask4);
    gn_float4 t = at - __builtin_convertvector(node, gn_float4), along[4];
    ptrdiff_t row = medium->counts[0], slice = row * medium->counts[1];
    const gn_float4 *first = medium->glow + node[0] + node[1] * row + node[2] * slice;
    for (int i = 0; i < 4; i++) {
        const gn_float4 *pair = first + i % 2 * row + i / 2 * slice;
        along[i] = gn_float4_mix(pair[0], pair[1], t[0]);
    }
    return gn_float4_mix(gn_float4_mix(along[0], along[1], t[1]),
                         gn_float4_mix(along[2], along[3], t[1]), t[2]);
}

#endif
