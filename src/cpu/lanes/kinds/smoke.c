/* Beer-Lambert transmittance through a volume's bricks. Each ray steps from cube to cube by itself
 * (Amanatides and Woo, 1987), and leaps over empty bricks. In a cube the density along a ray is a
 * cubic, which two-point Gauss quadrature integrates exactly: there is no step size, and no noise.
 */
#include "scene/kinds/smoke.h"

#include "base/lanes_ints.h"
#include "cpu/lanes/probe.h"
#include "kernels/maths.h"

/* An optical depth past which tracers count a ray as blocked. */
#define OPAQUE_DEPTH 9.75f

#define GAUSS_OFFSET 0.28867513f /* from the middle of a stretch: 1 / (2 sqrt 3) of its length */
#define LOG2_E 1.44269504f
#define LEAST_SPEED 1e-30f

#define EACH_AXIS(axis) GN_UNROLL for (int(axis) = 0; (axis) < 3; (axis)++)

/* Rays on the lattice, mirrored so that they run forward along every axis. The mirror image of cube
 * c is ~c, which keeps the faces of bricks on multiples of their side. */
typedef struct march {
    lanes origin[3], speed[3], slowness[3];
    int_lanes mirror[3]; /* all ones on a mirrored axis */
    int_lanes cube[3];
    lanes start;   /* the probe's parameter at `origin` */
    lanes at, end; /* parameters from there */
    lane_mask is_inside;
} march;

GN_INLINE int_lanes floor_of(lanes a)
{
    int_lanes whole = lanes_to_int(a);
    return int_lanes_select(lanes_less(a, lanes_from_ints(whole)), whole - 1, whole);
}

/* Starts each ray where it enters, so that a distant origin costs no precision after that. */
GN_INLINE march begin_march(const gn_bricks *bricks, const gn_probe *probe, int part)
{
    lanes3 origin = lanes3_load(probe->origin, part);
    lanes3 direction = lanes3_load(probe->direction, part);
    march m = {.start = lanes_load(probe->near.at + part)};
    lanes far = lanes_load(probe->far.at + part), leave = far, low[3], high[3];
    EACH_AXIS (axis) {
        const float *row = bricks->rows[axis];
        float size = (float)bricks->size[axis];
        lanes velocity = lanes3_dot(lanes3_splat(row), direction);
        m.mirror[axis] = (int_lanes)velocity >> 31;
        m.speed[axis] = lanes_max(lanes_abs(velocity), lanes_splat(LEAST_SPEED));
        m.slowness[axis] = 1 / m.speed[axis];
        m.origin[axis] = lanes_flip_sign(lanes3_apply_row(row, origin), velocity);
        low[axis] = lanes_flip_sign(lanes_splat(size / 2 + 0.5f), velocity) - size / 2;
        high[axis] = low[axis] + size;
        m.start = lanes_max(m.start, (low[axis] - m.origin[axis]) * m.slowness[axis]);
        leave = lanes_min(leave, (high[axis] - m.origin[axis]) * m.slowness[axis]);
    }
    m.is_inside = mask_from_bits(probe->live, part) & lanes_less(m.start, leave);
    m.end = far - m.start;
    EACH_AXIS (axis) {
        lanes entry = m.origin[axis] + m.speed[axis] * m.start;
        m.origin[axis] = lanes_min(lanes_max(entry, low[axis]), high[axis]);
        m.end = lanes_min((high[axis] - m.origin[axis]) * m.slowness[axis], m.end);
        m.cube[axis] = floor_of(m.origin[axis]);
    }
    return m;
}

/* The entries in the table. Rays that have left are in an empty brick. */
GN_INLINE int_lanes find_bricks(const gn_bricks *bricks, const march *m)
{
    int_lanes index = {0};
    EACH_AXIS (axis)
        index = index * bricks->counts[2 - axis] +
                int_lanes_select(m->is_inside,
                                 (m->cube[2 - axis] ^ m->mirror[2 - axis]) >> GN_BRICK_SHIFT,
                                 (int_lanes){0});
    lane_indices indices = lane_indices_from(index);
    int_lanes entries = {0};
#pragma GCC unroll 16
    for (int lane = 0; lane < GN_LANES; lane++)
        entries[lane] = bricks->table[indices.at[lane]];
    return int_lanes_select(m->is_inside, entries, int_lanes_splat(-1));
}

/* Moves on to the next cube, or past all the bricks that are known to be empty. */
GN_INLINE void advance(march *m, int_lanes entries, lane_mask is_filled)
{
    bool leaps = mask_any(mask_without(m->is_inside, is_filled));
    int_lanes face[3];
    lanes reached[3], next = m->end;
    EACH_AXIS (axis) {
        face[axis] = m->cube[axis] + 1;
        if (leaps)
            face[axis] = int_lanes_select(
                is_filled, face[axis], (m->cube[axis] & -GN_BRICK_SIDE) - entries * GN_BRICK_SIDE);
        reached[axis] = (lanes_from_ints(face[axis]) - m->origin[axis]) * m->slowness[axis];
        next = lanes_min(reached[axis], next);
    }
    EACH_AXIS (axis) {
        int_lanes cube = m->cube[axis];
        if (leaps) {
            lanes place = lanes_max(m->origin[axis] + m->speed[axis] * next, lanes_from_ints(cube));
            cube = floor_of(lanes_min(place, lanes_from_ints(face[axis] - 1)));
        }
        m->cube[axis] = int_lanes_select(lanes_at_most(reached[axis], next), face[axis], cube);
    }
    m->at = lanes_max(next, m->at);
    m->is_inside &= lanes_less(next, m->end);
}

GN_INLINE lanes trilinear(const lanes4 rows[4], const lanes place[3])
{
    lanes along[4];
    GN_UNROLL for (int i = 0; i < 4; i++) along[i] = lanes_mix(rows[i].x, rows[i].y, place[0]);
    return lanes_mix(lanes_mix(along[0], along[1], place[1]),
                     lanes_mix(along[2], along[3], place[1]), place[2]);
}

/* The integral of the density in the rays' cubes, from where they are up to `to`. */
GN_INLINE lanes integrate(const gn_bricks *bricks, const march *m, int_lanes entries,
                          lane_mask is_filled, lanes to)
{
    static const int strides[] = {1, GN_BRICK_ROW, GN_BRICK_SLICE};
    lanes length = to - m->at, middle = m->at + length * 0.5f, early[3], late[3];
    int_lanes index = int_lanes_select(is_filled, entries, (int_lanes){0});
    EACH_AXIS (axis) {
        index += ((m->cube[axis] ^ m->mirror[axis]) & (GN_BRICK_SIDE - 1)) * strides[axis];
        lanes way = (lanes)m->mirror[axis], half = m->speed[axis] * (length * GAUSS_OFFSET);
        lanes from_centre =
            m->origin[axis] - (lanes_from_ints(m->cube[axis]) + 0.5f) + m->speed[axis] * middle;
        early[axis] = 0.5f + lanes_flip_sign(from_centre - half, way);
        late[axis] = 0.5f + lanes_flip_sign(from_centre + half, way);
    }
    lane_indices indices = lane_indices_from(index);
    const float *lower = bricks->corners, *upper = lower + GN_BRICK_SLICE;
    const lanes4 rows[] = {
        lanes4_fetch(lower, indices), lanes4_fetch(lower + GN_BRICK_ROW, indices),
        lanes4_fetch(upper, indices), lanes4_fetch(upper + GN_BRICK_ROW, indices)};
    lanes mean = (trilinear(rows, early) + trilinear(rows, late)) * 0.5f;
    return lanes_max(mean * length, lanes_splat(0));
}

GN_INLINE lanes3 transmittance_of(const gn_bricks *bricks, lanes mass)
{
    lanes shares[3];
    EACH_AXIS (channel) {
        float extinction = bricks->extinction[channel];
        if (channel && extinction == bricks->extinction[channel - 1])
            shares[channel] = shares[channel - 1];
        else
            shares[channel] = lanes_exp2(mass * extinction * -LOG2_E);
    }
    return (lanes3){shares[0], shares[1], shares[2]};
}

GN_INLINE void probe_part(const gn_bricks *bricks, gn_probe *probe, gn_probe_mode mode, int part)
{
    march m = begin_march(bricks, probe, part);
    const float *extinction = bricks->extinction;
    float faintest = extinction[0] < extinction[1] ? extinction[0] : extinction[1];
    faintest = extinction[2] < faintest ? extinction[2] : faintest;
    lanes3 direction = lanes3_load(probe->direction, part);
    lanes speed = lanes_sqrt(lanes3_dot(direction, direction)), zero = {0}, whole = {0};
    while (mask_any(m.is_inside)) {
        int_lanes entries = find_bricks(bricks, &m);
        lane_mask is_filled = int_lanes_at_most((int_lanes){0}, entries);
        march before = m;
        advance(&m, entries, is_filled);
        if (!mask_any(is_filled))
            continue;
        lanes mass =
            lanes_or_zero(is_filled, integrate(bricks, &before, entries, is_filled, m.at) * speed);
        whole += mass;
        m.is_inside &= lanes_at_most(whole * faintest, lanes_splat(OPAQUE_DEPTH));
        if (mode == GN_PROBE_LAYERS && mask_any(lanes_less(zero, mass)))
            gn_probe_medium(probe, mode, part, lanes_less(zero, mass), m.start + before.at,
                            m.start + m.at, transmittance_of(bricks, mass));
    }
    if (mode == GN_PROBE_SHADOW && mask_any(lanes_less(zero, whole)))
        gn_probe_medium(probe, mode, part, lanes_less(zero, whole), m.start, m.start + m.end,
                        transmittance_of(bricks, whole));
}

GN_INLINE void probe_in_mode(const gn_shape *shape, uint32_t leaf, gn_bits members, gn_probe *probe,
                             gn_probe_mode mode)
{
    (void)leaf;
    (void)members;
    GN_EACH_PART (part)
        if (mode != GN_PROBE_NEAREST && part_has_any(probe->live, part))
            probe_part(shape->data, probe, mode, part);
}

GN_DEFINE_PROBE(probe_smoke, probe_in_mode)

const gn_kind_tracer GN_TIERED(gn_smoke_tracer) = {.probe = probe_smoke};
