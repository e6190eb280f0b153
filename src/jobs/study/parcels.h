/* A site's rasters as square parcels, of which those last used are kept in memory.
 *
 * A ray is blocked if any one parcel blocks it, so parcels are visited one at a time and no halo
 * has to be held. Neighbours share a line of cells, so every edge is whole in one of them. */
#ifndef GN_JOBS_STUDY_PARCELS_H
#define GN_JOBS_STUDY_PARCELS_H

#include "device/relief.h"
#include "jobs/study/history.h"
#include "jobs/study/region.h"

typedef enum gn_cover {
    GN_COVER_SOLID,
    GN_COVER_FOLIAGE,
    GN_COVER_COUNT
} gn_cover;

typedef struct gn_parcel {
    gn_cover cover;
    gn_cells cells;
    float highest; /* minus infinity if it holds nothing */

    gn_relief relief; /* if it is in memory */
    gn_scene *scene;  /* likewise, as seen from `centre` */
    gn_vec3 centre;
    size_t bytes;
    uint64_t last_use;
} gn_parcel;

typedef struct gn_parcels {
    gn_context *context;
    const gn_site *site;
    gn_cells known;
    size_t side, columns, rows;
    gn_parcel *all[GN_COVER_COUNT]; /* row by row; NULL if the site has no such cover */
    float highest;

    gn_parcel **held;
    size_t held_count, bytes, memory;
    uint64_t uses;
} gn_parcels;

/* Reads the rasters once to learn their heights, unless `survey` has them already. Release the
 * parcels whether or not this succeeds. */
gn_status gn_parcels_survey(gn_context *context, const gn_site *site, size_t memory,
                            gn_raster_survey *survey, gn_parcels *parcels);
void gn_parcels_release(gn_parcels *parcels);

/* The columns and rows of parcels that have cells in a box of the grid. */
gn_cells gn_parcels_in_box(const gn_parcels *parcels, gn_bounds box);

/* Each makes one form of a parcel ready, and may drop other parcels. */
gn_status gn_parcel_hold_relief(gn_parcels *parcels, gn_parcel *parcel);
gn_status gn_parcel_hold_scene(gn_parcels *parcels, gn_parcel *parcel, const gn_region *region);

#endif
