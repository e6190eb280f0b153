/* A lighting's insides, for the jobs that shade with it. */
#ifndef GN_JOBS_LIGHTING_H
#define GN_JOBS_LIGHTING_H

#include "jobs/emitter.h"

#include <gnomon/lighting.h>

typedef struct gn_lamp {
    gn_light light;
    gn_emitter emitter;
    gn_shadow *shadow;
} gn_lamp;

struct gn_lighting {
    gn_context *context;
    gn_technique technique;
    bool needs_view; /* the technique takes only receivers at a camera's pixel centres */
    size_t count;
    gn_lamp lamps[];
};

static inline gn_vec3 gn_hit_position(const gn_hit *hit)
{
    return (gn_vec3){hit->position[0], hit->position[1], hit->position[2]};
}

/* What gn_scene_view found, as receivers. They point into both arguments. */
gn_receivers gn_receivers_of_view(const gn_view *view, const gn_hit *hits);

#endif
