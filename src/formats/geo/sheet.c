/* Cells that line up with a sheet's are copied. Others are sampled at their centres: on the surface
 * that gnomon/heights.h describes, or for what stands on the ground, in the nearest cell, so that
 * walls stay steep. No value depends on the window that it is read in. */
#include "formats/geo/sheet.h"

#include <string.h>

enum {
    MOST_RESAMPLED = 1 << 15, /* at once, to stay in the cache */
    MOST_CELLS = 1 << 20,     /* read at once */
    CELLS_PER_POINT = 1024,   /* that are cheaper to read than to pass over */
    BAND_ROWS = 256,          /* of windows about scattered points */
    LATTICE = 16, /* cells between those that are converted exactly to a foreign system */
    OUTLINE = 8   /* steps along a foreign sheet's side */
};

/* Square cells, north up, as fine as the sheet's shorter side. */
static gn_status cover(const gn_reader *reader, gn_sheet *sheet)
{
    enum {
        SIDE = OUTLINE + 1,
        MIDDLE = SIDE * SIDE / 2
    };
    gn_vec3 points[SIDE * SIDE];
    double across = (double)sheet->own.columns / OUTLINE, down = (double)sheet->own.rows / OUTLINE;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            points[row * SIDE + column] = gn_grid_point(&sheet->own, column * across, row * down);
    GN_TRY(gn_georef_import(reader, &sheet->crs, points, GN_COUNT(points)));
    gn_bounds box = gn_bounds_empty();
    for (size_t i = 0; i < GN_COUNT(points); i++)
        box = gn_vec3_is_finite(points[i]) ? gn_bounds_include(box, points[i]) : box;
    double side = fmin(gn_vec3_length(gn_vec3_sub(points[MIDDLE + 1], points[MIDDLE])) / across,
                       gn_vec3_length(gn_vec3_sub(points[MIDDLE + SIDE], points[MIDDLE])) / down);
    gn_vec3 size = gn_vec3_scale(gn_bounds_size(box), 1 / side);
    if (!(size.x > 0 && size.x < INT_MAX && size.y > 0 && size.y < INT_MAX))
        return GN_DAMAGED(reader, "it does not fit on the map of the first input");
    sheet->grid = (gn_grid){(size_t)ceil(size.x),
                            (size_t)ceil(size.y),
                            {box.min.x, box.max.y, 0},
                            {side, 0, 0},
                            {0, -side, 0}};
    return GN_OK;
}

gn_status gn_sheet_place(const gn_reader *reader, gn_sheet *sheet, const gn_transform *placement)
{
    const gn_georef *georef = reader->georef;
    if (fabs(placement->m[2][2]) < fabs(placement->m[1][2]) + fabs(placement->m[0][2]))
        return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED, "a raster's heights run along z, not y");
    sheet->is_foreign = sheet->crs.id && sheet->crs.id != georef->crs.id;
    sheet->grid = sheet->crs.id ? gn_grid_transform(&sheet->own, &georef->from_map) : sheet->own;
    if (sheet->is_foreign) {
        GN_TRY(cover(reader, sheet));
        gn_transform back = gn_transform_invert(placement);
        sheet->to_map = gn_transform_compose(&georef->to_map, &back);
    }
    sheet->grid = gn_grid_transform(&sheet->grid, placement);
    sheet->scale *= placement->m[2][2];
    sheet->lift = placement->m[2][3];
    return GN_OK;
}

/* Terrain reaches a little past its edge, and a foreign sheet's sides may bulge past its grid. */
gn_bounds gn_sheet_reach(const gn_sheet *sheet)
{
    gn_bounds box = gn_grid_bounds(&sheet->grid);
    double cell = gn_vec3_length(sheet->grid.column_step) + gn_vec3_length(sheet->grid.row_step);
    return gn_bounds_widen(box, sheet->is_foreign ? gn_vec3_length(gn_bounds_size(box)) : cell);
}

static gn_status fetch_values(const gn_reader *reader, const gn_sheet *sheet, gn_cells cells,
                              float *heights, size_t row_length, const float **values,
                              size_t *stride)
{
    gn_gdal *gdal = &reader->georef->gdal;
    if (sheet->dataset) {
        gn_gdal_question question = {GN_GDAL_READ, .dataset = sheet->dataset, .cells = cells};
        GN_TRY(gn_gdal_ask(reader, gdal, question, NULL));
        *values = (const float *)gdal->answer.bytes;
        *stride = cells.columns;
    } else if (sheet->values) {
        *values = sheet->values + cells.row * sheet->own.columns + cells.column;
        *stride = sheet->own.columns;
    } else {
        GN_TRY(sheet->layer.read(sheet->layer.user, cells, heights, row_length));
        *values = heights;
        *stride = row_length;
    }
    return GN_OK;
}

/* Files often mark holes with the largest float and do not say so. No such value is a height. Nor,
 * on the Earth, are the other usual marks: -9999, and the bottom of 16 bits and below. */
static gn_status fetch(const gn_reader *reader, const gn_sheet *sheet, gn_cells cells,
                       float *heights, size_t row_length)
{
    const float *values;
    size_t stride;
    GN_TRY(fetch_values(reader, sheet, cells, heights, row_length, &values, &stride));
    bool is_on_earth = reader->georef->is_site;
    float nodata = (float)sheet->keys.nodata, mark = is_on_earth ? -9999 : nodata;
    float least = is_on_earth ? -32767 : -(float)GN_MAX_COORDINATE;
    double scale = sheet->scale, lift = sheet->lift;
    for (size_t row = 0; row < cells.rows; row++, values += stride, heights += row_length)
        for (size_t i = 0; i < cells.columns; i++) {
            float value = values[i];
            value = value != nodata ? value : NAN;
            value = value != mark ? value : NAN;
            value = value > least ? value : NAN;
            value = value <= (float)GN_MAX_COORDINATE ? value : NAN;
            heights[i] = (float)(value * scale + lift);
        }
    return GN_OK;
}

typedef struct sampler {
    bool is_smooth;
    double rim;
    gn_vec3 last; /* column and row */
} sampler;

/* Terrain reaches half a cell past its edge, as a coarser grid seldom ends where a finer does. */
static sampler sampler_of(const gn_sheet *sheet)
{
    bool is_smooth = sheet->keys.cells != GN_CELLS_FLAT && sheet->keys.role <= GN_ROLE_TERRAIN;
    return (sampler){is_smooth,
                     is_smooth && sheet->name && !sheet->is_proposed ? 0.5 : 0,
                     {(double)sheet->own.columns - 1, (double)sheet->own.rows - 1, 0}};
}

static bool is_on(const sampler *s, gn_vec3 at)
{
    return at.x >= -s->rim && at.y >= -s->rim && at.x <= s->last.x + 1 + s->rim &&
           at.y <= s->last.y + 1 + s->rim;
}

static double clamp(double value, double most)
{
    value = value > 0 ? value : 0;
    return value < most ? value : most;
}

/* Beside a hole, the nearest cell stands in. */
static float interpolate(const sampler *s, gn_cells window, const float *values, gn_vec3 at)
{
    int column = (int)at.x, row = (int)at.y;
    float u = (float)(at.x - column), v = (float)(at.y - row);
    const float *first =
        values + ((size_t)row - window.row) * window.columns + ((size_t)column - window.column);
    size_t right = u > 0, down = v > 0 ? window.columns : 0;
    float middle = first[u > v ? right : down], more = u > v ? u : v, less = u < v ? u : v;
    float smooth = *first + more * (middle - *first) + less * (first[right + down] - middle);
    if (s->is_smooth && !isnan(smooth))
        return smooth;
    return first[(u >= 0.5f ? right : 0) + (v >= 0.5f ? down : 0)];
}

/* Moves the points that lie before `limit` on an axis to the front, and counts them. */
static size_t partition(gn_vec3 *points, size_t count, int axis, double limit)
{
    size_t before = 0;
    for (size_t i = 0; i < count; i++)
        if (gn_vec3_get(points[i], axis) < limit) {
            gn_vec3 moved = points[before];
            points[before++] = points[i];
            points[i] = moved;
        }
    return before;
}

/* The points are halved in space until the window about them is worth reading, and into bands of
 * rows first, as files are stored. A point's z is its place among the heights. */
static gn_status sample_window(const gn_reader *reader, const gn_sheet *sheet, gn_vec3 *points,
                               size_t count, float *heights)
{
    gn_bounds box = gn_bounds_empty();
    for (size_t i = 0; i < count; i++)
        box = gn_bounds_include(box, points[i]);
    gn_cells window = {(size_t)box.min.x, (size_t)box.min.y,
                       (size_t)(ceil(box.max.x) - floor(box.min.x)) + 1,
                       (size_t)(ceil(box.max.y) - floor(box.min.y)) + 1};
    size_t area = window.columns * window.rows;
    if (area > MOST_CELLS || area > CELLS_PER_POINT * count) {
        int axis = window.rows > gn_size_min(window.columns, BAND_ROWS);
        size_t half = partition(points, count, axis, gn_vec3_get(gn_bounds_centre(box), axis));
        GN_TRY(sample_window(reader, sheet, points, half, heights));
        return sample_window(reader, sheet, points + half, count - half, heights);
    }
    float *values = gn_allocate(reader->context, area, sizeof *values);
    gn_status status =
        values ? fetch(reader, sheet, window, values, window.columns) : GN_ERROR_MEMORY;
    sampler s = sampler_of(sheet);
    for (size_t i = 0; status == GN_OK && i < count; i++)
        heights[(ptrdiff_t)points[i].z] = interpolate(&s, window, values, points[i]);
    gn_release(reader->context, values);
    return status;
}

/* `points` are columns and rows, and are overwritten. */
static gn_status sample_cells(const gn_reader *reader, const gn_sheet *sheet, gn_vec3 *points,
                              size_t count, float *heights)
{
    sampler s = sampler_of(sheet);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        heights[i] = NAN;
        if (is_on(&s, points[i])) /* from here on, it counts from the first cell's centre */
            points[kept++] = (gn_vec3){clamp(points[i].x - 0.5, s.last.x),
                                       clamp(points[i].y - 0.5, s.last.y), (double)i};
    }
    return kept ? sample_window(reader, sheet, points, kept, heights) : GN_OK;
}

static gn_status find_cells(const gn_reader *reader, const gn_sheet *sheet, gn_vec3 *points,
                            size_t count)
{
    gn_georef *georef = reader->georef;
    if (sheet->is_foreign) {
        for (size_t i = 0; i < count; i++)
            points[i] = gn_transform_point(&sheet->to_map, points[i]);
        GN_TRY(
            gn_gdal_transform(reader, &georef->gdal, georef->crs.id, sheet->crs.id, points, count));
    }
    gn_transform locator = gn_grid_locator(sheet->is_foreign ? &sheet->own : &sheet->grid);
    for (size_t i = 0; i < count; i++)
        points[i] = gn_transform_point(&locator, (gn_vec3){points[i].x, points[i].y, 0});
    return GN_OK;
}

static gn_reader reader_of(const gn_reader *reader, const gn_sheet *sheet)
{
    return (gn_reader){.context = reader->context, .path = sheet->name, .georef = reader->georef};
}

gn_status gn_sheet_sample(const gn_reader *reader, const gn_sheet *sheet, const gn_vec3 *points,
                          size_t count, float *heights)
{
    gn_reader own = reader_of(reader, sheet);
    gn_vec3 *cells = gn_duplicate(own.context, points, count, sizeof *points);
    gn_status status = cells ? find_cells(&own, sheet, cells, count) : GN_ERROR_MEMORY;
    if (status == GN_OK)
        status = sample_cells(&own, sheet, cells, count, heights);
    gn_release(own.context, cells);
    return status;
}

static gn_vec3 blend(gn_vec3 a, gn_vec3 b, size_t step)
{
    return gn_vec3_step(a, gn_vec3_sub(b, a), (double)(step % LATTICE) / LATTICE);
}

static gn_status resample(const gn_reader *reader, const gn_sheet *sheet, const gn_grid *grid,
                          gn_cells cells, float *heights)
{
    size_t left = cells.column / LATTICE, top = cells.row / LATTICE;
    size_t across = (cells.column + cells.columns) / LATTICE - left + 2;
    size_t down = (cells.row + cells.rows) / LATTICE - top + 2, count = cells.columns * cells.rows;
    gn_vec3 *points = gn_allocate(reader->context, count + across * down, sizeof *points);
    if (!points)
        return GN_ERROR_MEMORY;
    gn_vec3 *nodes = points + count, *next = nodes;
    for (size_t row = top; row < top + down; row++)
        for (size_t column = left; column < left + across; column++)
            *next++ = gn_grid_point(grid, (double)(column * LATTICE) + 0.5,
                                    (double)(row * LATTICE) + 0.5);
    gn_status status = find_cells(reader, sheet, nodes, across * down);
    next = points;
    for (size_t row = cells.row; row < cells.row + cells.rows; row++)
        for (size_t column = cells.column; column < cells.column + cells.columns; column++) {
            const gn_vec3 *node = nodes + (row / LATTICE - top) * across + column / LATTICE - left;
            *next++ = blend(blend(node[0], node[1], column),
                            blend(node[across], node[across + 1], column), row);
        }
    if (status == GN_OK)
        status = sample_cells(reader, sheet, points, count, heights);
    gn_release(reader->context, points);
    return status;
}

/* The part of `count` cells from `first` that lies in 0 to `size`. */
static size_t overlap(ptrdiff_t first, size_t count, size_t size, size_t *start)
{
    ptrdiff_t end =
        first + (ptrdiff_t)count < (ptrdiff_t)size ? first + (ptrdiff_t)count : (ptrdiff_t)size;
    *start = first > 0 ? (size_t)first : 0;
    return end > (ptrdiff_t)*start ? (size_t)end - *start : 0;
}

static gn_status copy(const gn_reader *reader, const gn_sheet *sheet, const ptrdiff_t offset[2],
                      gn_cells cells, float *heights)
{
    ptrdiff_t column = (ptrdiff_t)cells.column + offset[0], row = (ptrdiff_t)cells.row + offset[1];
    gn_cells part;
    part.columns = overlap(column, cells.columns, sheet->own.columns, &part.column);
    part.rows = overlap(row, cells.rows, sheet->own.rows, &part.row);
    if (part.columns < cells.columns || part.rows < cells.rows)
        for (size_t i = 0; i < cells.columns * cells.rows; i++)
            heights[i] = NAN;
    if (!part.columns || !part.rows)
        return GN_OK;
    heights += (part.row - (size_t)row) * cells.columns + (part.column - (size_t)column);
    return fetch(reader, sheet, part, heights, cells.columns);
}

gn_status gn_sheet_read(const gn_reader *reader, const gn_sheet *sheet, const gn_grid *grid,
                        gn_cells cells, float *heights)
{
    gn_reader own = reader_of(reader, sheet);
    ptrdiff_t offset[2];
    bool is_aligned = !sheet->is_foreign && gn_grid_is_aligned(grid, &sheet->grid, offset);
    size_t rows_at_once = (is_aligned ? MOST_CELLS : MOST_RESAMPLED) / (cells.columns + 1) + 1;
    for (size_t row = 0; row < cells.rows; row += rows_at_once) {
        gn_cells band = {cells.column, cells.row + row, cells.columns,
                         gn_size_min(rows_at_once, cells.rows - row)};
        float *part = heights + row * cells.columns;
        GN_TRY(is_aligned ? copy(&own, sheet, offset, band, part)
                          : resample(&own, sheet, grid, band, part));
    }
    return GN_OK;
}
