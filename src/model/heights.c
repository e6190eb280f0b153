/* A height field in a model. It is shaded smoothly where it rolls and sharply where it breaks, as
 * at a roof's edge, and grows lighter with height, as on a relief map. */
#include "model/grids.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

#define LANDMARKS_A_SIDE 96

/* The change of slope from which on a bend in the surface is a crease. */
#define CREASE 0.8f

typedef struct relief {
    gn_heights field;
    void *block; /* holds the heights */
    gn_bounds bounds;
} relief;

/* NaN outside the raster too. */
static float height_at(const gn_heights *field, ptrdiff_t column, ptrdiff_t row)
{
    bool is_inside = column >= 0 && row >= 0 && column < field->columns && row < field->rows;
    return is_inside ? field->values[row * field->columns + column] : NAN;
}

static gn_vec3 cell_centre(const gn_heights *field, size_t column, size_t row)
{
    return gn_vec3_add(field->origin, (gn_vec3){((double)column + 0.5) * field->column_step,
                                                ((double)row + 0.5) * field->row_step,
                                                field->values[row * field->columns + column]});
}

static size_t count_cells(const gn_model_mesh *mesh)
{
    const relief *self = mesh->body;
    return (size_t)self->field.columns * self->field.rows;
}

static gn_bounds bound(const gn_model_mesh *mesh)
{
    return ((const relief *)mesh->body)->bounds;
}

static gn_status add_to_scene(const gn_model_mesh *mesh, gn_scene *scene)
{
    return gn_scene_add_heights(scene, &((const relief *)mesh->body)->field, NULL);
}

/* The slope along one axis, blended from central differences at the corners of the hit's square.
 * NaN near a crease, a hole or the border. */
static float smooth_slope(const gn_heights *field, const gn_hit *hit, int axis)
{
    ptrdiff_t column = hit->triangle % field->columns, row = hit->triangle / field->columns;
    float per_step = (float)(1 / (axis ? field->row_step : field->column_step)), slope = 0;
    for (int corner = 0; corner < 4; corner++) {
        ptrdiff_t x = column + corner % 2, y = row + corner / 2;
        float here = height_at(field, x, y);
        float before = (here - height_at(field, x - !axis, y - axis)) * per_step;
        float after = (height_at(field, x + !axis, y + axis) - here) * per_step;
        float weight = (corner % 2 ? hit->u : 1 - hit->u) * (corner / 2 ? hit->v : 1 - hit->v);
        slope += fabsf(after - before) < CREASE ? weight * (before + after) / 2 : NAN;
    }
    return slope;
}

static void look_at(const gn_model_mesh *mesh, const gn_hit *hit, gn_vec3 point, gn_body_look *look)
{
    static const float lowland[3] = {0.4f, 0.44f, 0.33f}, upland[3] = {0.78f, 0.72f, 0.62f};
    const relief *self = mesh->body;
    double range = self->bounds.max.z - self->bounds.min.z;
    float share = range > 0 ? sqrtf((float)(fabs(point.z - self->bounds.min.z) / range)) : 1;
    for (int i = 0; i < 3; i++)
        look->color[i] = lowland[i] + (upland[i] - lowland[i]) * share;
    if (self->field.is_flat)
        return;
    float east = smooth_slope(&self->field, hit, 0), north = smooth_slope(&self->field, hit, 1);
    if (!isnan(east + north))
        memcpy(look->normal, (float[]){-east, -north, 1}, sizeof look->normal);
}

static void release(gn_context *context, void *body)
{
    gn_release(context, ((relief *)body)->block);
    gn_release(context, body);
}

static const gn_body_kind kind = {.name = "height_cells",
                                  .is_ground = true,
                                  .count = count_cells,
                                  .bounds = bound,
                                  .add_to_scene = add_to_scene,
                                  .look = look_at,
                                  .release = release};

const gn_heights *gn_model_mesh_heights(const gn_model_mesh *mesh)
{
    return mesh->kind == &kind ? &((const relief *)mesh->body)->field : NULL;
}

static gn_bounds find_bounds(const gn_heights *field)
{
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < (size_t)field->columns * field->rows; i++) {
        low = field->values[i] < low ? field->values[i] : low;
        high = field->values[i] > high ? field->values[i] : high;
    }
    double inset = field->is_flat ? 0 : 0.5;
    gn_vec3 first = {inset * field->column_step, inset * field->row_step, low};
    gn_vec3 last = {(field->columns - inset) * field->column_step,
                    (field->rows - inset) * field->row_step, high};
    gn_bounds bounds = gn_bounds_include(gn_bounds_empty(), gn_vec3_add(field->origin, first));
    return low <= high ? gn_bounds_include(bounds, gn_vec3_add(field->origin, last))
                       : gn_bounds_empty();
}

static gn_status find_landmarks(gn_context *context, const gn_heights *field, gn_model_mesh *mesh)
{
    size_t across = gn_size_min(field->columns, LANDMARKS_A_SIDE);
    size_t down = gn_size_min(field->rows, LANDMARKS_A_SIDE);
    GN_TRY(GN_RESERVE(context, mesh->positions, 3 * across * down));
    for (size_t i = 0; i < across * down; i++) {
        gn_vec3 centre = cell_centre(field, gn_divide_up(i % across * field->columns, across),
                                     gn_divide_up(i / across * field->rows, down));
        if (!isnan(centre.z))
            gn_vec3_to_floats(centre, mesh->positions + 3 * mesh->vertex_count++);
    }
    return GN_OK;
}

gn_status gn_model_take_heights(gn_model *model, const gn_heights *heights, void *block,
                                uint32_t *id)
{
    relief *body = gn_allocate(model->context, 1, sizeof *body);
    if (!body) {
        gn_release(model->context, block);
        return GN_ERROR_MEMORY;
    }
    *body = (relief){.field = *heights, .block = block};
    body->field.origin = (gn_vec3){0, 0, 0};
    body->field.is_prototype = true;
    body->bounds = find_bounds(&body->field);
    gn_model_mesh mesh = {
        .origin = heights->origin, .material = GN_NONE, .kind = &kind, .body = body};
    gn_status status = find_landmarks(model->context, &body->field, &mesh);
    if (status == GN_OK)
        return gn_model_take_mesh(model, &mesh, id);
    gn_model_mesh_release(model->context, &mesh);
    return status;
}
