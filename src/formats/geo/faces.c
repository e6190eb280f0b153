/* Each hole is joined to the outline by a bridge that is walked both ways, which leaves one ring to
 * cut into triangles. Holes are taken from right to left, and bridged to the right, so that no
 * bridge can cross a hole that is still to come (after Eberly, "Triangulation by Ear Clipping"). */
#include "formats/geo/faces.h"

#include "formats/reader/polygon.h"

#include <stdlib.h>
#include <string.h>

typedef struct gn_ring {
    size_t first, count;
    size_t rightmost; /* counted from `first` */
    double reach;
} gn_ring;

/* A polygon seen so that its outline turns left. */
typedef struct view {
    const gn_vec3 *points;
    gn_vec3 origin, right, up;
} view;

gn_status gn_faces_add_corner(const gn_reader *reader, gn_faces *faces, uint32_t point)
{
    GN_TRY(GN_RESERVE(reader->context, faces->corners, faces->corner_count + 1));
    faces->corners[faces->corner_count++] = point;
    return GN_OK;
}

gn_status gn_faces_end_ring(const gn_reader *reader, gn_faces *faces)
{
    GN_TRY(GN_RESERVE(reader->context, faces->rings, faces->ring_count + 1));
    gn_ring *ring = &faces->rings[faces->ring_count];
    size_t first = faces->ring_count++ ? ring[-1].first + ring[-1].count : 0;
    *ring = (gn_ring){.first = first, .count = faces->corner_count - first};
    return GN_OK;
}

static gn_vec3 area_of(const gn_faces *faces, const gn_ring *ring)
{
    const uint32_t *corners = faces->corners + ring->first;
    gn_vec3 area = {0, 0, 0};
    for (size_t i = 1; i + 1 < ring->count; i++)
        area = gn_vec3_add(
            area,
            gn_vec3_cross(gn_vec3_sub(faces->points[corners[i]], faces->points[*corners]),
                          gn_vec3_sub(faces->points[corners[i + 1]], faces->points[*corners])));
    return area;
}

static gn_vec3 seen(const view *v, uint32_t point)
{
    gn_vec3 offset = gn_vec3_sub(v->points[point], v->origin);
    return (gn_vec3){gn_vec3_dot(offset, v->right), gn_vec3_dot(offset, v->up), 0};
}

static double turn(gn_vec3 a, gn_vec3 b, gn_vec3 c)
{
    return gn_vec3_cross(gn_vec3_sub(b, a), gn_vec3_sub(c, a)).z;
}

/* Whether `from` lies in the corner's inner angle, with no side of the ring in between. */
static bool can_bridge(const view *v, const uint32_t *ring, size_t count, size_t corner,
                       gn_vec3 from)
{
    gn_vec3 before = seen(v, ring[(corner + count - 1) % count]), to = seen(v, ring[corner]);
    gn_vec3 after = seen(v, ring[(corner + 1) % count]);
    int sides_faced = (turn(before, to, from) >= 0) + (turn(to, after, from) >= 0);
    if (sides_faced < (turn(before, to, after) > 0 ? 2 : 1))
        return false;
    for (size_t i = 0; i < count; i++) {
        gn_vec3 a = seen(v, ring[i]), b = seen(v, ring[(i + 1) % count]);
        if (turn(from, to, a) * turn(from, to, b) < 0 && turn(a, b, from) * turn(a, b, to) < 0)
            return false;
    }
    return true;
}

/* The nearest corner to the right that can be bridged to, or `count`. Each try walks the whole
 * ring, so corners are tried in order of distance, and the first mostly serves. */
static size_t find_bridge(const view *v, const uint32_t *ring, size_t count, gn_vec3 from)
{
    double tried = -1;
    for (size_t last = 0;;) {
        size_t next = count;
        double least = INFINITY;
        for (size_t i = 0; i < count; i++) {
            gn_vec3 span = gn_vec3_sub(seen(v, ring[i]), from);
            double square = gn_vec3_dot(span, span);
            if (span.x >= 0 && square < least &&
                (square > tried || (square == tried && i > last))) {
                next = i;
                least = square;
            }
        }
        if (next == count || can_bridge(v, ring, count, next, from))
            return next;
        last = next;
        tried = least;
    }
}

/* Gives the new length of `joined`. A hole that lies outside the outline is passed over. */
static size_t join_hole(const gn_faces *faces, const view *v, const gn_ring *hole, size_t count)
{
    const uint32_t *corners = faces->corners + hole->first;
    uint32_t *ring = faces->joined;
    gn_vec3 from = seen(v, corners[hole->rightmost]);
    size_t best = find_bridge(v, ring, count, from);
    if (best == count)
        return count;
    bool turns_left = gn_vec3_dot(area_of(faces, hole), gn_vec3_cross(v->right, v->up)) > 0;
    memmove(ring + best + hole->count + 2, ring + best, (count - best) * sizeof *ring);
    for (size_t i = 0; i <= hole->count; i++)
        ring[best + 1 + i] =
            corners[(hole->rightmost + (turns_left ? hole->count - i : i)) % hole->count];
    return count + hole->count + 2;
}

static int by_reach(const void *a, const void *b)
{
    double first = ((const gn_ring *)a)->reach, second = ((const gn_ring *)b)->reach;
    return (first < second) - (first > second);
}

static size_t join_rings(gn_faces *faces)
{
    size_t count = faces->rings[0].count;
    memcpy(faces->joined, faces->corners, count * sizeof *faces->joined);
    gn_vec3 normal = gn_vec3_normalize(area_of(faces, faces->rings));
    if (faces->ring_count == 1 || gn_vec3_length(normal) == 0)
        return count;
    view v = {.points = faces->points, .origin = faces->points[*faces->corners]};
    gn_vec3_basis(normal, &v.right, &v.up);
    gn_ring *holes = faces->rings + 1, *end = faces->rings + faces->ring_count;
    for (gn_ring *hole = holes; hole < end; hole++)
        for (size_t i = 0; i < hole->count; i++)
            if (i == 0 || seen(&v, faces->corners[hole->first + i]).x > hole->reach) {
                hole->reach = seen(&v, faces->corners[hole->first + i]).x;
                hole->rightmost = i;
            }
    qsort(holes, faces->ring_count - 1, sizeof *holes, by_reach);
    for (gn_ring *hole = holes; hole < end; hole++)
        count = hole->count >= 3 ? join_hole(faces, &v, hole, count) : count;
    return count;
}

static gn_status cut_polygon(const gn_reader *reader, gn_faces *faces)
{
    if (faces->ring_count > 1 && faces->corner_count > GN_MAX_CONCAVE_CORNERS)
        return GN_READ_FAIL(reader, GN_ERROR_LIMIT,
                            "a face with holes has %zu corners; the limit is %d",
                            faces->corner_count, GN_MAX_CONCAVE_CORNERS);
    GN_TRY(GN_RESERVE(reader->context, faces->joined, faces->corner_count + 2 * faces->ring_count));
    size_t count = join_rings(faces);
    GN_TRY(GN_RESERVE(reader->context, faces->triangles, 3 * (faces->triangle_count + count)));
    uint32_t *added = faces->triangles + 3 * faces->triangle_count;
    GN_TRY(gn_polygon_triangulate(reader, faces->points, faces->joined, count, added));
    for (size_t i = 0; i < 3 * (count - 2); i++)
        added[i] = faces->joined[added[i]];
    faces->triangle_count += count - 2;
    return GN_OK;
}

gn_status gn_faces_end_polygon(const gn_reader *reader, gn_faces *faces)
{
    bool has_area = faces->ring_count && faces->rings[0].count >= 3;
    gn_status status = has_area ? cut_polygon(reader, faces) : GN_OK;
    faces->corner_count = faces->ring_count = 0;
    return status;
}

/* Only the points that are used become vertices. `numbers` count those from 1. */
static gn_status make_mesh(gn_context *context, gn_faces *faces, size_t point_count,
                           uint32_t *numbers, gn_model_mesh *mesh)
{
    size_t corner_count = 3 * faces->triangle_count;
    mesh->origin = gn_points_origin(faces->points, faces->triangles, corner_count);
    for (uint32_t *corner = faces->triangles; corner < faces->triangles + corner_count; corner++) {
        if (!numbers[*corner])
            numbers[*corner] = (uint32_t)++mesh->vertex_count;
        *corner = numbers[*corner] - 1;
    }
    GN_TRY(gn_model_mesh_allocate(context, mesh, false, false, false));
    for (size_t i = 0; i < point_count; i++)
        if (numbers[i])
            gn_vec3_to_floats(gn_vec3_sub(faces->points[i], mesh->origin),
                              mesh->positions + (size_t)3 * (numbers[i] - 1));
    mesh->indices = faces->triangles;
    mesh->triangle_count = faces->triangle_count;
    faces->triangles = NULL;
    faces->triangle_count = 0;
    return GN_OK;
}

gn_status gn_faces_take(const gn_reader *reader, gn_faces *faces, size_t point_count,
                        uint32_t material, const gn_transform *transform)
{
    if (faces->triangle_count == 0)
        return GN_OK;
    gn_model_mesh mesh = {.material = material};
    uint32_t id, *numbers = gn_allocate_zeroed(reader->context, point_count, sizeof *numbers);
    gn_status status =
        numbers ? make_mesh(reader->context, faces, point_count, numbers, &mesh) : GN_ERROR_MEMORY;
    gn_release(reader->context, numbers);
    GN_TRY(status);
    GN_TRY(gn_reader_take_mesh(reader, &mesh, &id));
    return gn_model_add_instance(reader->model, id, transform);
}

void gn_faces_release(gn_context *context, gn_faces *faces)
{
    gn_release(context, faces->triangles);
    gn_release(context, faces->corners);
    gn_release(context, faces->rings);
    gn_release(context, faces->joined);
}
