/* Footprints with heights become closed prisms. On terrain, a roof is level at its height above the
 * mean ground at the corners, and the walls reach down to the lowest of them. */
#include "formats/geo/faces.h"
#include "formats/geo/stack.h"

#include <string.h>

static gn_status unpack(const gn_reader *reader, const char *bytes, const char *end, gn_plan *plan)
{
    while (bytes < end) {
        GN_TRY(GN_RESERVE(reader->context, plan->rings, plan->ring_count + 1));
        const gn_gdal_footprint *ring =
            memcpy(&plan->rings[plan->ring_count++], bytes, sizeof *ring);
        GN_TRY(
            GN_RESERVE(reader->context, plan->points, plan->point_count + ring->corner_count + 1));
        memcpy(plan->points + plan->point_count, bytes + sizeof *ring,
               ring->corner_count * sizeof(gn_vec3));
        plan->point_count += ring->corner_count;
        bytes += sizeof *ring + ring->corner_count * sizeof(gn_vec3);
    }
    if (plan->point_count > GN_MAX_MESH_TRIANGLES / 4)
        return GN_READ_FAIL(reader, GN_ERROR_LIMIT, "it has %zu corners; the limit is %u",
                            plan->point_count, GN_MAX_MESH_TRIANGLES / 4);
    return GN_OK;
}

/* No building is so small, unless the unit is a degree. */
static bool seems_in_degrees(const gn_plan *plan)
{
    gn_bounds box = gn_bounds_empty();
    for (size_t i = 0; plan->ring_count && i < plan->rings[0].corner_count; i++)
        box = gn_bounds_include(box, plan->points[i]);
    return gn_vec3_length(gn_bounds_size(box)) < 0.02 && fabs(box.min.x) <= 360 &&
           fabs(box.min.y) <= 90;
}

gn_status gn_footprints_read(gn_reader *reader)
{
    gn_stack *stack = reader->stack;
    gn_georef *georef = reader->georef;
    gn_gdal_vector file;
    memset(&file, 0, sizeof file);
    file.keys = reader->keys;
    file.metres_per_height = gn_unit_metres(reader->keys.zunits);
    GN_TRY(gn_gdal_admit(reader, &georef->gdal, file.path));
    GN_TRY(gn_gdal_ask(reader, &georef->gdal,
                       (gn_gdal_question){.verb = GN_GDAL_FOOTPRINTS, .size = sizeof file}, &file));
    if (georef->gdal.answer.size == 0)
        return gn_gdal_read(reader);
    if (reader->keys.role != GN_ROLE_SURFACE)
        return GN_READ_FAIL(reader, GN_ERROR_ARGUMENT, GN_ONLY_RASTERS);
    gn_gdal_layer layer;
    const char *end = georef->gdal.answer.bytes + georef->gdal.answer.size - sizeof layer;
    memcpy(&layer, end, sizeof layer);

    GN_TRY(GN_RESERVE(reader->context, stack->plans, stack->plan_count + 1));
    gn_plan *plan = &stack->plans[stack->plan_count++];
    *plan = (gn_plan){gn_duplicate(reader->context, reader->path, strlen(reader->path) + 1, 1),
                      stack->input, .is_on_ground = reader->keys.base != GN_BASE_ZERO};
    GN_TRY(plan->name ? unpack(reader, georef->gdal.answer.bytes, end, plan) : GN_ERROR_MEMORY);
    if (!layer.crs.id && seems_in_degrees(plan))
        return GN_READ_FAIL(reader, GN_ERROR_UNSUPPORTED,
                            "it names no coordinate system, and seems to be in degrees; add "
                            ":epsg=4326 if it is");
    GN_TRY(gn_georef_assume(reader, "%s", layer.heights));
    GN_TRY(gn_georef_take(reader, &layer.crs, plan->points, plan->point_count));
    plan->z_per_metre = layer.crs.id ? gn_georef_z_per_metre(georef) : 0;
    return GN_OK;
}

typedef struct builder {
    const gn_reader *reader;
    const gn_plan *plan;
    gn_faces faces;
    gn_vec3 *points; /* each corner at the bottom, then at the top */
    float *ground;   /* at each corner; or NaN */
    double usual_ground, z_per_metre;
    size_t strays; /* footprints with no ground under them */
} builder;

/* Of the numbers among some heights; `fallback` if there are none. */
static double mean_of(const float *heights, size_t count, double fallback, double *lowest)
{
    double sum = 0, known = 0;
    *lowest = NAN;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(heights[i]) ? 0 : heights[i];
        known += !isnan(heights[i]);
        *lowest = fmin(*lowest, heights[i]);
    }
    return known > 0 ? sum / known : fallback;
}

static gn_status add_ring(builder *b, size_t first, size_t count, bool is_reversed, uint32_t level)
{
    for (size_t i = 0; i < count; i++)
        GN_TRY(gn_faces_add_corner(b->reader, &b->faces,
                                   (uint32_t)(2 * (first + (is_reversed ? count - 1 - i : i))) +
                                       level));
    return gn_faces_end_ring(b->reader, &b->faces);
}

static bool is_clockwise(const gn_vec3 *corners, size_t count)
{
    double area = 0;
    for (size_t i = 1; i + 1 < count; i++)
        area +=
            gn_vec3_cross(gn_vec3_sub(corners[i], *corners), gn_vec3_sub(corners[i + 1], *corners))
                .z;
    return area < 0;
}

static gn_status add_walls(builder *b, size_t first, size_t count, bool is_reversed)
{
    for (size_t i = 0; count >= 3 && i < count; i++) {
        uint32_t from = (uint32_t)(2 * (first + (i + is_reversed) % count));
        uint32_t to = (uint32_t)(2 * (first + (i + !is_reversed) % count));
        const uint32_t corners[] = {from, to, to + 1, from + 1};
        for (size_t j = 0; j < GN_COUNT(corners); j++)
            GN_TRY(gn_faces_add_corner(b->reader, &b->faces, corners[j]));
        GN_TRY(gn_faces_end_ring(b->reader, &b->faces));
        GN_TRY(gn_faces_end_polygon(b->reader, &b->faces));
    }
    return GN_OK;
}

/* All faces turn outward. `first` moves on to the next footprint's first corner. */
static gn_status add_prism(builder *b, const gn_gdal_footprint *rings, size_t *first)
{
    const gn_vec3 *corners = b->plan->points;
    double lowest,
        ground = mean_of(b->ground + *first, rings->corner_count, b->usual_ground, &lowest);
    b->strays += isnan(lowest) != 0;
    double bottom =
        rings->bottom > 0 ? ground + rings->bottom * b->z_per_metre : fmin(lowest, ground);
    size_t start = *first;
    for (size_t ring = 0; ring <= rings->hole_count; ring++) {
        size_t count = rings[ring].corner_count;
        for (size_t i = *first; i < *first + count; i++) {
            b->points[2 * i] = b->points[2 * i + 1] = corners[i];
            b->points[2 * i].z += bottom;
            b->points[2 * i + 1].z += ground + rings->top * b->z_per_metre;
        }
        GN_TRY(add_walls(b, *first, count, is_clockwise(corners + *first, count) == (ring == 0)));
        *first += count;
    }
    bool is_reversed = is_clockwise(corners + start, rings->corner_count);
    for (uint32_t level = 0; level < 2; level++) {
        for (size_t ring = 0, at = start; ring <= rings->hole_count;
             at += rings[ring++].corner_count)
            GN_TRY(add_ring(b, at, rings[ring].corner_count, is_reversed == level, level));
        GN_TRY(gn_faces_end_polygon(b->reader, &b->faces));
    }
    return GN_OK;
}

static gn_status build(builder *b, const gn_transform *to_model)
{
    const gn_plan *plan = b->plan;
    bool has_ground = plan->is_on_ground && gn_stack_has_ground(b->reader->stack);
    gn_spots spots = {.points = plan->points, .count = plan->point_count};
    if (has_ground)
        GN_TRY(gn_stack_ground(b->reader, &spots, b->ground));
    double lowest;
    b->usual_ground = mean_of(b->ground, plan->point_count, 0, &lowest);
    for (size_t ring = 0, first = 0; ring < plan->ring_count;
         ring += 1 + plan->rings[ring].hole_count)
        GN_TRY(add_prism(b, &plan->rings[ring], &first));
    if (b->strays)
        gn_reader_report(b->reader, GN_OK,
                         "%zu footprints have no terrain under them, and stand at a height of %.4g",
                         b->strays, b->usual_ground);
    GN_TRY(has_ground
               ? gn_georef_assume(b->reader, "its buildings stand on the terrain")
               : gn_georef_assume(b->reader, "its buildings stand on level ground, at z = %g",
                                  plan->points[0].z));
    return gn_faces_take(b->reader, &b->faces, 2 * plan->point_count, GN_NONE, to_model);
}

gn_status gn_plan_build(const gn_reader *reader, gn_plan *plan, const gn_transform *placement,
                        const gn_transform *to_model)
{
    if (plan->point_count == 0)
        return GN_OK;
    for (size_t i = 0; i < plan->point_count; i++)
        plan->points[i] = gn_transform_point(placement, plan->points[i]);
    builder b = {reader, plan,
                 .z_per_metre = plan->z_per_metre > 0 ? plan->z_per_metre * placement->m[2][2]
                                                      : reader->stack->z_per_metre};
    b.faces.points = b.points =
        gn_allocate(reader->context, plan->point_count, 2 * sizeof *b.points);
    b.ground =
        b.points ? gn_allocate_zeroed(reader->context, plan->point_count, sizeof *b.ground) : NULL;
    gn_status status = b.ground ? build(&b, to_model) : GN_ERROR_MEMORY;
    gn_faces_release(reader->context, &b.faces);
    gn_release(reader->context, b.points);
    gn_release(reader->context, b.ground);
    return status;
}
