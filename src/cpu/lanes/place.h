/* The tracers' side of a probe: moving rays into a shape, and running its kind. */
#ifndef GN_CPU_LANES_PLACE_H
#define GN_CPU_LANES_PLACE_H

#include "cpu/lanes/probe.h"
#include "device/contact.h"

/* Light that is dimmed below this counts as blocked, which ends a ray in thick hair or smoke. */
#define GN_FAINTEST 0x1p-14f

/* Sets one part's rays from the local frame. */
GN_INLINE void gn_probe_place(gn_probe *probe, const gn_placement *placement, int part,
                              lanes3 origin, lanes3 direction, lanes near, lanes far)
{
    if (!placement->is_identity) {
        const float(*m)[4] = placement->to_local;
        lanes3 offset = {origin.x - m[0][3], origin.y - m[1][3], origin.z - m[2][3]};
        const lanes3 rows[] = {lanes3_splat(placement->to_shape[0]),
                               lanes3_splat(placement->to_shape[1]),
                               lanes3_splat(placement->to_shape[2])};
        origin = (lanes3){lanes3_dot(rows[0], offset), lanes3_dot(rows[1], offset),
                          lanes3_dot(rows[2], offset)};
        direction = (lanes3){lanes3_dot(rows[0], direction), lanes3_dot(rows[1], direction),
                             lanes3_dot(rows[2], direction)};
    }
    lanes3_store(probe->origin, part, origin);
    lanes3_store(probe->direction, part, direction);
    lanes_store(probe->near.at + part, near);
    lanes_store(probe->far.at + part, far);
    probe->is_from_light = false;
}

/* Likewise for shadow rays, which start the slack above their surfaces, with all their light.
 * `direction` ends on the light unless that is distant. */
GN_INLINE void gn_probe_place_shadow(gn_probe *probe, const gn_query *query,
                                     const gn_placement *placement, int part, lanes3 origin,
                                     lanes3 normal, lanes3 direction)
{
    float slack = gn_contact_slack(query->world);
    gn_probe_place(probe, placement, part, lanes3_step(origin, normal, lanes_splat(slack)),
                   direction, lanes_splat(0),
                   lanes_splat(query->emitter->is_distant ? gn_emitter_reach(query->emitter)
                                                          : GN_SHORT_OF_LIGHT));
    probe->mode = GN_PROBE_SHADOW;
    probe->slack = (slack + (query->receivers.normals ? 0 : (float)query->receivers.tolerance)) *
                   placement->to_shape_scale;
    lanes3_store(probe->transmittance, part, lanes3_splat((float[]){1, 1, 1}));
}

GN_INLINE void gn_probe_run(gn_probe *probe, const gn_placement *placement, uint32_t leaf,
                            gn_bits members, gn_bits rays)
{
    probe->live = rays;
    probe->found = 0;
    gn_kind_tracers[placement->shape->kind]->probe(placement->shape, leaf, members, probe);
}

/* Multiplies 16 rays' light, in red, green and blue rows `stride` floats apart, by what a shadow
 * probe let through. Returns the rays that are left too faint to count. */
GN_INLINE gn_bits gn_probe_dim(const gn_probe *probe, float *light, size_t stride)
{
    gn_bits faint = 0;
    GN_EACH_PART (part) {
        lanes brightest = {0};
        for (size_t channel = 0; channel < 3; channel++) {
            float *values = light + channel * stride + part;
            lanes dimmed = lanes_load(values) * lanes_load(probe->transmittance[channel].at + part);
            lanes_store(values, dimmed);
            brightest = lanes_max(dimmed, brightest);
        }
        faint |= mask_to_bits(lanes_less(brightest, lanes_splat(GN_FAINTEST)), part);
    }
    return faint;
}

#endif
