/* Takes in a height field, and builds its pyramid (after Tevs, Ihrke and Seidel 2008, "Maximum
 * mipmaps for fast, accurate, and scalable dynamic height field rendering"). */
#include "scene/kinds/heights.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "scene/query.h"

#include <gnomon/heights.h>
#include <gnomon/technique.h>

typedef struct builder {
    gn_heights given; /* with no stride or step left 0 */
    gn_shape *shape;
    gn_height_field *field;
    uint32_t blocks_down;
} builder;

static float given_height(const gn_heights *given, size_t column, size_t row)
{
    float height;
    memcpy(&height, gn_element(given->values, given->stride, given->row_stride, column, row),
           sizeof height);
    return height;
}

static gn_status check(gn_context *context, const gn_heights *given)
{
    if (given->columns > GN_MAX_HEIGHTS_ACROSS || given->rows > GN_MAX_HEIGHTS_ACROSS ||
        (size_t)given->columns * given->rows > GN_MAX_HEIGHTS)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "a height field of %u x %u cells is past the limit of %u a side and %u in "
                       "all; split it",
                       given->columns, given->rows, GN_MAX_HEIGHTS_ACROSS, GN_MAX_HEIGHTS);
    if (given->columns && given->rows && !given->values)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the height field's `values` are NULL");
    if (!gn_ruler_fits(given->origin.x, given->column_step, given->columns) ||
        !gn_ruler_fits(given->origin.y, given->row_step, given->rows) ||
        !(fabs(given->origin.z) <= GN_MAX_COORDINATE))
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a height field needs a finite origin and steps of at least %g that keep it "
                       "within %g",
                       1 / GN_MAX_COORDINATE, GN_MAX_COORDINATE);
    return GN_OK;
}

/* Also checks the heights. The bounds are empty if all are holes. */
static gn_status find_bounds(gn_context *context, const gn_heights *given, gn_bounds *bounds)
{
    float low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < given->rows; row++)
        for (size_t column = 0; column < given->columns; column++) {
            float height = given_height(given, column, row);
            if (fabsf(height) > GN_MAX_COORDINATE)
                return GN_FAIL(context, GN_ERROR_ARGUMENT,
                               "the height in column %zu of row %zu is %g; heights must be within "
                               "%g, or NaN for a hole",
                               column, row, height, GN_MAX_COORDINATE);
            low = height < low ? height : low;
            high = height > high ? height : high;
        }
    gn_vec3 span = {given->column_step * given->columns, given->row_step * given->rows, high};
    *bounds = gn_bounds_empty();
    if (low <= high) {
        *bounds = gn_bounds_include(*bounds, gn_vec3_add(given->origin, (gn_vec3){0, 0, low}));
        *bounds = gn_bounds_include(*bounds, gn_vec3_add(given->origin, span));
    }
    return GN_OK;
}

static void copy_row(void *data, size_t row, void *scratch)
{
    (void)scratch;
    const builder *self = data;
    float *heights = self->field->heights + row * self->field->row_length;
    double shift = self->given.origin.z - self->shape->origin.z;
    size_t count = row < self->given.rows ? self->given.columns : 0;
    for (size_t column = 0; column < count; column++)
        heights[column] = (float)(given_height(&self->given, column, row) + shift);
    for (size_t column = count; column < self->field->row_length; column++)
        heights[column] = NAN;
}

static void measure_blocks(void *data, size_t block_row, void *scratch)
{
    (void)scratch;
    const gn_height_field *field = ((const builder *)data)->field;
    const float *corner = field->heights + block_row * GN_BLOCK_SIDE * field->row_length;
    gn_height_block *blocks = field->blocks + block_row * field->blocks_across;
    for (size_t i = 0; i < field->blocks_across; i++, corner += GN_BLOCK_SIDE) {
        gn_box range = gn_box_empty(); /* of four columns at a time; a NaN changes nothing */
        for (size_t row = 0; row <= GN_BLOCK_SIDE; row++)
            for (size_t column = 0; column < 2; column++) {
                quad heights = quad_load(corner + row * field->row_length + column);
                range = gn_box_union((gn_box){heights, heights}, range);
            }
        blocks[i] = (gn_height_block){INFINITY, -INFINITY};
        for (int lane = 0; lane < 4; lane++) {
            blocks[i].low = range.low[lane] < blocks[i].low ? range.low[lane] : blocks[i].low;
            blocks[i].high = range.high[lane] > blocks[i].high ? range.high[lane] : blocks[i].high;
        }
    }
}

static uint32_t link_block(const gn_height_field *field, uint32_t x, uint32_t y, gn_box *box)
{
    uint32_t number = y * field->blocks_across + x;
    gn_height_block block = field->blocks[number];
    quad first = {0, 0, block.low}, last = {0, 0, block.high};
    for (int axis = 0; axis < 2; axis++) {
        uint32_t plane = GN_BLOCK_SIDE * (axis ? y : x);
        first[axis] = gn_ruler_place(&field->rulers[axis], plane);
        last[axis] = gn_ruler_place(&field->rulers[axis],
                                    gn_size_min(plane + GN_BLOCK_SIDE, field->squares[axis]));
    }
    *box = (gn_box){quad_min(first, last), quad_max(first, last)};
    return block.low <= block.high ? gn_leaf_link(number, 1) : GN_NONE;
}

/* Adds the nodes over the `side` x `side` blocks from (x, y) on. GN_NONE if they are all holes. */
static uint32_t link_region(const builder *self, uint32_t x, uint32_t y, uint32_t side, gn_box *box)
{
    if (x >= self->field->blocks_across || y >= self->blocks_down)
        return GN_NONE;
    if (side == 1)
        return link_block(self->field, x, y, box);
    uint32_t links[GN_GROUP], step = side / GN_BLOCK_SIDE;
    gn_box boxes[GN_GROUP];
    int count = 0;
    *box = gn_box_empty();
    for (uint32_t i = 0; i < GN_GROUP; i++) {
        links[count] = link_region(self, x + i % GN_BLOCK_SIDE * step, y + i / GN_BLOCK_SIDE * step,
                                   step, &boxes[count]);
        if (links[count] != GN_NONE)
            *box = gn_box_union(*box, boxes[count++]);
    }
    if (count == 0)
        return GN_NONE;
    gn_tree *tree = &self->shape->tree;
    gn_node_fill(&tree->nodes[tree->node_count], links, boxes, count);
    return tree->node_count++;
}

static gn_status build_pyramid(gn_context *context, const builder *self)
{
    size_t most_nodes = 0;
    uint32_t side = 1;
    do {
        side *= GN_BLOCK_SIDE;
        most_nodes +=
            gn_divide_up(self->field->blocks_across, side) * gn_divide_up(self->blocks_down, side);
    } while (side < self->field->blocks_across || side < self->blocks_down);
    self->shape->tree.nodes = gn_allocate(context, most_nodes, sizeof(gn_node));
    if (!self->shape->tree.nodes)
        return GN_ERROR_MEMORY;
    gn_box box = gn_box_empty();
    link_region(self, 0, 0, side, &box);
    gn_shape_set_box(self->shape, box);
    return GN_OK;
}

static void lay_out(builder *self)
{
    const gn_heights *given = &self->given;
    gn_height_field *field = self->field;
    gn_vec3 *zero = &self->shape->origin;
    double inset = given->is_flat ? 0 : 0.5;
    field->rulers[0] = gn_ruler_make(given->origin.x + inset * given->column_step,
                                     given->column_step, given->columns, &zero->x);
    field->rulers[1] = gn_ruler_make(given->origin.y + inset * given->row_step, given->row_step,
                                     given->rows, &zero->y);
    field->squares[0] = given->columns - (given->columns && !given->is_flat);
    field->squares[1] = given->rows - (given->rows && !given->is_flat);
    field->columns = given->columns;
    field->is_flat = given->is_flat;
    field->blocks_across = (uint32_t)gn_divide_up(field->squares[0], GN_BLOCK_SIDE);
    self->blocks_down = (uint32_t)gn_divide_up(field->squares[1], GN_BLOCK_SIDE);
    field->row_length = (size_t)GN_BLOCK_SIDE * field->blocks_across + 1;
    self->shape->item_count = field->squares[0] * field->squares[1];
}

static void release_field(gn_context *context, void *data)
{
    gn_height_field *field = data;
    gn_release(context, field->heights);
    gn_release(context, field->blocks);
    gn_release(context, field);
}

static gn_status fill(gn_context *context, builder *self)
{
    gn_height_field *field = self->field = gn_allocate_zeroed(context, 1, sizeof *field);
    if (!field)
        return GN_ERROR_MEMORY;
    self->shape->data = field;
    self->shape->release_data = release_field;
    lay_out(self);
    size_t rows = (size_t)GN_BLOCK_SIDE * self->blocks_down + 1;
    if (!(field->heights = gn_allocate(context, rows * field->row_length, sizeof(float))) ||
        !(field->blocks = gn_allocate(context, (size_t)field->blocks_across * self->blocks_down,
                                      sizeof *field->blocks)))
        return GN_ERROR_MEMORY;
    GN_TRY(gn_parallel_for(context, &(gn_loop){copy_row, self, rows, .phase = "build"}));
    GN_TRY(gn_parallel_for(context, &(gn_loop){measure_blocks, self, .count = self->blocks_down}));
    return build_pyramid(context, self);
}

static gn_heights with_defaults(gn_heights given)
{
    given.stride = given.stride ? given.stride : sizeof(float);
    given.row_stride = given.row_stride ? given.row_stride : given.stride * given.columns;
    given.column_step = given.column_step != 0 ? given.column_step : 1;
    given.row_step = given.row_step != 0 ? given.row_step : 1;
    return given;
}

gn_status gn_scene_add_heights(gn_scene *scene, const gn_heights *heights, uint32_t *id)
{
    gn_context *context = gn_scene_context(scene);
    if (!scene || !heights)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "the height field is NULL");
    builder self = {.given = with_defaults(*heights)};
    gn_bounds bounds;
    GN_TRY(check(context, &self.given));
    GN_TRY(find_bounds(context, &self.given, &bounds));
    if (!(self.shape = gn_allocate(context, 1, sizeof *self.shape)))
        return GN_ERROR_MEMORY;
    *self.shape = (gn_shape){.references = 1,
                             .kind = GN_KIND_HEIGHTS,
                             .needs = GN_CAN_HEIGHT_FIELDS,
                             .origin = gn_bounds_local_origin(bounds)};
    gn_status status = fill(context, &self);
    if (status == GN_OK)
        return gn_scene_add_shape(scene, self.shape, heights->is_prototype, id);
    gn_shape_release(context, self.shape);
    return status;
}
