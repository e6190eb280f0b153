#include "cpu/lanes/motion/riders.h"

#include "cpu/lanes/frame.h"

/* Three axes, and then the origin. */
GN_INLINE void frame_of(const gn_troupe *movers, const gn_carrier *carrier, float frame[4][3])
{
    const gn_placement *placement = gn_troupe_member(movers, carrier->mover);
    if (carrier->slot.leaf == GN_NONE) {
        for (int i = 0; i < 12; i++)
            frame[i / 3][i % 3] = placement->to_local[i % 3][i / 3];
        return;
    }
    gn_placement_read_corner(placement, carrier->slot.leaf, carrier->slot.member, 0, frame[3]);
    for (int edge = 0; edge < 2; edge++) {
        gn_placement_read_corner(placement, carrier->slot.leaf, carrier->slot.member, edge + 1,
                                 frame[edge]);
        for (int i = 0; i < 3; i++)
            frame[edge][i] -= frame[3][i];
    }
    gn_vec3 normal = gn_vec3_cross(gn_vec3_from_floats(frame[0]), gn_vec3_from_floats(frame[1]));
    gn_vec3_to_floats(gn_vec3_normalize(normal), frame[2]);
}

static gn_vec3 read_lane(const gn_group xyz[3], int lane)
{
    return (gn_vec3){xyz[0].at[lane], xyz[1].at[lane], xyz[2].at[lane]};
}

/* Finds the riders' coordinates in the pose. False if the frame is flat there. */
static bool board(gn_riders *self, const gn_tile *tile, const gn_motion *motion, int packet,
                  const gn_carrier *carrier)
{
    float frame[4][3];
    frame_of(&motion->posed, carrier, frame);
    gn_vec3 axes[3], duals[3];
    for (int i = 0; i < 3; i++)
        axes[i] = gn_vec3_from_floats(frame[i]);
    for (int i = 0; i < 3; i++)
        duals[i] = gn_vec3_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
    double volume = gn_vec3_dot(axes[0], duals[0]);
    if (!(fabs(volume) > 1e-30))
        return false;
    GN_EACH_BIT (lane, carrier->riders) {
        gn_vec3 offset =
            gn_vec3_sub(read_lane(tile->position[packet], lane), gn_vec3_from_floats(frame[3]));
        gn_vec3 normal = read_lane(tile->normal[packet], lane);
        for (int i = 0; i < 3; i++) {
            self->point[packet][i].at[lane] = (float)(gn_vec3_dot(duals[i], offset) / volume);
            self->normal[packet][i].at[lane] = (float)(gn_vec3_dot(axes[i], normal) / volume);
        }
    }
    return true;
}

static gn_carrier carrier_of_hit(const gn_motion *motion, const gn_hit *hit)
{
    gn_carrier found = {gn_motion_find(motion, hit->mesh, hit->instance), .slot.leaf = GN_NONE};
    if (found.mover == GN_NONE)
        return found;
    const gn_moving_mesh *mesh = &motion->meshes[motion->movers[found.mover].pose.mesh];
    if (mesh->slots && hit->triangle < mesh->pose->triangle_count)
        found.slot = mesh->slots[hit->triangle];
    return found;
}

/* How far from its surface reading may have put a receiver. */
static double search_distance(const gn_query *query, gn_vec3 point)
{
    double distance = 3 * query->receivers.tolerance + 2 * gn_contact_slack(query->world);
    if (!query->receivers.camera)
        return distance;
    const gn_lens *lens = &query->lens;
    double depth = lens->is_perspective ? gn_vec3_length(gn_vec3_sub(point, lens->eye)) : 1;
    return distance + gn_vec3_length(lens->down) * depth;
}

/* Where a mover stands on the floor, a point belongs to the one that it is nearer, or else stays.
 */
static gn_carrier carrier_near(const gn_query *query, const gn_motion *motion, gn_vec3 point)
{
    gn_carrier found = {GN_NONE, .slot.leaf = GN_NONE};
    double distance = search_distance(query, point);
    gn_triangle_ref nearest = gn_contact_nearest(motion->posed.world, point, &distance);
    distance += gn_contact_slack(query->world) / 4;
    if (!nearest.placement || gn_contact_nearest(motion->still, point, &distance).placement)
        return found;
    found.mover = nearest.placement->instance;
    if (motion->meshes[nearest.placement->mesh].slots)
        found.slot = (gn_slot){nearest.leaf, nearest.member};
    return found;
}

/* The receivers of a packet that lie within a box. */
GN_INLINE gn_bits within(const gn_group position[3], lanes3 low, lanes3 high)
{
    gn_bits outside = 0;
    GN_EACH_PART (part) {
        lanes3 point = lanes3_load(position, part);
        outside |= gn_boxes_apart((gn_boxes){point, point}, (gn_boxes){low, high}, part);
    }
    return ~outside;
}

/* Those of `receivers` that are within `room` of some leaf's box. It spares the rest a search. */
static gn_bits near_leaves(const gn_world *world, const gn_placement *placement, uint32_t link,
                           const gn_group position[3], float room, gn_bits receivers)
{
    if (gn_link_is_leaf(link) && placement)
        return receivers;
    if (gn_link_is_leaf(link)) {
        placement = &world->placements[gn_leaf_first(link)];
        link = placement->shape->tree.node_count - 1;
    }
    gn_framed_tree tree = gn_frame_tree(&(gn_frame){.axes = {0, 1, 2, 1}}, world, placement);
    const gn_node *node = &tree.nodes[link];
    lanes3 padding = lanes3_splat((float[]){room, room, room});
    gn_group low[3], high[3];
    GN_EACH_PART (part) {
        gn_boxes box = gn_frame_children(&tree, node, part);
        lanes3_store(low, part, lanes3_sub(box.low, padding));
        lanes3_store(high, part, lanes3_add(box.high, padding));
    }
    gn_bits near = 0;
    GN_EACH_BIT (child, gn_node_children(node)) {
        gn_bits inside = receivers & ~near &
                         within(position, lanes3_member(low, child), lanes3_member(high, child));
        if (inside)
            near |= near_leaves(world, placement, node->links[child], position, room, inside);
    }
    return near;
}

/* The receivers of a packet that may lie on a mover. One that comes with its hit may have been
 * lifted well off the surface, for shading. */
static gn_bits near_movers(const gn_tile *tile, const gn_world *posed, double distance, int packet)
{
    gn_vec3 size = gn_bounds_size(posed->bounds), diagonal = {1, 1, 1};
    double room = distance + (size.x + size.y + size.z) / 16;
    gn_vec3 low = gn_vec3_step(gn_vec3_sub(posed->bounds.min, posed->origin), diagonal, -room);
    gn_vec3 high = gn_vec3_step(gn_vec3_sub(posed->bounds.max, posed->origin), diagonal, room);
    gn_bits near = tile->wanted[packet] &
                   within(tile->position[packet], lanes3_from_vec3(low), lanes3_from_vec3(high));
    if (!near || tile->query->receivers.hits)
        return near;
    return near_leaves(posed, NULL, posed->tree.node_count - 1, tile->position[packet],
                       (float)distance, near);
}

/* At least the search distance of any point in the movers' bounds. */
static double widest_search(const gn_query *query, const gn_world *posed)
{
    double widest = 0;
    for (int i = 0; i < (query->receivers.camera ? 8 : 1); i++)
        widest = fmax(widest, search_distance(query, gn_vec3_sub(gn_bounds_corner(posed->bounds, i),
                                                                 posed->origin)));
    return 2 * widest;
}

static void join(gn_riders *self, int packet, int lane, gn_carrier found)
{
    gn_carrier *carrier = self->carriers[packet], *end = carrier + self->carrier_count[packet];
    while (carrier < end &&
           (carrier->mover != found.mover || carrier->slot.leaf != found.slot.leaf ||
            carrier->slot.member != found.slot.member))
        carrier++;
    if (carrier == end) {
        *carrier = found;
        self->carrier_count[packet]++;
    }
    carrier->riders |= 1u << lane;
}

void gn_riders_find(gn_riders *self, const gn_tile *tile, const gn_motion *motion)
{
    const gn_receivers *receivers = &tile->query->receivers;
    memset(self->members, 0, sizeof self->members);
    self->packets = 0;
    if (!motion)
        return;
    double distance = widest_search(tile->query, motion->posed.world);
    GN_EACH_BIT (packet, tile->packets) {
        self->carrier_count[packet] = 0;
        GN_EACH_BIT (lane, near_movers(tile, motion->posed.world, distance, packet)) {
            size_t x, y;
            gn_tile_locate(tile, packet, lane, &x, &y);
            gn_carrier found =
                receivers->hits
                    ? carrier_of_hit(motion, &receivers->hits[y * receivers->width + x])
                    : carrier_near(tile->query, motion, read_lane(tile->position[packet], lane));
            if (found.mover != GN_NONE)
                join(self, packet, lane, found);
        }
        if (self->carrier_count[packet] == 0)
            continue;
        memset(self->point[packet], 0, sizeof self->point[packet]);
        memset(self->normal[packet], 0, sizeof self->normal[packet]);
        for (int i = 0; i < self->carrier_count[packet]; i++)
            if (board(self, tile, motion, packet, &self->carriers[packet][i]))
                self->members[packet] |= self->carriers[packet][i].riders;
        self->packets |= (gn_bits)(self->members[packet] != 0) << packet;
    }
}

GN_INLINE void replace(gn_group xyz[3], int part, lane_mask where, lanes3 value)
{
    lanes3 old = lanes3_load(xyz, part);
    lanes3_store(xyz, part,
                 (lanes3){lanes_select(where, value.x, old.x), lanes_select(where, value.y, old.y),
                          lanes_select(where, value.z, old.z)});
}

GN_INLINE lanes3 combine(lanes3 a, lanes3 b, lanes3 c, lanes3 multiples)
{
    return lanes3_step(lanes3_step(lanes3_scale(a, multiples.x), b, multiples.y), c, multiples.z);
}

void gn_riders_place(const gn_riders *self, const gn_troupe *movers, gn_tile *tile)
{
    GN_EACH_BIT (packet, self->packets) {
        gn_group frames[4][3] = {0};
        for (int c = 0; c < self->carrier_count[packet]; c++) {
            const gn_carrier *carrier = &self->carriers[packet][c];
            float frame[4][3];
            frame_of(movers, carrier, frame);
            GN_EACH_PART (part)
                for (int i = 0; i < 4; i++)
                    replace(frames[i], part, mask_from_bits(carrier->riders, part),
                            lanes3_splat(frame[i]));
        }
        GN_EACH_PART (part) {
            lanes3 x = lanes3_load(frames[0], part), y = lanes3_load(frames[1], part);
            lanes3 z = lanes3_load(frames[2], part);
            lanes3 offset = combine(x, y, z, lanes3_load(self->point[packet], part));
            lanes3 normal = combine(lanes3_cross(y, z), lanes3_cross(z, x), lanes3_cross(x, y),
                                    lanes3_load(self->normal[packet], part));
            lane_mask rides = mask_from_bits(self->members[packet], part);
            replace(tile->position[packet], part, rides,
                    lanes3_add(offset, lanes3_load(frames[3], part)));
            replace(tile->normal[packet], part, rides, gn_unit_or_zero(normal));
        }
    }
}
