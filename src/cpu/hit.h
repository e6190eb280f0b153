/* Turns the triangle that a ray met into a gn_hit. */
#ifndef GN_CPU_HIT_H
#define GN_CPU_HIT_H

#include "cpu/contact.h"

/* What neighbouring rays that meet the same triangle share. Start with it zeroed. */
typedef struct gn_hit_cache {
    gn_triangle_ref triangle;
    gn_vec3 corner, edges[2], normal; /* the normal has unit length */
    gn_vec3 gradients[2];             /* of the weights u and v */
    uint32_t number;
} gn_hit_cache;

/* `ray` is in the local frame. A triangle with no placement is a miss. */
void gn_hit_describe(const gn_world *world, const gn_ray *ray, gn_triangle_ref triangle,
                     gn_hit_cache *cache, gn_hit *hit);

/* The parameters between which a ray can meet the world's bounding sphere. */
void gn_world_span(const gn_world *world, const gn_ray *ray, double *enter, double *leave);

#endif
