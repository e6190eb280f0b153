/* Reads a cutout's alpha at points of one triangle. */
#ifndef GN_CPU_LANES_ALPHA_H
#define GN_CPU_LANES_ALPHA_H

#include "scene/shape.h"

/* Alpha out of 255 in the `wanted` lanes, at the points with weights u and v on the triangle's
 * second and third corners. `triangle` is in the tree's order, and the shape has an alpha map. */
#define gn_alpha_at GN_TIERED(gn_alpha_at)
lanes gn_alpha_at(const gn_shape *shape, uint32_t triangle, lanes u, lanes v, gn_bits wanted);

/* Those of the `wanted` lanes in which there is a surface. */
GN_INLINE gn_bits gn_solid_at(const gn_shape *shape, uint32_t triangle, lanes u, lanes v,
                              gn_bits wanted)
{
    lanes alpha = gn_alpha_at(shape, triangle, u, v, wanted);
    return wanted & mask_to_bits(lanes_at_most(lanes_splat(shape->alpha_map->threshold), alpha), 0);
}

#endif
