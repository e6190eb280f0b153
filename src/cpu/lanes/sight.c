#include "cpu/lanes/sight.h"

#include "cpu/lanes/place.h"
#include "cpu/lanes/tile.h"

/* A stray goes a little beyond what it has found, so that rounding hides no tie from it. */
#define STRAY_OVERSHOOT (1 + 0x1p-16f)

static void update_depth_keys(gn_sight *self, int packet)
{
    const gn_frame *frame = &self->beam.frame;
    GN_EACH_PART (part) {
        lanes3 origin = gn_axes_load(frame->axes, self->origin[packet], part);
        lanes far = lanes_abs(lanes_load(self->far[packet].at + part) *
                              lanes_load(self->direction[packet][frame->axes.z].at + part));
        lanes margin = (lanes3_magnitude(origin) + far + fabsf(frame->offset[2])) * GN_FRAME_SLACK;
        lanes_store(self->beam.receivers[GN_KEY_Z][packet].at + part,
                    lanes_select(mask_from_bits(self->beam.live[packet], part),
                                 gn_frame_apply(frame, origin).z - far - margin,
                                 lanes_splat(INFINITY)));
    }
}

/* Of the lanes `among`, those where a hit on an edge, in a cutout or at the very depth of the last
 * one does not count. */
static __attribute__((noinline)) gn_bits find_void_hits(const gn_sight *self, const gn_leaf *leaf,
                                                        int member, gn_lines lines, int packet,
                                                        int part, gn_bits among, gn_bits tied)
{
    gn_crossing c = gn_triangles_cross(gn_leaf_member(leaf, member), lines);
    gn_triangle_ref triangle = {leaf->placement, leaf->link, member};
    gn_bits void_hits = among ^ gn_crossing_solid_lanes(&c, among >> part, leaf, member) << part;
    GN_EACH_BIT (lane, among & tied)
        if (!gn_triangle_precedes(triangle,
                                  gn_finds_triangle(&self->found[packet], self->beam.world, lane)))
            void_hits |= 1u << lane;
    return void_hits;
}

/* Returns the lanes that found a nearer triangle. */
GN_INLINE gn_bits find_nearer(gn_sight *self, const gn_leaf *leaf, gn_bits members, int packet,
                              int part)
{
    const gn_beam *beam = &self->beam;
    gn_lines lines = {gn_axes_load(beam->frame.axes, self->origin[packet], part),
                      lanes_load(self->slope_x[packet].at + part),
                      lanes_load(self->slope_y[packet].at + part)};
    lanes near = lanes_load(self->near[packet].at + part);
    lanes far = lanes_load(self->far[packet].at + part), nowhere = lanes_splat(NAN);
    near = lanes_select(mask_from_bits(beam->live[packet], part), near, nowhere);
    gn_finds *found = &self->found[packet];
    lane_mask any_nearer = {0};
    GN_EACH_BIT (member, members) {
        gn_crossing c = gn_triangles_cross(gn_leaf_member(leaf, member), lines);
        lanes depth = c.rise / c.area * lanes_load(self->t_per_z[packet].at + part);
        depth = lanes_select(gn_crossing_is_met(&c) & lanes_less(near, depth), depth, nowhere);
        lane_mask is_nearer = lanes_at_most(depth, far), is_tied = lanes_equal(depth, far);
        gn_bits careful =
            mask_to_bits((gn_crossing_needs_care(&c, leaf) & is_nearer) | is_tied, part);
        if (careful)
            is_nearer ^= mask_from_bits(find_void_hits(self, leaf, member, lines, packet, part,
                                                       careful, mask_to_bits(is_tied, part)),
                                        part);
        far = lanes_select(is_nearer, depth, far);
        gn_set_where(found->placement + part, is_nearer,
                     (uint32_t)(leaf->placement - beam->world->placements));
        gn_set_where(found->leaf + part, is_nearer, leaf->link);
        gn_set_where(found->member + part, is_nearer, (uint32_t)member);
        any_nearer |= is_nearer;
    }
    lanes_store(self->far[packet].at + part, far);
    return mask_to_bits(any_nearer, part);
}

typedef struct layer_probe {
    gn_probe probe;
    gn_sight *sight;
    int packet;
} layer_probe;

static void pass_on_layers(gn_probe *probe, const gn_layers *layers)
{
    const layer_probe *self = (layer_probe *)probe;
    self->sight->on_layers(self->sight, self->packet, layers);
}

/* Likewise for a leaf of another kind. */
static gn_bits probe_nearer(gn_sight *self, const gn_visit *visit, int packet)
{
    const gn_placement *placement = visit->leaf.placement;
    layer_probe own;
    own.sight = self;
    own.packet = packet;
    gn_probe *probe = &own.probe;
    probe->mode = self->on_layers ? GN_PROBE_LAYERS : GN_PROBE_NEAREST;
    probe->on_layers = pass_on_layers;
    probe->slack = 0;
    GN_EACH_PART (part)
        gn_probe_place(probe, placement, part, lanes3_load(self->origin[packet], part),
                       lanes3_load(self->direction[packet], part),
                       lanes_load(self->near[packet].at + part),
                       lanes_load(self->far[packet].at + part));
    probe->is_from_light = self->is_from_light;
    gn_probe_run(probe, placement, visit->leaf.link, visit->members[packet],
                 visit->receivers[packet]);
    if (probe->found) {
        self->far[packet] = probe->far;
        gn_finds_take(&self->found[packet], self->beam.world, placement, probe, probe->found);
    }
    return probe->found;
}

static void visit(gn_beam *beam, gn_visit *visit)
{
    gn_sight *self = (gn_sight *)beam;
    bool is_probed = gn_shape_is_probed(visit->leaf.placement->shape);
    gn_bits any_nearer = 0;
    GN_EACH_BIT (packet, visit->packets) {
        if (is_probed)
            any_nearer |= probe_nearer(self, visit, packet);
        else
            GN_EACH_PART (part)
                any_nearer |= find_nearer(self, &visit->leaf, visit->members[packet], packet, part);
        update_depth_keys(self, packet);
    }
    if (any_nearer)
        gn_beam_tighten(beam);
}

/* The members of a stray's leaf that its ray may meet, short of what it has found. */
GN_INLINE gn_bits members_met(const gn_sight *self, gn_stray_pair pair)
{
    gn_axes axes = self->beam.frame.axes;
    int packet = gn_stray_packet(pair.stray), lane = gn_stray_lane(pair.stray);
    gn_leaf leaf;
    gn_leaf_load(&leaf, pair.stray->placement, pair.link, axes);
    gn_lines line = {gn_axes_splat(axes, (const float *)&pair.stray->ray.origin),
                     lanes_splat(self->slope_x[packet].at[lane]),
                     lanes_splat(self->slope_y[packet].at[lane])};
    gn_bits met = 0;
    GN_EACH_PART (part) {
        gn_crossing c = gn_triangles_cross(gn_leaf_part(&leaf, part), line);
        lanes depth = c.rise / c.area * self->t_per_z[packet].at[lane];
        met |= mask_to_bits(gn_crossing_is_met(&c), part) &
               mask_to_bits(lanes_at_most(depth, lanes_splat(self->far[packet].at[lane])), part);
    }
    return met & leaf.members;
}

static void stop_strays(void *user, const gn_stray_pair *leaves, int count)
{
    gn_sight *self = user;
    gn_bits members[GN_STRAY_BATCH], packets = 0;
    uint64_t met = 0;
    for (int i = 0; i < count; i++) {
        members[i] = members_met(self, leaves[i]);
        met |= (uint64_t)(members[i] != 0) << i;
    }
    GN_EACH_BIT (i, met) {
        gn_stray *stray = leaves[i].stray;
        int packet = gn_stray_packet(stray), lane = gn_stray_lane(stray);
        gn_leaf leaf;
        gn_leaf_load(&leaf, stray->placement, leaves[i].link, self->beam.frame.axes);
        find_nearer(self, &leaf, members[i], packet, lane / GN_LANES * GN_LANES);
        stray->ray.reach = self->far[packet].at[lane] * STRAY_OVERSHOOT;
        packets |= 1u << packet;
    }
    GN_EACH_BIT (packet, packets)
        update_depth_keys(self, packet);
    if (packets)
        gn_beam_tighten(&self->beam);
}

GN_INLINE gn_stray_ray stray_ray(const gn_beam *beam, int packet, int lane)
{
    const gn_sight *self = (const gn_sight *)beam;
    const gn_group *from = self->origin[packet], *along = self->direction[packet];
    return (gn_stray_ray){{from[0].at[lane], from[1].at[lane], from[2].at[lane]},
                          {along[0].at[lane], along[1].at[lane], along[2].at[lane]},
                          self->far[packet].at[lane] * STRAY_OVERSHOOT,
                          gn_stray_number(packet, lane)};
}

/* Hits in the boxes before it may have come to hide this one. */
static gn_bits narrow(gn_beam *beam, const gn_branch *branch, gn_bits packets)
{
    GN_EACH_PART (part)
        packets &= ~lanes_negative(branch->boxes->high[2].at[branch->box] -
                                       lanes_load(beam->packets.key[GN_KEY_Z].at + part),
                                   part);
    if (branch->placement || !packets)
        return packets;
    return gn_beam_shed(beam, &((gn_sight *)beam)->strays, branch, packets, stray_ray);
}

void gn_sight_start(gn_sight *sight, const gn_world *world)
{
    gn_beam_start(&sight->beam, world, visit, GN_ORDER_FROM_LIGHT);
    sight->beam.narrow = narrow;
    sight->on_layers = NULL;
    gn_strays_start(&sight->strays, stop_strays, sight, sight->beam.live, sight->stray_room,
                    GN_STRAY_NUMBERS);
    sight->is_from_light = false;
}

double gn_sight_look(gn_sight *sight, const gn_lens *lens, size_t x, size_t y)
{
    /* Floats would lose a far eye's aim, so parallel rays start where the world does. */
    double enter, leave;
    gn_world_span(sight->beam.world, &(gn_ray){lens->eye, lens->forward}, &enter, &leave);
    double start = !lens->is_perspective && enter > 0 ? enter : 0;
    lanes near = lanes_splat((float)fmax(lens->near_plane - start, 0));
    lanes far = lanes_splat((float)((leave > lens->far_plane ? lens->far_plane : leave) - start));
    lanes3 eye = lanes3_from_vec3(gn_vec3_step(lens->eye, lens->forward, start));
    lanes3 forward = lanes3_from_vec3(lens->forward);
    for (int packet = 0; packet < GN_GROUP; packet++)
        GN_EACH_PART (part) {
            lanes across, down;
            gn_tile_pixels(x, y, packet, part, &across, &down);
            lanes3 offset = gn_lens_offsets(lens, across, down);
            lanes3_store(sight->origin[packet], part,
                         lens->is_perspective ? eye : lanes3_add(eye, offset));
            lanes3_store(sight->direction[packet], part,
                         lens->is_perspective ? lanes3_add(forward, offset) : forward);
            lanes_store(sight->near[packet].at + part, near);
            lanes_store(sight->far[packet].at + part, far);
        }
    sight->eye.is_point = lens->is_perspective;
    gn_vec3_to_floats(lens->is_perspective ? lens->eye : gn_vec3_scale(lens->forward, -1),
                      sight->eye.xyz);
    return start;
}

static void trace_face(gn_sight *self, const gn_aim *aim)
{
    gn_beam_aim(&self->beam, aim, self->end);
    GN_EACH_BIT (packet, self->beam.live_packets)
        GN_EACH_PART (part) {
            lanes3 direction = gn_axes_load(aim->axes, self->direction[packet], part);
            gn_lines lines = gn_lines_along(direction, direction);
            lanes_store(self->slope_x[packet].at + part, lines.slope_x);
            lanes_store(self->slope_y[packet].at + part, lines.slope_y);
            lanes_store(self->t_per_z[packet].at + part, 1 / direction.z);
        }
    gn_beam_walk(&self->beam);
    gn_strays_finish(&self->strays);
}

void gn_sight_trace(gn_sight *sight, const gn_bits wanted[GN_GROUP])
{
    gn_bits waiting[GN_GROUP];
    for (int packet = 0; packet < GN_GROUP; packet++) {
        gn_finds_clear(&sight->found[packet]);
        gn_bits open = 0;
        GN_EACH_PART (part) {
            lanes far = lanes_load(sight->far[packet].at + part);
            lanes3_store(sight->end[packet], part,
                         lanes3_step(lanes3_load(sight->origin[packet], part),
                                     lanes3_load(sight->direction[packet], part), far));
            open |= mask_to_bits(lanes_less(lanes_load(sight->near[packet].at + part), far), part);
        }
        waiting[packet] = wanted[packet] & open;
    }
    for (gn_aim aim; gn_beam_next_face(&sight->beam, sight->end, sight->eye, waiting, &aim);)
        trace_face(sight, &aim);
}
