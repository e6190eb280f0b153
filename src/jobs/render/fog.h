/* An even fog, and the shafts that shadows cut in it. */
#ifndef GN_JOBS_RENDER_FOG_H
#define GN_JOBS_RENDER_FOG_H

#include "jobs/lighting.h"
#include "jobs/render/coarse.h"

typedef struct gn_fog {
    float density; /* 0 if there is no fog */
    float reach;   /* the length of a ray that meets nothing */
    gn_float4 ambient;
    gn_coarse coarse;
} gn_fog;

/* `fog` starts as zeros. Release it whether or not this succeeds. */
gn_status gn_fog_light(const gn_scene *scene, const gn_lighting *lighting,
                       const gn_render_options *options, gn_fog *fog);
void gn_fog_release(gn_fog *fog);

/* The fog on one ray, whose parameter is depth. What lies at depth t is seen as
 * mix(glow, its colour, exp(-extinction x t)). */
typedef struct gn_haze {
    gn_float4 glow;
    float extinction;
    float end; /* the depth at which the ray meets a surface or leaves the fog */
} gn_haze;

/* `depth` is that of the surface that the ray meets, or of the far plane. */
gn_haze gn_fog_along(const gn_fog *fog, gn_ray ray, double depth, bool is_background);

#endif
