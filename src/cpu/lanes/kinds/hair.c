/* Rays against strands of hair.
 *
 * A segment is the union of the balls between its two knots. Seen along a ray they are circles, and
 * how well the one at s in [0, 1] covers the ray is a quadratic in s: its peak says whether the ray
 * meets the segment, with no root taken.
 *
 * A ray that passes through a joint meets both segments there. So a crossing is a run of segments
 * whose shared knots all cover the ray, and it belongs to the first: the one whose own first knot
 * does not. Neighbours work out a shared knot alike, so each crossing counts exactly once. */
#include "scene/kinds/hair.h"

#include "base/lanes_fetch.h"
#include "base/lanes_ints.h"
#include "cpu/lanes/kinds/round.h"

typedef struct segment {
    gn_ball start, end;
    gn_ball change; /* from the one to the other */

    /* The cover at s is that of the start + 2 rise s - bend s^2. */
    lanes rise, bend;
} segment;

GN_INLINE gn_ball knot_seen(const gn_gaze *gaze, const gn_knot *knot)
{
    return gn_ball_seen(gaze, lanes3_splat(knot->centre), lanes_splat(knot->radius));
}

GN_INLINE segment segment_between(gn_ball start, gn_ball end)
{
    gn_ball change = {lanes3_sub(end.aside, start.aside), end.t - start.t,
                      end.radius - start.radius};
    return (segment){start, end, change,
                     start.radius * change.radius - lanes3_dot(start.aside, change.aside),
                     -gn_ball_cover(change)};
}

GN_INLINE gn_ball ball_at(const segment *seen, lanes s)
{
    return (gn_ball){lanes3_step(seen->start.aside, seen->change.aside, s),
                     seen->start.t + seen->change.t * s,
                     seen->start.radius + seen->change.radius * s};
}

/* NaN becomes 0. */
GN_INLINE lanes clamp_to_segment(lanes s)
{
    return lanes_min(lanes_max(s, lanes_splat(0)), lanes_splat(1));
}

/* Seen end on there is no peak, and the larger end hides all the rest. */
GN_INLINE lanes best_cover(const segment *seen)
{
    lanes zero = {0}, larger = lanes_select(lanes_less(zero, seen->change.radius), zero + 1, zero);
    return lanes_select(lanes_less(zero, seen->bend), clamp_to_segment(seen->rise / seen->bend),
                        larger);
}

/* The ball that the ray enters first, which minimises t(s) - sqrt(cover(s)); or else `otherwise`.
 */
GN_INLINE lanes first_entered(const gn_gaze *gaze, const segment *seen, lanes otherwise)
{
    lanes zero = {0}, depth = seen->change.t / lanes_sqrt(gaze->inverse_square);
    lanes spread = seen->rise * seen->rise + seen->bend * gn_ball_cover(seen->start);
    lanes half_chord = lanes_sqrt(lanes_max(spread / (seen->bend + depth * depth), zero));
    lanes s = clamp_to_segment((seen->rise - depth * half_chord) / seen->bend);

    /* Seen end on, the side shows only if the thinner end is the nearer and sticks out. */
    lanes growth = seen->change.radius;
    lane_mask shows_end =
        lanes_at_most(seen->bend, zero) &
        lanes_at_most(lanes_min(depth * growth, seen->bend + depth * depth), zero);
    lane_mask is_far_end =
        lanes_less(zero, lanes_select(lanes_equal(growth, zero), -depth, growth));
    s = lanes_select(shows_end, lanes_select(is_far_end, zero + 1, zero), s);
    lanes cover = gn_ball_cover(ball_at(seen, s)), radius = seen->start.radius + seen->end.radius;
    return lanes_select(lanes_less(radius * radius * -0x1p-12f, cover), s, otherwise);
}

/* Where the segment that starts at `knot` holds the rays' origins, or comes within `slack`. */
GN_INLINE lane_mask holds_origin(const gn_gaze *gaze, const gn_knot *knot, float slack)
{
    quad start = quad_load((const float *)knot),
         along = quad_load((const float *)(knot + 1)) - start;
    lanes3 axis = lanes3_splat((float[]){along[0], along[1], along[2]});
    lanes3 offset = lanes3_sub(gaze->origin, lanes3_splat(knot->centre));

    /* A tapered segment comes nearest a little toward its thick end. */
    lanes rise = lanes3_dot(offset, axis) + (knot->radius + slack) * along[3];
    lanes bend = lanes3_dot(axis, axis) - along[3] * along[3];
    lanes s = clamp_to_segment(lanes_select(lanes_less(lanes_splat(0), bend), rise / bend,
                                            lanes_splat(along[3] > 0 ? 1 : 0)));
    gn_ball nearest = {lanes3_step(offset, axis, -s),
                       .radius = knot->radius + slack + along[3] * s};
    return gn_ball_is_met(nearest);
}

/* Where a segment is not wholly ahead of the rays' origins. */
GN_INLINE lane_mask is_near_origin(const gn_gaze *gaze, const segment *seen, float slack)
{
    lanes t = lanes_max(lanes_min(seen->start.t, seen->end.t), lanes_splat(0));
    lanes reach = 2 * (lanes_max(seen->start.radius, seen->end.radius) + slack);
    return lanes_at_most(t * t, reach * reach * gaze->inverse_square);
}

/* Of `rays`, whose crossings start in the segment at `knot`, those that start inside that run. */
GN_INLINE lane_mask start_inside(const gn_strands *strands, uint32_t knot, const gn_gaze *gaze,
                                 lane_mask rays, lane_mask through_end, float slack)
{
    lane_mask inside = rays & holds_origin(gaze, &strands->knots[knot], slack);
    for (rays &= through_end; mask_to_bits(rays, 0) && strands->links[++knot] & GN_KNOT_HAS_NEXT;) {
        inside |= rays & holds_origin(gaze, &strands->knots[knot], slack);
        rays &= gn_ball_is_met(knot_seen(gaze, &strands->knots[knot + 1]));
    }
    return inside;
}

GN_INLINE void report_entry(const gn_knot *knots, uint32_t knot, const gn_gaze *gaze,
                            const segment *seen, lanes best, lane_mask is_met, int part,
                            gn_probe *probe, gn_probe_mode mode)
{
    lanes s = first_entered(gaze, seen, best);
    gn_ball ball = ball_at(seen, s);
    lanes3 start = lanes3_splat(knots[knot].centre), end = lanes3_splat(knots[knot + 1].centre);
    gn_surfaces met = gn_ball_surface(gaze, ball, lanes3_step(start, lanes3_sub(end, start), s),
                                      -gn_ball_half_chord(gaze, ball));
    met.u = s;
    met.item = int_lanes_splat((int32_t)knot);
    gn_probe_surface(probe, mode, part, is_met, &met, NULL);
}

GN_INLINE void probe_segment(const gn_strands *strands, uint32_t knot, const gn_gaze *gaze,
                             int part, gn_probe *probe, gn_probe_mode mode)
{
    const gn_knot *knots = strands->knots;
    segment seen =
        segment_between(knot_seen(gaze, &knots[knot]), knot_seen(gaze, &knots[knot + 1]));
    lanes s = best_cover(&seen);
    gn_ball best = ball_at(&seen, s);
    lane_mask through_start = gn_ball_is_met(seen.start), through_end = gn_ball_is_met(seen.end);
    lane_mask is_met =
        (gn_ball_is_met(best) | through_start | through_end) & mask_from_bits(probe->live, part);
    if (!mask_to_bits(is_met, part))
        return;

    const float *passes = strands->transmittances ? strands->transmittances + knot : NULL;
    bool is_clear = passes && (passes[0] > 0 || passes[1] > 0);
    if (mode == GN_PROBE_NEAREST || (mode == GN_PROBE_LAYERS && !is_clear)) {
        report_entry(knots, knot, gaze, &seen, s, is_met, part, probe, mode);
        return;
    }
    if (strands->links[knot] & GN_KNOT_HAS_PREVIOUS)
        is_met &= ~through_start;
    if (mask_to_bits(is_met & (through_end | is_near_origin(gaze, &seen, probe->slack)), part))
        is_met &= ~start_inside(strands, knot, gaze, is_met, through_end, probe->slack);
    gn_surfaces met = {.t = best.t};
    if (is_clear) {
        lanes share = passes[0] + (passes[1] - passes[0]) * s;
        gn_probe_surface(probe, mode, part, is_met, &met, &(lanes3){share, share, share});
    } else {
        gn_probe_surface(probe, mode, part, is_met, &met, NULL);
    }
}

GN_INLINE void probe_in_mode(const gn_shape *shape, uint32_t leaf, gn_bits members, gn_probe *probe,
                             gn_probe_mode mode)
{
    const gn_strands *strands = shape->data;
    const uint32_t *segments = strands->segments + gn_leaf_first(leaf);
    GN_EACH_PART (part) {
        if (!part_has_any(probe->live, part))
            continue;
        gn_gaze gaze = gn_gaze_of(probe, part);
        GN_EACH_BIT (member, members)
            probe_segment(strands, segments[member], &gaze, part, probe, mode);
    }
}

GN_DEFINE_PROBE(probe_leaf, probe_in_mode)

static void bound_by_rods(const gn_shape *shape, uint32_t leaf, gn_rods *rods)
{
    const gn_strands *strands = shape->data;
    GN_EACH_PART (part) {
        lane_indices at =
            lane_indices_from(int_lanes_load(strands->segments + gn_leaf_first(leaf) + part) * 4);
        lanes4 a = lanes4_fetch((const float *)strands->knots, at);
        lanes4 b = lanes4_fetch((const float *)(strands->knots + 1), at);
        lanes3 half = {(b.x - a.x) * 0.5f, (b.y - a.y) * 0.5f, (b.z - a.z) * 0.5f};
        lanes3_store(rods->centre, part, lanes3_add((lanes3){a.x, a.y, a.z}, half));
        lanes3_store(rods->half, part, half);
        lanes_store(rods->radius.at + part, lanes_max(a.w, b.w));
    }
}

static void bound_members(const gn_shape *shape, uint32_t leaf, gn_node *boxes)
{
    gn_rods rods;
    bound_by_rods(shape, leaf, &rods);
    GN_EACH_PART (part) {
        lanes radius = lanes_load(rods.radius.at + part);
        gn_boxes_store(
            boxes, part, lanes3_load(rods.centre, part),
            lanes3_add(lanes3_abs(lanes3_load(rods.half, part)), (lanes3){radius, radius, radius}));
    }
}

const gn_kind_tracer GN_TIERED(gn_hair_tracer) = {probe_leaf, bound_members,
                                                  .bound_by_rods = bound_by_rods};
