/* Hard shadows: one ray from each receiver to the light's centre. */
#include "cpu/lanes/occlude.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/place.h"
#include "cpu/lanes/shed.h"
#include "cpu/lanes/sunbeam.h"

/* Where a packet's rays go, with the axes in turn. */
typedef struct course {
    gn_group slope_x, slope_y, reach;
} course;

typedef struct hard_tile {
    gn_beam beam;
    course courses[GN_GROUP];
    int course_mask; /* of a packet's number: under a sun, all share the first course */
    gn_strays strays;
    uint16_t stray_room[GN_STRAY_NUMBERS];
    gn_sunbeam sunbeam;
    gn_tile *tile;
    gn_blocker last;
    gn_bits dark[GN_GROUP];
} hard_tile;

/* One part of a packet's rays. */
GN_INLINE gn_shadow_rays rays_of(const hard_tile *self, const gn_tile *tile, gn_axes axes,
                                 int packet, int part)
{
    const course *rays = &self->courses[packet & self->course_mask];
    return (gn_shadow_rays){{gn_axes_load(axes, tile->position[packet], part),
                             lanes_load(rays->slope_x.at + part),
                             lanes_load(rays->slope_y.at + part)},
                            lanes_load(rays->reach.at + part),
                            axes.sign};
}

/* Of a packet's receivers, for which one member is doubtful, those that it blocks. */
static __attribute__((noinline)) gn_bits settle(const hard_tile *self, const gn_leaf *leaf,
                                                int member, int packet, gn_bits receivers)
{
    const gn_query *query = self->tile->query;
    gn_axes axes = self->beam.frame.axes;
    gn_bits blocked = 0;
    GN_EACH_PART (part) {
        if (!part_has_any(receivers, part))
            continue;
        gn_crossing c = gn_triangles_cross(gn_leaf_member(leaf, member),
                                           rays_of(self, self->tile, axes, packet, part).lines);
        GN_EACH_BIT (lane,
                     gn_crossing_solid_lanes(&c, lanes_of_part(receivers, part), leaf, member)) {
            gn_shadow_ray ray = gn_tile_ray(self->tile, packet, part + lane);
            int side = gn_contact_side(query, &ray,
                                       (gn_triangle_ref){leaf->placement, leaf->link, member});
            blocked |= (gn_bits)((float)side * axes.sign * c.area[lane] > 0) << (part + lane);
        }
    }
    return blocked;
}

/* A packet's receivers in the lanes, against one triangle after another. */
GN_INLINE gn_bits block_by_triangles(hard_tile *self, gn_visit *visit, const gn_group *doubts,
                                     gn_bits packets)
{
    gn_bits any_blocked = 0;
    const gn_axes axes = self->beam.frame.axes; /* copies, which the loop's stores cannot change */
    const gn_tile *tile = self->tile;
    while (packets) {
        int packet, member = gn_take_pair(&packets, visit->members, &packet);
        gn_bits blocked = 0, doubtful = 0;
        GN_EACH_PART (part) {
            gn_shadow_rays some = rays_of(self, tile, axes, packet, part);
            gn_verdict verdict = gn_triangles_block(gn_leaf_member(&visit->leaf, member), some,
                                                    lanes_splat(doubts->at[member]), part);
            blocked |= verdict.blocked;
            doubtful |= verdict.doubtful;
        }
        /* Not `live`, for which each turn would wait on the one before. */
        if (doubtful & visit->receivers[packet])
            blocked |=
                settle(self, &visit->leaf, member, packet, doubtful & self->beam.live[packet]);
        any_blocked |= blocked & visit->receivers[packet];
        gn_beam_retire(&self->beam, packet, blocked);
    }
    return any_blocked;
}

/* One receiver's ray, in every lane. */
GN_INLINE gn_shadow_rays ray_of(const hard_tile *self, int packet, int lane)
{
    const course *rays = &self->courses[packet & self->course_mask];
    gn_axes axes = self->beam.frame.axes;
    const gn_group *position = self->tile->position[packet];
    const float origin[] = {position[axes.x].at[lane], position[axes.y].at[lane],
                            position[axes.z].at[lane]};
    return (gn_shadow_rays){{lanes3_splat(origin), lanes_splat(rays->slope_x.at[lane]),
                             lanes_splat(rays->slope_y.at[lane])},
                            lanes_splat(rays->reach.at[lane]),
                            axes.sign};
}

/* A leaf's triangles in the lanes, against one receiver. */
GN_INLINE gn_bits block_receiver(hard_tile *self, const gn_leaf *leaf, const gn_group *doubts,
                                 gn_bits members, int packet, int lane)
{
    gn_verdict verdict = gn_leaf_blocks(leaf, doubts, members, ray_of(self, packet, lane));
    gn_bits blocked = (gn_bits)(verdict.blocked != 0) << lane;
    for (gn_bits left = verdict.doubtful; left && !blocked; left &= left - 1)
        blocked = settle(self, leaf, gn_bits_first(left), packet, 1u << lane);
    gn_beam_retire(&self->beam, packet, blocked);
    return blocked;
}

GN_INLINE gn_bits block_by_receivers(hard_tile *self, gn_visit *visit, const gn_group *doubts,
                                     gn_bits packets)
{
    gn_bits any_blocked = 0;
    while (packets) {
        int packet, lane = gn_take_pair(&packets, visit->receivers, &packet);
        any_blocked |=
            block_receiver(self, &visit->leaf, doubts, visit->members[packet], packet, lane);
    }
    return any_blocked;
}

/* Whether a stray's line passes through any triangle of its leaf, which few do. */
GN_INLINE bool crosses_leaf(const hard_tile *self, gn_stray_pair pair)
{
    gn_leaf leaf;
    gn_leaf_load(&leaf, pair.stray->placement, pair.link, self->beam.frame.axes);
    gn_shadow_rays ray = ray_of(self, gn_stray_packet(pair.stray), gn_stray_lane(pair.stray));
    gn_bits crossed = 0;
    GN_EACH_PART (part) {
        gn_verdict verdict =
            gn_triangles_block(gn_leaf_part(&leaf, part), ray, lanes_splat(INFINITY), part);
        crossed |= verdict.blocked | verdict.doubtful;
    }
    return crossed & leaf.members;
}

static void block_strays(void *user, const gn_stray_pair *leaves, int count)
{
    hard_tile *self = user;
    uint64_t crossed = 0;
    for (int i = 0; i < count; i++)
        crossed |= (uint64_t)crosses_leaf(self, leaves[i]) << i;
    GN_EACH_BIT (i, crossed) {
        const gn_stray_pair *pair = &leaves[i];
        gn_leaf leaf;
        gn_group doubts;
        gn_leaf_load(&leaf, pair->stray->placement, pair->link, self->beam.frame.axes);
        gn_leaf_doubts(self->tile->query, &leaf, &doubts);
        block_receiver(self, &leaf, &doubts, leaf.members, gn_stray_packet(pair->stray),
                       gn_stray_lane(pair->stray));
    }
}

GN_INLINE gn_stray_ray stray_ray(const gn_beam *beam, int packet, int lane)
{
    const gn_tile *tile = ((const hard_tile *)beam)->tile;
    const gn_emitter *emitter = tile->query->emitter;
    const gn_group *p = tile->position[packet];
    quad origin = {p[0].at[lane], p[1].at[lane], p[2].at[lane]};
    quad centre = {emitter->centre[0], emitter->centre[1], emitter->centre[2]};
    uint32_t number = gn_stray_number(packet, lane);
    if (emitter->is_distant)
        return (gn_stray_ray){origin, centre, emitter->reach > 0 ? emitter->reach : FLT_MAX,
                              number};
    return (gn_stray_ray){origin, centre - origin, 1, number};
}

static gn_bits shed_strays(gn_beam *beam, const gn_branch *branch, gn_bits packets)
{
    return gn_beam_shed(beam, &((hard_tile *)beam)->strays, branch, packets, stray_ray);
}

static void probe_packet(hard_tile *self, const gn_visit *visit, int packet)
{
    gn_tile *tile = self->tile;
    const gn_placement *placement = visit->leaf.placement;
    gn_probe probe;
    GN_EACH_PART (part) {
        lanes3 origin = lanes3_load(tile->position[packet], part);
        gn_probe_place_shadow(&probe, tile->query, placement, part, origin,
                              lanes3_load(tile->normal[packet], part),
                              gn_toward_light(tile->query->emitter, origin));
    }
    gn_probe_run(&probe, placement, visit->leaf.link, visit->members[packet],
                 visit->receivers[packet]);
    gn_bits blocked = visit->receivers[packet] & ~probe.live;
    if (gn_shape_is_clear(placement->shape))
        blocked |= gn_probe_dim(&probe, (float *)gn_tile_tint(tile, packet), GN_GROUP);
    gn_beam_retire(&self->beam, packet, blocked);
}

static void visit(gn_beam *beam, gn_visit *visit)
{
    hard_tile *self = (hard_tile *)beam;
    if (gn_shape_is_probed(visit->leaf.placement->shape)) {
        GN_EACH_BIT (packet, visit->packets)
            probe_packet(self, visit, packet);
        return;
    }
    gn_group doubts;
    gn_leaf_doubts(self->tile->query, &visit->leaf, &doubts);
    bool any_blocked = block_by_triangles(self, visit, &doubts, visit->packets & ~visit->sparse) |
                       block_by_receivers(self, visit, &doubts, visit->packets & visit->sparse);

    self->last.placement = any_blocked ? visit->leaf.placement : self->last.placement;
    self->last.leaf = any_blocked ? visit->leaf.link : self->last.leaf;
}

static bool suits_sunbeam(const gn_tile *tile, const gn_placement *placement)
{
    const gn_emitter *emitter = tile->query->emitter;
    return emitter->is_distant && emitter->reach == 0 && gn_shape_is_probed(placement->shape) &&
           gn_kind_tracers[placement->shape->kind]->shade;
}

static bool take_placement(gn_beam *beam, const gn_placement *placement, gn_bits packets)
{
    hard_tile *self = (hard_tile *)beam;
    if (!suits_sunbeam(self->tile, placement))
        return false;
    gn_sunbeam_trace(&self->sunbeam, self->tile, placement, packets, beam->live);
    gn_beam_choose(beam, beam->live);
    return true;
}

/* With nothing else in the world, the beam need not even be aimed. */
static void trace_lone_placement(hard_tile *self, const gn_bits waiting[GN_GROUP])
{
    gn_tile *tile = self->tile;
    gn_bits lit[GN_GROUP];
    memcpy(lit, waiting, sizeof lit);
    gn_sunbeam_trace(&self->sunbeam, tile, tile->query->world->placements, tile->packets, lit);
    for (int packet = 0; packet < GN_GROUP; packet++)
        self->dark[packet] |= waiting[packet] & ~lit[packet];
}

static void set_courses(hard_tile *self, const gn_aim *aim)
{
    self->course_mask = aim->converges ? GN_GROUP - 1 : 0;
    GN_EACH_BIT (packet, aim->converges ? self->beam.live_packets : 1)
        GN_EACH_PART (part) {
            gn_lines lines = {.slope_x = lanes_splat(aim->slope_x), lanes_splat(aim->slope_y)};
            lanes reach = lanes_splat(aim->reach > 0 ? aim->reach : INFINITY);
            if (aim->converges) {
                lanes3 origin = gn_axes_load(aim->axes, self->tile->position[packet], part);
                lanes3 direction = lanes3_sub(lanes3_from_vec3(aim->apex), origin);
                lines = gn_lines_along(origin, direction);
                reach = lanes_abs(direction.z) * GN_SHORT_OF_LIGHT;
            }
            course *rays = &self->courses[packet];
            lanes_store(rays->slope_x.at + part, lines.slope_x);
            lanes_store(rays->slope_y.at + part, lines.slope_y);
            lanes_store(rays->reach.at + part, reach);
        }
}

/* Traces the live receivers, whose rays are all on one face. */
static void trace_face(hard_tile *self, const gn_aim *aim)
{
    gn_tile *tile = self->tile;
    gn_beam *beam = &self->beam;
    gn_beam_aim(beam, aim, tile->position);

    gn_bits traced[GN_GROUP];
    memcpy(traced, beam->live, sizeof traced);
    set_courses(self, aim);
    gn_blocker guess = self->last;
    self->last.placement = NULL; /* unless it blocks again */
    if (guess.placement)
        gn_beam_try(beam, guess.placement, guess.leaf);
    gn_beam_walk(beam);
    gn_strays_finish(&self->strays);
    for (int packet = 0; packet < GN_GROUP; packet++)
        self->dark[packet] |= traced[packet] & ~beam->live[packet];
}

static void trace_faces(hard_tile *self, gn_bits waiting[GN_GROUP])
{
    const gn_emitter *emitter = self->tile->query->emitter;
    for (gn_aim aim; gn_beam_next_face(&self->beam, self->tile->position, gn_goal_of(emitter),
                                       waiting, &aim);) {
        aim.reach = emitter->reach * fabsf(emitter->centre[aim.axes.z]);
        trace_face(self, &aim);
    }
}

static void trace_tile(const void *data, gn_tile *tile, void *scratch)
{
    (void)data;
    hard_tile *self = scratch;
    const gn_emitter *emitter = tile->query->emitter;
    if (tile->starts_run) {
        gn_beam_start(&self->beam, tile->query->world, visit, GN_ORDER_ANY);
        self->beam.take_placement = take_placement;
        self->beam.narrow = shed_strays;
        self->beam.narrows_up_to = GN_STRAYS_IN_SHAPE;
        gn_strays_start(&self->strays, block_strays, self, self->beam.live, self->stray_room,
                        GN_STRAY_NUMBERS);
        self->tile = tile;
        self->last.placement = NULL;
    }
    self->beam.world = tile->query->world; /* a shutter changes it within a run */
    gn_bits waiting[GN_GROUP] = {0};
    GN_EACH_BIT (packet, tile->packets) {
        gn_bits facing = 0;
        GN_EACH_PART (part) {
            lanes3 direction = gn_toward_light(emitter, lanes3_load(tile->position[packet], part));
            facing |= mask_to_bits(
                gn_is_above_horizon(lanes3_load(tile->normal[packet], part), direction), part);
        }
        self->dark[packet] = tile->wanted[packet] & ~facing;
        waiting[packet] = tile->wanted[packet] & facing;
    }
    const gn_world *world = tile->query->world;
    if (world->placement_count == 1 && suits_sunbeam(tile, world->placements))
        trace_lone_placement(self, waiting);
    else
        trace_faces(self, waiting);
    GN_EACH_BIT (packet, tile->packets)
        gn_tile_darken(tile, packet, self->dark[packet]);
}

gn_blocker *gn_hard_blocker(void *scratch)
{
    return &((hard_tile *)scratch)->last;
}

gn_tile_kernel gn_hard_kernel(void)
{
    return (gn_tile_kernel){trace_tile, .scratch_size = sizeof(hard_tile)};
}

gn_status GN_TIERED(gn_trace_hard)(const gn_query *query)
{
    gn_tile_kernel kernel = gn_hard_kernel();
    return gn_each_tile(query, &kernel);
}
