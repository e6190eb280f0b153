/* A crowd is the receivers that a study works on at one time. They lie in one region. */
#ifndef GN_JOBS_STUDY_CROWD_H
#define GN_JOBS_STUDY_CROWD_H

#include "jobs/study/parcels.h"

#include <gnomon/study.h>

typedef struct gn_crowd {
    gn_region region;
    size_t count;
    size_t span;      /* receivers that are tallied together; of cells, a row */
    gn_bounds bounds; /* in the site's coordinates; empty if all are holes */
    const bool *is_hole;

    const gn_relief *relief; /* cells on which the rasters are swept, or NULL */
    gn_receivers points;     /* the receivers, if anything is traced */

    /* Unit vectors east, north and up, as three arrays; if the measures need them. */
    const float *normals[3];

    gn_study_part part; /* says which receivers they are */
} gn_crowd;

/* What a study does with each crowd, and what it needs of one. */
typedef struct gn_crowd_sink {
    gn_status (*take)(void *user, const gn_crowd *crowd);
    void *user;
    size_t most_receivers;
    bool needs_normals;

    /* If not NULL, points are left out unless this wants a box about them. */
    bool (*wants)(void *user, const gn_region *region, gn_bounds box);
} gn_crowd_sink;

/* Both hand over the study's receivers, once each. */
gn_status gn_gather_cells(gn_context *context, const gn_site *site, const gn_study_options *options,
                          const gn_crowd_sink *sink);
gn_status gn_gather_points(gn_context *context, const gn_site *site, const gn_receivers *points,
                           const gn_crowd_sink *sink);

/* Goes through an area in bands of tiles that each lie in one region and are at most `side` wide.
 */
typedef gn_status gn_tile_visitor(void *user, gn_cells tile, const gn_region *region);
gn_status gn_visit_tiles(gn_context *context, const gn_site *site, gn_cells area, size_t side,
                         gn_tile_visitor *visit, void *user);

#endif
