/* The light that reaches one point by way of other surfaces. */
#ifndef GN_JOBS_BOUNCE_PATHS_H
#define GN_JOBS_BOUNCE_PATHS_H

#include "jobs/bounce/cache.h"
#include "jobs/bounce/radiators.h"
#include "jobs/lighting.h"

typedef struct gn_gatherer {
    const struct gn_device *cpu;
    const struct gn_world *world;
    const gn_lighting *lighting;
    gn_radiators radiators;
    uint32_t bounces;
    bool has_emission;
    gn_bounce_cache cache; /* unused while it has no slots */
} gn_gatherer;

/* It keeps pointers to its arguments. `gatherer` starts as zeros; release it whether or not this
 * succeeds. */
gn_status gn_gatherer_prepare(const gn_looks *looks, const gn_scene *scene,
                              const gn_lighting *lighting, uint32_t bounces, gn_gatherer *gatherer);
void gn_gatherer_release(gn_gatherer *gatherer);

/* A point on a surface. Both normals have unit length. */
typedef struct gn_station {
    gn_vec3 position;
    gn_vec3 flat;   /* the surface's own normal */
    gn_vec3 normal; /* for shading */
} gn_station;

/* Irradiance, apart from what comes straight from lights. */
typedef struct gn_gathered {
    gn_float4 emitted; /* straight from emissive surfaces */
    gn_float4 bounced;
} gn_gathered;

/* A point of the unit square. */
typedef struct gn_draw {
    double a, b;
} gn_draw;

/* A point to gather light at. Its samples are lattices, which the two draws shift. */
typedef struct gn_errand {
    gn_station station;
    gn_draw headings, places; /* of its paths, and on emissive surfaces */
    gn_gathered light;        /* the result, which starts as zeros */
} gn_errand;

typedef struct gn_gathering {
    gn_errand *errands;
    size_t count;
    uint64_t seed;
    uint32_t paths;   /* from each */
    uint32_t glances; /* at emissive surfaces, from the start of each path */
    gn_finding
        *findings; /* optional: zeros for each path, which get the light in place of the errands */
} gn_gathering;

/* The same gathering gives the same results. Any thread may call these. */
void gn_gather_many(const gn_gatherer *gatherer, const gn_gathering *gathering);
gn_gathered gn_gather(const gn_gatherer *gatherer, const gn_station *station, uint64_t seed,
                      uint32_t paths);

#endif
