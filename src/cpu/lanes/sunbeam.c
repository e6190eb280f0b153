#include "cpu/lanes/sunbeam.h"

#include "base/lanes_ints.h"
#include "cpu/lanes/beam.h"
#include "cpu/lanes/place.h"

/* Covers the rounding of a side's key, relative to its terms. */
#define KEY_ROUNDING 0x1p-22f

#define EACH_KEY(key) _Pragma("GCC unroll 9") for (int(key) = 0; (key) < GN_SUNBEAM_KEYS; (key)++)

/* The largest keys within `extent` of `centre`; with `outward` -1, the least. */
GN_INLINE void make_keys(const gn_sunbeam *beam, lanes3 centre, lanes3 extent, float outward,
                         lanes keys[GN_SUNBEAM_KEYS])
{
    const lanes p[3] = {centre.x * beam->mirror[0], centre.y * beam->mirror[1],
                        centre.z * beam->mirror[2]};
    lanes reach[3] = {extent.x, extent.y, extent.z};
    for (int i = 0; i < 3; i++) {
        keys[i] = p[i] + reach[i];
        reach[i] += (lanes_abs(p[i]) + reach[i]) * (outward * KEY_ROUNDING);
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        lanes middle = p[i] * beam->speed[j] - p[j] * beam->speed[i];
        lanes half = reach[i] * beam->speed[j] + reach[j] * beam->speed[i];
        keys[3 + i] = half + middle;
        keys[6 + i] = half - middle;
    }
}

/* Also gives the boxes that no ray of the tile meets. `allowance` is taken off the first keys. */
GN_INLINE gn_bits make_box_keys(const gn_sunbeam *beam, const gn_node *boxes,
                                const float allowance[3], gn_group keys[GN_SUNBEAM_KEYS])
{
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        lanes some[GN_SUNBEAM_KEYS], room = {0};
        make_keys(beam, lanes3_load(boxes->centre, part), lanes3_load(boxes->extent, part), 1,
                  some);
        EACH_KEY (key) {
            lanes value = key < 3 ? some[key] - allowance[key] : some[key];
            lanes_store(keys[key].at + part, value);
            room = lanes_either_negative(room, value - beam->tile[key]);
        }
        missed |= lanes_negative(room, part);
    }
    return missed;
}

/* Of 16 packets or receivers, whose keys lie `stride` groups apart, those that may meet a box. */
GN_INLINE gn_bits under_box(const gn_group *own, size_t stride, const gn_group *boxes, int box)
{
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        lanes room = {0};
        EACH_KEY (key)
            room = lanes_either_negative(room, boxes[key].at[box] -
                                                   lanes_load(own[key * stride].at + part));
        missed |= lanes_negative(room, part);
    }
    return ~missed;
}

GN_INLINE gn_bits receivers_under(const gn_sunbeam *beam, int packet, const gn_group *boxes,
                                  int box)
{
    return beam->live[packet] & under_box(&beam->receivers[0][packet], GN_GROUP, boxes, box);
}

void gn_sunbeam_stop_at_boxes(gn_sunbeam *beam, gn_bits packets, const gn_node *boxes,
                              gn_bits members)
{
    /* A box that ends within the slack of a ray's origin is the surface that it stands on. */
    float allowance[3];
    for (int axis = 0; axis < 3; axis++) {
        float share = GN_GRAZING_RANGE * beam->speed[axis];
        allowance[axis] = beam->slack * (share < 1 ? share : 1);
    }
    gn_group keys[GN_SUNBEAM_KEYS];
    members &= ~make_box_keys(beam, boxes, allowance, keys);
    gn_bits under[GN_GROUP], met = 0;
    GN_EACH_BIT (box, members) {
        under[box] = packets & under_box(beam->packets, 1, keys, box);
        met |= (gn_bits)(under[box] != 0) << box;
    }
    while (met) {
        int box, packet = gn_take_pair(&met, under, &box);
        gn_sunbeam_retire(beam, packet, receivers_under(beam, packet, keys, box));
    }
}

void gn_sunbeam_probe(gn_sunbeam *beam, const gn_sunbeam_visit *visit)
{
    gn_probe probe;
    probe.mode = GN_PROBE_SHADOW;
    probe.slack = beam->slack;
    GN_EACH_PART (part) {
        lanes3_store(probe.direction, part, lanes3_splat(beam->direction));
        lanes_store(probe.near.at + part, lanes_splat(0));
        lanes_store(probe.far.at + part, lanes_splat(INFINITY));
    }
    GN_EACH_BIT (packet, visit->packets) {
        memcpy(probe.origin, beam->origin[packet], sizeof probe.origin);
        probe.live = visit->receivers[packet];
        gn_kind_tracers[beam->shape->kind]->probe(beam->shape, visit->leaf,
                                                  gn_leaf_members(visit->leaf), &probe);
        gn_sunbeam_retire(beam, packet, visit->receivers[packet] & ~probe.live);
    }
}

/* A packet that is wider than a box may span it with no ray in it, as scattered points do. Those
 * are asked about their own receivers, or they would visit all that lies between them. */
GN_INLINE gn_bits drop_straddlers(const gn_sunbeam *beam, gn_bits packets, const gn_group *boxes,
                                  int box)
{
    float width = 0;
    for (int key = 3; key < GN_SUNBEAM_KEYS; key++)
        width += boxes[key].at[box];
    gn_bits wider = 0;
    GN_EACH_PART (part)
        wider |= lanes_negative(width - lanes_load(beam->widths.at + part), part);
    GN_EACH_BIT (packet, packets & wider)
        packets ^= (gn_bits)(receivers_under(beam, packet, boxes, box) == 0) << packet;
    return packets;
}

static void visit_node(gn_sunbeam *beam, uint32_t index, gn_bits packets)
{
    const gn_node *node = &beam->shape->tree.nodes[index];
    gn_group keys[GN_SUNBEAM_KEYS];
    gn_bits children = gn_node_children(node) & ~make_box_keys(beam, node, (float[3]){0}, keys);
    gn_bits under[GN_GROUP], met = 0;
    GN_EACH_BIT (child, children) {
        under[child] = packets & under_box(beam->packets, 1, keys, child);
        met |= (gn_bits)(under[child] != 0) << child;
    }
    GN_EACH_BIT (child, met) {
        gn_sunbeam_visit visit;
        visit.leaf = node->links[child];
        visit.packets = under[child] & beam->live_packets;
        if (!gn_link_is_leaf(visit.leaf)) {
            visit.packets = drop_straddlers(beam, visit.packets, keys, child);
            if (visit.packets)
                visit_node(beam, visit.leaf, visit.packets);
            continue;
        }
        GN_EACH_BIT (packet, visit.packets) {
            visit.receivers[packet] = receivers_under(beam, packet, keys, child);
            visit.packets ^= (gn_bits)(visit.receivers[packet] == 0) << packet;
        }
        if (visit.packets)
            gn_kind_tracers[beam->shape->kind]->shade(beam, &visit);
    }
}

/* Places one part's rays as a probe would have them. */
GN_INLINE void place_rays(const gn_tile *tile, const gn_placement *placement, int packet, int part,
                          gn_probe *probe)
{
    gn_probe_place_shadow(
        probe, tile->query, placement, part, lanes3_load(tile->position[packet], part),
        lanes3_load(tile->normal[packet], part), lanes3_splat(tile->query->emitter->centre));
}

/* False if the placement is singular, and so shows nothing to probes either. */
static bool aim(gn_sunbeam *beam, const gn_tile *tile, const gn_placement *placement)
{
    gn_probe probe;
    place_rays(tile, placement, gn_bits_first(beam->live_packets), 0, &probe);
    float largest = lanes3_magnitude(lanes3_load(probe.direction, 0))[0];
    if (!(largest > 0 && largest < INFINITY))
        return false;
    beam->shape = placement->shape;
    beam->slack = probe.slack;
    for (int axis = 0; axis < 3; axis++) {
        beam->direction[axis] = probe.direction[axis].at[0];
        beam->mirror[axis] = beam->direction[axis] < 0 ? -1 : 1;
        beam->speed[axis] = fabsf(beam->direction[axis]) / largest;
    }
    for (int packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_PART (part) {
            lanes keys[GN_SUNBEAM_KEYS] = {0};
            if (beam->live[packet]) {
                place_rays(tile, placement, packet, part, &probe);
                lanes3_store(beam->origin[packet], part, lanes3_load(probe.origin, part));
                make_keys(beam, lanes3_load(probe.origin, part), (lanes3){0}, -1, keys);
            }
            lane_mask is_live = mask_from_bits(beam->live[packet], part);
            EACH_KEY (key)
                lanes_store(beam->receivers[key][packet].at + part,
                            lanes_select(is_live, keys[key], lanes_splat(INFINITY)));
        }
    for (int key = 0; key < GN_SUNBEAM_KEYS; key++)
        beam->tile[key] = gn_gather_least(beam->receivers[key], &beam->packets[key]);
    GN_EACH_PART (part) {
        lanes width = {0};
        for (int key = 3; key < GN_SUNBEAM_KEYS; key++)
            width -= lanes_load(beam->packets[key].at + part);
        lanes_store(beam->widths.at + part, width);
    }
    return true;
}

void gn_sunbeam_trace(gn_sunbeam *beam, const gn_tile *tile, const gn_placement *placement,
                      gn_bits packets, gn_bits live[GN_GROUP])
{
    beam->live_packets = 0;
    GN_EACH_PART (part) {
        int_lanes some = int_lanes_select(mask_from_bits(packets, part),
                                          int_lanes_load(live + part), (int_lanes){0});
        memcpy(beam->live + part, &some, sizeof some);
        beam->live_packets |= mask_to_bits(int_lanes_nonzero(some), part);
    }
    if (!beam->live_packets || !aim(beam, tile, placement))
        return;
    visit_node(beam, placement->shape->tree.node_count - 1, beam->live_packets);
    GN_EACH_BIT (packet, packets)
        live[packet] = beam->live[packet];
}
