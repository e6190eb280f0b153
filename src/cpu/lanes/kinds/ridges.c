/* Parallel shadow rays against one block of a height field, with no steps and few branches.
 *
 * A ray crosses the surface if it is above it somewhere and below it somewhere else. Its height
 * over the surface turns only at an edge between a triangle that faces the light and one that does
 * not, or at a wall between flat cells. So it is enough to look where the ray enters and leaves the
 * block, and where it passes a line of the lattice that holds such an edge; on smooth or level land
 * most blocks have none. Rays too near the surface at either end for floats to judge, and blocks
 * with holes, are left to the probe. */
#include "cpu/lanes/kinds/heights.h"

#include "base/lanes_fetch.h"
#include "cpu/lanes/kinds/march.h"

/* Covers the rounding of a height over the surface, relative to the numbers involved. */
#define ROUNDING 0x1p-21f

/* Keeps a coordinate that is clamped to the end of a line within the line's last square. */
#define INSET 0x1p-20f

/* Lines of constant u, of constant v, and of constant u - v. */
enum {
    FAMILIES = 3,
    LINES = 3 + 3 + 7
};

typedef struct line {
    int family;
    float level;          /* the constant */
    float first, last;    /* of the coordinate along it: v for the first family, otherwise u */
    float stride, offset; /* from that coordinate's whole part to the square that starts there */
    gn_bits squares;
} line;

#define U_LINE(k)                                                                                  \
    {                                                                                              \
        0, (k), 0, 4 - INSET, 4, (k), 0x1111u << (k)                                               \
    }
#define V_LINE(k)                                                                                  \
    {                                                                                              \
        1, (k), 0, 4 - INSET, 1, 4 * (k), 0xfu << 4 * (k)                                          \
    }
#define DIAGONAL(k, first, last, squares)                                                          \
    {                                                                                              \
        2, (k), (first), (last)-INSET, 5, -4 * (k), (squares)                                      \
    }

static const line lines[LINES] = {
    U_LINE(1),
    U_LINE(2),
    U_LINE(3),
    V_LINE(1),
    V_LINE(2),
    V_LINE(3),
    DIAGONAL(-3, 0, 1, 0x1000),
    DIAGONAL(-2, 0, 2, 0x2100),
    DIAGONAL(-1, 0, 3, 0x4210),
    DIAGONAL(0, 0, 4, 0x8421),
    DIAGONAL(1, 1, 4, 0x0842),
    DIAGONAL(2, 2, 4, 0x0084),
    DIAGONAL(3, 3, 4, 0x0008),
};

/* u and v run from 0 to 4 across the block. */
typedef struct block {
    gn_group first;           /* each square's height at its first corner */
    gn_group rises[FAMILIES]; /* from there to the next along each family's lines */
    float per_unit[2], corner[2];
    float speed[2], climb, pace[FAMILIES]; /* pace: the t from one line of a family to the next */
    float slack[3];                        /* in u, v and z */
    gn_bits walls;  /* of flat cells: after columns 0 to 3, then after rows 0 to 3 */
    gn_bits ridges; /* of other surfaces: the lines to look at */
} block;

/* Fills in the heights, the walls and the ridges. False if the block has a hole. */
GN_INLINE bool study(const gn_height_field *field, const uint32_t corner[2], block *self)
{
    gn_group corners[4];
    gn_block_load_corners(field, corner, corners);
    gn_bits is_whole = 0, along_u = 0, along_v = 0; /* the triangles that face away */
    gn_bits level_u = 0, level_v = 0;
    GN_EACH_PART (part) {
        lanes first = lanes_load(corners[0].at + part),
              u = lanes_load(corners[1].at + part) - first;
        lanes v = lanes_load(corners[2].at + part) - first;
        lanes both = lanes_load(corners[3].at + part) - first;
        lanes_store(self->first.at + part, first);
        lanes_store(self->rises[0].at + part, v);
        lanes_store(self->rises[1].at + part, u);
        lanes_store(self->rises[2].at + part, both);
        is_whole |= mask_to_bits(lanes_equal(u + v + both, u + v + both), part);
        level_u |= mask_to_bits(lanes_equal(u, lanes_splat(0)), part);
        level_v |= mask_to_bits(lanes_equal(v, lanes_splat(0)), part);
        along_u |=
            lanes_negative(self->climb - u * self->speed[0] - (both - u) * self->speed[1], part);
        along_v |=
            lanes_negative(self->climb - v * self->speed[1] - (both - v) * self->speed[0], part);
    }
    const gn_bits turns[FAMILIES] = {along_u << 1 ^ along_v, along_v << 4 ^ along_u,
                                     along_u ^ along_v};
    self->walls = self->ridges = 0;
    for (int i = 0; field->is_flat && i < GN_BLOCK_SIDE; i++)
        self->walls |= (gn_bits)((~level_u & 0x1111u << i) != 0) << i |
                       (gn_bits)((~level_v & 0xfu << 4 * i) != 0) << (GN_BLOCK_SIDE + i);
    if (field->is_flat)
        return is_whole == GN_WHOLE_GROUP;
#pragma GCC unroll 13
    for (int i = 0; i < LINES; i++)
        self->ridges |= (gn_bits)((turns[lines[i].family] & lines[i].squares) != 0) << i;
    return is_whole == GN_WHOLE_GROUP;
}

GN_INLINE lanes clamp(lanes value, float low, float high)
{
    return lanes_min(lanes_max(value, lanes_splat(low)), lanes_splat(high));
}

/* Of a number from 0 to 4. A whole one may give the one before it, where the surface is the same.
 */
GN_INLINE lanes whole_part(lanes value, float first)
{
    return lanes_max(value - 0.5f + 0x1.8p23f - 0x1.8p23f, lanes_splat(first));
}

GN_INLINE lanes distance_from_whole(lanes value)
{
    return lanes_abs(value - (value + 0x1.8p23f - 0x1.8p23f));
}

/* One part of a packet over the block. */
typedef struct passage {
    lanes cells[2];         /* the origins, from the shape's zero */
    lanes levels[FAMILIES]; /* their u, v and u - v */
    lanes z, enter, leave;
    lanes lowest, highest; /* of their heights over the surface so far */
    lane_mask is_doubtful;
} passage;

/* When the rays pass a plane: to the last bit as in the neighbouring blocks. */
GN_INLINE lanes time_at(const block *self, const passage *rays, int axis, float plane)
{
    return (self->corner[axis] + plane - rays->cells[axis]) * self->pace[axis];
}

/* The rays' height over the surface at `t`. Notes where that is too small to be sure of. */
GN_INLINE lanes height_at_end(const block *self, passage *rays, lanes t, bool is_flat)
{
    lanes travel_u = t * self->speed[0], travel_v = t * self->speed[1], rise = t * self->climb;
    lanes u = clamp(rays->levels[0] + travel_u, 0, 4 - INSET);
    lanes v = clamp(rays->levels[1] + travel_v, 0, 4 - INSET);
    lanes column = whole_part(u, 0), row = whole_part(v, 0);
    int_lanes square = int_lanes_nearest(column + 4 * row);
    lanes height = rays->z + rise - lanes_pick(&self->first, square);
    lanes reach = lanes_abs(travel_u) + lanes_abs(travel_v) +
                  (fabsf(self->corner[0]) + fabsf(self->corner[1]) + 4 * GN_BLOCK_SIDE);
    lanes sizes = lanes_abs(rays->z) + lanes_abs(rise), own_depth = lanes_splat(self->slack[2]);
    if (is_flat) { /* at a corner, the next block might look at another cell */
        rays->is_doubtful |= lanes_at_most(
            lanes_max(distance_from_whole(u), distance_from_whole(v)), reach * ROUNDING);
    } else {
        u -= column;
        v -= row;
        lanes early = lanes_select(lanes_less(v, u), lanes_pick(&self->rises[1], square),
                                   lanes_pick(&self->rises[0], square));
        lanes late = lanes_pick(&self->rises[2], square) - early;
        lanes slope = lanes_abs(early) + lanes_abs(late);
        height -= early * lanes_max(u, v) + late * lanes_min(u, v);
        sizes += slope * reach;
        own_depth += slope * (self->slack[0] + self->slack[1]);
    }
    rays->is_doubtful |= lanes_at_most(lanes_max(height, -height - own_depth), sizes * ROUNDING);
    return height;
}

GN_INLINE void note_heights(passage *rays, lane_mask is_passed, lanes low, lanes high)
{
    rays->lowest = lanes_select(is_passed, lanes_min(low, rays->lowest), rays->lowest);
    rays->highest = lanes_select(is_passed, lanes_max(high, rays->highest), rays->highest);
}

GN_INLINE void pass_ridges(const block *self, passage *rays)
{
    GN_EACH_BIT (i, self->ridges) {
        const line *ridge = &lines[i];
        lanes t = (ridge->level - rays->levels[ridge->family]) * self->pace[ridge->family];
        int axis = ridge->family == 0;
        lanes along = clamp(rays->levels[axis] + t * self->speed[axis], ridge->first, ridge->last);
        lanes whole = whole_part(along, ridge->first);
        int_lanes square = int_lanes_nearest(whole * ridge->stride + ridge->offset);
        lanes height = rays->z + t * self->climb -
                       (lanes_pick(&self->first, square) +
                        lanes_pick(&self->rises[ridge->family], square) * (along - whole));
        note_heights(rays, lanes_less(rays->enter, t) & lanes_less(t, rays->leave), height, height);
    }
}

/* The walls across one axis. A ray that starts within its slack of one may be standing on it. */
GN_INLINE void pass_walls(const block *self, passage *rays, int axis)
{
    rays->is_doubtful |=
        lanes_at_most(distance_from_whole(rays->levels[axis]), lanes_splat(self->slack[axis]));
#pragma GCC unroll 4
    for (int i = 0; i < GN_BLOCK_SIDE; i++) {
        if (!(self->walls >> (GN_BLOCK_SIDE * axis + i) & 1))
            continue;
        lanes t = time_at(self, rays, axis, (float)(i + 1));
        lanes along = clamp(rays->levels[!axis] + t * self->speed[!axis], 0, 4 - INSET);
        int_lanes cell = (int_lanes_nearest(whole_part(along, 0)) << 2 * !axis) + (i << 2 * axis);
        lanes before = rays->z + t * self->climb - lanes_pick(&self->first, cell);
        lanes after = before - lanes_pick(&self->rises[!axis], cell);
        note_heights(rays, lanes_at_most(rays->enter, t) & lanes_at_most(t, rays->leave),
                     lanes_min(before, after), lanes_max(before, after));
    }
}

/* Gives the rays that surely cross, and adds to `doubtful` those that may. */
GN_INLINE gn_bits cross(const block *self, lanes3 origin, bool is_flat, int part, gn_bits *doubtful)
{
    passage rays;
    rays.z = origin.z;
    rays.enter = lanes_splat(0);
    rays.leave = lanes_splat(INFINITY);
    for (int axis = 0; axis < 2; axis++) {
        float near_side = self->pace[axis] < 0 ? GN_BLOCK_SIDE : 0;
        rays.cells[axis] = (axis ? origin.y : origin.x) * self->per_unit[axis];
        rays.levels[axis] = rays.cells[axis] - self->corner[axis];
        rays.enter = lanes_max(time_at(self, &rays, axis, near_side), rays.enter);
        rays.leave = lanes_min(time_at(self, &rays, axis, GN_BLOCK_SIDE - near_side), rays.leave);
    }
    rays.levels[2] = rays.levels[0] - rays.levels[1];
    rays.is_doubtful = lanes_at_most(rays.leave, rays.enter);
    lanes in = height_at_end(self, &rays, rays.enter, is_flat);
    lanes out = height_at_end(self, &rays, rays.leave, is_flat);
    rays.lowest = lanes_min(in, out);
    rays.highest = lanes_max(in, out);
    if (is_flat) {
        pass_walls(self, &rays, 0);
        pass_walls(self, &rays, 1);
    } else {
        pass_ridges(self, &rays);
    }
    gn_bits unsure = mask_to_bits(rays.is_doubtful, part);
    *doubtful |= unsure;
    return ~unsure & lanes_negative(rays.lowest, part) & ~lanes_negative(rays.highest, part);
}

GN_INLINE float pace_of(float speed)
{
    return 1 / (fabsf(speed) > GN_MARCH_LEAST_SPEED ? speed : GN_MARCH_LEAST_SPEED);
}

void gn_heights_shade(gn_sunbeam *beam, const gn_sunbeam_visit *visit)
{
    const gn_height_field *field = beam->shape->data;
    uint32_t corner[2];
    gn_block_find_corner(field, visit->leaf, corner);
    block self;
    for (int axis = 0; axis < 2; axis++) {
        self.per_unit[axis] = field->rulers[axis].per_unit;
        self.corner[axis] = (float)((int32_t)corner[axis] - field->rulers[axis].zero);
        self.speed[axis] = beam->direction[axis] * self.per_unit[axis];
        self.pace[axis] = pace_of(self.speed[axis]);
        self.slack[axis] = beam->slack * fabsf(self.per_unit[axis]);
    }
    self.pace[2] = pace_of(self.speed[0] - self.speed[1]);
    self.climb = beam->direction[2];
    self.slack[2] = beam->slack;
    if (!study(field, corner, &self)) {
        gn_sunbeam_probe(beam, visit);
        return;
    }
    gn_sunbeam_visit rest;
    rest.leaf = visit->leaf;
    rest.packets = 0;
    GN_EACH_BIT (packet, visit->packets) {
        gn_bits receivers = visit->receivers[packet], blocked = 0, doubtful = 0;
        GN_EACH_PART (part) {
            if (!part_has_any(receivers, part))
                continue;
            lanes3 origin = lanes3_load(beam->origin[packet], part);
            blocked |= field->is_flat ? cross(&self, origin, true, part, &doubtful)
                                      : cross(&self, origin, false, part, &doubtful);
        }
        gn_sunbeam_retire(beam, packet, blocked & receivers);
        rest.receivers[packet] = doubtful & receivers;
        rest.packets |= (gn_bits)(rest.receivers[packet] != 0) << packet;
    }
    if (rest.packets)
        gn_sunbeam_probe(beam, &rest);
}
