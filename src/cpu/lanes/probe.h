/* The one interface between tracers and kinds of geometry.
 *
 * A tracer culls down to a leaf of a shape, moves 16 rays into that shape's coordinates, and hands
 * them to the leaf's kind as a probe. The kind reports what they meet through gn_probe_surface and
 * gn_probe_medium, which do with it whatever the probe is for. So no tracer knows a kind, and no
 * kind knows a tracer. Only opaque triangles, which most scenes are made of, are traced directly.
 *
 * What a kind reports for a ray must depend on nothing but that ray and the shape, and must not be
 * reported by two leaves if it lets light through. */
#ifndef GN_CPU_LANES_PROBE_H
#define GN_CPU_LANES_PROBE_H

#include "scene/world.h"

typedef enum gn_probe_mode {
    GN_PROBE_SHADOW,  /* the light that gets through */
    GN_PROBE_NEAREST, /* the first surface, clear or not; media are not seen */
    GN_PROBE_LAYERS   /* the first opaque surface, and all that lets light through before it */
} gn_probe_mode;

/* Something that lets light through, along one part's rays. A surface has enter = leave. */
typedef struct gn_layers {
    lanes enter, leave;
    lanes3 transmittance; /* red, green, blue */
    gn_bits rays;
    int part;
} gn_layers;

typedef struct gn_probe gn_probe;

struct gn_probe {
    /* A ray is origin + t direction for near < t < far, in the shape's coordinates. A direction may
     * have any length, and components that are zero. Lanes that are not live may hold anything. */
    gn_group origin[3], direction[3], near, far;
    gn_bits live;
    gn_probe_mode mode;

    /* A shadow ray's origin may be this far inside the surface that it stands on, which must then
     * not shade it. It is 0 for other rays. */
    float slack;

    /* The rays draw a light's map. A surface that has a thickness, within which it shades nothing,
     * is then met where they come out of that. */
    bool is_from_light;

    /* GN_PROBE_SHADOW: multiplied by each clear thing met; an opaque one takes the ray from `live`.
     */
    gn_group transmittance[3];

    /* Otherwise: for the rays in `found`, the surface at `far`, which has been brought in to it. */
    gn_bits found;
    gn_group point[3], normal[3], u, v;
    uint32_t item[GN_GROUP];

    /* GN_PROBE_LAYERS: called in no particular order, and maybe for what lies beyond the last
     * `far`. */
    void (*on_layers)(gn_probe *probe, const gn_layers *layers);
};

/* Where one part's rays meet a surface. */
typedef struct gn_surfaces {
    lanes t;
    lanes3 point;   /* on the surface, as nearly as floats allow */
    lanes3 normal;  /* of any length, on either side */
    lanes u, v;     /* the kind's own coordinates on the item */
    int_lanes item; /* the caller's number for it, which becomes gn_hit.triangle */
} gn_surfaces;

GN_INLINE void gn_probe_keep(float *values, lane_mask mask, lanes fresh)
{
    lanes_store(values, lanes_select(mask, fresh, lanes_load(values)));
}

/* Reports a stretch of a medium, already cut to the rays' ends. `mode` is the probe's: pass it as a
 * constant, so that the work that it does not need is compiled away. */
GN_INLINE void gn_probe_medium(gn_probe *probe, gn_probe_mode mode, int part, lane_mask is_met,
                               lanes enter, lanes leave, lanes3 transmittance)
{
    gn_bits rays = probe->live & mask_to_bits(is_met, part);
    if (mode == GN_PROBE_LAYERS && rays)
        probe->on_layers(probe, &(gn_layers){enter, leave, transmittance, rays, part});
    const lanes factors[] = {transmittance.x, transmittance.y, transmittance.z};
    for (int channel = 0; mode == GN_PROBE_SHADOW && channel < 3; channel++) {
        float *values = probe->transmittance[channel].at + part;
        gn_probe_keep(values, mask_from_bits(rays, part), lanes_load(values) * factors[channel]);
    }
}

/* Reports a surface, which counts where `t` is between the rays' ends. `transmittance` is NULL for
 * an opaque one. */
GN_INLINE void gn_probe_surface(gn_probe *probe, gn_probe_mode mode, int part, lane_mask is_met,
                                const gn_surfaces *met, const lanes3 *transmittance)
{
    is_met &= lanes_less(lanes_load(probe->near.at + part), met->t) &
              lanes_less(met->t, lanes_load(probe->far.at + part));
    if (transmittance && mode != GN_PROBE_NEAREST) {
        gn_probe_medium(probe, mode, part, is_met, met->t, met->t, *transmittance);
        return;
    }
    gn_bits rays = probe->live & mask_to_bits(is_met, part);
    if (mode == GN_PROBE_SHADOW) {
        probe->live &= ~rays;
        return;
    }
    if (!rays)
        return;
    is_met = mask_from_bits(rays, part);
    probe->found |= rays;
    const lanes point[] = {met->point.x, met->point.y, met->point.z};
    const lanes normal[] = {met->normal.x, met->normal.y, met->normal.z};
    for (int axis = 0; axis < 3; axis++) {
        gn_probe_keep(probe->point[axis].at + part, is_met, point[axis]);
        gn_probe_keep(probe->normal[axis].at + part, is_met, normal[axis]);
    }
    gn_probe_keep(probe->far.at + part, is_met, met->t);
    gn_probe_keep(probe->u.at + part, is_met, met->u);
    gn_probe_keep(probe->v.at + part, is_met, met->v);
    lanes item = lanes_select(is_met, (lanes)met->item, (lanes)int_lanes_load(probe->item + part));
    memcpy(probe->item + part, &item, sizeof item);
}

/* Cylinders with round ends, from centre - half to centre + half. */
typedef struct gn_rods {
    gn_group centre[3], half[3], radius;
} gn_rods;

/* A ray that starts within its slack of a face has this many times as far to come out of it. */
#define GN_GRAZING_RANGE 128

struct gn_sunbeam;
struct gn_sunbeam_visit;

/* What a kind gives the tracers. */
typedef struct gn_kind_tracer {
    /* Reports what the live rays meet among some of a leaf's `members`. */
    void (*probe)(const gn_shape *shape, uint32_t leaf, gn_bits members, gn_probe *probe);

    /* Optional: fills in the boxes of a leaf's members, so that each is culled by itself. */
    void (*bound_members)(const gn_shape *shape, uint32_t leaf, gn_node *boxes);

    /* Optional: likewise fills in rods, for members that fill little of their boxes. */
    void (*bound_by_rods)(const gn_shape *shape, uint32_t leaf, gn_rods *rods);

    /* Optional, for an opaque kind: stops the rays of a hard sun that meet a leaf, a tile at a
     * time. See cpu/lanes/sunbeam.h. */
    void (*shade)(struct gn_sunbeam *beam, const struct gn_sunbeam_visit *visit);
} gn_kind_tracer;

/* Defines `name` as a kind's `probe`, from an inline function that also takes the mode. */
#define GN_DEFINE_PROBE(name, in_mode)                                                             \
    static void name(const gn_shape *shape, uint32_t leaf, gn_bits members, gn_probe *probe)       \
    {                                                                                              \
        if (probe->mode == GN_PROBE_SHADOW)                                                        \
            in_mode(shape, leaf, members, probe, GN_PROBE_SHADOW);                                 \
        else                                                                                       \
            in_mode(shape, leaf, members, probe, probe->mode);                                     \
    }

/* By gn_kind. */
#define gn_kind_tracers GN_TIERED(gn_kind_tracers)
extern const gn_kind_tracer *const gn_kind_tracers[GN_KIND_COUNT];

#endif
