/* Rays against the discs and spheres of a cloud. */
#include "scene/kinds/points.h"

#include "base/lanes_fetch.h"
#include "base/lanes_ints.h"
#include "cpu/lanes/kinds/round.h"

/* A few roundings of a float, relative to a splat's radius. */
#define ROUNDING 0x1p-21f

/* Where a shadow ray starts on the surface that the splat stands for. `offset` runs from the ray's
 * origin to the centre. */
GN_INLINE lane_mask is_own_surface(const gn_splat *splat, lanes3 offset, float slack)
{
    lanes height = lanes_abs(lanes3_dot(offset, lanes3_splat(splat->normal)));
    float reach = GN_SPLAT_REACH * splat->radius + slack;
    return lanes_at_most(height, lanes_splat(splat->depth + slack + splat->radius * ROUNDING)) &
           lanes_less(lanes3_dot(offset, offset), lanes_splat(reach * reach));
}

/* Where a light's ray that has met the splat at `t` comes out of that surface. */
GN_INLINE lanes leave_own_surface(const gn_splat *splat, const gn_gaze *gaze, lanes t)
{
    lanes3 centre = lanes3_splat(splat->centre), normal = lanes3_splat(splat->normal);
    gn_ball reach = gn_ball_seen(gaze, centre, lanes_splat(GN_SPLAT_REACH * splat->radius));
    lanes rate = lanes3_dot(gaze->direction, normal);
    lanes height = lanes3_dot(lanes3_sub(centre, gaze->origin), normal);
    lanes through = (lanes_flip_sign(height, rate) + splat->depth) / lanes_abs(rate);
    return lanes_max(lanes_min(through, reach.t + gn_ball_half_chord(gaze, reach)), t);
}

GN_INLINE void probe_disc(const gn_cloud *cloud, uint32_t index, const gn_gaze *gaze, int part,
                          gn_probe *probe, gn_probe_mode mode)
{
    const gn_splat *splat = &cloud->splats[index];
    lanes3 centre = lanes3_splat(splat->centre), normal = lanes3_splat(splat->normal);
    lanes3 offset = lanes3_sub(centre, gaze->origin);
    lanes t = lanes3_dot(offset, normal) / lanes3_dot(gaze->direction, normal);
    lanes3 outward = lanes3_sub(lanes3_scale(gaze->direction, t), offset);
    lane_mask is_met =
        lanes_less(lanes3_dot(outward, outward), lanes_splat(splat->radius * splat->radius));
    if (mode == GN_PROBE_SHADOW)
        is_met &= ~is_own_surface(splat, offset, probe->slack);
    lanes3 in_plane = lanes3_step(outward, normal, -lanes3_dot(outward, normal));
    gn_surfaces met = {t, lanes3_add(centre, in_plane), normal,
                       .item = int_lanes_splat((int32_t)cloud->numbers[index])};
    if (mode != GN_PROBE_SHADOW && probe->is_from_light && splat->depth > 0)
        met.t = leave_own_surface(splat, gaze, t);
    gn_probe_surface(probe, mode, part, is_met, &met, NULL);
}

/* A shadow ray that starts on the sphere meets it only if it heads inward, and then on the far
 * side. One that starts inside a sample of a cloud does not meet it at all. */
GN_INLINE void shade_by_sphere(const gn_cloud *cloud, const gn_splat *splat, const gn_gaze *gaze,
                               gn_ball ball, int part, gn_probe *probe)
{
    lanes3 offset = lanes3_sub(lanes3_splat(splat->centre), gaze->origin);
    lanes square = lanes3_dot(offset, offset), half_chord = gn_ball_half_chord(gaze, ball);
    float slack = probe->slack + splat->radius * ROUNDING;
    float inner = splat->radius > slack ? splat->radius - slack : 0, outer = splat->radius + slack;
    lane_mask is_inside = lanes_at_most(square, lanes_splat(inner * inner));
    lane_mask is_outside = lanes_less(lanes_splat(outer * outer), square);
    lane_mask is_met = gn_ball_is_met(ball) & (is_inside | lanes_less(lanes_splat(0), ball.t));
    if (!cloud->are_separate)
        is_met &= splat->depth > 0 ? ~is_own_surface(splat, offset, probe->slack) : ~is_inside;
    gn_surfaces met = {.t = ball.t + lanes_select(is_outside, -half_chord, half_chord)};
    gn_probe_surface(probe, GN_PROBE_SHADOW, part, is_met, &met, NULL);
}

GN_INLINE void probe_sphere(const gn_cloud *cloud, uint32_t index, const gn_gaze *gaze, int part,
                            gn_probe *probe, gn_probe_mode mode)
{
    const gn_splat *splat = &cloud->splats[index];
    lanes3 centre = lanes3_splat(splat->centre);
    gn_ball ball = gn_ball_seen(gaze, centre, lanes_splat(splat->radius));
    if (!(mask_to_bits(gn_ball_is_met(ball), part) & probe->live))
        return;
    if (mode == GN_PROBE_SHADOW) {
        shade_by_sphere(cloud, splat, gaze, ball, part, probe);
        return;
    }
    lanes half_chord = gn_ball_half_chord(gaze, ball);
    lane_mask enters = lanes_less(lanes_load(probe->near.at + part), ball.t - half_chord);
    gn_surfaces met =
        gn_ball_surface(gaze, ball, centre, lanes_select(enters, -half_chord, half_chord));
    met.item = int_lanes_splat((int32_t)cloud->numbers[index]);
    if (probe->is_from_light && splat->depth > 0 && !cloud->are_separate)
        met.t = leave_own_surface(splat, gaze, met.t);
    gn_probe_surface(probe, mode, part, gn_ball_is_met(ball), &met, NULL);
}

GN_INLINE void probe_in_mode(const gn_shape *shape, uint32_t leaf, gn_bits members, gn_probe *probe,
                             gn_probe_mode mode)
{
    const gn_cloud *cloud = shape->data;
    uint32_t first = gn_leaf_first(leaf);
    GN_EACH_PART (part) {
        if (!part_has_any(probe->live, part))
            continue;
        gn_gaze gaze = gn_gaze_of(probe, part);
        if (cloud->are_spheres) {
            GN_EACH_BIT (member, members)
                probe_sphere(cloud, first + member, &gaze, part, probe, mode);
        } else {
            GN_EACH_BIT (member, members)
                probe_disc(cloud, first + member, &gaze, part, probe, mode);
        }
    }
}

GN_DEFINE_PROBE(probe_leaf, probe_in_mode)

static void bound_members(const gn_shape *shape, uint32_t leaf, gn_node *boxes)
{
    const gn_cloud *cloud = shape->data;
    const float *floats = (const float *)&cloud->splats[gn_leaf_first(leaf)];
    GN_EACH_PART (part) {
        lane_indices at = lane_indices_from((int_lanes_count() + part) * 8);
        lanes4 ball = lanes4_fetch(floats, at);
        lanes3 extent = {ball.w, ball.w, ball.w};
        if (!cloud->are_spheres) {
            lanes4 normal = lanes4_fetch(floats + 4, at);
            lanes x = normal.x * normal.x, y = normal.y * normal.y, z = normal.z * normal.z;
            extent = lanes3_scale((lanes3){lanes_sqrt(y + z), lanes_sqrt(z + x), lanes_sqrt(x + y)},
                                  ball.w);
        }
        gn_boxes_store(boxes, part, (lanes3){ball.x, ball.y, ball.z}, extent);
    }
}

const gn_kind_tracer GN_TIERED(gn_points_tracer) = {probe_leaf, .bound_members = bound_members};
