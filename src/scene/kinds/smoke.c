/* A volume is one item of its shape's tree. Its tracer finds its own way through the bricks, from
 * front to back, so that it can stop as soon as no light is left. */
#include "scene/kinds/smoke.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "scene/kind.h"

#include <gnomon/technique.h>

#include <float.h>

/* What the survey leaves in the table. */
enum {
    EMPTY = -(int)GN_MAX_SMOKE_SIDE,
    FILLED = 0,
    INVALID = 1
};

#define SPARE_CORNERS 4

typedef struct builder {
    const gn_smoke *smoke;
    gn_bricks *bricks;
} builder;

gn_smoke gn_smoke_settled(const gn_smoke *smoke)
{
    gn_smoke settled = *smoke;
    double length = 0;
    bool has_color = false;
    for (int i = 0; i < 3; i++) {
        if (!settled.strides[i])
            settled.strides[i] = i ? settled.strides[i - 1] * settled.size[i - 1] : sizeof(float);
        length += gn_vec3_length(smoke->edges[i]);
        has_color |= smoke->extinction[i] != 0;
    }
    for (int i = 0; i < 3; i++) {
        settled.edges[i] = length == 0 ? (gn_vec3){i == 0, i == 1, i == 2} : smoke->edges[i];
        settled.extinction[i] = has_color ? smoke->extinction[i] : 1;
    }
    return settled;
}

gn_transform gn_smoke_transform(const gn_smoke *smoke)
{
    gn_transform transform = gn_transform_translation(smoke->origin);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            transform.m[row][column] = gn_vec3_get(smoke->edges[column], row);
    return transform;
}

static bool has_volume(const gn_vec3 edges[3])
{
    gn_vec3 unit[3];
    for (int i = 0; i < 3; i++) {
        if (!(gn_vec3_length(edges[i]) > 1 / GN_MAX_COORDINATE))
            return false;
        unit[i] = gn_vec3_normalize(edges[i]);
    }
    return fabs(gn_vec3_dot(unit[0], gn_vec3_cross(unit[1], unit[2]))) > 1e-6;
}

gn_status gn_smoke_check(gn_context *context, const gn_smoke *smoke)
{
    const uint32_t *size = smoke->size;
    if (!size[0] || !size[1] || !size[2])
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a volume has no cells");
    if (size[0] > GN_MAX_SMOKE_SIDE || size[1] > GN_MAX_SMOKE_SIDE || size[2] > GN_MAX_SMOKE_SIDE ||
        (uint64_t)size[0] * size[1] * size[2] > GN_MAX_SMOKE_CELLS)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "a volume has %u x %u x %u cells; the limits are %u a side and %u in all",
                       size[0], size[1], size[2], GN_MAX_SMOKE_SIDE, GN_MAX_SMOKE_CELLS);
    if (!has_volume(smoke->edges))
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a volume's cells are flat, or not finite");
    gn_bounds box = gn_smoke_bounds(smoke);
    for (int i = 0; i < 3; i++) {
        if (!(fabs(gn_vec3_get(smoke->origin, i)) <= GN_MAX_COORDINATE) ||
            fmax(-gn_vec3_get(box.min, i), gn_vec3_get(box.max, i)) > GN_MAX_COORDINATE)
            return GN_FAIL(context, GN_ERROR_ARGUMENT,
                           "a volume's corner is NaN, infinite or beyond 1e12");
        if (!(smoke->extinction[i] >= 0 && smoke->extinction[i] <= FLT_MAX))
            return GN_FAIL(context, GN_ERROR_ARGUMENT,
                           "a volume's extinction must be finite, and 0 or more");
        if (smoke->strides[i] % sizeof(float))
            return GN_FAIL(context, GN_ERROR_ARGUMENT, "a volume's strides must be whole floats");
    }
    return GN_OK;
}

static size_t brick_count(const gn_bricks *bricks)
{
    return (size_t)bricks->counts[0] * (size_t)bricks->counts[1] * (size_t)bricks->counts[2];
}

static void read_brick(const builder *job, size_t brick, float corners[GN_BRICK_SIZE])
{
    size_t cells[3][GN_BRICK_ROW];
    for (int axis = 0; axis < 3; axis++) {
        size_t count = (size_t)job->bricks->counts[axis], first = brick % count * GN_BRICK_SIDE;
        for (size_t i = 0; i < GN_BRICK_ROW; i++)
            cells[axis][i] = gn_size_min(first + i ? first + i : 1, job->smoke->size[axis]) - 1;
        brick /= count;
    }
    for (int z = 0; z < GN_BRICK_ROW; z++)
        for (int y = 0; y < GN_BRICK_ROW; y++)
            for (int x = 0; x < GN_BRICK_ROW; x++)
                *corners++ = *gn_smoke_cell(job->smoke, cells[0][x], cells[1][y], cells[2][z]);
}

static bool is_density(float value)
{
    return (value >= 0) & (value <= FLT_MAX);
}

static void survey_brick(void *data, size_t brick, void *scratch)
{
    const builder *job = data;
    float *corners = scratch;
    read_brick(job, brick, corners);
    int filled = 0, valid = 0;
    for (int i = 0; i < GN_BRICK_SIZE; i++) {
        filled += corners[i] > 0;
        valid += is_density(corners[i]);
    }
    int32_t content = filled ? FILLED : EMPTY;
    job->bricks->table[brick] = valid == GN_BRICK_SIZE ? content : INVALID;
}

static void fill_brick(void *data, size_t brick, void *scratch)
{
    (void)scratch;
    const builder *job = data;
    if (job->bricks->table[brick] >= 0)
        read_brick(job, brick, job->bricks->corners + job->bricks->table[brick]);
}

gn_status gn_smoke_check_densities(gn_context *context, const gn_smoke *smoke)
{
    for (size_t z = 0; z < smoke->size[2]; z++)
        for (size_t y = 0; y < smoke->size[1]; y++)
            for (size_t x = 0; x < smoke->size[0]; x++)
                if (!is_density(*gn_smoke_cell(smoke, x, y, z)))
                    return GN_FAIL(context, GN_ERROR_ARGUMENT,
                                   "a volume's cell %zu, %zu, %zu is %g; densities must be finite, "
                                   "and 0 or more",
                                   x, y, z, *gn_smoke_cell(smoke, x, y, z));
    return GN_OK;
}

/* One of the two passes of a chamfer distance (Rosenfeld and Pfaltz, 1966): each empty brick hears
 * from the 13 neighbours that the pass has already visited. `way` is 1 or -1. */
static void spread_distances(gn_bricks *bricks, int way)
{
    const ptrdiff_t width = bricks->counts[0], height = bricks->counts[1];
    const ptrdiff_t depth = bricks->counts[2], count = width * height * depth;
    for (ptrdiff_t at = way > 0 ? 0 : count - 1; at >= 0 && at < count; at += way) {
        const ptrdiff_t own[3] = {at % width, at / width % height, at / (width * height)};
        int32_t *entry = &bricks->table[at];
        for (ptrdiff_t i = 0; i < 13 && *entry < -1; i++) {
            ptrdiff_t x = own[0] + way * (i % 3 - 1), y = own[1] + way * (i / 3 % 3 - 1);
            ptrdiff_t z = own[2] + way * (i / 9 - 1);
            if (x < 0 || x >= width || y < 0 || y >= height || z < 0 || z >= depth)
                continue;
            int32_t heard = bricks->table[(z * height + y) * width + x];
            heard = heard < 0 ? heard - 1 : -1;
            *entry = heard > *entry ? heard : *entry;
        }
    }
}

/* Turns a survey into the table, and gives the number of corners that it refers to. */
static gn_status lay_out(gn_context *context, const builder *job, size_t *corner_count)
{
    *corner_count = 0;
    for (size_t brick = 0; brick < brick_count(job->bricks); brick++) {
        int32_t *entry = &job->bricks->table[brick];
        if (*entry == INVALID)
            return gn_smoke_check_densities(context, job->smoke);
        if (*entry == EMPTY)
            continue;
        if (*corner_count > INT32_MAX - GN_BRICK_SIZE)
            return GN_FAIL(context, GN_ERROR_LIMIT, "a volume's bricks would take over 8 GiB");
        *entry = (int32_t)*corner_count;
        *corner_count += GN_BRICK_SIZE;
    }
    spread_distances(job->bricks, 1);
    spread_distances(job->bricks, -1);
    return GN_OK;
}

static gn_bricks describe(const gn_smoke *smoke)
{
    gn_transform from_cells = gn_smoke_transform(smoke);
    gn_bricks bricks = {.to_lattice = gn_transform_invert(&from_cells)};
    for (int i = 0; i < 3; i++) {
        bricks.size[i] = (int32_t)smoke->size[i];
        bricks.counts[i] = bricks.size[i] / GN_BRICK_SIDE + 1;
        bricks.edges[i] = smoke->edges[i];
        bricks.extinction[i] = smoke->extinction[i];
        bricks.to_lattice.m[i][3] += 0.5;
    }
    return bricks;
}

static gn_status build(gn_context *context, const gn_smoke *smoke, gn_bricks *draft,
                       gn_bricks **bricks)
{
    builder job = {smoke, draft};
    size_t count = brick_count(draft), corner_count;
    gn_loop loop = {survey_brick, &job, count, GN_BRICK_SIZE * sizeof(float), NULL};
    GN_TRY(gn_parallel_for(context, &loop));
    GN_TRY(lay_out(context, &job, &corner_count));

    /* Lanes that are in no brick read the first, so there always is one. */
    size_t room = (corner_count ? corner_count : GN_BRICK_SIZE) + SPARE_CORNERS;
    job.bricks = *bricks = gn_allocate(context, 1, sizeof *draft + 4 * (count + room));
    if (!*bricks)
        return GN_ERROR_MEMORY;
    **bricks = *draft;
    job.bricks->table = memcpy(*bricks + 1, draft->table, count * sizeof *draft->table);
    job.bricks->corners = (float *)(job.bricks->table + count);
    memset(job.bricks->corners + corner_count, 0, (room - corner_count) * sizeof(float));
    return gn_parallel_for(context, &(gn_loop){.body = fill_brick, .data = &job, .count = count});
}

gn_status gn_bricks_create(gn_context *context, const gn_smoke *smoke, gn_bricks **bricks)
{
    *bricks = NULL;
    gn_smoke settled = gn_smoke_settled(smoke);
    GN_TRY(gn_smoke_check(context, &settled));
    if (!smoke->densities)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "a volume's `densities` is NULL");
    gn_bricks draft = describe(&settled);
    draft.table = gn_allocate(context, brick_count(&draft), sizeof *draft.table);
    gn_status status = draft.table ? build(context, &settled, &draft, bricks) : GN_ERROR_MEMORY;
    gn_release(context, draft.table);
    if (status != GN_OK) {
        gn_release(context, *bricks);
        *bricks = NULL;
    }
    return status;
}

static gn_status make_shape(gn_context *context, gn_bounds box, gn_bricks *bricks, gn_shape **shape)
{
    gn_vec3 origin = gn_bounds_local_origin(box);
    gn_vec3 start = gn_transform_point(&bricks->to_lattice, origin);
    gn_item item = {.box = {{0}, {0}}};
    for (int i = 0; i < 3; i++) {
        item.box.low[i] = (float)(gn_vec3_get(box.min, i) - gn_vec3_get(origin, i));
        item.box.high[i] = (float)(gn_vec3_get(box.max, i) - gn_vec3_get(origin, i));
        for (int j = 0; j < 4; j++)
            bricks->rows[i][j] =
                (float)(j < 3 ? bricks->to_lattice.m[i][j] : gn_vec3_get(start, i));
    }
    gn_shape_plan plan = {GN_KIND_SMOKE, GN_CAN_SMOKE, origin, &item, .count = 1, .leaf_size = 1};
    GN_TRY(gn_shape_from_items(context, &plan, shape));
    (*shape)->data = bricks;
    return GN_OK;
}

gn_status gn_scene_add_smoke(gn_scene *scene, const gn_smoke *smoke, uint32_t *id)
{
    if (!scene)
        return GN_ERROR_ARGUMENT;
    gn_context *context = gn_scene_context(scene);
    if (!smoke)
        return GN_FAIL(context, GN_ERROR_ARGUMENT, "gn_scene_add_smoke: `smoke` is NULL");
    gn_bricks *bricks;
    GN_TRY(gn_bricks_create(context, smoke, &bricks));
    gn_smoke settled = gn_smoke_settled(smoke);
    gn_shape *shape;
    gn_status status = make_shape(context, gn_smoke_bounds(&settled), bricks, &shape);
    if (status != GN_OK) {
        gn_release(context, bricks);
        return status;
    }
    return gn_scene_add_shape(scene, shape, smoke->is_prototype, id);
}
