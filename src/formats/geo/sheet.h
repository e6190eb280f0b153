/* A sheet is one raster among the inputs, which can be read on any grid, a piece at a time. */
#ifndef GN_FORMATS_GEO_SHEET_H
#define GN_FORMATS_GEO_SHEET_H

#include "formats/geo/georef.h"
#include "model/cells.h"

typedef struct gn_sheet {
    char *name;
    gn_read_keys keys;
    size_t input;
    bool is_proposed;

    /* The values come from the first of these that is set. */
    int dataset;
    const float *values;
    gn_layer layer;
    void *block; /* holds `values`, if they are the sheet's own */

    gn_crs crs;
    gn_grid own;        /* in that system */
    double scale, lift; /* z = value x scale + lift */

    /* Set by gn_sheet_place. A foreign sheet's system is not the first input's. */
    bool is_foreign;
    gn_grid grid;        /* its cells; or if it is foreign, such cells that cover it */
    gn_transform to_map; /* into the first input's system, undoing the placement */
} gn_sheet;

gn_status gn_sheet_place(const gn_reader *reader, gn_sheet *sheet, const gn_transform *placement);

/* A box of x and y outside which a placed sheet has no heights. */
gn_bounds gn_sheet_reach(const gn_sheet *sheet);

/* Writes packed rows of z for cells of any grid, with NaN where the sheet has none. */
gn_status gn_sheet_read(const gn_reader *reader, const gn_sheet *sheet, const gn_grid *grid,
                        gn_cells cells, float *heights);

/* The same for any points. */
gn_status gn_sheet_sample(const gn_reader *reader, const gn_sheet *sheet, const gn_vec3 *points,
                          size_t count, float *heights);

#endif
