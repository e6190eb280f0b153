/* A lighting's insides, for the jobs that shade with it. */
#ifndef GN_JOBS_LIGHTING_H
#define GN_JOBS_LIGHTING_H

#include "jobs/source.h"

#include <gnomon/irradiance.h>

typedef struct gn_lamp {
    gn_light light;
    gn_source emitter;
    gn_shadow *shadow;
    bool is_blurred; /* by a shutter */
} gn_lamp;

struct gn_lighting {
    gn_context *context;
    gn_technique technique;
    bool needs_view;          /* the technique takes only receivers at a camera's pixel centres */
    gn_bounds bounds;         /* of the scene */
    struct gn_bake_use *bake; /* or NULL */
    size_t count;
    gn_lamp lamps[];
};

/* One light's V: from its shadow, or with the bake that is in use. */
gn_status gn_lighting_query_lamp(const gn_lighting *lighting, size_t light,
                                 const gn_receivers *receivers, const gn_output *output);

static inline gn_vec3 gn_hit_position(const gn_hit *hit)
{
    return (gn_vec3){hit->position[0], hit->position[1], hit->position[2]};
}

/* One light, set to be shaded in that way. */
gn_source gn_lighting_source(const gn_lighting *lighting, size_t light, gn_shading shading);

/* Of receivers that are positions, in the caller's coordinates. */
gn_vec3 gn_receivers_position(const gn_receivers *points, size_t index);

/* What gn_scene_view found, as receivers. They point into both arguments. */
gn_receivers gn_receivers_of_view(const gn_view *view, const gn_hit *hits);

#endif
