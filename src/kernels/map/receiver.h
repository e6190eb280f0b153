/* Finds a receiver in a map, and biases it.
 *
 * A surface shadows itself when it is compared with texels that lie uphill on it. So each tap is
 * compared with the receiver's own plane (Isidoro, 2006), which moves no shadow sideways, and a
 * small bias in texels covers what a plane misses: curves and creases. */
#ifndef GN_KERNELS_MAP_RECEIVER_H
#define GN_KERNELS_MAP_RECEIVER_H

#include "kernels/map/uniforms.h"
#include "kernels/maths.h"

/* Taken for a surface that is too thin in the map to show its slope: that of a light 1 degree up.
 */
#define GN_UNKNOWN_SLOPE 60.0f

/* A surface that the light meets at less than this sine is edge-on in the map: it counts as
 * turned away, whichever way rounding has tipped it. */
#define GN_GRAZING 6.1035156e-5f

/* A receiver with no normal faces every way. */
GN_KERNEL lane_mask gn_map_is_facing(lanes3 normal, lanes3 toward)
{
    return mask_or(lanes_at_most(lanes3_dot(normal, normal), lanes_splat(0.0f)),
                   lanes_less(lanes3_magnitude(toward) * GN_GRAZING, lanes3_dot(normal, toward)));
}

GN_STRUCT(gn_map_point)
{
    lanes x, y, z;
    lanes inverse_w;
    lanes left, right, up, down; /* nearness that its surface gains over a texel each way, or 0 */
    lanes steepest;              /* the most of that which a tap may count on */
};

GN_KERNEL gn_map_point gn_map_project(gn_map_frame frame, lanes3 position)
{
    gn_map_point point;
    point.x = gn_row_at(frame.x, position);
    point.y = gn_row_at(frame.y, position);
    point.z = gn_row_at(frame.z, position);
    point.inverse_w = lanes_splat(1.0f);
    if (!frame.is_affine) {
        point.inverse_w = 1.0f / gn_row_at(frame.w, position);
        point.x *= point.inverse_w;
        point.y *= point.inverse_w;
        point.z *= point.inverse_w;
    }
    point.left = point.right = point.up = point.down = point.steepest = lanes_splat(0.0f);
    return point;
}

GN_KERNEL lane_mask gn_map_holds(gn_map_frame frame, gn_map_point point)
{
    float middle = 0.5f * frame.size;
    lane_mask across =
        lanes_at_most(lanes_abs(point.x - middle), lanes_splat(middle - frame.border));
    lane_mask down = lanes_at_most(lanes_abs(point.y - middle), lanes_splat(middle - frame.border));
    return mask_and(mask_and(across, down), lanes_less(lanes_splat(0.0f), point.inverse_w));
}

/* The share that a cascade takes of what the cascades before it have left. */
GN_KERNEL lanes gn_map_fade(gn_map_frame frame, lanes3 position)
{
    return lanes_clamp(gn_row_at(frame.fade, position), 0.0f, 1.0f);
}

/* The size of the texels at a point. */
GN_STRUCT(gn_map_scale)
{
    lanes side;     /* the longer of a texel, as a length */
    lanes nearness; /* gained by coming that much closer to the light */
};

GN_KERNEL gn_map_scale gn_map_scale_at(gn_map_frame frame, gn_map_point point, lanes3 position)
{
    gn_map_scale scale;
    scale.side = lanes_max(lanes_splat(frame.texel_x), lanes_splat(frame.texel_y));
    scale.nearness = scale.side + frame.rounding;
    if (!frame.is_affine) {
        lanes w = gn_row_at(frame.w, position), inverse = 1.0f / gn_row_at(frame.plain_w, position);
        scale.side = w * lanes_max(lanes_splat(frame.texel_x), frame.texel_y * w * inverse);
        scale.nearness = (scale.side + frame.rounding) * point.inverse_w * inverse;
    }
    return scale;
}

/* The plane through a point is a x + b y + c z = d in the map, so its slopes are -a/c and -b/c. */
GN_KERNEL gn_map_point gn_map_slope_from_normal(gn_map_frame frame, gn_map_point point,
                                                lanes3 position, lanes3 normal)
{
    lanes a = gn_row_along(frame.along_x, normal), b = gn_row_along(frame.along_y, normal);
    lanes c = gn_row_along(frame.along_z, normal);
    if (!frame.is_affine) {
        lanes height = lanes3_dot(normal, position);
        a -= height * frame.along_x.w;
        b -= height * frame.along_y.w;
        c -= height * frame.along_z.w;
    }
    lanes inverse = 1.0f / c, zero = lanes_splat(0.0f);
    a *= inverse;
    b *= inverse;
    point.left = lanes_max(a, zero);
    point.right = point.left - a;
    point.up = lanes_max(b, zero);
    point.down = point.up - b;
    return point;
}

/* The lesser of two steps if they go the same way, else a negative number. A slope shows in both,
 * but the cliff at a caster's outline in only one. */
GN_KERNEL lanes gn_common_step(lanes a, lanes b)
{
    return lanes_max(lanes_min(a, b), -lanes_max(a, b));
}

/* The slope of four texels in a line, or a negative number if no two neighbours hold anything. */
GN_KERNEL lanes gn_line_slope(lanes a, lanes b, lanes c, lanes d)
{
    lanes slope = lanes_max(gn_common_step(b - a, c - b), gn_common_step(c - b, d - c));
    lanes fullest = lanes_max(lanes_min(b, lanes_max(a, c)), lanes_min(c, d));
    return lanes_select(lanes_less(lanes_splat(GN_EMPTY_TEXEL), fullest),
                        lanes_max(slope, lanes_splat(0.0f)), lanes_splat(-1.0f));
}

/* A receiver with no normal takes the slope of the texels around it: its own if it is lit. */
GN_KERNEL gn_map_point gn_map_slope_from_texels(gn_map_frame frame, gn_texel_array depths,
                                                gn_map_point point, gn_map_scale scale,
                                                lane_mask is_bare)
{
    float last = frame.size - 4.0f;
    gn_place corner = gn_place_of(depths, lanes_to_int(lanes_clamp(point.x - 1.5f, 0.0f, last)),
                                  lanes_to_int(lanes_clamp(point.y - 1.5f, 0.0f, last)));
    lanes4 a = gn_texels(depths, 0, corner, 0, 0), b = gn_texels(depths, 0, corner, 0, 1);
    lanes4 c = gn_texels(depths, 0, corner, 0, 2), d = gn_texels(depths, 0, corner, 0, 3);
    lanes across =
        lanes_max(lanes_max(gn_line_slope(a.x, a.y, a.z, a.w), gn_line_slope(b.x, b.y, b.z, b.w)),
                  lanes_max(gn_line_slope(c.x, c.y, c.z, c.w), gn_line_slope(d.x, d.y, d.z, d.w)));
    lanes down =
        lanes_max(lanes_max(gn_line_slope(a.x, b.x, c.x, d.x), gn_line_slope(a.y, b.y, c.y, d.y)),
                  lanes_max(gn_line_slope(a.z, b.z, c.z, d.z), gn_line_slope(a.w, b.w, c.w, d.w)));
    lanes unknown = GN_UNKNOWN_SLOPE * scale.nearness, zero = lanes_splat(0.0f);
    across = lanes_select(lanes_less(across, zero), unknown, across);
    down = lanes_select(lanes_less(down, zero), unknown, down);
    point.left = lanes_select(is_bare, across, point.left);
    point.right = lanes_select(is_bare, across, point.right);
    point.up = lanes_select(is_bare, down, point.up);
    point.down = lanes_select(is_bare, down, point.down);
    point.steepest = lanes_select(is_bare, across + down, point.steepest);
    return point;
}

GN_KERNEL lanes gn_map_slope(gn_map_point point)
{
    return lanes_max(point.left, point.right) + lanes_max(point.up, point.down);
}

/* Moves `point`, which is `position` in the map, clear of its own surface. `toward` points to the
 * light. The normal has unit length. Where `is_bare` is set it is zero instead. */
GN_KERNEL gn_map_point gn_map_bias(gn_map_frame frame, gn_filtering filtering,
                                   gn_texel_array depths, gn_map_point point, lanes3 position,
                                   lanes3 normal, lane_mask is_bare, lanes3 toward)
{
    gn_map_scale scale = gn_map_scale_at(frame, point, position);
    if (filtering.constant_bias + filtering.normal_offset > 0.0f) {
        lanes step = filtering.constant_bias / lanes_sqrt(lanes3_dot(toward, toward));
        if (frame.is_perspective)
            step = lanes_min(step, lanes_splat(0.99f)); /* never past a lamp */
        position = lanes3_step(position, toward, step);
        position = lanes3_step(position, normal, filtering.normal_offset * scale.side);
        point = gn_map_project(frame, position);
    }
    point = gn_map_slope_from_normal(frame, point, position, normal);
    point.steepest = filtering.steepest * scale.nearness;
    if (mask_any(is_bare))
        point = gn_map_slope_from_texels(frame, depths, point, scale, is_bare);
    point.z += filtering.texel_bias * scale.nearness +
               filtering.slope_bias * lanes_min(gn_map_slope(point), 2.0f * point.steepest);
    if (!filtering.follows_plane)
        point.left = point.right = point.up = point.down = lanes_splat(0.0f);
    return point;
}

/* A plane that the light grazes climbs past distant casters within a texel, and so would be lit in
 * any shadow. Such a receiver keeps only the steepest slope, and steps off its surface by as much
 * as that leaves uncovered within `reach` texels: an offset along its normal, used only here. */
GN_KERNEL gn_map_point gn_map_step_off_cliff(gn_map_point point, float reach)
{
    lanes across = lanes_max(lanes_max(point.left, point.right), point.steepest);
    lanes down = lanes_max(lanes_max(point.up, point.down), point.steepest);
    if (!mask_any(lanes_less(point.steepest, lanes_max(across, down))))
        return point;
    gn_map_point moved = point;
    moved.left = lanes_min(point.left, point.steepest);
    moved.right = lanes_min(point.right, point.steepest);
    moved.up = lanes_min(point.up, point.steepest);
    moved.down = lanes_min(point.down, point.steepest);
    lanes least = lanes_splat(1e-30f);
    moved.x += reach * ((point.left - moved.left) - (point.right - moved.right)) /
               lanes_max(across, least);
    moved.y += reach * ((point.up - moved.up) - (point.down - moved.down)) / lanes_max(down, least);
    return moved;
}

#endif
