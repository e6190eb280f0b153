/* A site is all that casts shade in a sun study, and where it lies on the Earth. Its rasters are
 * read a piece at a time, so they may be larger than memory. Part of libgnomon-tools. */
#ifndef GNOMON_SITE_H
#define GNOMON_SITE_H

#include <gnomon/scene.h>
#include <gnomon/solar.h>

/* How a site lies on the Earth near one of its points. This covers any map projection and units. */
typedef struct gn_footing {
    gn_place place;
    gn_vec3 east, north, up; /* one metre on the ground each way, in the site's coordinates */
} gn_footing;

/* The cells of a raster. Heights run along z. */
typedef struct gn_grid {
    size_t columns, rows;
    gn_vec3 corner;                /* the first cell's outer corner; z is 0 */
    gn_vec3 column_step, row_step; /* from one cell to the next; z is 0 */
} gn_grid;

/* A rectangle of a grid. Where zeros are allowed, they mean all of it. */
typedef struct gn_cells {
    size_t column, row;
    size_t columns, rows;
} gn_cells;

/* A height for each cell, as a z of the site. */
typedef struct gn_layer {
    /* Writes rows that lie `row_length` floats apart, with NaN where there is nothing. It is called
     * on the thread that runs the study. NULL: the site has no such layer. */
    gn_status (*read)(void *user, gn_cells cells, float *heights, size_t row_length);
    void *user;
} gn_layer;

typedef struct gn_site {
    /* Gives the footing at each of some points. If NULL, `footing` holds everywhere. */
    gn_status (*locate)(void *user, const gn_vec3 *points, size_t count, gn_footing *footings);
    void *user;
    gn_footing footing; /* at the site's middle */

    const gn_scene *scene; /* committed; or NULL */

    gn_grid grid;   /* of all layers */
    gn_cells known; /* outside it there is nothing, and nothing is read; may be zeros */

    /* Ground and roofs, in the shape that gnomon/heights.h describes, and solid underneath. */
    gn_layer surface;
    bool is_flat;

    /* Foliage fills a cell from one height to the other. Light that passes any is dimmed once. */
    gn_layer canopy_bottom, canopy_top;
    double canopy_transmittance;
} gn_site;

#endif
