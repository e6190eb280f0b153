/* From what a texel's rays met to its knots. */
#ifndef GN_CPU_KNOTS_H
#define GN_CPU_KNOTS_H

#include "device/deep.h"

enum {
    GN_MAX_RAY_LAYERS = 250,
    GN_MAX_RAY_KNOTS = 3 * GN_MAX_RAY_LAYERS
};

/* The shares of a map's tolerance that go to joining faint layers, to taking exponentials as
 * straight lines, and to dropping knots. */
#define GN_JOINING_SHARE 0.25f
#define GN_BENDING_SHARE 0.25f
#define GN_DROPPING_SHARE 0.5f

typedef struct gn_layer {
    gn_knot end; /* the key at which it ends, and what it lets through */
    float start;
} gn_layer;

/* In any order. */
typedef struct gn_ray_layers {
    uint32_t count;
    gn_layer layers[GN_MAX_RAY_LAYERS];
} gn_ray_layers;

/* Makes room in a full list, by joining the neighbours that matter least. */
void gn_layers_compact(gn_ray_layers *ray);

GN_INLINE void gn_layers_append(gn_ray_layers *ray, gn_layer layer)
{
    if (ray->count == GN_MAX_RAY_LAYERS)
        gn_layers_compact(ray);
    ray->layers[ray->count++] = layer;
}

typedef struct gn_knot_rules {
    bool is_of_media;
    float tolerance;

    /* Surfaces become one step if their keys differ by no more than `gap` + `gap_share` x key. */
    float gap, gap_share;
} gn_knot_rules;

#define GN_MAX_TEXEL_RAYS 64

/* The mean function of `count` rays, which is a power of two. `knots` and `spare` each have room
 * for GN_MAX_RAY_KNOTS a ray. Gives the number of knots, of which the first is 1. */
size_t gn_knots_of_rays(const gn_knot_rules *rules, gn_ray_layers *const *rays, size_t count,
                        gn_knot *knots, gn_knot *spare);

#endif
