/* Takes Bezier patches into a scene. Each keeps its control points, and is halved into pieces until
 * they are flat enough for most rays to be solved on them at once. The pieces are the tree's items.
 */
#include <gnomon/patches.h>

#include "base/maths.h"
#include "base/memory.h"
#include "scene/kind.h"
#include "scene/kinds/piece.h"

#include <gnomon/technique.h>

#define MARGIN (GN_PATCH_TOLERANCE / 5) /* the tracer's errors add up to five of these */
#define FLAT_SLOPE 0.1
#define MAX_HALVINGS 9
#define MIN_HALVINGS 4
#define PIECE_BUDGET (1u << 20) /* beyond which patches get fewer halvings */

typedef struct builder {
    gn_context *context;
    gn_patch_set *set;
    gn_vec3 origin;
    gn_piece *pieces;
    gn_item *items;
    uint32_t count;
} builder;

static void release_set(gn_context *context, void *data)
{
    gn_patch_set *set = data;
    gn_release(context, set->points);
    gn_release(context, set->patches);
    gn_release(context, set->pieces);
    gn_release(context, set);
}

static gn_status copy_degrees(const builder *job, const gn_patches *given)
{
    static const uint8_t bicubic[2] = {3, 3};
    GN_TRY(GN_RESERVE(job->context, job->set->patches, given->patch_count));
    size_t stride = given->degree_stride ? given->degree_stride : 2, used = 0;
    for (size_t i = 0; i < given->patch_count; i++) {
        const uint8_t *degrees = given->degrees ? given->degrees + i * stride : bicubic;
        for (int side = 0; side < 2; side++)
            if (degrees[side] < 1 || degrees[side] > GN_MAX_PATCH_DEGREE)
                return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                               "patch %zu has a degree of %d; degrees are 1 to %d", i,
                               degrees[side], GN_MAX_PATCH_DEGREE);
        job->set->patches[i] = (gn_patch){(uint32_t)used, {degrees[0], degrees[1]}};
        used += (size_t)(degrees[0] + 1) * (degrees[1] + 1);
    }
    if (used != given->point_count)
        return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                       "%zu patches of these degrees have %zu control points, not %zu",
                       given->patch_count, used, given->point_count);
    return GN_OK;
}

static gn_vec3 point_at(const gn_patches *given, size_t index)
{
    size_t stride = given->position_stride ? given->position_stride : sizeof(float[3]);
    float point[3];
    memcpy(point, (const char *)given->positions + index * stride, sizeof point);
    return gn_vec3_from_floats(point);
}

/* Centres the points, so that their rounding is far below the margin wherever they stand. */
static gn_status copy_points(builder *job, const gn_patches *given)
{
    gn_bounds bounds = gn_bounds_empty();
    for (size_t i = 0; i < given->point_count; i++) {
        if (!(gn_vec3_length(gn_vec3_add(given->origin, point_at(given, i))) <= GN_MAX_COORDINATE))
            return GN_FAIL(job->context, GN_ERROR_ARGUMENT,
                           "control point %zu is NaN, infinite or beyond %g", i, GN_MAX_COORDINATE);
        bounds = gn_bounds_include(bounds, point_at(given, i));
    }
    if (!given->point_count)
        return GN_OK;
    gn_vec3 centre = gn_bounds_centre(bounds), sides = gn_bounds_size(bounds);
    job->origin = gn_vec3_add(given->origin, centre);
    job->set->margin = (float)(MARGIN * gn_vec3_get(sides, gn_vec3_major_axis(sides)));
    GN_TRY(GN_RESERVE(job->context, job->set->points, given->point_count));
    for (size_t i = 0; i < given->point_count; i++)
        gn_vec3_to_floats(gn_vec3_sub(point_at(given, i), centre), job->set->points[i]);
    return GN_OK;
}

static bool is_flat(const gn_piece *piece)
{
    for (int side = 0; side < 2; side++)
        if (!(piece->slopes[side] * gn_vec3_length(gn_vec3_from_floats(piece->rows[side])) <
              FLAT_SLOPE))
            return false;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_HALVINGS deep */
static gn_status add_pieces(builder *job, gn_patch_span span, int halvings)
{
    gn_piece piece;
    gn_item item;
    gn_piece_fit(job->set, span, &piece, &item.box);
    if (halvings && !piece.is_final && !is_flat(&piece)) {
        GN_TRY(add_pieces(job, gn_piece_half(&piece, false), halvings - 1));
        return add_pieces(job, gn_piece_half(&piece, true), halvings - 1);
    }
    GN_TRY(GN_RESERVE(job->context, job->pieces, job->count + 1));
    GN_TRY(GN_RESERVE(job->context, job->items, job->count + 1));
    item.number = job->count;
    job->items[job->count] = item;
    job->pieces[job->count++] = piece;
    return GN_OK;
}

static gn_status build_shape(builder *job, const gn_patches *given, gn_shape **shape)
{
    GN_TRY(copy_degrees(job, given));
    GN_TRY(copy_points(job, given));
    int halvings = MAX_HALVINGS;
    while (halvings > MIN_HALVINGS && given->patch_count << halvings > PIECE_BUDGET)
        halvings--;
    for (uint32_t i = 0; i < given->patch_count; i++) {
        if (i % 256 == 0)
            GN_TRY(gn_progress(job->context, "patches", i / (double)given->patch_count));
        GN_TRY(add_pieces(job, (gn_patch_span){i, {0, 0}, {1, 1}}, halvings));
    }
    GN_TRY(gn_progress(job->context, "patches", 1));

    GN_TRY(GN_RESERVE(job->context, job->set->pieces, job->count));
    gn_shape_plan plan = {GN_KIND_PATCHES, GN_CAN_PATCHES, job->origin, job->items, job->count, 2};
    GN_TRY(gn_shape_from_items(job->context, &plan, shape));
    for (uint32_t i = 0; i < job->count; i++)
        job->set->pieces[i] = job->pieces[job->items[i].number];
    (*shape)->data = job->set;
    (*shape)->release_data = release_set;
    return GN_OK;
}

gn_status gn_scene_add_patches(gn_scene *scene, const gn_patches *patches, uint32_t *id)
{
    builder job = {.context = scene ? gn_scene_context(scene) : NULL};
    if (!scene || !patches || (patches->point_count && !patches->positions))
        return GN_FAIL(job.context, GN_ERROR_ARGUMENT,
                       "the scene, the patches or their positions are NULL");
    if (patches->patch_count > GN_MAX_PATCHES)
        return GN_FAIL(job.context, GN_ERROR_LIMIT, "a mesh may have %u patches, not %zu",
                       GN_MAX_PATCHES, patches->patch_count);
    job.set = gn_allocate_zeroed(job.context, 1, sizeof *job.set);
    if (!job.set)
        return GN_ERROR_MEMORY;
    gn_shape *shape;
    gn_status status = build_shape(&job, patches, &shape);
    gn_release(job.context, job.pieces);
    gn_release(job.context, job.items);
    if (status == GN_OK)
        return gn_scene_add_shape(scene, shape, patches->is_prototype, id);
    release_set(job.context, job.set);
    return status;
}
