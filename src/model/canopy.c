/* A box shows those parts of its four sides that its neighbours do not cover: at most one below and
 * one above each neighbour. The faces are counted in one pass and written in a second. */
#include "model/canopy.h"

#include "base/maths.h"
#include "base/memory.h"
#include "model/cells.h"

typedef struct span {
    float bottom, top;
} span;

typedef struct foliage {
    const gn_grid *grid;
    gn_cells cells;
    const float *bottom, *top;
    size_t row_length;
    gn_model_mesh *mesh; /* has no positions while faces are counted */
    size_t faces;
} foliage;

/* A cell's corners in turn, and the neighbour across the side from each to the next. */
static const int corners[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
static const int neighbours[4][2] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};

/* An empty cell's span lies above all others, and so covers nothing. */
static span span_at(const foliage *f, size_t column, size_t row)
{
    size_t at = row * f->row_length + column;
    bool has_box = column < f->cells.columns && row < f->cells.rows && f->top[at] > f->bottom[at];
    return has_box ? (span){f->bottom[at], f->top[at]} : (span){INFINITY, INFINITY};
}

static void add_face(foliage *f, size_t column, size_t row, const int which[4], const float z[4])
{
    static const uint32_t halves[6] = {0, 1, 2, 0, 2, 3};
    size_t face = f->faces++;
    if (!f->mesh->positions)
        return;
    for (size_t i = 0; i < 4; i++) {
        gn_vec3 at = gn_vec3_step((gn_vec3){0, 0, z[i]}, f->grid->column_step,
                                  (double)column + corners[which[i]][0]);
        at = gn_vec3_step(at, f->grid->row_step, (double)row + corners[which[i]][1]);
        gn_vec3_to_floats(at, f->mesh->positions + 3 * (4 * face + i));
    }
    for (size_t i = 0; i < 6; i++)
        f->mesh->indices[6 * face + i] = (uint32_t)(4 * face) + halves[i];
}

static void add_wall(foliage *f, size_t column, size_t row, int side, float low, float high)
{
    int next = (side + 1) % 4;
    if (high > low)
        add_face(f, column, row, (int[]){side, next, next, side}, (float[]){low, low, high, high});
}

static void add_box(foliage *f, size_t column, size_t row)
{
    span own = span_at(f, column, row);
    if (isinf(own.bottom))
        return;
    add_face(f, column, row, (int[]){0, 1, 2, 3}, (float[]){own.top, own.top, own.top, own.top});
    add_face(f, column, row, (int[]){3, 2, 1, 0},
             (float[]){own.bottom, own.bottom, own.bottom, own.bottom});
    for (int side = 0; side < 4; side++) {
        span other =
            span_at(f, column + (size_t)neighbours[side][0], row + (size_t)neighbours[side][1]);
        add_wall(f, column, row, side, own.bottom, fminf(own.top, other.bottom));
        add_wall(f, column, row, side, fmaxf(own.bottom, other.top), own.top);
    }
}

static size_t add_boxes(foliage *f)
{
    f->faces = 0;
    for (size_t row = 0; row < f->cells.rows; row++)
        for (size_t column = 0; column < f->cells.columns; column++)
            add_box(f, column, row);
    return f->faces;
}

gn_status gn_canopy_mesh(gn_context *context, const gn_grid *grid, gn_cells cells,
                         const float *bottom, const float *top, size_t row_length,
                         gn_model_mesh *mesh)
{
    *mesh = (gn_model_mesh){.origin = gn_grid_part(grid, cells).corner, .material = GN_NONE};
    foliage f = {grid, cells, bottom, top, row_length, mesh, 0};
    size_t faces = add_boxes(&f);
    if (2 * faces > GN_MAX_MESH_TRIANGLES)
        return GN_FAIL(context, GN_ERROR_LIMIT, "a canopy makes %zu triangles; the limit is %u",
                       2 * faces, GN_MAX_MESH_TRIANGLES);
    mesh->indices = gn_allocate(context, 6 * faces, sizeof *mesh->indices);
    mesh->positions = mesh->indices ? gn_allocate(context, 12 * faces, sizeof(float)) : NULL;
    if (!mesh->positions) {
        gn_release(context, mesh->indices);
        mesh->indices = NULL;
        return GN_ERROR_MEMORY;
    }
    add_boxes(&f);
    mesh->vertex_count = 4 * faces;
    mesh->triangle_count = 2 * faces;
    return GN_OK;
}
