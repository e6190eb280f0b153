/* Finds the samples that triangles hide from receivers.
 *
 * The planes through a receiver and a triangle's edges are three lines across the light. Against
 * the receiver's whole cone they sort the triangle into missing the light, hiding all of it, or
 * hiding part; only for the last are samples looked at. Each line is moved outward by its rounding,
 * so that neighbouring triangles overlap by a hair and never leave a gap. */
#include "cpu/lanes/window.h"

/* A leaf's triangles, with what all receivers share. Lengths are sums of magnitudes. */
typedef struct casters {
    const gn_leaf *leaf;
    gn_group edges[3][3];       /* edge i starts at corner i */
    gn_group rounding[3];       /* of each edge's plane, for a corner at distance 1 */
    gn_group normal[3];         /* as long as twice the area */
    gn_group doubt, doubt_rate; /* a volume is doubtful below doubt + doubt_rate x distance */
    gn_group light_side;        /* normal . (light - corner), or 0 if the plane may cut the light */
    gn_group light_margin; /* how far past the plane a sample must lie, times the normal's length */
    gn_bits members;       /* those that can cast */
    gn_bits cutting;       /* those that may hide a sample's line only beyond the light */
} casters;

GN_INLINE lanes length_of(lanes3 a)
{
    return lanes_abs(a.x) + lanes_abs(a.y) + lanes_abs(a.z);
}

/* Where a triangle comes as far along z as some of a lamp. Rays meet the others short of it. */
GN_INLINE lane_mask reaches_light(const gn_query *query, gn_axes axes, gn_triangles t)
{
    const gn_emitter *emitter = query->emitter;
    float centre = emitter->centre[axes.z];
    float depth = fabsf(centre) * GN_FRAME_SLACK + gn_contact_slack(query->world);
    for (int i = 0; i < 3; i++)
        depth += fabsf(emitter->axes[i][axes.z]);
    lanes top = lanes_max3(t.corners[0].z * axes.sign, t.corners[1].z * axes.sign,
                           t.corners[2].z * axes.sign);
    return lanes_at_most(lanes_splat(centre * axes.sign - depth), top);
}

GN_INLINE void prepare_casters(const gn_penumbra *self, const gn_leaf *leaf, casters *c)
{
    const gn_query *query = self->tile->query;
    const gn_emitter *emitter = query->emitter;
    gn_axes axes = self->beam.frame.axes;
    c->leaf = leaf;
    c->members = c->cutting = 0;
    GN_EACH_PART (part) {
        gn_triangles t = gn_leaf_part(leaf, part);
        lanes3 edges[3];
        lanes lengths[3], zero = {0}, side = zero;
        for (int i = 0; i < 3; i++) {
            edges[i] = lanes3_sub(t.corners[(i + 1) % 3], t.corners[i]);
            lengths[i] = length_of(edges[i]);
            lanes3_store(c->edges[i], part, edges[i]);
            lanes_store(c->rounding[i].at + part, lengths[i] * 0x1p-22f);
        }
        lanes3 normal = lanes3_cross(edges[0], edges[1]);
        lanes area = length_of(normal);
        lanes3_store(c->normal, part, normal);
        lanes_store(c->doubt.at + part, area * self->doubt);
        lanes_store(c->doubt_rate.at + part, lengths[0] * lengths[1] * GN_FRAME_SLACK);
        lane_mask can_cast = lanes_less(zero, area);
        if (!emitter->is_distant) {
            lanes3 centre = gn_axes_splat(axes, emitter->centre);
            lanes3 offset = lanes3_sub(centre, t.corners[0]);
            lanes margin =
                area * ((lanes3_magnitude(offset) + lanes3_magnitude(centre)) * GN_FRAME_SLACK +
                        gn_contact_slack(query->world));
            lanes extent = zero;
            for (int i = 0; i < 3; i++)
                extent += lanes_abs(lanes3_dot(normal, gn_axes_splat(axes, emitter->axes[i])));
            side = lanes3_dot(normal, offset);
            can_cast &= lanes_less(margin, lanes_abs(side) + extent);
            lane_mask cuts = lanes_at_most(lanes_abs(side), extent + margin);
            side = lanes_select(cuts, zero, side);
            c->cutting |= mask_to_bits(cuts & reaches_light(query, axes, t), part);
            lanes_store(c->light_margin.at + part, margin);
        }
        lanes_store(c->light_side.at + part, side);
        c->members |= mask_to_bits(can_cast, part);
    }
}

/* Lanes hold pairs of a receiver and a triangle: 16 of one, and one of the other. */
typedef struct selection {
    int index; /* the first of a part, or the one member */
    bool is_one;
} selection;

GN_INLINE lanes pick(const gn_group *group, selection which)
{
    return which.is_one ? lanes_splat(group->at[which.index]) : lanes_load(group->at + which.index);
}

GN_INLINE lanes3 pick3(const gn_group xyz[3], selection which)
{
    return (lanes3){pick(&xyz[0], which), pick(&xyz[1], which), pick(&xyz[2], which)};
}

typedef struct pairs {
    gn_group lines[3][3]; /* a sample is inside line i if x slope_x + y slope_y + z >= 0 */
    gn_group volume;      /* normal . (corner - receiver) */
    gn_bits hiding_all, hiding_part, doubtful;
} pairs;

/* Sorts the pairs `among` one part, and adds them to `p`. */
GN_INLINE void sort_pairs(const gn_penumbra *self, const casters *c, selection triangle, int packet,
                          selection receiver, gn_bits among, int part, pairs *p)
{
    gn_axes axes = self->beam.frame.axes;
    const gn_group *position = self->tile->position[packet];
    const gn_cones *cones = &self->cones[packet];
    lanes3 origin = {pick(&position[axes.x], receiver), pick(&position[axes.y], receiver),
                     pick(&position[axes.z], receiver)};
    lanes middle_x = pick(&cones->middle_x, receiver), middle_y = pick(&cones->middle_y, receiver);
    lanes half_x = pick(&cones->half_x, receiver), half_y = pick(&cones->half_y, receiver);
    lanes3 normal = pick3(c->normal, triangle);
    lanes3 first = lanes3_sub(pick3(c->leaf->corners[0], triangle), origin);
    lanes volume = lanes3_dot(normal, first), facing = volume * axes.sign, zero = {0};

    /* The plane must lie ahead of some ray, and short of the light. */
    lanes approach = lanes_flip_sign(normal.x * middle_x + normal.y * middle_y + normal.z, facing) +
                     lanes_abs(normal.x) * half_x + lanes_abs(normal.y) * half_y;
    among &= mask_to_bits(
        lanes_at_most(zero, approach) &
            lanes_at_most(zero, lanes_flip_sign(pick(&c->light_side, triangle), volume)),
        part);
    if (!among)
        return;

    lanes least_inside = lanes_splat(INFINITY), most_inside = least_inside;
    for (int i = 0; i < 3; i++) {
        lanes3 corner = lanes3_sub(pick3(c->leaf->corners[i], triangle), origin);
        lanes3 line = lanes3_cross(corner, pick3(c->edges[i], triangle));
        line = (lanes3){lanes_flip_sign(line.x, facing), lanes_flip_sign(line.y, facing),
                        lanes_flip_sign(line.z, facing) +
                            lanes3_magnitude(corner) * pick(&c->rounding[i], triangle)};
        lanes3_store(p->lines[i], part, line);
        lanes middle = line.x * middle_x + line.y * middle_y + line.z;
        lanes swing = lanes_abs(line.x) * half_x + lanes_abs(line.y) * half_y;
        least_inside = lanes_min(middle - swing, least_inside);
        most_inside = lanes_min(middle + swing, most_inside);
    }
    lanes_store(p->volume.at + part, volume);
    lanes doubt =
        pick(&c->doubt, triangle) + pick(&c->doubt_rate, triangle) * lanes3_magnitude(first);
    among &= mask_to_bits(lanes_at_most(zero, most_inside), part);
    gn_bits all = among & mask_to_bits(lanes_at_most(zero, least_inside), part);
    p->hiding_all |= all;
    p->hiding_part |= among & ~all;
    p->doubtful |= among & mask_to_bits(lanes_at_most(lanes_abs(volume), doubt), part);
}

/* Negative where a sample is outside any of three lines. */
GN_INLINE lanes inset(lanes3 a, lanes3 b, lanes3 c, lanes x, lanes y)
{
    return lanes_either_negative(
        lanes_either_negative(a.x * x + a.y * y + a.z, b.x * x + b.y * y + b.z),
        c.x * x + c.y * y + c.z);
}

GN_INLINE uint64_t samples_inside(const pairs *p, int pair, const gn_fan *fan)
{
    lanes3 a = lanes3_member(p->lines[0], pair), b = lanes3_member(p->lines[1], pair);
    lanes3 c = lanes3_member(p->lines[2], pair);
    uint64_t outside = 0;
    GN_EACH_SAMPLE_PART (part) {
        lanes x = lanes_load(fan->slope_x + part), y = lanes_load(fan->slope_y + part);
        outside |= (uint64_t)lanes_negative(inset(a, b, c, x, y), 0) << part;
    }
    return ~outside;
}

/* Drops a doubtful pair if doubles put the triangle on the other side, or forgive it. They are not
 * asked about one that hides nothing more, as a receiver's own surface seldom does. */
static void settle(const gn_penumbra *self, const gn_leaf *leaf, int member, int packet, int lane,
                   int pair, pairs *p)
{
    bool matters = !(self->has_fan[packet] >> lane & 1) ||
                   samples_inside(p, pair, self->fan_of[packet][lane]) & self->open[packet][lane];
    gn_shadow_ray ray = gn_tile_ray(self->tile, packet, lane);
    gn_triangle_ref triangle = {leaf->placement, leaf->link, member};
    int side = matters ? gn_contact_side(self->tile->query, &ray, triangle) : 0;
    if (side != (signbit(p->volume.at[pair]) ? -1 : 1)) {
        p->hiding_all &= ~(1u << pair);
        p->hiding_part &= ~(1u << pair);
    }
}

/* Of the samples inside a triangle, those that it hides though it cuts the light or has holes. */
static uint64_t samples_hidden(const gn_penumbra *self, const casters *c, int member,
                               const pairs *p, int pair, const gn_fan *fan, uint64_t inside)
{
    if (c->cutting >> member & 1) {
        lanes3 normal = lanes3_member(c->normal, member);
        lanes volume = lanes_splat(p->volume.at[pair]);
        uint64_t beyond = 0;
        GN_EACH_SAMPLE_PART (part) {
            lanes rate = normal.x * lanes_load(fan->slope_x + part) +
                         normal.y * lanes_load(fan->slope_y + part) + normal.z;
            lanes gone = lanes_flip_sign(rate * lanes_load(fan->reach + part),
                                         volume * self->beam.frame.axes.sign);
            lane_mask is_beyond = lanes_less(lanes_abs(volume) + c->light_margin.at[member], gone);
            beyond |= (uint64_t)mask_to_bits(is_beyond, 0) << part;
        }
        inside &= beyond;
    }
    const gn_shape *shape = c->leaf->placement->shape;
    GN_EACH_SAMPLE_PART (part) {
        gn_bits some = lanes_of_part(inside, part);
        if (!shape->alpha_map || !some)
            continue;
        lanes weights[3]; /* of the corner across from each edge */
        for (int i = 0; i < 3; i++) {
            lanes3 line = lanes3_member(p->lines[i], pair);
            weights[i] = line.x * lanes_load(fan->slope_x + part) +
                         line.y * lanes_load(fan->slope_y + part) + line.z;
        }
        lanes scale = 1 / (weights[0] + weights[1] + weights[2]);
        gn_bits solid = gn_solid_at(shape, gn_leaf_first(c->leaf->link) + member,
                                    weights[2] * scale, weights[0] * scale, some);
        inside ^= (uint64_t)(some ^ solid) << part;
    }
    return inside;
}

/* The triangles that may not hide all the samples that are inside them. */
GN_INLINE gn_bits needing_care(const casters *c)
{
    return c->leaf->placement->shape->alpha_map ? GN_WHOLE_GROUP : c->cutting;
}

/* The receivers in the lanes, one triangle after another. Returns those that end up hidden. */
static gn_bits cover_by_triangles(gn_penumbra *self, const gn_visit *visit, const casters *c,
                                  gn_bits members, int packet)
{
    gn_bits hidden = 0;
    uint64_t *open = self->open[packet];
    GN_EACH_BIT (member, members) {
        gn_bits under =
            gn_beam_receivers_under(&self->beam, packet, &visit->boxes.keys, member) & ~hidden;
        if (!under)
            continue;
        pairs p;
        p.hiding_all = p.hiding_part = p.doubtful = 0;
        GN_EACH_PART (part)
            if (part_has_any(under, part))
                sort_pairs(self, c, (selection){member, true}, packet, (selection){part, false},
                           under, part, &p);
        GN_EACH_BIT (lane, p.doubtful)
            settle(self, c->leaf, member, packet, lane, lane, &p);

        bool needs_care = needing_care(c) >> member & 1;
        gn_bits partly = p.hiding_part | (needs_care ? p.hiding_all : 0);
        hidden |= p.hiding_all & ~partly;
        gn_penumbra_need_fans(self, packet, partly);
        GN_EACH_BIT (lane, partly) {
            const gn_fan *fan = self->fan_of[packet][lane];
            uint64_t inside = samples_inside(&p, lane, fan);
            if (needs_care)
                inside = samples_hidden(self, c, member, &p, lane, fan, inside & open[lane]);
            open[lane] &= ~inside;
            hidden |= (gn_bits)(open[lane] == 0) << lane;
        }
    }
    return hidden;
}

/* The triangles in the lanes, for one receiver and those of its samples that may meet them.
 * Returns the samples that they hide. */
GN_INLINE uint64_t cover_one_receiver(gn_penumbra *self, const casters *c, gn_bits members,
                                      int packet, int lane, uint64_t candidates)
{
    pairs p;
    p.hiding_all = p.hiding_part = p.doubtful = 0;
    GN_EACH_PART (part)
        if (part_has_any(members, part))
            sort_pairs(self, c, (selection){part, false}, packet, (selection){lane, true}, members,
                       part, &p);
    GN_EACH_BIT (member, p.doubtful)
        settle(self, c->leaf, member, packet, lane, member, &p);
    gn_bits careful = needing_care(c) & (p.hiding_all | p.hiding_part);
    if (p.hiding_all & ~careful)
        return UINT64_MAX;

    const gn_fan *fan = self->fan_of[packet][lane];
    gn_bits plain = p.hiding_part & ~careful;
    uint64_t hidden = 0;
    if (gn_bits_count(candidates) < 3 * gn_bits_count(plain)) {
        GN_EACH_BIT (sample, candidates) {
            lanes x = lanes_splat(fan->slope_x[sample]), y = lanes_splat(fan->slope_y[sample]);
            gn_bits missed = 0;
            GN_EACH_PART (part)
                missed |= lanes_negative(inset(lanes3_load(p.lines[0], part),
                                               lanes3_load(p.lines[1], part),
                                               lanes3_load(p.lines[2], part), x, y),
                                         part);
            hidden |= (uint64_t)((plain & ~missed) != 0) << sample;
        }
    } else {
        GN_EACH_BIT (member, plain)
            hidden |= samples_inside(&p, member, fan);
    }
    GN_EACH_BIT (member, careful)
        hidden |= samples_hidden(self, c, member, &p, member, fan,
                                 samples_inside(&p, member, fan) & candidates & ~hidden);
    return hidden;
}

static gn_bits cover_by_receivers(gn_penumbra *self, const casters *c, gn_bits members, int packet,
                                  gn_bits live, const gn_windows *w)
{
    gn_bits concerned = 0, hidden = 0;
    uint64_t candidates[GN_GROUP], *open = self->open[packet];
    gn_penumbra_need_fans(self, packet, live);
    GN_EACH_BIT (lane, live) {
        candidates[lane] = open[lane] & gn_samples_in_window(w, lane, self->fan_of[packet][lane]);
        concerned |= (gn_bits)(candidates[lane] != 0) << lane;
    }
    GN_EACH_BIT (lane, concerned) {
        open[lane] &= ~cover_one_receiver(self, c, members, packet, lane, candidates[lane]);
        hidden |= (gn_bits)(open[lane] == 0) << lane;
    }
    return hidden;
}

/* Whether a leaf's triangles are so many, or so small in the packet's cones, that it pays to take
 * them all at once for the few samples that pass through their box. */
GN_INLINE bool is_fine(const gn_penumbra *self, int packet, gn_bits members, const float low[3],
                       const float high[3])
{
    float distance = high[2] - self->beam.packets.key[GN_KEY_Z].at[packet];
    float cone = distance * self->cones[packet].half_x.at[gn_bits_first(self->beam.live[packet])];
    bool is_small = high[0] - low[0] + high[1] - low[1] < 4 * cone;
    return gn_bits_count(members) >= (is_small ? 3 : 10);
}

void gn_penumbra_cover(gn_penumbra *self, const gn_visit *visit)
{
    casters c;
    prepare_casters(self, &visit->leaf, &c);
    float low[3], high[3];
    gn_visit_bounds(visit, low, high);
    gn_bits any_hidden = 0;
    GN_EACH_BIT (packet, visit->packets) {
        gn_bits members = visit->members[packet] & c.members, hidden;
        if (visit->sparse >> packet & 1 || is_fine(self, packet, members, low, high)) {
            gn_windows w;
            gn_find_windows(self, packet, low, high, &w);
            hidden = cover_by_receivers(self, &c, members, packet, visit->receivers[packet], &w);
        } else {
            hidden = cover_by_triangles(self, visit, &c, members, packet);
        }
        gn_beam_retire(&self->beam, packet, hidden);
        any_hidden |= hidden;
    }
    if (any_hidden) {
        self->last_placement = visit->leaf.placement;
        self->last_leaf = visit->leaf.link;
    }
}

/* Whether a stray's line passes through any triangle of its leaf, or within the hair that those
 * are widened by. Few do. */
GN_INLINE bool nears_leaf(const gn_penumbra *self, gn_stray_pair pair)
{
    gn_axes axes = self->beam.frame.axes;
    gn_leaf leaf;
    gn_leaf_load(&leaf, pair.stray->placement, pair.link, axes);
    const gn_stray_ray *ray = &pair.stray->ray;
    const gn_fan *fan =
        self->fan_of[ray->number / GN_BATCH / GN_GROUP][ray->number / GN_BATCH % GN_GROUP];
    gn_lines line = {gn_axes_splat(axes, (const float *)&ray->origin),
                     lanes_splat(fan->slope_x[ray->number % GN_BATCH]),
                     lanes_splat(fan->slope_y[ray->number % GN_BATCH])};
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        gn_crossing c = gn_triangles_cross(gn_leaf_part(&leaf, part), line);
        lanes size = lanes_max(lanes3_magnitude(lanes3_sub(c.corners[1], c.corners[0])),
                               lanes3_magnitude(lanes3_sub(c.corners[2], c.corners[0])));
        lanes distance = lanes3_magnitude(c.corners[0]) + size;
        missed |= lanes_negative(c.inset + distance * size * 0x1p-16f, part);
    }
    return leaf.members & ~missed;
}

void gn_penumbra_block_strays(void *user, const gn_stray_pair *leaves, int count)
{
    gn_penumbra *self = user;
    uint64_t near = 0;
    for (int i = 0; i < count; i++)
        near |= (uint64_t)nears_leaf(self, leaves[i]) << i;
    GN_EACH_BIT (i, near) {
        uint32_t number = leaves[i].stray->ray.number;
        int packet = (int)(number / GN_BATCH / GN_GROUP),
            lane = (int)(number / GN_BATCH % GN_GROUP);
        uint64_t *open = &self->open[packet][lane], sample = (uint64_t)1 << number % GN_BATCH;
        if (!(*open & sample))
            continue;
        gn_leaf leaf;
        casters c;
        gn_leaf_load(&leaf, leaves[i].stray->placement, leaves[i].link, self->beam.frame.axes);
        prepare_casters(self, &leaf, &c);
        *open &= ~cover_one_receiver(self, &c, leaf.members & c.members, packet, lane, sample);
        gn_beam_retire(&self->beam, packet, (gn_bits)(*open == 0) << lane);
    }
}
