/* A model's emissive triangles, as something to pick points on. */
#ifndef GN_JOBS_BOUNCE_RADIATORS_H
#define GN_JOBS_BOUNCE_RADIATORS_H

#include "jobs/surface.h"

/* An instance is picked by its power, and then a triangle of its mesh. So memory does not grow with
 * their product. Both are kept as running sums. */
typedef struct gn_radiators {
    const gn_looks *looks;
    double *instance_sums;  /* NULL if nothing emits */
    double **triangle_sums; /* by mesh; NULL for one that does not emit */
    int8_t *mountings;      /* by instance: 1 or -1 if its front or back is against a surface */
} gn_radiators;

/* `radiators` starts as zeros. Release it whether or not this succeeds. */
gn_status gn_radiators_find(const gn_looks *looks, const gn_scene *scene, gn_radiators *radiators);
void gn_radiators_release(gn_radiators *radiators);

/* Maps the unit square on to them. Sets all of the hit but its distance. */
gn_hit gn_radiators_pick(const gn_radiators *radiators, double a, double b);

/* The density of picks at a hit on any mesh, by area. */
double gn_radiators_density(const gn_radiators *radiators, const gn_hit *hit);

/* What a hit on any mesh emits toward a point. */
gn_float4 gn_radiators_emission(const gn_radiators *radiators, const gn_hit *hit, gn_vec3 toward);

#endif
