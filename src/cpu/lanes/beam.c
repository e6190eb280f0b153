#include "cpu/lanes/beam.h"

/* Boxes are cut off where w falls to this, a hair short of the light. */
#define LEAST_W 0x1p-24f

enum {
    FEW_PACKETS = 3
};

/* The least of each of 16 groups, by halving them all together. */
GN_INLINE void least_of_each(const gn_group groups[GN_GROUP], gn_group *least)
{
    enum {
        VECTORS = GN_GROUP * GN_GROUP / GN_LANES / 2
    };
    lanes halves[VECTORS];
    const float *values = (const float *)groups;
#pragma GCC unroll 32
    for (int i = 0; i < VECTORS; i++)
        halves[i] = lanes_min_of_pairs(lanes_load(values + 2 * i * GN_LANES),
                                       lanes_load(values + (2 * i + 1) * GN_LANES));
#pragma GCC unroll 3
    for (int count = VECTORS / 2; count * GN_LANES >= GN_GROUP; count /= 2)
#pragma GCC unroll 16
        for (int i = 0; i < count; i++)
            halves[i] = lanes_min_of_pairs(halves[2 * i], halves[2 * i + 1]);
    memcpy(least, halves, sizeof *least);
}

GN_INLINE void gather_key(gn_beam *beam, int key)
{
    least_of_each(beam->receivers[key], &beam->packets.key[key]);
    lanes least = lanes_splat(INFINITY);
    GN_EACH_PART (part)
        least = lanes_min(lanes_load(beam->packets.key[key].at + part), least);
    beam->tile[key] = lanes_least(least);
}

void gn_beam_tighten(gn_beam *beam)
{
    gather_key(beam, GN_KEY_Z);
}

/* With z = 0 at the receiver farthest from the light, w stays within (0, 1]. */
static void place_frame(gn_beam *beam, const gn_aim *aim, gn_group (*points)[3])
{
    gn_axes axes = aim->axes;
    int packet = gn_bits_first(beam->live_packets), lane = gn_bits_first(beam->live[packet]);
    gn_vec3 anchor = {points[packet][axes.x].at[lane], points[packet][axes.y].at[lane],
                      points[packet][axes.z].at[lane]};
    beam->convergence = 0;
    beam->spread = aim->spread + GN_FRAME_SLACK;
    if (aim->converges) {
        lanes least = lanes_splat(INFINITY);
        GN_EACH_BIT (each, beam->live_packets)
            GN_EACH_PART (part)
                least = lanes_select(
                    mask_from_bits(beam->live[each], part),
                    lanes_min(lanes_load(points[each][axes.z].at + part) * axes.sign, least),
                    least);
        double rise = lanes_least(least) * axes.sign - aim->apex.z;
        anchor = gn_vec3_step(aim->apex, (gn_vec3){aim->slope_x, aim->slope_y, 1}, rise);
        double size = fabs(aim->apex.x) + fabs(aim->apex.y) + fabs(aim->apex.z);
        beam->convergence = (float)(1 / fabs(rise));
        beam->spread = (float)((aim->spread + size * GN_FRAME_SLACK) / fabs(rise)) + GN_FRAME_SLACK;
    }
    beam->frame = gn_frame_through(axes, anchor, aim->slope_x, aim->slope_y);
}

GN_INLINE void make_receiver_keys(gn_beam *beam, gn_group (*points)[3], bool converges)
{
    const gn_frame frame = beam->frame;
    const float spread = beam->spread, convergence = beam->convergence;
    for (int packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_PART (part) {
            lanes3 point = gn_axes_load(frame.axes, points[packet], part);
            lanes3 p = gn_frame_apply(&frame, point), projected = p;
            lanes margin = (lanes3_magnitude(point) + lanes3_magnitude(p)) * GN_FRAME_SLACK;
            lanes z = p.z - margin;
            if (converges) {
                lanes scale = 1 / lanes_max(1 - p.z * convergence, lanes_splat(LEAST_W));
                projected = lanes3_scale(p, scale);
                margin = (margin + lanes3_magnitude(projected) * GN_FRAME_SLACK) * scale;
            }
            lane_mask is_live = mask_from_bits(beam->live[packet], part);
            lanes cone = spread * projected.z - (1 + spread) * margin;
            const lanes keys[GN_KEYS] = {cone - projected.x, cone + projected.x, cone - projected.y,
                                         cone + projected.y, z};
            for (int i = 0; i < GN_KEYS; i++)
                lanes_store(beam->receivers[i][packet].at + part,
                            lanes_select(is_live, keys[i], lanes_splat(INFINITY)));
        }
}

void gn_beam_aim(gn_beam *beam, const gn_aim *aim, gn_group (*points)[3])
{
    beam->live_packets = 0;
    GN_EACH_PART (part)
        beam->live_packets |=
            mask_to_bits(int_lanes_nonzero(int_lanes_load(beam->live + part)), part);
    place_frame(beam, aim, points);
    if (aim->converges)
        make_receiver_keys(beam, points, true);
    else
        make_receiver_keys(beam, points, false);
    for (int key = 0; key < GN_KEYS; key++)
        gather_key(beam, key);
}

/* Stores one part's boxes and their keys, and returns those that may shade the tile. Each key is
 * monotonic in z, so its largest value is at the box's bottom or top. */
GN_INLINE gn_bits make_blocker_keys(const gn_beam *beam, gn_boxes box, int part,
                                    gn_blockers *blockers)
{
    lanes spread = lanes_splat(beam->spread), keys[GN_KEYS] = {[GN_KEY_Z] = box.high.z};
    const lanes sides[] = {-box.low.x, box.high.x, -box.low.y, box.high.y};
    if (beam->convergence == 0) {
        for (int i = 0; i < 4; i++)
            keys[i] = lanes_mul_add(spread, box.high.z, sides[i]);
    } else {
        lanes w_low = 1 - box.low.z * beam->convergence, least = lanes_splat(LEAST_W);
        lanes top = lanes_min(box.high.z, lanes_splat(1 / beam->convergence));
        lanes low_scale = 1 / lanes_max(w_low, least);
        lanes top_scale = 1 / lanes_max(1 - top * beam->convergence, least);
        for (int i = 0; i < 4; i++)
            keys[i] = lanes_max(lanes_mul_add(spread, box.low.z, sides[i]) * low_scale,
                                lanes_mul_add(spread, top, sides[i]) * top_scale);
        keys[GN_KEY_Z] = lanes_select(lanes_less(w_low, lanes_splat(-GN_FRAME_SLACK)),
                                      lanes_splat(-INFINITY), box.high.z);
    }
    lanes3_store(blockers->low, part, box.low);
    lanes3_store(blockers->high, part, box.high);
    lane_mask passes = mask_from_bits(GN_WHOLE_GROUP, part);
    for (int i = 0; i < GN_KEYS; i++) {
        lanes_store(blockers->keys.key[i].at + part, keys[i]);
        passes &= lanes_at_most(lanes_splat(beam->tile[i]), keys[i]);
    }
    return mask_to_bits(passes, part);
}

GN_INLINE gn_bits blockers_over_packet(const gn_beam *beam, const gn_keys *boxes, int packet)
{
    gn_bits over = 0;
    GN_EACH_PART (part) {
        lane_mask passes = mask_from_bits(GN_WHOLE_GROUP, part);
        for (int i = 0; i < GN_KEYS; i++)
            passes &= lanes_at_most(lanes_splat(beam->packets.key[i].at[packet]),
                                    lanes_load(boxes->key[i].at + part));
        over |= mask_to_bits(passes, part);
    }
    return over;
}

/* Also gives the packets that are wider than the box, whose keys therefore say little. */
GN_INLINE gn_bits packets_under_box(const gn_beam *beam, const gn_keys *boxes, int box,
                                    gn_bits *wider)
{
    gn_bits under = 0;
    *wider = 0;
    GN_EACH_PART (part) {
        lane_mask passes = mask_from_bits(GN_WHOLE_GROUP, part);
        lanes excess = {0};
        for (int i = 0; i < GN_KEYS; i++) {
            lanes own = lanes_load(beam->packets.key[i].at + part);
            passes &= lanes_at_most(own, lanes_splat(boxes->key[i].at[box]));
            if (i != GN_KEY_Z)
                excess += own + boxes->key[i].at[box];
        }
        under |= mask_to_bits(passes, part);
        *wider |= mask_to_bits(lanes_less(excess, lanes_splat(0)), part);
    }
    return under;
}

static void visit_leaf(gn_beam *beam, const gn_placement *placement, uint32_t link, gn_bits packets)
{
    gn_visit visit;
    gn_leaf_load(&visit.leaf, placement, link, beam->frame.axes);
    gn_bits members = 0;
    GN_EACH_PART (part) {
        gn_triangles triangles = gn_leaf_part(&visit.leaf, part);
        lanes3 a = gn_frame_apply(&beam->frame, triangles.corners[0]);
        lanes3 b = gn_frame_apply(&beam->frame, triangles.corners[1]);
        lanes3 c = gn_frame_apply(&beam->frame, triangles.corners[2]);
        lanes bottom = lanes_min3(a.z, b.z, c.z), top = lanes_max3(a.z, b.z, c.z);
        lanes margin = (top - bottom) * GN_FRAME_SLACK;
        gn_boxes box = {
            {lanes_min3(a.x, b.x, c.x) - margin, lanes_min3(a.y, b.y, c.y) - margin, bottom},
            {lanes_max3(a.x, b.x, c.x) + margin, lanes_max3(a.y, b.y, c.y) + margin, top}};
        members |= make_blocker_keys(beam, box, part, &visit.triangles);
    }
    members &= visit.leaf.members;
    if (!members)
        return;
    visit.packets = 0;
    GN_EACH_BIT (packet, packets) {
        visit.members[packet] = members & blockers_over_packet(beam, &visit.triangles.keys, packet);
        visit.packets |= (gn_bits)(visit.members[packet] != 0) << packet;
    }
    if (visit.packets)
        beam->visit(beam, &visit);
}

void gn_beam_try(gn_beam *beam, const gn_placement *placement, uint32_t leaf)
{
    visit_leaf(beam, placement, leaf, beam->live_packets);
}

static void visit_node(gn_beam *beam, const gn_framed_tree *tree, uint32_t index, gn_bits packets);

static void visit_placement(gn_beam *beam, uint32_t index, gn_bits packets)
{
    gn_framed_tree tree = gn_frame_tree(&beam->frame, beam->world, &beam->world->placements[index]);
    visit_node(beam, &tree, tree.root, packets);
}

static void visit_node(gn_beam *beam, const gn_framed_tree *tree, uint32_t index, gn_bits packets)
{
    const gn_node *node = &tree->nodes[index];
    gn_blockers boxes;
    gn_bits children = 0;
    GN_EACH_PART (part)
        children |= make_blocker_keys(beam, gn_frame_children(tree, node, part), part, &boxes);
    children &= gn_node_children(node);
    if (gn_bits_count(packets) <= FEW_PACKETS) {
        gn_bits near = 0;
        GN_EACH_BIT (packet, packets)
            near |= blockers_over_packet(beam, &boxes.keys, packet);
        children &= near;
    }
    gn_group depth;
    if (beam->needs_order)
        GN_EACH_PART (part)
            lanes_store(depth.at + part, -lanes_load(boxes.high[2].at + part));

    while (children && (packets &= beam->live_packets)) {
        int child = beam->needs_order ? gn_least_member(&depth, children) : gn_bits_first(children);
        children &= ~(1u << child);
        gn_bits wider, under = packets & packets_under_box(beam, &boxes.keys, child, &wider);
        GN_EACH_BIT (packet, under & wider)
            under &=
                ~((gn_bits)!gn_beam_receivers_under(beam, packet, &boxes.keys, child) << packet);
        if (under && beam->narrow)
            under = beam->narrow(beam, &boxes, child, under);
        if (!under)
            continue;
        uint32_t link = node->links[child];
        if (!gn_link_is_leaf(link))
            visit_node(beam, tree, link, under);
        else if (tree->placement)
            visit_leaf(beam, tree->placement, link, under);
        else
            visit_placement(beam, gn_leaf_first(link), under);
    }
}

void gn_beam_walk(gn_beam *beam)
{
    if (!beam->live_packets || beam->world->placement_count == 0)
        return;
    if (beam->world->placement_count == 1) {
        visit_placement(beam, 0, beam->live_packets);
        return;
    }
    gn_framed_tree tree = gn_frame_tree(&beam->frame, beam->world, NULL);
    visit_node(beam, &tree, tree.root, beam->live_packets);
}
