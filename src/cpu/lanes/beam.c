#include "cpu/lanes/beam.h"

#include "cpu/lanes/probe.h"

/* Boxes are cut off where w falls to this, a hair short of the light. */
#define LEAST_W 0x1p-24f

GN_INLINE void gather_key(gn_beam *beam, int key)
{
    beam->tile[key] = gn_gather_least(beam->receivers[key], &beam->packets.key[key]);
}

void gn_beam_tighten(gn_beam *beam)
{
    gather_key(beam, GN_KEY_Z);
}

bool gn_beam_next_face(gn_beam *beam, gn_group (*points)[3], gn_goal goal,
                       gn_bits waiting[GN_GROUP], gn_aim *aim)
{
    if (!gn_beam_choose(beam, waiting))
        return false;
    int first = gn_bits_first(beam->live_packets), lane = gn_bits_first(waiting[first]);
    float direction[3];
    for (int i = 0; i < 3; i++)
        direction[i] = goal.xyz[i] - (goal.is_point ? points[first][i].at[lane] : 0);
    gn_axes axes = gn_face_axes(gn_face_of(direction));
    if (direction[axes.z] == 0) { /* a receiver at the light itself has no ray */
        waiting[first] &= ~(1u << lane);
        return gn_beam_next_face(beam, points, goal, waiting, aim);
    }
    float inverse = 1 / direction[axes.z];
    *aim = (gn_aim){axes, direction[axes.x] * inverse, direction[axes.y] * inverse, goal.is_point,
                    .apex = {goal.xyz[axes.x], goal.xyz[axes.y], goal.xyz[axes.z]}};

    lanes3 centre = gn_axes_splat(axes, goal.xyz);
    memset(waiting, 0, sizeof beam->live);
    GN_EACH_BIT (packet, goal.is_point ? beam->live_packets : 0) {
        gn_bits on_face = 0;
        GN_EACH_PART (part) {
            lanes3 toward = lanes3_sub(centre, gn_axes_load(axes, points[packet], part));
            on_face |= mask_to_bits(gn_is_on_face(axes, toward) &
                                        lanes_less(lanes_splat(0), lanes_abs(toward.z)),
                                    part);
        }
        waiting[packet] = beam->live[packet] & ~on_face;
        gn_beam_retire(beam, packet, ~on_face);
    }
    return true;
}

/* The least of the live receivers' values times `sign`. Packets lie `stride` groups apart. */
GN_INLINE float least_live(const gn_beam *beam, const gn_group *values, size_t stride, float sign)
{
    lanes least[2] = {lanes_splat(INFINITY), lanes_splat(INFINITY)};
    for (size_t packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_PART (part) {
            lanes value = lanes_load(values[packet * stride].at + part) * sign;
            least[packet % 2] =
                lanes_select(mask_from_bits(beam->live[packet], part),
                             lanes_min(value, least[packet % 2]), least[packet % 2]);
        }
    return lanes_least(lanes_min(least[0], least[1]));
}

/* With z = 0 at the receiver farthest from the light, w stays within (0, 1]. */
static void place_frame(gn_beam *beam, const gn_aim *aim, gn_group (*points)[3])
{
    gn_axes axes = aim->axes;
    int packet = gn_bits_first(beam->live_packets), lane = gn_bits_first(beam->live[packet]);
    gn_vec3 anchor = {points[packet][axes.x].at[lane], points[packet][axes.y].at[lane],
                      points[packet][axes.z].at[lane]};
    beam->convergence = 0;
    beam->least_w = aim->spread > 0 ? LEAST_W : 0x1p-10f;
    beam->spread = aim->spread + GN_FRAME_SLACK;
    if (aim->converges) {
        double rise = least_live(beam, &points[0][axes.z], 3, axes.sign) * axes.sign - aim->apex.z;
        anchor = gn_vec3_step(aim->apex, (gn_vec3){aim->slope_x, aim->slope_y, 1}, rise);
        double size = fabs(aim->apex.x) + fabs(aim->apex.y) + fabs(aim->apex.z);
        beam->convergence = (float)(1 / fabs(rise));
        beam->spread = (float)((aim->spread + size * GN_FRAME_SLACK) / fabs(rise)) + GN_FRAME_SLACK;
    }
    beam->frame = gn_frame_through(axes, anchor, aim->slope_x, aim->slope_y);
    beam->frame.turn = aim->turn;
    beam->frame.heading[0] = copysignf(1, aim->slope_x * axes.sign);
    beam->frame.heading[1] = copysignf(1, aim->slope_y * axes.sign);
}

/* The spread along x or y before the turn, whose rows are at right angles. */
GN_INLINE float spread_along(const gn_aim *aim, int axis)
{
    const float(*rows)[2] = aim->turn.rows;
    float stretch = aim->turn.is_set ? 0 : 1;
    for (int i = 0; aim->turn.is_set && i < 2; i++)
        stretch += fabsf(rows[i][axis]) / (rows[i][0] * rows[i][0] + rows[i][1] * rows[i][1]);
    return aim->spread * stretch;
}

/* The rays of a receiver whose front is beyond this may head backward, but not past it. */
GN_INLINE float greatest_front(const gn_beam *beam, const gn_aim *aim, int axis)
{
    float room = 2 * spread_along(aim, axis);
    if (aim->converges)
        return (float)gn_vec3_get(aim->apex, axis) * beam->frame.heading[axis] - room;
    return fabsf(axis ? aim->slope_y : aim->slope_x) >= room ? INFINITY : -INFINITY;
}

GN_INLINE void make_receiver_keys(gn_beam *beam, const gn_aim *aim, gn_group (*points)[3],
                                  bool converges)
{
    const lanes most[] = {lanes_splat(greatest_front(beam, aim, 0)),
                          lanes_splat(greatest_front(beam, aim, 1))};
    const gn_frame frame = beam->frame;
    const float spread = beam->spread, convergence = beam->convergence;
    for (int packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_PART (part) {
            lanes3 point = gn_axes_load(frame.axes, points[packet], part);
            lanes3 p = gn_frame_apply(&frame, point), projected = p;
            lanes margin = (lanes3_magnitude(point) + lanes3_magnitude(p)) * GN_FRAME_SLACK;

            if (converges) {
                lanes scale = 1 / lanes_max(1 - p.z * convergence, lanes_splat(LEAST_W));
                projected = lanes3_scale(p, scale);
                margin = (margin + lanes3_magnitude(projected) * GN_FRAME_SLACK) * scale;
            }
            lane_mask is_live = mask_from_bits(beam->live[packet], part);
            lanes cone = spread * projected.z - (1 + spread) * margin;
            const lanes keys[GN_KEYS] = {cone - projected.x,
                                         cone + projected.x,
                                         cone - projected.y,
                                         cone + projected.y,
                                         p.z,
                                         lanes_min(point.x * frame.heading[0], most[0]),
                                         lanes_min(point.y * frame.heading[1], most[1])};
            for (int i = 0; i < GN_KEYS; i++)
                lanes_store(beam->receivers[i][packet].at + part,
                            lanes_select(is_live, keys[i], lanes_splat(INFINITY)));
        }
}

void gn_beam_aim(gn_beam *beam, const gn_aim *aim, gn_group (*points)[3])
{
    place_frame(beam, aim, points);
    beam->tried_leaf = GN_NONE;
    beam->tried_placement = NULL;
    if (aim->converges)
        make_receiver_keys(beam, aim, points, true);
    else
        make_receiver_keys(beam, aim, points, false);
    for (int key = 0; key < GN_KEYS; key++)
        gather_key(beam, key);
    beam->ceiling =
        aim->reach > 0 ? aim->reach - least_live(beam, beam->receivers[GN_KEY_Z], 1, -1) : INFINITY;
    beam->ceiling += fabsf(beam->ceiling) * GN_FRAME_SLACK;
    for (int axis = 0; axis < 2; axis++)
        GN_EACH_PART (part) {
            lanes high = -lanes_load(beam->packets.key[2 * axis].at + part);
            lanes low = lanes_load(beam->packets.key[2 * axis + 1].at + part);
            lanes_store(beam->middle[axis].at + part, (high + low) * 0.5f);
            lanes_store(beam->half[axis].at + part, (high - low) * 0.5f);
        }
}

/* Stores one part's boxes and their keys, and returns those that miss the tile. Each key is
 * monotonic in z, so its largest value is at the box's bottom or top. */
GN_INLINE gn_bits make_blocker_keys(const gn_beam *beam, gn_boxes box, const lanes fronts[2],
                                    int part, gn_blockers *blockers)
{
    lanes spread = lanes_splat(beam->spread),
          keys[GN_KEYS] = {[GN_KEY_Z] = box.high.z, fronts[0], fronts[1]};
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
    lanes room = beam->ceiling - box.low.z;
    for (int i = 0; i < GN_KEYS; i++) {
        lanes_store(blockers->keys.key[i].at + part, keys[i]);
        room = lanes_either_negative(room, keys[i] - beam->tile[i]);
    }
    return lanes_negative(room, part);
}

/* Also gives the packets that are wider than the box, whose keys therefore say little. */
GN_INLINE gn_bits packets_under_box(const gn_beam *beam, const gn_keys *boxes, int box,
                                    gn_bits *wider)
{
    gn_bits missed = 0;
    *wider = 0;
    GN_EACH_PART (part) {
        lanes room = {0}, excess = {0};
        for (int i = 0; i < GN_KEYS; i++) {
            lanes own = lanes_load(beam->packets.key[i].at + part);
            room = lanes_either_negative(room, boxes->key[i].at[box] - own);
            if (i < GN_KEY_Z)
                excess += own + boxes->key[i].at[box];
        }
        missed |= lanes_negative(room, part);
        *wider |= lanes_negative(excess, part);
    }
    return ~missed;
}

/* The lines along a triangle's edges, after the divide by w: x X + y Y + z >= 0 inside. They come
 * from the planes through the light, so they hold for a triangle that passes it too, and they are
 * moved outward by the cone at the triangle's top. */
GN_INLINE void find_outline(const gn_beam *beam, const lanes3 corners[3], lanes top, int part,
                            gn_group lines[3][3])
{
    lanes3 points[3], planes[3];
    lanes size = {0};
    for (int i = 0; i < 3; i++) {
        points[i] = (lanes3){corners[i].x, corners[i].y, 1 - corners[i].z * beam->convergence};
        size = lanes_max(lanes3_magnitude(corners[i]), size);
    }
    for (int i = 0; i < 3; i++)
        planes[i] = lanes3_cross(points[i], lanes3_sub(points[(i + 1) % 3], points[i]));
    lanes facing = lanes3_dot(planes[0], lanes3_sub(points[2], points[0]));
    lanes widening = top * beam->spread + size * GN_FRAME_SLACK;
    if (beam->convergence != 0)
        widening /= lanes_max(1 - top * beam->convergence, lanes_splat(beam->least_w));
    for (int i = 0; i < 3; i++) {
        lanes length = lanes_abs(planes[i].x) + lanes_abs(planes[i].y);
        lanes3_store(
            lines[i], part,
            (lanes3){lanes_flip_sign(planes[i].x, facing), lanes_flip_sign(planes[i].y, facing),
                     lanes_mul_add(length, widening, lanes_flip_sign(planes[i].z, facing))});
    }
}

/* `lines` are the members' outlines, or NULL. */
GN_INLINE gn_bits members_over_packet(const gn_beam *beam, const gn_keys *boxes,
                                      gn_group lines[3][3], int packet)
{
    lanes x = lanes_splat(beam->middle[0].at[packet]), y = lanes_splat(beam->middle[1].at[packet]);
    lanes half_x = lanes_splat(beam->half[0].at[packet]);
    lanes half_y = lanes_splat(beam->half[1].at[packet]);
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        lanes room = {0};
        for (int i = 0; i < GN_KEYS; i++)
            room = lanes_either_negative(room, lanes_load(boxes->key[i].at + part) -
                                                   beam->packets.key[i].at[packet]);
        for (int i = 0; lines && i < 3; i++) {
            lanes3 line = lanes3_load(lines[i], part);
            lanes middle = lanes_mul_add(line.x, x, lanes_mul_add(line.y, y, line.z));
            room = lanes_either_negative(
                room, lanes_mul_add(lanes_abs(line.x), half_x,
                                    lanes_mul_add(lanes_abs(line.y), half_y, middle)));
        }
        missed |= lanes_negative(room, part);
    }
    return ~missed;
}

/* Visits a leaf with those of `packets` that may meet some of its `members`. */
GN_INLINE void offer(gn_beam *beam, gn_visit *visit, gn_bits members, gn_group lines[3][3],
                     gn_bits packets, const gn_keys *boxes, int box)
{
    if (!members)
        return;
    gn_bits met = 0, sparse = 0;
    GN_EACH_BIT (packet, packets) {
        gn_bits over = members & members_over_packet(beam, &visit->boxes.keys, lines, packet);
        gn_bits under =
            boxes ? gn_beam_receivers_under(beam, packet, boxes, box) : beam->live[packet];
        visit->members[packet] = over;
        visit->receivers[packet] = under;
        met |= (gn_bits)((over != 0) & (under != 0)) << packet;
        sparse |= (gn_bits)(gn_bits_count(under) < gn_bits_count(over)) << packet;
    }
    visit->packets = met;
    visit->sparse = sparse;
    if (met)
        beam->visit(beam, visit);
}

/* The leaf is child `box` of the node that `boxes` come from. */
static void visit_probed_leaf(gn_beam *beam, const gn_framed_tree *tree, uint32_t link,
                              gn_bits packets, const gn_blockers *boxes, int box)
{
    const gn_shape *shape = tree->placement->shape;
    const gn_kind_tracer *kind = gn_kind_tracers[shape->kind];
    gn_visit visit;
    visit.leaf.placement = tree->placement;
    visit.leaf.link = link;
    gn_bits members = visit.leaf.members = gn_leaf_members(link);
    gn_node own;
    if (kind->bound_members)
        kind->bound_members(shape, link, &own);
    GN_EACH_PART (part) {
        gn_boxes bounds = {lanes3_member(boxes->low, box), lanes3_member(boxes->high, box)};
        lanes fronts[2];
        for (int i = 0; i < 2; i++)
            fronts[i] = lanes_splat(boxes->keys.key[GN_KEY_FRONT + i].at[box]);
        if (kind->bound_members) {
            lanes3 extent = lanes3_load(own.extent, part);
            lanes room =
                (lanes3_magnitude(lanes3_load(own.centre, part)) + lanes3_magnitude(extent)) *
                GN_FRAME_SLACK;
            lanes3_store(own.extent, part, lanes3_add(extent, (lanes3){room, room, room}));
            bounds = gn_frame_children(tree, &own, part);
            gn_frame_fronts(tree, &own, part, fronts);
        }
        members &= ~make_blocker_keys(beam, bounds, fronts, part, &visit.boxes);
    }
    offer(beam, &visit, members, NULL, packets, &boxes->keys, box);
}

/* These are exact, so that a level floor is behind the receivers on it. The sum turns -0, which
 * would count as negative, into 0. */
GN_INLINE void find_fronts(const gn_frame *frame, const lanes3 c[3], lanes fronts[2])
{
    const float *heading = frame->heading;
    fronts[0] = lanes_max3(c[0].x * heading[0], c[1].x * heading[0], c[2].x * heading[0]) + 0.0f;
    fronts[1] = lanes_max3(c[0].y * heading[1], c[1].y * heading[1], c[2].y * heading[1]) + 0.0f;
}

/* Member `box` of `boxes` bounds the leaf; they may be NULL. */
static void visit_leaf(gn_beam *beam, const gn_placement *placement, uint32_t link, gn_bits packets,
                       const gn_keys *boxes, int box)
{
    gn_visit visit;
    gn_group lines[3][3];
    gn_leaf_load(&visit.leaf, placement, link, beam->frame.axes);
    gn_bits members = visit.leaf.members;
    GN_EACH_PART (part) {
        gn_triangles triangles = gn_leaf_part(&visit.leaf, part);
        lanes3 a = gn_frame_apply(&beam->frame, triangles.corners[0]);
        lanes3 b = gn_frame_apply(&beam->frame, triangles.corners[1]);
        lanes3 c = gn_frame_apply(&beam->frame, triangles.corners[2]);
        lanes bottom = lanes_min3(a.z, b.z, c.z), top = lanes_max3(a.z, b.z, c.z);
        lanes margin = (top - bottom) * GN_FRAME_SLACK;
        if (beam->frame.turn.is_set) /* a far corner's rounding in x may have gone to y */
            margin +=
                (lanes3_magnitude(a) + lanes3_magnitude(b) + lanes3_magnitude(c)) * GN_FRAME_SLACK;
        gn_boxes bounds = {
            {lanes_min3(a.x, b.x, c.x) - margin, lanes_min3(a.y, b.y, c.y) - margin, bottom},
            {lanes_max3(a.x, b.x, c.x) + margin, lanes_max3(a.y, b.y, c.y) + margin, top}};
        lanes fronts[2];
        find_fronts(&beam->frame, triangles.corners, fronts);
        members &= ~make_blocker_keys(beam, bounds, fronts, part, &visit.boxes);
        if (!members)
            return;
        find_outline(beam, (lanes3[]){a, b, c}, top, part, lines);
    }
    offer(beam, &visit, members, lines, packets, boxes, box);
}

void gn_beam_try(gn_beam *beam, const gn_placement *placement, uint32_t leaf)
{
    beam->tried_placement = placement;
    beam->tried_leaf = leaf;
    visit_leaf(beam, placement, leaf, beam->live_packets, NULL, 0);
}

static void visit_node(gn_beam *beam, const gn_framed_tree *tree, uint32_t index, gn_bits packets);

static void visit_placement(gn_beam *beam, uint32_t index, gn_bits packets)
{
    const gn_placement *placement = &beam->world->placements[index];
    if (beam->skips_triangles && !gn_shape_is_probed(placement->shape))
        return;
    if (beam->take_placement && beam->take_placement(beam, placement, packets))
        return;
    gn_framed_tree tree = gn_frame_tree(&beam->frame, beam->world, placement);
    visit_node(beam, &tree, tree.root, packets);
}

/* All but a leaf that was visited out of turn. */
GN_INLINE gn_bits children_left(const gn_beam *beam, const gn_framed_tree *tree,
                                const gn_node *node)
{
    uint32_t tried = tree->placement == beam->tried_placement ? beam->tried_leaf : GN_NONE;
    gn_bits others = 0;
    GN_EACH_PART (part)
        others |= mask_to_bits(
            int_lanes_nonzero(int_lanes_load(node->links + part) ^ (int32_t)tried), part);
    return gn_node_children(node) & others;
}

static void visit_node(gn_beam *beam, const gn_framed_tree *tree, uint32_t index, gn_bits packets)
{
    const gn_node *node = &tree->nodes[index];
    gn_blockers boxes;
    gn_bits children = children_left(beam, tree, node);
    GN_EACH_PART (part) {
        lanes fronts[2];
        gn_frame_fronts(tree, node, part, fronts);
        children &=
            ~make_blocker_keys(beam, gn_frame_children(tree, node, part), fronts, part, &boxes);
    }
    if (!children)
        return;

    /* The packets under each child; the receivers of those wider than it are asked themselves. */
    gn_bits under[GN_GROUP], wider[GN_GROUP], unsure = 0, met = 0;
    int rays[GN_GROUP]; /* at most */
    GN_EACH_BIT (child, children) {
        under[child] = packets & packets_under_box(beam, &boxes.keys, child, &wider[child]);
        wider[child] &= under[child];
        under[child] &= ~wider[child];
        rays[child] = GN_GROUP * gn_bits_count(under[child]);
        unsure |= (gn_bits)(wider[child] != 0) << child;
        met |= (gn_bits)(under[child] != 0) << child;
        gn_link_prefetch(tree->placement, node->links[child]);
    }
    while (unsure) {
        int child, packet = gn_take_pair(&unsure, wider, &child);
        gn_bits receivers = gn_beam_receivers_under(beam, packet, &boxes.keys, child);
        gn_bits is_met = receivers != 0;
        rays[child] += gn_bits_count(receivers);
        under[child] |= is_met << packet;
        met |= is_met << child;
    }
    gn_group rank = boxes.high[2];
    GN_EACH_PART (part)
        if (beam->order == GN_ORDER_FROM_RECEIVERS)
            lanes_store(rank.at + part, -lanes_load(boxes.low[2].at + part));
    while (met) {
        int child =
            beam->order == GN_ORDER_ANY ? gn_bits_first(met) : gn_greatest_member(&rank, met);
        met &= ~(1u << child);
        packets = under[child] & beam->live_packets;
        uint32_t link = node->links[child];
        if (beam->narrow && (rays[child] <= beam->narrows_up_to || !tree->placement))
            packets =
                beam->narrow(beam, &(gn_branch){tree->placement, &boxes, child, link}, packets);
        if (!packets)
            continue;
        if (!gn_link_is_leaf(link))
            visit_node(beam, tree, link, packets);
        else if (!tree->placement)
            visit_placement(beam, gn_leaf_first(link), packets);
        else if (gn_shape_is_probed(tree->placement->shape))
            visit_probed_leaf(beam, tree, link, packets, &boxes, child);
        else
            visit_leaf(beam, tree->placement, link, packets, &boxes.keys, child);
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
