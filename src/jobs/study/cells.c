/* Crowds that are rectangles of a raster's cells. */
#include "base/memory.h"
#include "jobs/study/crowd.h"

enum {
    LONGEST_SIDE = 512
};

/* Region i of `count` along an axis of `cells` starts at this cell. */
static size_t region_start(size_t i, size_t count, size_t cells)
{
    return i * cells / count;
}

static size_t region_of(size_t cell, size_t count, size_t cells)
{
    return ((cell + 1) * count - 1) / cells;
}

static double region_middle(size_t i, size_t count, size_t cells)
{
    return (double)(region_start(i, count, cells) + region_start(i + 1, count, cells) - 1) / 2;
}

/* How many cells from `at` go into one tile. */
static size_t tile_length(size_t at, size_t end, size_t side, size_t count, size_t cells)
{
    size_t region_end = region_start(region_of(at, count, cells) + 1, count, cells);
    return gn_size_min(gn_size_min(end, region_end) - at, side);
}

gn_status gn_visit_tiles(gn_context *context, const gn_site *site, gn_cells area, size_t side,
                         gn_tile_visitor *visit, void *user)
{
    const gn_grid *grid = &site->grid;
    gn_transform axes = gn_grid_axes(grid);
    size_t across = gn_grid_count_regions(site, 0), down = gn_grid_count_regions(site, 1);
    size_t right = area.column + area.columns, bottom = area.row + area.rows;
    size_t first = region_of(area.column, across, grid->columns);
    size_t count = region_of(right - 1, across, grid->columns) + 1 - first, located = SIZE_MAX;
    gn_region *regions = gn_allocate(context, count, sizeof *regions);
    gn_status status = regions ? GN_OK : GN_ERROR_MEMORY;
    for (gn_cells tile = area; status == GN_OK && tile.row < bottom; tile.row += tile.rows) {
        tile.rows = tile_length(tile.row, bottom, side, down, grid->rows);
        if (located != region_of(tile.row, down, grid->rows)) {
            located = region_of(tile.row, down, grid->rows);
            for (size_t i = 0; i < count; i++)
                regions[i].centre = gn_transform_point(
                    &axes, (gn_vec3){region_middle(first + i, across, grid->columns),
                                     region_middle(located, down, grid->rows), 0});
            status = gn_regions_locate(context, site, regions, count);
        }
        for (tile.column = area.column; status == GN_OK && tile.column < right;
             tile.column += tile.columns) {
            tile.columns = tile_length(tile.column, right, side, across, grid->columns);
            status =
                visit(user, tile, &regions[region_of(tile.column, across, grid->columns) - first]);
        }
    }
    gn_release(context, regions);
    return status;
}

typedef struct gatherer {
    gn_context *context;
    const gn_site *site;
    double height;
    const gn_crowd_sink *sink;

    size_t row_length;
    float *heights; /* of a tile, and a cell round it */
    bool *is_hole;
    float *normals, *positions; /* or NULL */
} gatherer;

static const float *height_at(const gatherer *self, size_t x, size_t y)
{
    return self->heights + (y + 1) * self->row_length + x + 1;
}

static gn_status read_heights(gatherer *self, gn_cells tile)
{
    const gn_site *site = self->site;
    gn_bounds box = gn_bounds_widen(gn_cells_box(tile, 0, 0), 1);
    gn_cells read = gn_cells_in_box(box, gn_cells_or_all(site->known, &site->grid));
    self->row_length = tile.columns + 2;
    for (size_t i = 0; i < self->row_length * (tile.rows + 2); i++)
        self->heights[i] = NAN;
    if (read.columns == 0)
        return GN_OK;
    float *first = self->heights + (read.row + 1 - tile.row) * self->row_length +
                   (read.column + 1 - tile.column);
    return site->surface.read(site->surface.user, read, first, self->row_length);
}

/* The gentler of the slopes on either side, so that a roof does not lean over its wall. */
static double gentler_slope(const float *height, ptrdiff_t step)
{
    float before = height[0] - height[-step], after = height[step] - height[0];
    if (isnan(before) || isnan(after))
        return isnan(before) ? (isnan(after) ? 0 : after) : before;
    return before * after <= 0 ? 0 : fabsf(before) < fabsf(after) ? before : after;
}

static void find_normals(const gatherer *self, gn_crowd *crowd)
{
    const gn_footing *footing = &crowd->region.footing;
    gn_vec3 east = gn_grid_direction(&self->site->grid, footing, (gn_vec3){1, 0, 0});
    gn_vec3 north = gn_grid_direction(&self->site->grid, footing, (gn_vec3){0, 1, 0});
    bool is_level = self->site->is_flat || self->height > 0;
    for (size_t i = 0; i < crowd->count; i++) {
        const float *height = height_at(self, i % crowd->span, i / crowd->span);
        gn_vec3 slope = {0};
        if (!is_level)
            slope = (gn_vec3){gentler_slope(height, 1),
                              gentler_slope(height, (ptrdiff_t)self->row_length), 0};
        gn_vec3 normal = gn_vec3_normalize(
            (gn_vec3){-gn_vec3_dot(slope, east), -gn_vec3_dot(slope, north), footing->up.z});
        for (int axis = 0; axis < 3; axis++)
            self->normals[axis * crowd->count + i] = (float)gn_vec3_get(normal, axis);
    }
    for (int axis = 0; axis < 3; axis++)
        crowd->normals[axis] = self->normals + axis * crowd->count;
}

/* Positions count from the region's centre, so that they round alike in any tile. */
static void find_positions(const gatherer *self, const gn_relief *relief, gn_crowd *crowd)
{
    gn_transform axes = gn_grid_axes(&self->site->grid);
    float *xyz = self->positions;
    for (size_t y = 0; y < relief->size[1]; y++)
        for (size_t x = 0; x < relief->size[0]; x++, xyz += 3) {
            gn_vec3 cell = {(double)(relief->first[0] + x), (double)(relief->first[1] + y), 0};
            gn_vec3_to_floats(gn_vec3_sub(gn_transform_point(&axes, cell), crowd->region.centre),
                              xyz);
            xyz[2] = relief->tops[0][y * relief->line_length[0] + x];
        }
    crowd->points = (gn_receivers){.width = relief->size[0],
                                   .height = relief->size[1],
                                   .positions = self->positions,
                                   .origin = crowd->region.centre};
}

static gn_status gather_tile(void *user, gn_cells tile, const gn_region *region)
{
    gatherer *self = user;
    GN_TRY(read_heights(self, tile));
    gn_relief relief = {.first = {tile.column, tile.row}, .size = {tile.columns, tile.rows}};
    GN_TRY(gn_relief_allocate(self->context, false, &relief));
    float lift = (float)(self->height * region->footing.up.z);
    for (size_t y = 0; y < tile.rows; y++) {
        const float *heights = height_at(self, 0, y);
        float *tops = relief.tops[0] + y * relief.line_length[0];
        bool *is_hole = self->is_hole + y * tile.columns;
        for (size_t x = 0; x < tile.columns; x++) {
            tops[x] = heights[x] + lift;
            is_hole[x] = !(fabsf(heights[x]) < INFINITY);
        }
    }
    gn_relief_finish(&relief);

    gn_transform axes = gn_grid_axes(&self->site->grid);
    gn_crowd crowd = {*region,
                      tile.columns * tile.rows,
                      tile.columns,
                      gn_bounds_empty(),
                      self->is_hole,
                      gn_relief_can_sweep(self->context) ? &relief : NULL,
                      .part = {.cells = tile}};
    if (relief.lowest <= relief.highest)
        crowd.bounds =
            gn_transform_bounds(&axes, gn_cells_box(tile, relief.lowest, relief.highest));
    if (self->normals)
        find_normals(self, &crowd);
    if (self->positions)
        find_positions(self, &relief, &crowd);
    gn_status status = self->sink->take(self->sink->user, &crowd);
    gn_relief_release(self->context, &relief);
    return status;
}

gn_status gn_gather_cells(gn_context *context, const gn_site *site, const gn_study_options *options,
                          const gn_crowd_sink *sink)
{
    size_t side = LONGEST_SIDE;
    while (side > 1 && side * side > sink->most_receivers)
        side /= 2;
    gn_cells area = gn_cells_or_all(options->area, &site->grid);
    size_t room = (gn_size_min(side, area.columns) + 2) * (gn_size_min(side, area.rows) + 2);
    bool is_traced = site->scene || !gn_relief_can_sweep(context);
    size_t vectors = (size_t)sink->needs_normals + is_traced;
    float *block = gn_allocate(context, room, (1 + 3 * vectors) * sizeof(float) + sizeof(bool));
    if (!block)
        return GN_ERROR_MEMORY;
    gatherer self = {context,
                     site,
                     options->height,
                     sink,
                     .heights = block,
                     .is_hole = (bool *)(block + (1 + 3 * vectors) * room),
                     .normals = sink->needs_normals ? block + room : NULL,
                     .positions = is_traced ? block + (3 * vectors - 2) * room : NULL};
    gn_status status = gn_visit_tiles(context, site, area, side, gather_tile, &self);
    gn_release(context, block);
    return status;
}
