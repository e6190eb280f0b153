/* A convex polygon becomes a fan. Any other loses one ear at a time: a convex corner whose
 * triangle holds no other corner (Meisters 1975, "Polygons have ears"). Cutting one changes only
 * its two neighbours, so the whole takes quadratic time at worst. */
#include "formats/reader/polygon.h"

enum {
    SMALL_POLYGON = 32,
    GRID_BITS = 25 /* products of differences then fit in a double */
};

typedef struct point {
    double x, y;
} point;

/* A corner in the ring of those that remain. */
typedef struct corner {
    point at;
    uint32_t previous, next;
    bool is_ear;
} corner;

typedef struct polygon {
    const gn_vec3 *points;
    const uint32_t *corners;
    size_t count;
    gn_vec3 normal;
} polygon;

/* Relative to the first corner, so that map coordinates do not swamp the products. */
static gn_vec3 corner_at(const polygon *p, size_t index)
{
    return gn_vec3_sub(p->points[p->corners[index]], p->points[p->corners[0]]);
}

static gn_vec3 fan_normal(const polygon *p, size_t index)
{
    return gn_vec3_cross(corner_at(p, index), corner_at(p, index + 1));
}

/* A fan covers the polygon exactly if none of its triangles faces backward. */
static bool fan_fits(const polygon *p)
{
    for (size_t i = 1; i + 1 < p->count; i++)
        if (gn_vec3_dot(fan_normal(p, i), p->normal) < 0)
            return false;
    return true;
}

/* Twice the signed area: positive for a left turn. */
static double turn(point a, point b, point c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool same(point a, point b)
{
    return a.x == b.x && a.y == b.y;
}

static double turn_at(const corner *ring, const corner *tip)
{
    return turn(ring[tip->previous].at, tip->at, ring[tip->next].at);
}

static bool is_ear(const corner *ring, const corner *tip)
{
    point a = ring[tip->previous].at, b = tip->at, c = ring[tip->next].at;
    if (turn(a, b, c) <= 0)
        return turn(a, b, c) == 0; /* a flat corner can go without changing the shape */
    for (uint32_t i = ring[tip->next].next; i != tip->previous; i = ring[i].next) {
        point p = ring[i].at;
        bool inside = turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0;
        /* A polygon with holes visits the ends of each bridge twice. */
        if (inside && !same(p, a) && !same(p, b) && !same(p, c))
            return false;
    }
    return true;
}

/* Drops the axis that the polygon faces, and mirrors it if need be so that it turns left. Corners
 * go on a grid on which `turn` is exact, so that those nearly in line get consistent answers. */
static void flatten(const polygon *p, corner *ring)
{
    int axis = gn_vec3_major_axis(p->normal);
    double sign = gn_vec3_get(p->normal, axis) < 0 ? -1 : 1, reach = 0;
    for (size_t i = 0; i < p->count; i++)
        reach = fmax(reach, gn_vec3_length(corner_at(p, i)));
    int exponent;
    frexp(reach, &exponent);
    double scale = ldexp(1, GRID_BITS - exponent);
    for (size_t i = 0; i < p->count; i++) {
        gn_vec3 at = gn_vec3_scale(corner_at(p, i), scale);
        ring[i] = (corner){
            {sign * round(gn_vec3_get(at, (axis + 1) % 3)), round(gn_vec3_get(at, (axis + 2) % 3))},
            (uint32_t)((i + p->count - 1) % p->count),
            (uint32_t)((i + 1) % p->count),
            false};
    }
    for (size_t i = 0; i < p->count; i++)
        ring[i].is_ear = is_ear(ring, &ring[i]);
}

/* A polygon that crosses itself may have no ear. Any convex corner will do then. */
static uint32_t find_ear(const corner *ring, uint32_t start)
{
    uint32_t index = start, convex = start;
    do {
        if (ring[index].is_ear)
            return index;
        convex = turn_at(ring, &ring[index]) > 0 ? index : convex;
        index = ring[index].next;
    } while (index != start);
    return convex;
}

static void clip_ears(const polygon *p, corner *ring, uint32_t *triangles)
{
    flatten(p, ring);
    uint32_t start = 0;
    for (size_t left = p->count; left >= 3; left--) {
        uint32_t tip = find_ear(ring, start), before = ring[tip].previous, after = ring[tip].next;
        *triangles++ = before;
        *triangles++ = tip;
        *triangles++ = after;
        ring[before].next = after;
        ring[after].previous = before;
        if (left > 3) {
            ring[before].is_ear = is_ear(ring, &ring[before]);
            ring[after].is_ear = is_ear(ring, &ring[after]);
        }
        start = ring[after].next; /* skipping one avoids fans of slivers */
    }
}

gn_status gn_polygon_triangulate(const gn_reader *reader, const gn_vec3 *points,
                                 const uint32_t *corners, size_t count, uint32_t *triangles)
{
    polygon p = {points, corners, count, {0, 0, 0}};
    for (size_t i = 1; count > 3 && i + 1 < count; i++)
        p.normal = gn_vec3_add(p.normal, fan_normal(&p, i));
    if (count == 3 || fan_fits(&p)) {
        for (uint32_t i = 1; i + 1 < count; i++) {
            *triangles++ = 0;
            *triangles++ = i;
            *triangles++ = i + 1;
        }
        return GN_OK;
    }
    if (count > GN_MAX_CONCAVE_CORNERS)
        return GN_READ_FAIL(reader, GN_ERROR_LIMIT,
                            "a concave face has %zu corners; the limit is %d", count,
                            GN_MAX_CONCAVE_CORNERS);
    corner small[SMALL_POLYGON];
    corner *ring =
        count <= SMALL_POLYGON ? small : gn_allocate(reader->context, count, sizeof *ring);
    if (!ring)
        return GN_ERROR_MEMORY;
    clip_ears(&p, ring, triangles);
    if (ring != small)
        gn_release(reader->context, ring);
    return GN_OK;
}

gn_vec3 gn_points_origin(const gn_vec3 *points, const uint32_t *corners, size_t count)
{
    gn_bounds box = gn_bounds_empty();
    for (size_t i = 0; i < count; i++)
        box = gn_bounds_include(box, points[corners[i]]);
    return gn_bounds_local_origin(box);
}
