/* A lighting's insides, for the jobs that shade with it. */
#ifndef GN_JOBS_LIGHTING_H
#define GN_JOBS_LIGHTING_H

#include "jobs/source.h"

#include <gnomon/irradiance.h>

#include <pthread.h>

typedef struct gn_lamp {
    gn_light light;
    gn_source emitter;
    bool is_blurred;
    gn_shutter shutter; /* if so; with its own copy of the keys */

    /* See holding.h. */
    gn_shadow *shadow; /* NULL unless it is held */
    double bytes;      /* that it takes */
    bool is_kept;      /* for good, whatever the budget */
    bool was_leased;   /* since the last focus */
} gn_lamp;

/* A gn_focus that owns what it points to. */
typedef struct gn_kept_focus {
    bool is_set, has_view, has_bounds;
    gn_view view;
    gn_bounds bounds;
} gn_kept_focus;

struct gn_lighting {
    gn_context *context;
    struct gn_world *world; /* the scene's commit, from which shadows can be made again */
    gn_technique technique;
    bool is_on_cpu;
    bool needs_view;          /* the technique takes only receivers at a camera's pixel centres */
    gn_bounds bounds;         /* of the scene */
    struct gn_bake_use *bake; /* or NULL */

    gn_kept_focus focus;
    double budget; /* another light is held while those that are take fewer bytes */
    size_t first_held;
    bool is_thrifty;
    pthread_mutex_t lock; /* of what the lamps hold */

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
