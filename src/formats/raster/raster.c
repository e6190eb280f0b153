#include "formats/raster/raster.h"

#include "base/text.h"
#include "formats/geo/stack.h"

/* How far the width of a cell may be off, anywhere in a raster in degrees. */
#define MOST_STRETCH 0.05

enum {
    GLANCE = 2048 /* cells a side */
};

gn_status gn_raster_check_size(const gn_reader *reader, size_t columns, size_t rows)
{
    if (columns > GN_MAX_HEIGHTS_ACROSS || rows > GN_MAX_HEIGHTS_ACROSS ||
        columns * rows > GN_MAX_HEIGHTS)
        return GN_READ_FAIL(reader, GN_ERROR_LIMIT,
                            "it has %zu x %zu cells; the limits are %u a side and %u in all",
                            columns, rows, GN_MAX_HEIGHTS_ACROSS, GN_MAX_HEIGHTS);
    if (columns == 0 || rows == 0)
        return GN_DAMAGED(reader, "it has no cells");
    if ((columns == 1 || rows == 1) && reader->keys.cells != GN_CELLS_FLAT)
        return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                            "no surface joins the centres of %zu x %zu cells; add :cells=flat",
                            columns, rows);
    return GN_OK;
}

gn_status gn_raster_reserve(const gn_reader *reader, size_t columns, size_t rows, gn_raster *raster)
{
    GN_TRY(gn_raster_check_size(reader, columns, rows));
    float *values = gn_allocate(reader->context, columns * rows, sizeof *values);
    *raster = (gn_raster){columns, rows, values, values, .scale = 1};
    return values ? GN_OK : GN_ERROR_MEMORY;
}

static gn_status lay_out(const gn_reader *reader, const gn_raster *raster, gn_sheet *sheet)
{
    gn_grid *grid = &sheet->own;
    *grid = (gn_grid){raster->columns, raster->rows, raster->corner, raster->steps[0],
                      raster->steps[1]};
    bool is_placed = gn_vec3_length(grid->column_step) + gn_vec3_length(grid->row_step) != 0;
    if (reader->georef->is_site && !is_placed && reader->keys.cell == GN_AUTO)
        return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                            "it does not say how large its cells are; add :cell= with their size");
    if (reader->keys.cell != GN_AUTO || !is_placed) {
        double side = reader->keys.cell == GN_AUTO ? 1 : reader->keys.cell;
        *grid = (gn_grid){grid->columns,
                          grid->rows,
                          {0, side * (double)grid->rows, 0},
                          {side, 0, 0},
                          {0, -side, 0}};
        sheet->crs.id = 0;
        sheet->crs.metres_per_unit += sheet->crs.degrees_per_unit > 0;
    }
    gn_bounds box = gn_grid_bounds(grid);
    double least_step = fmin(gn_vec3_length(grid->column_step), gn_vec3_length(grid->row_step));
    double area = gn_vec3_cross(grid->column_step, grid->row_step).z;
    if (!gn_vec3_is_finite(grid->corner) ||
        !gn_is_coordinate(gn_vec3_length(box.min) + gn_vec3_length(box.max)) ||
        !gn_is_coordinate(1 / least_step) || !(fabs(area) > 0))
        return GN_DAMAGED(reader, "its cells have no area, or a corner " GN_NOT_A_COORDINATE);
    return GN_OK;
}

/* A site is measured region by region, but a model has one scale for all of a raster. */
static gn_status check_span(const gn_reader *reader, const gn_sheet *sheet)
{
    gn_bounds box = gn_grid_bounds(&sheet->own);
    double unit = gn_radians(sheet->crs.degrees_per_unit);
    double edge = fmax(fabs(box.min.y), fabs(box.max.y)) * unit;
    if (reader->georef->is_site || edge > GN_PI ||
        (edge < GN_PI / 2 && cos(gn_bounds_centre(box).y * unit) / cos(edge) - 1 <= MOST_STRETCH))
        return GN_OK;
    return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                        "it is in degrees, and spans too many of latitude to be laid flat; "
                        "project it with gdalwarp, or add :cell= with one size for all cells");
}

/* It seems so on the Earth's range of coordinates, with more relief than width. */
static gn_status check_not_in_degrees(const gn_reader *reader, gn_sheet sheet)
{
    sheet.grid = sheet.own;
    gn_vec3 middle = gn_bounds_centre(gn_grid_bounds(&sheet.own));
    double step = gn_vec3_length(sheet.own.column_step);
    if (reader->keys.cell != GN_AUTO || reader->keys.zscale != GN_AUTO ||
        sheet.crs.metres_per_unit > 0 ||
        !(step < 0.1 && fabs(middle.x) <= 360 && fabs(middle.y) <= 90))
        return GN_OK;
    gn_cells cells = {0, 0, gn_size_min(sheet.own.columns, GLANCE),
                      gn_size_min(sheet.own.rows, GLANCE)};
    float *values = gn_allocate(reader->context, cells.columns * cells.rows, sizeof *values);
    gn_status status =
        values ? gn_sheet_read(reader, &sheet, &sheet.own, cells, values) : GN_ERROR_MEMORY;
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; status == GN_OK && i < cells.columns * cells.rows; i++) {
        low = fminf(low, values[i]);
        high = fmaxf(high, values[i]);
    }
    gn_release(reader->context, values);
    if (high - low > 2 * step * (double)(cells.columns + cells.rows))
        return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                            "it names no coordinate system, and seems to be in degrees; add "
                            ":epsg=4326 if it is, :cell= with a cell's size, or :zscale=1 to take "
                            "it as it is");
    return status;
}

/* `zscale` is in the raster's own unit of x and y, or for degrees in metres. */
static gn_status set_scale(const gn_reader *reader, gn_sheet *sheet)
{
    gn_crs *crs = &sheet->crs;
    double across = crs->metres_per_unit > 0 ? crs->metres_per_unit : 1;
    if (reader->keys.zscale != GN_AUTO)
        crs->metres_per_height = reader->keys.zscale * across;
    reader->model->metres_per_unit = crs->metres_per_unit;
    if (crs->id) {
        GN_TRY(check_span(reader, sheet));
        GN_TRY(gn_georef_adopt(reader, crs, gn_grid_bounds(&sheet->own)));
        sheet->scale =
            gn_crs_height_unit(crs) * reader->georef->stretch / reader->georef->metres_per_unit;
        return GN_OK;
    }
    if (crs->metres_per_unit > 0 || reader->keys.zunits || reader->keys.zscale != GN_AUTO)
        sheet->scale = gn_crs_height_unit(crs) / across;
    return check_not_in_degrees(reader, *sheet);
}

static gn_status describe(const gn_reader *reader, const gn_sheet *sheet)
{
    static const char *const roles[] = {"a surface", "bare terrain", "heights above the ground",
                                        "a canopy", "trunks' heights"};
    const gn_read_keys *keys = &sheet->keys;
    char text[256] = "";
    double metres = gn_crs_height_unit(&sheet->crs);
    if (!sheet->crs.id && !keys->zunits)
        gn_text_append(text, sizeof text, "units of %g times those of x and y", sheet->scale);
    else if (metres == 1 || fabs(metres - GN_METRES_PER_FOOT) < 1e-3)
        gn_text_append(text, sizeof text, metres == 1 ? "metres" : "feet");
    else
        gn_text_append(text, sizeof text, "units of %g m", metres);
    if (keys->role == GN_ROLE_CANOPY)
        gn_text_append(text, sizeof text,
                       " above %s, open for the lowest %g%s, which passes %g%% of the light",
                       keys->base == GN_BASE_ZERO ? "zero" : "the ground",
                       keys->gap == GN_AUTO ? 100 * keys->trunk : keys->gap,
                       keys->gap == GN_AUTO ? "%" : " m", 100 * keys->transmittance);
    return gn_georef_assume(reader, "%s, in %s", roles[keys->role], text);
}

gn_status gn_raster_take(const gn_reader *reader, gn_raster *raster)
{
    gn_stack *stack = reader->stack;
    if (GN_RESERVE(reader->context, stack->sheets, stack->sheet_count + 1) != GN_OK) {
        gn_release(reader->context, raster->block);
        return GN_ERROR_MEMORY;
    }
    gn_sheet *sheet = &stack->sheets[stack->sheet_count++];
    *sheet = (gn_sheet){gn_duplicate(reader->context, reader->path, strlen(reader->path) + 1, 1),
                        reader->keys,
                        stack->input,
                        stack->is_proposed,
                        raster->dataset,
                        raster->values,
                        raster->layer,
                        raster->block,
                        raster->crs,
                        .scale = raster->scale};
    if (!sheet->name)
        return GN_ERROR_MEMORY;
    if (sheet->keys.base == GN_BASE_GROUND && sheet->keys.role == GN_ROLE_SURFACE)
        sheet->keys.role = GN_ROLE_ABOVE;
    reader->model->up = GN_UP_Z;
    GN_TRY(gn_georef_apply_keys(reader, &sheet->crs));
    GN_TRY(lay_out(reader, raster, sheet));
    GN_TRY(set_scale(reader, sheet));
    return describe(reader, sheet);
}

/* A site reads a raster piece by piece, and so takes one of any size that GDAL does. */
static gn_status take_mapped(const gn_reader *reader, gn_raster *raster, const double map[6])
{
    bool is_streamed =
        reader->georef->is_site && raster->columns <= INT_MAX && raster->rows <= INT_MAX;
    GN_TRY(gn_raster_check_size(reader,
                                is_streamed ? gn_size_min(raster->columns, 2) : raster->columns,
                                is_streamed ? gn_size_min(raster->rows, 2) : raster->rows));
    raster->corner = (gn_vec3){map[0], map[3], 0};
    raster->steps[0] = (gn_vec3){map[1], map[4], 0};
    raster->steps[1] = (gn_vec3){map[2], map[5], 0};
    raster->scale = 1;
    return gn_raster_take(reader, raster);
}

gn_status gn_gdal_read(gn_reader *reader)
{
    gn_gdal *gdal = &reader->georef->gdal;
    char path[PATH_MAX];
    GN_TRY(gn_gdal_admit(reader, gdal, path));
    GN_TRY(gn_gdal_ask(reader, gdal,
                       (gn_gdal_question){.verb = GN_GDAL_OPEN, .size = strlen(path) + 1}, path));
    gn_gdal_raster file;
    memcpy(&file, gdal->answer.bytes, sizeof file);
    if (file.band_count > 1)
        GN_TRY(gn_georef_assume(reader, "the first of its %zu bands holds the heights",
                                file.band_count));
    gn_raster raster = {file.columns, file.rows, .crs = file.crs, .dataset = file.dataset};
    return take_mapped(reader, &raster, file.geotransform);
}

gn_status gn_raster_read_input(const gn_reader *reader, const gn_raster_input *input)
{
    if (!input->values && !input->layer.read)
        return GN_READ_FAIL(reader, GN_ERROR_ARGUMENT, "it has neither `values` nor a `layer`");
    gn_raster raster = {input->columns, input->rows, (float *)input->values, .layer = input->layer};
    if (input->crs && *input->crs)
        GN_TRY(gn_gdal_parse_crs(reader, &reader->georef->gdal, input->crs, &raster.crs));
    return take_mapped(reader, &raster, input->geotransform);
}

gn_status gn_raster_read_array(const gn_reader *reader, const gn_array *array)
{
    gn_raster raster;
    GN_TRY(gn_raster_reserve(reader, array->shape[1], array->shape[0], &raster));
    size_t column_step = array->is_fortran_order ? raster.rows : 1;
    size_t row_step = array->is_fortran_order ? 1 : raster.columns;
    for (size_t row = 0; row < raster.rows; row++)
        for (size_t column = 0; column < raster.columns; column++)
            raster.values[row * raster.columns + column] =
                (float)gn_array_element(array, row * row_step + column * column_step);
    return gn_raster_take(reader, &raster);
}
