/* Probes other kinds than triangles, for a soft shadow, with the samples that meet a leaf's box. */
#include "cpu/lanes/window.h"

#include "cpu/lanes/place.h"
#include "cpu/lanes/rods.h"

/* The members of a leaf that one receiver's cone may meet. */
GN_INLINE gn_bits members_over(const gn_beam *beam, const gn_visit *visit, int packet, int lane)
{
    gn_bits missed = 0;
    GN_EACH_PART (part) {
        lanes room = {0};
        for (int i = 0; i < GN_KEYS; i++)
            room = lanes_either_negative(room, lanes_load(visit->boxes.keys.key[i].at + part) -
                                                   beam->receivers[i][packet].at[lane]);
        missed |= lanes_negative(room, part);
    }
    return visit->members[packet] & ~missed;
}

/* A receiver's samples from `first`, in the world's order of axes. */
GN_INLINE lanes3 sample_directions(const gn_fan *fan, gn_axes axes, int first)
{
    lanes z = lanes_load(fan->reach + first) * axes.sign;
    return gn_axes_undo(axes, (lanes3){lanes_load(fan->slope_x + first) * z,
                                       lanes_load(fan->slope_y + first) * z, z});
}

static float *light_of(gn_penumbra *self, int packet, int lane)
{
    float *light = (float *)self->light[packet][lane];
    for (int i = 0; !(self->is_dimmed[packet] >> lane & 1) && i < 3 * GN_BATCH; i++)
        light[i] = 1;
    self->is_dimmed[packet] |= 1u << lane;
    return light;
}

/* Of one receiver: the samples to probe with, and the members that each 16 of them may meet. */
typedef struct candidates {
    uint64_t samples;
    gn_bits members[GN_BATCH / GN_GROUP];
} candidates;

GN_INLINE candidates narrow_by_rods(const gn_rod_planes *planes, const gn_fan *fan, gn_bits members,
                                    uint64_t samples)
{
    candidates near = {0};
    GN_EACH_BIT (rod, members) {
        uint64_t hidden = samples & gn_samples_near_rod(planes, rod, fan);
        near.samples |= hidden;
        for (int group = 0; group < GN_BATCH / GN_GROUP; group++)
            near.members[group] |= (gn_bits)((hidden >> group * GN_GROUP & GN_WHOLE_GROUP) != 0)
                                   << rod;
    }
    return near;
}

static void probe_receiver(gn_penumbra *self, const gn_visit *visit, const candidates *chosen,
                           int packet, int lane)
{
    const gn_placement *placement = visit->leaf.placement;
    gn_shadow_ray ray = gn_tile_ray(self->tile, packet, lane);
    for (int first = 0; first < GN_BATCH; first += GN_GROUP) {
        gn_bits rays = chosen->samples >> first & GN_WHOLE_GROUP;
        if (!rays)
            continue;
        gn_probe probe;
        GN_EACH_PART (part)
            gn_probe_place_shadow(
                &probe, self->tile->query, placement, part, lanes3_splat(ray.origin),
                lanes3_splat(ray.normal),
                sample_directions(self->fan_of[packet][lane], self->beam.frame.axes, first + part));
        gn_probe_run(&probe, placement, visit->leaf.link, chosen->members[first / GN_GROUP], rays);
        gn_bits blocked = rays & ~probe.live;
        if (gn_shape_is_clear(placement->shape))
            blocked |= gn_probe_dim(&probe, light_of(self, packet, lane) + first, GN_BATCH);
        self->open[packet][lane] &= ~((uint64_t)blocked << first);
    }
    gn_beam_retire(&self->beam, packet, (gn_bits)(self->open[packet][lane] == 0) << lane);
}

void gn_penumbra_probe(gn_penumbra *self, const gn_visit *visit)
{
    float low[3], high[3];
    gn_visit_bounds(visit, low, high);
    const gn_placement *placement = visit->leaf.placement;
    const gn_kind_tracer *kind = gn_kind_tracers[placement->shape->kind];
    gn_rods rods;
    if (kind->bound_by_rods) {
        kind->bound_by_rods(placement->shape, visit->leaf.link, &rods);
        gn_rods_place(&rods, placement, self->beam.frame.axes, gn_contact_slack(self->beam.world));
    }
    GN_EACH_BIT (packet, visit->packets) {
        gn_windows w;
        gn_find_windows(self, packet, low, high, &w);
        GN_EACH_BIT (lane, visit->receivers[packet]) {
            gn_bits members = members_over(&self->beam, visit, packet, lane);
            gn_rod_planes planes;
            if (members && kind->bound_by_rods)
                members &= gn_rods_seen(self, &rods, packet, lane, &planes);
            if (!members)
                continue;
            gn_penumbra_need_fans(self, packet, 1u << lane);
            const gn_fan *fan = self->fan_of[packet][lane];
            candidates chosen = {self->open[packet][lane] & gn_samples_in_window(&w, lane, fan),
                                 {members, members, members, members}};
            if (kind->bound_by_rods)
                chosen = narrow_by_rods(&planes, fan, members, chosen.samples);
            probe_receiver(self, visit, &chosen, packet, lane);
        }
    }
}
