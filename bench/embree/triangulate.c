#include "embree/triangulate.h"

#include "model/grids.h"

#include <stdlib.h>

typedef struct builder {
    bench_scene *scene;
    gn_vec3 shift;
    uint32_t *numbers; /* of the vertex at each place, plus 1; 0 until it is used */
} builder;

/* A vertex, and a number that is the same wherever it is used. */
typedef struct corner {
    size_t place;
    gn_vec3 position;
} corner;

static void reserve(builder *self, size_t places, size_t triangles)
{
    self->numbers = bench_allocate(places, sizeof *self->numbers);
    self->scene->positions = bench_allocate(3 * places + 4, sizeof(float));
    self->scene->indices = bench_allocate(3 * triangles, sizeof(uint32_t));
}

/* Leaves out a triangle that has a hole at a corner. */
static void add_triangle(builder *self, const corner corners[3])
{
    bench_scene *scene = self->scene;
    if (isnan(corners[0].position.z + corners[1].position.z + corners[2].position.z))
        return;
    for (size_t i = 0; i < 3; i++) {
        uint32_t *number = &self->numbers[corners[i].place];
        if (!*number) {
            gn_vec3 position = gn_vec3_add(corners[i].position, self->shift);
            gn_vec3_to_floats(position, scene->positions + 3 * scene->vertex_count);
            scene->bounds = gn_bounds_include(scene->bounds, position);
            *number = (uint32_t)++scene->vertex_count;
        }
        scene->indices[3 * scene->triangle_count + i] = *number - 1;
    }
    scene->triangle_count++;
}

/* The diagonal runs from `a` to `d`. */
static void add_quad(builder *self, corner a, corner b, corner c, corner d)
{
    add_triangle(self, (corner[]){a, b, d});
    add_triangle(self, (corner[]){a, d, c});
}

static corner in_cell(const gn_heights *field, size_t cell, double u, double v, size_t place)
{
    size_t column = cell % field->columns, row = cell / field->columns;
    return (corner){place,
                    {((double)column + u) * field->column_step, ((double)row + v) * field->row_step,
                     field->values[cell]}};
}

static corner centre(const gn_heights *field, size_t cell)
{
    return in_cell(field, cell, 0.5, 0.5, cell);
}

static corner flat_corner(const gn_heights *field, size_t cell, size_t which)
{
    return in_cell(field, cell, which & 1 ? 1 : 0, which & 2 ? 1 : 0, 4 * cell + which);
}

static void add_flat_cell(builder *self, const gn_heights *field, size_t cell)
{
    add_quad(self, flat_corner(field, cell, 0), flat_corner(field, cell, 1),
             flat_corner(field, cell, 2), flat_corner(field, cell, 3));
    size_t next = cell + 1, below = cell + field->columns;
    if (next % field->columns && field->values[next] != field->values[cell])
        add_quad(self, flat_corner(field, cell, 1), flat_corner(field, cell, 3),
                 flat_corner(field, next, 0), flat_corner(field, next, 2));
    if (below / field->columns < field->rows && field->values[below] != field->values[cell])
        add_quad(self, flat_corner(field, cell, 2), flat_corner(field, cell, 3),
                 flat_corner(field, below, 0), flat_corner(field, below, 1));
}

static void add_heights(builder *self, const gn_heights *field)
{
    size_t columns = field->columns, cells = columns * field->rows;
    reserve(self, (field->is_flat ? 4 : 1) * cells, (field->is_flat ? 6 : 2) * cells);
    for (size_t cell = 0; cell < cells; cell++)
        if (field->is_flat)
            add_flat_cell(self, field, cell);
        else if ((cell + 1) % columns && cell + columns < cells)
            add_quad(self, centre(field, cell), centre(field, cell + 1),
                     centre(field, cell + columns), centre(field, cell + columns + 1));
}

/* The face on the low side of a voxel. `planes` counts those between voxels along each axis. */
static void add_face(builder *self, const int voxel[3], int axis, const size_t planes[3])
{
    corner corners[4];
    for (int i = 0; i < 4; i++) {
        int at[3] = {voxel[0], voxel[1], voxel[2]};
        at[(axis + 1) % 3] += i % 2;
        at[(axis + 2) % 3] += i / 2;
        corners[i] =
            (corner){at[0] + planes[0] * (at[1] + planes[1] * at[2]), {at[0], at[1], at[2]}};
    }
    add_quad(self, corners[0], corners[1], corners[2], corners[3]);
}

static void add_voxels(builder *self, const gn_model_mesh *mesh)
{
    gn_vec3 size = mesh->kind->bounds(mesh).max;
    const size_t planes[3] = {(size_t)size.x + 1, (size_t)size.y + 1, (size_t)size.z + 1};
    size_t places = planes[0] * planes[1] * planes[2];
    reserve(self, places, 12 * mesh->kind->count(mesh));
    for (size_t place = 0; place < places; place++) {
        int x = (int)(place % planes[0]), y = (int)(place / planes[0] % planes[1]);
        int z = (int)(place / planes[0] / planes[1]);
        for (int axis = 0; axis < 3; axis++)
            if (!gn_model_mesh_paint(mesh, x, y, z) !=
                !gn_model_mesh_paint(mesh, x - (axis == 0), y - (axis == 1), z - (axis == 2)))
                add_face(self, (int[]){x, y, z}, axis, planes);
    }
}

void bench_triangulate_heights(const gn_heights *field, gn_vec3 shift, bench_scene *scene)
{
    builder self = {scene, shift, NULL};
    scene->bounds = gn_bounds_empty();
    add_heights(&self, field);
    free(self.numbers);
}

void bench_triangulate(const gn_model_mesh *mesh, gn_vec3 shift, bench_scene *scene)
{
    if (gn_model_mesh_heights(mesh)) {
        bench_triangulate_heights(gn_model_mesh_heights(mesh), shift, scene);
        return;
    }
    builder self = {scene, shift, NULL};
    scene->bounds = gn_bounds_empty();
    add_voxels(&self, mesh);
    free(self.numbers);
}
