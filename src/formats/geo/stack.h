/* The inputs of a list that depend on each other: its rasters, and the footprints that stand on
 * them. They are gathered as the files are opened, and built once all are known. */
#ifndef GN_FORMATS_GEO_STACK_H
#define GN_FORMATS_GEO_STACK_H

#include "formats/geo/sheet.h"

/* The footprints of one file: rings, each of the next `corner_count` points. */
typedef struct gn_plan {
    char *name;
    size_t input;
    bool is_on_ground;
    gn_gdal_footprint *rings;
    size_t ring_count;
    gn_vec3 *points;
    size_t point_count;
    double z_per_metre;
} gn_plan;

typedef struct gn_stack {
    gn_sheet *sheets;
    size_t sheet_count;
    gn_plan *plans;
    size_t plan_count;

    size_t input; /* the one that is being opened */
    bool is_proposed;

    double z_per_metre;
    gn_grid grid;         /* of a site's layers; with no columns, all sheets go into the model */
    const gn_sheet *lead; /* the sheet that it came from */
} gn_stack;

#define GN_ONLY_RASTERS "only a raster can have a :role= or be a canopy"

void gn_stack_release(gn_context *context, gn_stack *stack);

static inline bool gn_sheet_is_solid(const gn_sheet *sheet)
{
    return sheet->keys.role <= GN_ROLE_ABOVE;
}

/* Where heights are wanted: in cells of a grid or, if that is NULL, at points. */
typedef struct gn_spots {
    const gn_grid *grid;
    gn_cells cells;
    const gn_vec3 *points;
    size_t count;
} gn_spots;

static inline gn_spots gn_spots_of(const gn_grid *grid, gn_cells cells)
{
    return (gn_spots){grid, cells, NULL, cells.columns * cells.rows};
}

/* Each writes a z for each spot, or NaN. They work on the reader's stack. */
bool gn_stack_has_ground(const gn_stack *stack);
gn_status gn_stack_ground(const gn_reader *reader, const gn_spots *spots, float *heights);
gn_status gn_stack_surface(const gn_reader *reader, const gn_spots *spots, float *heights);

/* Of one sheet, or of all if that is NULL. */
gn_status gn_stack_canopy(const gn_reader *reader, const gn_sheet *only, const gn_spots *spots,
                          float *bottoms, float *tops);

/* Sets a site's `grid` and `lead`, once the sheets are placed. */
gn_status gn_stack_choose_grid(const gn_reader *reader, bool is_alone);

/* Refuses a surface that plainly holds heights above the ground of a site's other rasters. */
gn_status gn_sheet_check_role(const gn_reader *reader, const gn_sheet *sheet);

/* Adds to the reader's model whatever of a sheet is not in the stack's grid. */
gn_status gn_sheet_build(const gn_reader *reader, const gn_sheet *sheet,
                         const gn_transform *to_model);
gn_status gn_plan_build(const gn_reader *reader, gn_plan *plan, const gn_transform *placement,
                        const gn_transform *to_model);

#endif
