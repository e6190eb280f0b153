/* Rays against one block of a height field.
 *
 * Over a triangle, a ray's height above the surface is linear, so the ray crosses where that height
 * changes sign between the triangle's edges. Two squares compute it alike on the edge that they
 * share, to the last bit, which makes the surface watertight. The block's heights stay in vector
 * registers, from which each lane picks those of its own square. */
#include "cpu/lanes/kinds/heights.h"

#include "base/lanes_fetch.h"
#include "cpu/lanes/kinds/march.h"

/* Covers the rounding of heights, relative to the numbers involved. */
#define HEIGHT_ROUNDING 0x1p-20f

typedef struct block_rays {
    const gn_height_field *field;
    gn_probe *probe;
    int part;
    gn_march axes[2];
    lanes z, climb; /* of the origin, and in a unit of t */
    lanes enter, leave;
} block_rays;

/* The square that each ray is over. Its own coordinates u and v run from 0 to 1. */
typedef struct square {
    lanes cell[2];          /* its first corner, in cells from the shape's zero */
    lanes start[2], end[2]; /* when the ray passes its sides */
    lanes enter, leave;
    lanes first, next_u, next_v, last; /* the heights at its corners */
} square;

/* A point of a ray. */
typedef struct station {
    lanes t, u, v;
    lanes above; /* its height over the surface; NaN over a hole */
} station;

GN_INLINE lanes clamp_unit(lanes value)
{
    return lanes_min(lanes_max(value, lanes_splat(0)), lanes_splat(1));
}

GN_INLINE lanes mix(lanes from, lanes to, lanes share)
{
    return from + (to - from) * share;
}

/* u or v at `t`: exactly 0 or 1 on the square's sides. */
GN_INLINE lanes coordinate(const block_rays *rays, const square *here, int axis, lanes t)
{
    const gn_march *march = &rays->axes[axis];
    lanes place = lanes_flip_sign(march->origin, march->speed) - here->cell[axis];
    lanes entry = lanes_select(march->is_mirrored, lanes_splat(1), lanes_splat(0));
    place = lanes_select(lanes_at_most(t, here->start[axis]), entry,
                         clamp_unit(place + t * march->speed));
    return lanes_select(lanes_at_most(here->end[axis], t), 1 - entry, place);
}

GN_INLINE station station_at(const block_rays *rays, const square *here, lanes t)
{
    return (station){t, coordinate(rays, here, 0, t), coordinate(rays, here, 1, t), {0}};
}

/* `side` is the height of the triangle's corner that is off the diagonal. On a side of the square
 * one weight is 0, which leaves the same two terms as the neighbour has. */
GN_INLINE lanes surface_height(const square *here, lanes side, lanes u, lanes v)
{
    lanes low = lanes_min(u, v), high = lanes_max(u, v);
    return here->first * (1 - high) + side * (high - low) + here->last * low;
}

/* Reports a point of a plane with this normal, unless that is the plane that the ray stands on. */
GN_INLINE void report(const block_rays *rays, const square *here, gn_probe_mode mode,
                      lane_mask is_met, station at, lanes z, lanes3 normal)
{
    const gn_height_field *field = rays->field;
    gn_probe *probe = rays->probe;
    if (mode == GN_PROBE_SHADOW) {
        lanes depth = at.t * lanes3_dot(normal, lanes3_load(probe->direction, rays->part));
        is_met &=
            lanes_less(probe->slack * lanes_sqrt(lanes3_dot(normal, normal)), lanes_abs(depth));
    }
    int_lanes column = int_lanes_nearest(here->cell[0]) + field->rulers[0].zero;
    int_lanes row = int_lanes_nearest(here->cell[1]) + field->rulers[1].zero;
    gn_surfaces met = {at.t,
                       {(here->cell[0] + at.u) * field->rulers[0].step,
                        (here->cell[1] + at.v) * field->rulers[1].step, z},
                       normal,
                       at.u,
                       at.v,
                       column +
                           (row & int_lanes_select(is_met, int_lanes_splat(-1), (int_lanes){0})) *
                               (int32_t)field->columns};
    gn_probe_surface(probe, mode, rays->part, is_met, &met, NULL);
}

GN_INLINE gn_bits crossings(const block_rays *rays, gn_bits walking, lanes from, lanes to)
{
    return walking & mask_to_bits(lanes_at_most(from * to, lanes_splat(0)), rays->part);
}

/* Where the height over the surface is 0, between two stations. */
GN_INLINE station station_between(station from, station to)
{
    lanes share = from.above / (from.above - to.above);
    return (station){
        mix(from.t, to.t, share), mix(from.u, to.u, share), mix(from.v, to.v, share), {0}};
}

/* `is_along_u` where the triangle is the one with u > v. */
GN_INLINE void cross_triangle(const block_rays *rays, const square *here, gn_probe_mode mode,
                              gn_bits crossing, lane_mask is_along_u, station from, station to)
{
    if (!crossing)
        return;
    station at = station_between(from, to);
    lanes side = lanes_select(is_along_u, here->next_u, here->next_v);
    lanes early = here->first - side, late = side - here->last;
    const gn_ruler *rulers = rays->field->rulers;
    lanes3 normal = {lanes_select(is_along_u, early, late) * rulers[0].per_unit,
                     lanes_select(is_along_u, late, early) * rulers[1].per_unit, lanes_splat(1)};
    report(rays, here, mode, mask_from_bits(crossing, rays->part), at,
           surface_height(here, side, at.u, at.v), normal);
}

GN_INLINE void cross_triangles(const block_rays *rays, const square *here, gn_probe_mode mode,
                               gn_bits walking)
{
    station in = station_at(rays, here, here->enter), out = station_at(rays, here, here->leave);
    lanes lean_in = in.u - in.v, lean_out = out.u - out.v, zero = {0};
    lane_mask starts_along_u =
        lanes_less(zero, lanes_select(lanes_equal(lean_in, zero), lean_out, lean_in));
    lane_mask ends_along_u =
        lanes_less(zero, lanes_select(lanes_equal(lean_out, zero), lean_in, lean_out));
    in.above =
        rays->z + in.t * rays->climb -
        surface_height(here, lanes_select(starts_along_u, here->next_u, here->next_v), in.u, in.v);
    out.above =
        rays->z + out.t * rays->climb -
        surface_height(here, lanes_select(ends_along_u, here->next_u, here->next_v), out.u, out.v);

    /* On the diagonal, or the same as `out` for a ray that stays over one triangle. */
    lane_mask is_split = starts_along_u ^ ends_along_u;
    lanes share = lanes_select(is_split, lean_in / (lean_in - lean_out), lanes_splat(1));
    station middle = {
        mix(in.t, out.t, share), mix(in.u, out.u, share), mix(in.v, out.v, share), {0}};
    middle.above = lanes_select(
        is_split, rays->z + middle.t * rays->climb - mix(here->first, here->last, middle.u),
        out.above);

    gn_bits split = walking & mask_to_bits(is_split, rays->part);
    cross_triangle(rays, here, mode, crossings(rays, walking, in.above, middle.above),
                   starts_along_u, in, middle);
    cross_triangle(rays, here, mode, crossings(rays, split, middle.above, out.above), ends_along_u,
                   middle, out);
}

/* A flat cell has its top, and the walls toward the next column and the next row. */
GN_INLINE void cross_flat_cell(const block_rays *rays, const square *here, gn_probe_mode mode,
                               gn_bits walking)
{
    lanes zero = {0}, one = lanes_splat(1);
    station in = station_at(rays, here, here->enter), out = station_at(rays, here, here->leave);
    in.above = rays->z + in.t * rays->climb - here->first;
    out.above = rays->z + out.t * rays->climb - here->first;
    gn_bits crossing = crossings(rays, walking, in.above, out.above);
    if (crossing)
        report(rays, here, mode, mask_from_bits(crossing, rays->part), station_between(in, out),
               here->first, (lanes3){zero, zero, one});

    for (int axis = 0; axis < 2; axis++) {
        lanes t = lanes_select(rays->axes[axis].is_mirrored, here->start[axis], here->end[axis]);
        lanes z = rays->z + t * rays->climb, beyond = axis ? here->next_v : here->next_u;
        lane_mask is_reached = lanes_at_most(in.t, t) & lanes_at_most(t, out.t) &
                               lanes_less(zero, lanes_abs(beyond - here->first));
        crossing = crossings(rays, walking & mask_to_bits(is_reached, rays->part), z - here->first,
                             z - beyond);
        if (crossing)
            report(rays, here, mode, mask_from_bits(crossing, rays->part),
                   station_at(rays, here, t), z,
                   (lanes3){axis ? zero : one, axis ? one : zero, zero});
    }
}

/* `corner` is the block's first, in the raster, and `first` the planes at which the rays enter. */
GN_INLINE void walk_block(const block_rays *rays, const uint32_t corner[2], const lanes first[2],
                          gn_bits walking, gn_probe_mode mode)
{
    const gn_height_field *field = rays->field;
    gn_group corners[4];
    gn_block_load_corners(field, corner, corners);
    lanes planes[2] = {gn_march_find(&rays->axes[0], first[0], rays->enter),
                       gn_march_find(&rays->axes[1], first[1], rays->enter)};
    square here;
    here.leave = rays->enter;
    do {
        int_lanes member = {0};
        for (int axis = 0; axis < 2; axis++) {
            here.cell[axis] = gn_march_cell(&rays->axes[axis], planes[axis]);
            here.start[axis] = gn_march_time(&rays->axes[axis], planes[axis] - 1);
            here.end[axis] = gn_march_time(&rays->axes[axis], planes[axis]);
            member |= ((int_lanes_nearest(here.cell[axis]) + field->rulers[axis].zero) & 3)
                      << 2 * axis;
        }
        lanes end = lanes_min(here.end[0], here.end[1]);
        here.enter = here.leave;
        here.leave = lanes_min(end, rays->leave);
        here.first = lanes_pick(&corners[0], member);
        here.next_u = lanes_pick(&corners[1], member);
        here.next_v = lanes_pick(&corners[2], member);
        here.last = lanes_pick(&corners[3], member);
        if (field->is_flat)
            cross_flat_cell(rays, &here, mode, walking);
        else
            cross_triangles(rays, &here, mode, walking);

        planes[0] = lanes_select(lanes_at_most(here.end[0], here.end[1]), planes[0] + 1, planes[0]);
        planes[1] = lanes_select(lanes_less(here.end[1], here.end[0]), planes[1] + 1, planes[1]);
        lanes limit = mode == GN_PROBE_SHADOW
                          ? rays->leave
                          : lanes_min(rays->leave, lanes_load(rays->probe->far.at + rays->part));
        lanes room = GN_BLOCK_SIDE - lanes_max(planes[0] - first[0], planes[1] - first[1]);
        walking &=
            rays->probe->live &
            mask_to_bits(lanes_at_most(lanes_splat(0), lanes_min(room, limit - end)), rays->part);
    } while (walking);
}

/* Narrows the rays to the block's heights, with enough to spare that they end clear of them. */
GN_INLINE void clip_to_heights(gn_height_block block, block_rays *rays)
{
    gn_march up = gn_march_begin(rays->probe, rays->part, 2, 1);
    lanes spare =
        (lanes_abs(up.origin) + (fabsf(block.low) + fabsf(block.high))) * HEIGHT_ROUNDING +
        1 / (float)GN_MAX_COORDINATE;
    gn_march_clip(&up, gn_march_first(&up, block.low, block.high) - spare,
                  gn_march_first(&up, block.high, block.low) + spare, &rays->enter, &rays->leave);
    rays->z = lanes_load(rays->probe->origin[2].at + rays->part);
    rays->climb = up.speed;
}

GN_INLINE void probe_block(const gn_shape *shape, uint32_t leaf, gn_bits members, gn_probe *probe,
                           gn_probe_mode mode)
{
    (void)members;
    const gn_height_field *field = shape->data;
    uint32_t corner[2];
    gn_block_find_corner(field, leaf, corner);
    GN_EACH_PART (part) {
        if (!part_has_any(probe->live, part))
            continue;
        block_rays rays;
        rays.field = field;
        rays.probe = probe;
        rays.part = part;
        rays.enter = lanes_load(probe->near.at + part);
        rays.leave = lanes_load(probe->far.at + part);
        lanes first[2];
        for (int axis = 0; axis < 2; axis++) {
            float low = (float)((int32_t)corner[axis] - field->rulers[axis].zero);
            rays.axes[axis] = gn_march_begin(probe, part, axis, field->rulers[axis].per_unit);
            first[axis] = gn_march_first(&rays.axes[axis], low, low + GN_BLOCK_SIDE);
            gn_march_clip(&rays.axes[axis], first[axis], first[axis] + GN_BLOCK_SIDE, &rays.enter,
                          &rays.leave);
        }
        clip_to_heights(field->blocks[gn_leaf_first(leaf)], &rays);
        gn_bits inside = probe->live & mask_to_bits(lanes_at_most(rays.enter, rays.leave), part);
        if (inside)
            walk_block(&rays, corner, first, inside, mode);
    }
}

GN_DEFINE_PROBE(probe_heights, probe_block)

const gn_kind_tracer GN_TIERED(gn_heights_tracer) = {.probe = probe_heights,
                                                     .shade = gn_heights_shade};
