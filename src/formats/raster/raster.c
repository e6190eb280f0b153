#include "formats/raster/raster.h"

#include "model/grids.h"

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

/* Files often mark holes with the largest float and do not say so. No such value is a height. */
static gn_status scale_heights(const gn_reader *reader, const gn_raster *raster)
{
    double scale = reader->keys.zscale == GN_AUTO ? raster->scale : reader->keys.zscale;
    float nodata = (float)reader->keys.nodata;
    size_t count = raster->columns * raster->rows, holes = 0, too_high = 0;
    for (float *value = raster->values; value < raster->values + count; value++) {
        bool is_height = (*value != nodata) & gn_is_coordinate(*value);
        *value = is_height ? (float)(*value * scale) : NAN;
        holes += !is_height;
        too_high += is_height & !gn_is_coordinate(*value);
    }
    if (too_high)
        return GN_DAMAGED(reader, "once scaled, a height " GN_NOT_A_COORDINATE);
    if (holes == count)
        gn_reader_report(reader, GN_OK, "all its cells are nodata");
    return GN_OK;
}

/* A raster that is turned against the map's axes is a field that is not, placed by `transform`. */
static gn_status lay_out(const gn_reader *reader, gn_raster *raster, gn_heights *field,
                         gn_transform *transform)
{
    gn_vec3 *steps = raster->steps;
    if (reader->keys.cell != GN_AUTO || gn_vec3_length(steps[0]) + gn_vec3_length(steps[1]) == 0) {
        double side = reader->keys.cell == GN_AUTO ? 1 : reader->keys.cell;
        raster->corner = (gn_vec3){0, side * (double)raster->rows, 0};
        steps[0] = (gn_vec3){side, 0, 0};
        steps[1] = (gn_vec3){0, -side, 0};
    }
    *field = (gn_heights){.columns = (uint32_t)raster->columns,
                          .rows = (uint32_t)raster->rows,
                          .values = raster->values,
                          .column_step = copysign(gn_vec3_length(steps[0]), steps[0].x),
                          .row_step = copysign(gn_vec3_length(steps[1]), steps[1].y),
                          .is_flat = reader->keys.cells == GN_CELLS_FLAT};
    *transform = gn_transform_translation(raster->corner);
    for (int axis = 0; axis < 2; axis++) {
        transform->m[axis][0] = gn_vec3_get(steps[0], axis) / field->column_step;
        transform->m[axis][1] = gn_vec3_get(steps[1], axis) / field->row_step;
    }
    double reach = fabs(field->column_step) * field->columns + fabs(field->row_step) * field->rows;
    double least_step = fmin(fabs(field->column_step), fabs(field->row_step));
    if (!gn_transform_is_usable(transform) || !gn_is_coordinate(reach) ||
        !gn_is_coordinate(1 / least_step) || gn_vec3_cross(steps[0], steps[1]).z == 0)
        return GN_DAMAGED(reader, "its cells have no area, or a corner " GN_NOT_A_COORDINATE);
    return GN_OK;
}

gn_status gn_raster_take(const gn_reader *reader, gn_raster *raster)
{
    gn_heights field;
    gn_transform transform;
    gn_status status = lay_out(reader, raster, &field, &transform);
    if (status == GN_OK)
        status = scale_heights(reader, raster);
    if (status != GN_OK) {
        gn_release(reader->context, raster->block);
        return status;
    }
    uint32_t id;
    reader->model->up = GN_UP_Z;
    GN_TRY(gn_model_take_heights(reader->model, &field, raster->block, &id));
    return gn_model_add_instance(reader->model, id, &transform);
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
