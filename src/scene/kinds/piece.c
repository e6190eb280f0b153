/* Bounds part of a Bezier patch. The part is a Bezier patch too, so it lies in the hull of its own
 * control points, and its derivatives in the hull of their differences. */
#include "scene/kinds/piece.h"

#include "base/maths.h"

#include <gnomon/patches.h>

#define LEAST_SPAN 0x1p-22f /* of a parameter, that floats can still halve */
#define LEAST_AREA 1e-6     /* of a usable frame, over the squares of its sides */
#define EVEN_STRAY 0.5f     /* below this, a piece's frame tells its parameters well enough */

typedef struct net {
    int degrees[2];
    int strides[2]; /* between neighbours in u and in v */
    int count;
    gn_vec3 points[(GN_MAX_PATCH_DEGREE + 1) * (GN_MAX_PATCH_DEGREE + 1)];
} net;

static gn_vec3 mix(gn_vec3 a, gn_vec3 b, double t)
{
    return gn_vec3_step(a, gn_vec3_sub(b, a), t);
}

/* De Casteljau's algorithm, once for each end. */
static inline void cut_curve(gn_vec3 *points, ptrdiff_t stride, int degree, double low, double high)
{
    for (int level = 1; level <= degree; level++)
        for (int i = degree; i >= level; i--)
            points[i * stride] = mix(points[(i - 1) * stride], points[i * stride], high);
    for (int level = degree; level > 0; level--)
        for (int i = 0; i < level; i++)
            points[i * stride] = mix(points[i * stride], points[(i + 1) * stride], low / high);
}

static void cut_net(const gn_patch_set *set, gn_patch_span span, net *cut)
{
    gn_patch patch = set->patches[span.patch];
    for (int side = 0; side < 2; side++)
        cut->degrees[side] = patch.degrees[side];
    cut->strides[0] = cut->degrees[1] + 1;
    cut->strides[1] = 1;
    cut->count = (cut->degrees[0] + 1) * cut->strides[0];
    for (int i = 0; i < cut->count; i++)
        cut->points[i] = gn_vec3_from_floats(set->points[patch.first_point + i]);
    for (int side = 0; side < 2; side++)
        for (ptrdiff_t line = 0; line <= cut->degrees[!side]; line++)
            cut_curve(cut->points + line * cut->strides[!side], cut->strides[side],
                      cut->degrees[side], span.low[side], span.high[side]);
}

/* The bounds of the derivative along one side. */
static gn_bounds bound_derivative(const net *cut, int side)
{
    gn_bounds bounds = gn_bounds_empty();
    for (ptrdiff_t line = 0; line <= cut->degrees[!side]; line++) {
        const gn_vec3 *point = cut->points + line * cut->strides[!side];
        for (int i = 0; i < cut->degrees[side]; i++, point += cut->strides[side]) {
            gn_vec3 step = gn_vec3_sub(point[cut->strides[side]], *point);
            bounds = gn_bounds_include(bounds, gn_vec3_scale(step, cut->degrees[side]));
        }
    }
    return bounds;
}

static gn_bounds bound_points(const net *cut)
{
    gn_bounds bounds = gn_bounds_empty();
    for (int i = 0; i < cut->count; i++)
        bounds = gn_bounds_include(bounds, cut->points[i]);
    return bounds;
}

/* The largest magnitude on each axis, measured from `from`. */
static gn_vec3 reach_of(gn_bounds bounds, gn_vec3 from)
{
    gn_vec3 below = gn_vec3_sub(from, bounds.min), above = gn_vec3_sub(bounds.max, from);
    return gn_bounds_include((gn_bounds){below, below}, above).max;
}

/* Fails where the sides are parallel or have no length, and then gives the shape's own axes. */
static bool find_frame(const net *cut, gn_vec3 *centre, gn_vec3 rows[3])
{
    gn_vec3 first = cut->points[0], last = cut->points[cut->count - 1];
    gn_vec3 v_end = cut->points[cut->degrees[1]];
    gn_vec3 u_end = cut->points[cut->count - 1 - cut->degrees[1]];
    gn_vec3 u = gn_vec3_sub(mix(u_end, last, 0.5), mix(first, v_end, 0.5));
    gn_vec3 v = gn_vec3_sub(mix(v_end, last, 0.5), mix(first, u_end, 0.5));
    *centre = mix(mix(first, last, 0.5), mix(u_end, v_end, 0.5), 0.5);

    gn_vec3 normal = gn_vec3_cross(u, v);
    double area = gn_vec3_length(normal);
    if (!(area > LEAST_AREA * (gn_vec3_dot(u, u) + gn_vec3_dot(v, v)))) {
        rows[0] = (gn_vec3){1, 0, 0};
        rows[1] = (gn_vec3){0, 1, 0};
        rows[2] = (gn_vec3){0, 0, 1};
        return false;
    }
    rows[2] = gn_vec3_scale(normal, 1 / area);
    rows[0] = gn_vec3_scale(gn_vec3_cross(v, rows[2]), 1 / area);
    rows[1] = gn_vec3_scale(gn_vec3_cross(rows[2], u), 1 / area);
    return true;
}

/* Moves the net into the frame, and bounds it there. */
static void fit_frame(net *cut, double margin, gn_piece *piece)
{
    gn_vec3 centre, rows[3];
    bool has_frame = find_frame(cut, &centre, rows);
    for (gn_vec3 *point = cut->points; point < cut->points + cut->count; point++) {
        gn_vec3 offset = gn_vec3_sub(*point, centre);
        *point = (gn_vec3){gn_vec3_dot(rows[0], offset), gn_vec3_dot(rows[1], offset),
                           gn_vec3_dot(rows[2], offset)};
    }
    gn_bounds bounds = bound_points(cut);
    gn_vec3 scales = {gn_vec3_length(rows[0]), gn_vec3_length(rows[1]), 1};
    gn_vec3_to_floats(gn_vec3_step(bounds.min, scales, -margin), piece->low);
    gn_vec3_to_floats(gn_vec3_step(bounds.max, scales, margin), piece->high);
    gn_vec3_to_floats(centre, piece->centre);
    for (int axis = 0; axis < 3; axis++)
        gn_vec3_to_floats(rows[axis], piece->rows[axis]);

    gn_vec3 stray = gn_vec3_add(reach_of(bound_derivative(cut, 0), (gn_vec3){1, 0, 0}),
                                reach_of(bound_derivative(cut, 1), (gn_vec3){0, 1, 0}));
    gn_vec3_to_floats(has_frame ? stray : (gn_vec3){INFINITY, INFINITY, INFINITY}, piece->stray);
    piece->is_final |= gn_bounds_size(bounds).z < margin && piece->stray[0] < EVEN_STRAY &&
                       piece->stray[1] < EVEN_STRAY;
}

void gn_piece_fit(const gn_patch_set *set, gn_patch_span span, gn_piece *piece, gn_box *box)
{
    net cut;
    cut_net(set, span, &cut);
    if (box) {
        gn_bounds bounds = bound_points(&cut);
        *box = (gn_box){{(float)bounds.min.x, (float)bounds.min.y, (float)bounds.min.z},
                        {(float)bounds.max.x, (float)bounds.max.y, (float)bounds.max.z}};
        box->low -= set->margin;
        box->high += set->margin;
    }
    double lengths[2];
    for (int side = 0; side < 2; side++)
        lengths[side] = gn_vec3_length(reach_of(bound_derivative(&cut, side), (gn_vec3){0, 0, 0}));
    int longer = lengths[1] > lengths[0];
    piece->span = span;
    piece->longer_side = (uint8_t)longer;
    piece->is_final =
        lengths[longer] <= set->margin || span.high[longer] - span.low[longer] <= LEAST_SPAN;
    fit_frame(&cut, set->margin, piece);
}
