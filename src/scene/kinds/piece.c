/* Bounds part of a Bezier patch. The part is a Bezier patch too, so it lies in the hull of its own
 * control points, and its derivatives in the hull of their differences. */
#include "scene/kinds/piece.h"

#include "base/maths.h"

#include <gnomon/patches.h>

#define MAX_POINTS ((GN_MAX_PATCH_DEGREE + 1) * (GN_MAX_PATCH_DEGREE + 1))
#define LEAST_SPAN 0x1p-22f /* of a parameter, that floats can still halve */
#define LEAST_AREA 1e-6     /* of a usable frame, over the squares of its sides */
#define EVEN_STRAY 0.5f     /* of the derivatives of x and y, up to which a frame is trusted */

/* How a patch's control points are laid out. It is passed by value, so that it can be constant. */
typedef struct layout {
    int degrees[2];
    ptrdiff_t strides[2]; /* between neighbours in u and in v */
    int count;
} layout;

GN_INLINE layout layout_of(int m, int n)
{
    return (layout){{m, n}, {n + 1, 1}, (m + 1) * (n + 1)};
}

GN_INLINE gn_vec3 mix(gn_vec3 a, gn_vec3 b, double t)
{
    return gn_vec3_step(a, gn_vec3_sub(b, a), t);
}

/* De Casteljau's algorithm, once for each end. In doubles, since a small piece's differences would
 * be lost in the rounding of floats. */
GN_INLINE void cut_side(layout net, int side, gn_patch_span span, gn_vec3 *points)
{
    double high = span.high[side], low = span.low[side] / high;
    ptrdiff_t stride = net.strides[side];
    for (int line = 0; line <= net.degrees[!side]; line++, points += net.strides[!side]) {
        for (int level = 1; level <= net.degrees[side]; level++)
            for (int i = net.degrees[side]; i >= level; i--)
                points[i * stride] = mix(points[(i - 1) * stride], points[i * stride], high);
        for (int level = net.degrees[side]; level > 0; level--)
            for (int i = 0; i < level; i++)
                points[i * stride] = mix(points[i * stride], points[(i + 1) * stride], low);
    }
}

/* On each axis, the furthest that the derivative along one side may be from `expected`. */
GN_INLINE quad stray_from(layout net, int side, const quad *points, quad expected)
{
    quad most = {0};
    ptrdiff_t stride = net.strides[side];
    for (int line = 0; line <= net.degrees[!side]; line++, points += net.strides[!side])
        for (int i = 0; i < net.degrees[side]; i++) {
            quad step = points[(i + 1) * stride] - points[i * stride];
            quad stray = step * (float)net.degrees[side] - expected;
            most = quad_max(most, quad_max(stray, -stray));
        }
    return most;
}

GN_INLINE gn_box bound_points(layout net, const quad *points)
{
    gn_box box = gn_box_empty();
    for (int i = 0; i < net.count; i++)
        box = gn_box_include(box, points[i]);
    return box;
}

/* Fails where the sides are parallel or have no length, and then gives axes along the longer. */
static bool find_frame(const gn_vec3 corners[4], gn_vec3 rows[3])
{
    gn_vec3 u = gn_vec3_sub(mix(corners[2], corners[3], 0.5), mix(corners[0], corners[1], 0.5));
    gn_vec3 v = gn_vec3_sub(mix(corners[1], corners[3], 0.5), mix(corners[0], corners[2], 0.5));
    gn_vec3 normal = gn_vec3_cross(u, v);
    double area = gn_vec3_length(normal);
    if (!(area > LEAST_AREA * (gn_vec3_dot(u, u) + gn_vec3_dot(v, v)))) {
        gn_vec3 longer = gn_vec3_dot(u, u) > gn_vec3_dot(v, v) ? u : v;
        rows[0] = gn_vec3_length(longer) > 0 ? gn_vec3_normalize(longer) : (gn_vec3){1, 0, 0};
        gn_vec3_basis(rows[0], &rows[1], &rows[2]);
        return false;
    }
    rows[2] = gn_vec3_scale(normal, 1 / area);
    rows[0] = gn_vec3_scale(gn_vec3_cross(v, rows[2]), 1 / area);
    rows[1] = gn_vec3_scale(gn_vec3_cross(rows[2], u), 1 / area);
    return true;
}

/* Moves points that are relative to the centre into the frame, and bounds them there. */
GN_INLINE void fit_frame(layout net, const gn_vec3 corners[4], quad *points, float margin,
                         gn_piece *piece)
{
    gn_vec3 rows[3];
    bool has_frame = find_frame(corners, rows);
    quad x = quad_from_vec3((gn_vec3){rows[0].x, rows[1].x, rows[2].x});
    quad y = quad_from_vec3((gn_vec3){rows[0].y, rows[1].y, rows[2].y});
    quad z = quad_from_vec3((gn_vec3){rows[0].z, rows[1].z, rows[2].z});
    for (int i = 0; i < net.count; i++)
        points[i] = x * points[i][0] + y * points[i][1] + z * points[i][2];

    gn_box box = bound_points(net, points);
    for (int axis = 0; axis < 3; axis++) {
        float room = margin * (float)gn_vec3_length(rows[axis]);
        gn_vec3_to_floats(rows[axis], piece->rows[axis]);
        piece->low[axis] = box.low[axis] - room;
        piece->high[axis] = box.high[axis] + room;
    }
    quad u = stray_from(net, 0, points, (quad){1, 0, 0, 0});
    quad v = stray_from(net, 1, points, (quad){0, 1, 0, 0}), stray = u + v;
    float most = stray[0] > stray[1] ? stray[0] : stray[1];
    bool is_even = has_frame && most < EVEN_STRAY;

    /* These are dz/du and dz/dv, plus what turning them into dz/dx and dz/dy may add. */
    float added = (u[2] * stray[0] + v[2] * stray[1]) / (1 - most);
    piece->slopes[0] = is_even ? u[2] + added : INFINITY;
    piece->slopes[1] = is_even ? v[2] + added : INFINITY;
    piece->is_final |= is_even && box.high[2] - box.low[2] < margin;
}

GN_INLINE void choose_side(layout net, const quad *points, float margin, gn_piece *piece)
{
    quad u = stray_from(net, 0, points, (quad){0}), v = stray_from(net, 1, points, (quad){0});
    u *= u;
    v *= v;
    const float squares[] = {u[0] + u[1] + u[2], v[0] + v[1] + v[2]};
    int side = piece->longer_side = squares[1] > squares[0];
    piece->is_final = squares[side] <= margin * margin ||
                      piece->span.high[side] - piece->span.low[side] <= LEAST_SPAN;
}

GN_INLINE void fit_piece(layout net, const gn_patch_set *set, gn_piece *piece, gn_box *box)
{
    gn_vec3 cut[MAX_POINTS];
    const float *given = set->points[set->patches[piece->span.patch].first_point];
    for (int i = 0; i < net.count; i++, given += 3)
        cut[i] = gn_vec3_from_floats(given);
    cut_side(net, 0, piece->span, cut);
    cut_side(net, 1, piece->span, cut);

    const gn_vec3 corners[] = {cut[0], cut[net.degrees[1]], cut[net.count - 1 - net.degrees[1]],
                               cut[net.count - 1]};
    gn_vec3 centre = mix(mix(corners[0], corners[3], 0.5), mix(corners[1], corners[2], 0.5), 0.5);
    gn_vec3_to_floats(centre, piece->centre);
    quad points[MAX_POINTS];
    for (int i = 0; i < net.count; i++)
        points[i] = quad_from_vec3(gn_vec3_sub(cut[i], centre));
    if (box) {
        gn_box near = bound_points(net, points);
        *box = (gn_box){quad_from_vec3(centre) + near.low - set->margin,
                        quad_from_vec3(centre) + near.high + set->margin};
    }
    choose_side(net, points, set->margin, piece);
    fit_frame(net, corners, points, set->margin, piece);
}

void gn_piece_fit(const gn_patch_set *set, gn_patch_span span, gn_piece *piece, gn_box *box)
{
    gn_patch patch = set->patches[span.patch];
    piece->span = span;
    if (gn_patch_is_bicubic(patch))
        fit_piece(layout_of(3, 3), set, piece, box);
    else
        fit_piece(layout_of(patch.degrees[0], patch.degrees[1]), set, piece, box);
}
