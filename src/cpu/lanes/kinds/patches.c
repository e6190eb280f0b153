/* Rays against Bezier patches: Newton's method where it is sure, and halving where it is not (after
 * Toth 1985, "On ray tracing parametric surfaces").
 *
 * A ray that is steeper than all of a piece meets it at most once, and Newton's method finds where.
 * A ray that grazes a piece, or passes near a pole, goes on to its halves, which are flatter. Each
 * piece takes whatever passes within a margin of it, so neighbours overlap and nothing slips
 * between them. */
#include "base/lanes_ints.h"
#include "cpu/lanes/probe.h"
#include "scene/kinds/piece.h"

#include <gnomon/patches.h>

#define MAX_STEPS 7

/* A ray starts on a surface if its origin is within this many margins of the tangent plane. */
#define OWN_MARGINS 4

/* For a leaf and a part. Only patches that are folded flat on to a curve come near it. */
#define MAX_HALVINGS 16384

/* One part of a probe. Origins are slid along the rays to the shape's middle, once for all pieces,
 * so that rounding is small and the same for each. */
typedef struct search {
    lanes3 origin, direction;
    lanes slid;           /* the probe's t at `origin` */
    lanes inverse_square; /* of the direction's length */
    const gn_patch_set *set;
    gn_probe *probe;
    int part;
    int halvings_left;
} search;

typedef struct patch_points {
    lanes3 point, along_u, along_v;
} patch_points;

/* Bernstein's polynomials and their derivatives, by raising the degree. */
GN_INLINE void find_weights(int degree, lanes t, lanes weights[], lanes slopes[])
{
    weights[0] = lanes_splat(1);
    for (int level = 1; level <= degree; level++) {
        lanes before = {0};
        for (int i = 0; i <= level; i++) {
            lanes here = i < level ? weights[i] : (lanes){0};
            if (level == degree)
                slopes[i] = (before - here) * (float)degree;
            weights[i] = i == 0       ? here * (1 - t)
                         : i == level ? before * t
                                      : here * (1 - t) + before * t;
            before = here;
        }
    }
}

GN_INLINE patch_points evaluate_net(const float *points, int rows, int columns, lanes u, lanes v)
{
    lanes weights[2][GN_MAX_PATCH_DEGREE + 1], slopes[2][GN_MAX_PATCH_DEGREE + 1];
    find_weights(rows - 1, u, weights[0], slopes[0]);
    find_weights(columns - 1, v, weights[1], slopes[1]);
    patch_points sum = {0};
    for (int i = 0; i < rows; i++) {
        lanes3 row = {0}, row_slope = {0};
        for (int j = 0; j < columns; j++, points += 3) {
            row = lanes3_step(row, lanes3_splat(points), weights[1][j]);
            row_slope = lanes3_step(row_slope, lanes3_splat(points), slopes[1][j]);
        }
        sum.point = lanes3_step(sum.point, row, weights[0][i]);
        sum.along_u = lanes3_step(sum.along_u, row, slopes[0][i]);
        sum.along_v = lanes3_step(sum.along_v, row_slope, weights[0][i]);
    }
    return sum;
}

GN_INLINE patch_points evaluate(const gn_patch_set *set, uint32_t number, lanes u, lanes v)
{
    gn_patch patch = set->patches[number];
    const float *points = set->points[patch.first_point];
    if (gn_patch_is_bicubic(patch))
        return evaluate_net(points, 4, 4, u, v);
    return evaluate_net(points, patch.degrees[0] + 1, patch.degrees[1] + 1, u, v);
}

GN_INLINE lanes clamp_to_span(const gn_patch_span *span, int side, lanes value)
{
    return lanes_min(lanes_max(value, lanes_splat(span->low[side])), lanes_splat(span->high[side]));
}

/* Moves the `moving` rays' (u, v) to where they meet the piece, or to its edge if they pass by.
 * Returns those that have not come to rest. */
GN_INLINE gn_bits solve(const search *job, const gn_patch_span *span, lane_mask moving,
                        gn_surfaces *met)
{
    float still = job->set->margin * job->set->margin / 8;
    for (int step = 0;; step++) {
        patch_points at = evaluate(job->set, span->patch, met->u, met->v);
        met->point = at.point;
        met->normal = lanes3_cross(at.along_u, at.along_v);
        lanes3 miss = lanes3_cross(lanes3_sub(at.point, job->origin), job->direction);
        lanes inverse = 1 / lanes3_dot(met->normal, job->direction);
        lanes u = clamp_to_span(span, 0, met->u + lanes3_dot(miss, at.along_v) * inverse);
        lanes v = clamp_to_span(span, 1, met->v - lanes3_dot(miss, at.along_u) * inverse);
        lanes3 move = lanes3_step(lanes3_scale(at.along_u, u - met->u), at.along_v, v - met->v);
        moving &= lanes_less(lanes_splat(still), lanes3_dot(move, move));
        if (step == MAX_STEPS || !mask_to_bits(moving, 0))
            return mask_to_bits(moving, job->part);
        met->u = lanes_select(moving, u, met->u);
        met->v = lanes_select(moving, v, met->v);
    }
}

/* `guess` is in the piece's frame. The `rays` that are not `steep` meet the piece there.
 * Returns the rays that are left undecided. */
static gn_bits meet_piece(const search *job, const gn_piece *piece, lanes3 guess, gn_bits rays,
                          gn_bits steep)
{
    const gn_patch_span *span = &piece->span;
    lane_mask is_steep = mask_from_bits(steep, job->part);
    gn_surfaces met = {
        .u = clamp_to_span(span, 0,
                           span->low[0] + (guess.x + 0.5f) * (span->high[0] - span->low[0])),
        .v = clamp_to_span(span, 1,
                           span->low[1] + (guess.y + 0.5f) * (span->high[1] - span->low[1])),
        .item = int_lanes_splat((int32_t)span->patch)};
    gn_bits restless = solve(job, span, is_steep, &met);

    lanes3 offset = lanes3_sub(met.point, job->origin);
    lanes along = lanes3_dot(offset, job->direction) * job->inverse_square;
    lanes3 miss = lanes3_step(offset, job->direction, -along);
    float margin = job->set->margin;
    gn_bits passing =
        steep & ~mask_to_bits(lanes_at_most(lanes3_dot(miss, miss), lanes_splat(margin * margin)),
                              job->part);
    met.t = along + job->slid;

    /* At a pole the derivatives give no normal. */
    lanes3 normal = lanes3_scale(met.normal, 1 / lanes3_magnitude(met.normal));
    met.normal = (lanes3){lanes_select(is_steep, normal.x, lanes_splat(piece->rows[2][0])),
                          lanes_select(is_steep, normal.y, lanes_splat(piece->rows[2][1])),
                          lanes_select(is_steep, normal.z, lanes_splat(piece->rows[2][2]))};
    lanes height = lanes3_dot(met.normal, job->direction) * met.t;
    float own = job->probe->slack + OWN_MARGINS * margin;
    gn_bits starting = mask_to_bits(
        lanes_at_most(height * height, own * own * lanes3_dot(met.normal, met.normal)), job->part);
    gn_probe_surface(job->probe, job->probe->mode, job->part,
                     mask_from_bits(rays & ~passing & ~starting, job->part), &met, NULL);
    return restless & passing;
}

GN_INLINE lanes3 to_frame(const gn_piece *piece, lanes3 vector)
{
    return (lanes3){lanes3_dot(lanes3_splat(piece->rows[0]), vector),
                    lanes3_dot(lanes3_splat(piece->rows[1]), vector),
                    lanes3_dot(lanes3_splat(piece->rows[2]), vector)};
}

GN_INLINE void cut_to_slab(const gn_piece *piece, int axis, lanes origin, lanes direction,
                           lanes *enter, lanes *leave)
{
    lanes inverse = 1 / direction;
    lanes low = (piece->low[axis] - origin) * inverse,
          high = (piece->high[axis] - origin) * inverse;
    *enter = lanes_max(lanes_min(low, high), *enter);
    *leave = lanes_min(lanes_max(low, high), *leave);
}

GN_INLINE lane_mask find_steep(const gn_piece *piece, lanes3 direction)
{
    lanes3 size = lanes3_abs(direction);
    return lanes_less(size.x * piece->slopes[0] + size.y * piece->slopes[1], size.z);
}

/* NOLINTNEXTLINE(misc-no-recursion): a span can be halved 44 times at most */
static void search_piece(search *job, const gn_piece *piece, gn_bits rays)
{
    const gn_probe *probe = job->probe;
    lanes3 origin = to_frame(piece, lanes3_sub(job->origin, lanes3_splat(piece->centre)));
    lanes3 direction = to_frame(piece, job->direction);
    lanes enter = lanes_splat(-INFINITY), leave = lanes_splat(INFINITY);
    cut_to_slab(piece, 0, origin.x, direction.x, &enter, &leave);
    cut_to_slab(piece, 1, origin.y, direction.y, &enter, &leave);
    cut_to_slab(piece, 2, origin.z, direction.z, &enter, &leave);
    lane_mask is_inside = lanes_at_most(enter, leave) &
                          lanes_at_most(lanes_load(probe->near.at + job->part), leave + job->slid) &
                          lanes_at_most(enter + job->slid, lanes_load(probe->far.at + job->part));
    rays &= probe->live & mask_to_bits(is_inside, job->part);
    if (!rays)
        return;

    gn_bits steep = rays & mask_to_bits(find_steep(piece, direction), job->part);
    gn_bits settled = piece->is_final ? rays : steep;
    if (settled)
        settled &= ~meet_piece(job, piece, lanes3_step(origin, direction, (enter + leave) / 2),
                               settled, steep);
    rays &= ~settled;
    for (int half = 0; half < 2 && rays & probe->live && job->halvings_left-- > 0; half++) {
        gn_piece smaller;
        gn_piece_fit(job->set, gn_piece_half(piece, half), &smaller, NULL);
        search_piece(job, &smaller, rays);
    }
}

static void probe_patches(const gn_shape *shape, uint32_t leaf, gn_bits members, gn_probe *probe)
{
    const gn_patch_set *set = shape->data;
    for (int part = 0; part < GN_GROUP && probe->live; part += GN_LANES) {
        if (!part_has_any(probe->live, part))
            continue;
        lanes3 origin = lanes3_load(probe->origin, part);
        lanes3 direction = lanes3_load(probe->direction, part);
        lanes inverse_square = 1 / lanes3_dot(direction, direction);
        lanes slid = -lanes3_dot(origin, direction) * inverse_square;
        search job = {lanes3_step(origin, direction, slid),
                      direction,
                      slid,
                      inverse_square,
                      set,
                      probe,
                      part,
                      MAX_HALVINGS};
        GN_EACH_BIT (member, members)
            search_piece(&job, &set->pieces[gn_leaf_first(leaf) + member], GN_WHOLE_GROUP);
    }
}

const gn_kind_tracer GN_TIERED(gn_patch_tracer) = {.probe = probe_patches};
