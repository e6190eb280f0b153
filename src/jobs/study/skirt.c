/* Hangs a wall from each edge of a height field that has a surface on only one side. */
#include "jobs/study/skirt.h"

#include "base/maths.h"
#include "base/memory.h"

typedef struct skirt {
    gn_context *context;
    const gn_heights *field;
    float bottom;
    float (*corners)[3];
    size_t corner_count;
} skirt;

static float height_at(const gn_heights *field, long column, long row)
{
    bool is_inside = column >= 0 && row >= 0 && column < field->columns && row < field->rows;
    return is_inside ? field->values[row * field->columns + column] : NAN;
}

/* The ends are in columns and rows from the first cell's centre. */
static gn_status add_wall(skirt *self, gn_vec3 from, gn_vec3 to)
{
    GN_TRY(GN_RESERVE(self->context, self->corners, self->corner_count + 6));
    for (int i = 0; i < 6; i++) {
        bool is_low = i >= 2 && i != 3;
        gn_vec3 end = i % 2 ? to : from;
        gn_vec3_to_floats((gn_vec3){(end.x + 0.5) * self->field->column_step,
                                    (end.y + 0.5) * self->field->row_step,
                                    is_low ? self->bottom : end.z},
                          self->corners[self->corner_count++]);
    }
    return GN_OK;
}

static gn_status hem_edges(skirt *self, long x, long y)
{
    /* Where each of a cell's three edges leads, and the third corners of the triangles beside it.
     */
    static const int edges[3][3][2] = {
        {{1, 0}, {0, -1}, {1, 1}}, {{0, 1}, {-1, 0}, {1, 1}}, {{1, 1}, {1, 0}, {0, 1}}};
    for (int i = 0; i < 3; i++) {
        float heights[3];
        for (int j = 0; j < 3; j++)
            heights[j] = height_at(self->field, x + edges[i][j][0], y + edges[i][j][1]);
        if (!isnan(heights[0]) && isnan(heights[1] + heights[2]))
            GN_TRY(add_wall(
                self, (gn_vec3){(double)x, (double)y, height_at(self->field, x, y)},
                (gn_vec3){(double)(x + edges[i][0][0]), (double)(y + edges[i][0][1]), heights[0]}));
    }
    return GN_OK;
}

static gn_status hem_sides(skirt *self, long x, long y)
{
    static const int sides[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    for (int i = 0; i < 4; i++) {
        if (!isnan(height_at(self->field, x + sides[i][0], y + sides[i][1])))
            continue;
        gn_vec3 middle = {(double)x + sides[i][0] / 2.0, (double)y + sides[i][1] / 2.0,
                          height_at(self->field, x, y)};
        gn_vec3 along = {sides[i][1], sides[i][0], 0};
        GN_TRY(add_wall(self, gn_vec3_step(middle, along, -0.5), gn_vec3_step(middle, along, 0.5)));
    }
    return GN_OK;
}

/* Whether a row and those beside it have no hole. Then only its ends can need a wall. */
static bool is_amid_whole_rows(const gn_heights *field, long row)
{
    if (row == 0 || row + 1 == field->rows)
        return false;
    const float *values = field->values + (row - 1) * field->columns;
    int holes = 0;
    for (size_t i = 0; i < (size_t)3 * field->columns; i++)
        holes |= isnan(values[i]);
    return !holes;
}

static gn_status hem_row(skirt *self, long y)
{
    const gn_heights *field = self->field;
    long last = (long)field->columns - 1,
         step = last > 0 && is_amid_whole_rows(field, y) ? last : 1;
    for (long x = 0; x <= last; x += step)
        if (!isnan(height_at(field, x, y)))
            GN_TRY(field->is_flat ? hem_sides(self, x, y) : hem_edges(self, x, y));
    return GN_OK;
}

gn_status gn_scene_add_skirt(gn_context *context, gn_scene *scene, const gn_heights *field,
                             float bottom, uint32_t *id)
{
    skirt self = {context, field, bottom, NULL, 0};
    gn_status status = GN_OK;
    for (long y = 0; status == GN_OK && y < field->rows; y++)
        status = hem_row(&self, y);
    gn_mesh walls = {.positions = (const float *)self.corners,
                     .vertex_count = self.corner_count,
                     .triangle_count = self.corner_count / 3,
                     .is_prototype = true};
    if (status == GN_OK)
        status = gn_scene_add_mesh(scene, &walls, id);
    gn_release(context, self.corners);
    return status;
}
