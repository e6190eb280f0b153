/* Looks receivers up in deep maps: four texels' functions are read at the receiver's depth, and
 * blended. In a map of surfaces the receiver is biased just as in a plain shadow map. In a map of
 * media it is not, since a medium has no acne, and a bias there would be an error. */
#include "base/lanes_ints.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/probe.h"
#include "cpu/lanes/tile.h"
#include "kernels/map/receiver.h"

#include <float.h>

enum {
    TAPS = 4,
    QUAD = 4 /* floats in a texel, and in a knot */
};

#define EACH_TAP(tap) GN_UNROLL for (int(tap) = 0; (tap) < TAPS; (tap)++)

/* A thread's scratch: this, then the tracer's. */
typedef struct lookup_scratch {
    _Alignas(64) bool has_traced;
} lookup_scratch;

typedef struct receivers {
    lanes3 position, normal, toward;
    lane_mask is_bare;
} receivers;

/* The knots that may still be the last one before a key. */
typedef struct search {
    int_lanes first, count;
} search;

GN_INLINE lanes3 grey(lanes value)
{
    return (lanes3){value, value, value};
}

GN_INLINE lanes3 select3(lane_mask mask, lanes3 a, lanes3 b)
{
    return (lanes3){lanes_select(mask, a.x, b.x), lanes_select(mask, a.y, b.y),
                    lanes_select(mask, a.z, b.z)};
}

/* Shifts as unsigned: the last knot's floats are past 2^31. */
GN_INLINE lane_indices quads_at(int_lanes index)
{
    typedef uint32_t words __attribute__((vector_size(sizeof(lanes))));
    return lane_indices_from((int_lanes)((words)index * QUAD));
}

/* Binary searches, side by side so that each hides the latency of the others. */
GN_INLINE void narrow_searches(const float *knots, const lanes keys[TAPS], search searches[TAPS])
{
    for (;;) {
        int_lanes counts =
            searches[0].count | searches[1].count | searches[2].count | searches[3].count;
        if (!mask_any(int_lanes_nonzero(counts >> 1)))
            return;
        EACH_TAP (tap) {
            search *s = &searches[tap];
            int_lanes half = s->count >> 1, middle = s->first + half;
            lane_mask is_past = lanes_less(keys[tap], lanes_fetch(knots, quads_at(middle)));
            s->first = int_lanes_select(is_past, middle, s->first);
            s->count -= half;
        }
    }
}

GN_INLINE lanes3 read_knots(const float *knots, int_lanes index, lanes key, bool is_linear)
{
    lane_indices indices = quads_at(index);
    lanes4 from = lanes4_fetch(knots, indices);
    if (!is_linear)
        return (lanes3){from.y, from.z, from.w};
    lanes4 to = lanes4_fetch(knots + QUAD, indices);
    lanes t = lanes_clamp((from.x - key) / (from.x - to.x + FLT_MIN), 0, 1);
    return (lanes3){lanes_mix(from.y, to.y, t), lanes_mix(from.z, to.z, t),
                    lanes_mix(from.w, to.w, t)};
}

GN_INLINE void read_texels(const gn_deep_map *map, int_lanes corner, const lanes keys[TAPS],
                           lane_mask wanted, bool is_linear, lanes3 values[TAPS])
{
    lane_indices indices = quads_at(corner);
    search searches[TAPS];
    lane_mask is_searched[TAPS], is_any_searched = {0};
    EACH_TAP (tap) {
        const gn_deep_texel *moved =
            map->texels + tap % 2 + (size_t)(tap / 2) * (size_t)map->frame.size;
        lanes4 texel = lanes4_fetch((const float *)moved, indices);
        lane_mask is_behind = lanes_less(keys[tap], texel.x);
        values[tap] = grey(lanes_select(is_behind, texel.y, lanes_splat(1)));
        is_searched[tap] = mask_without(wanted & int_lanes_nonzero((int_lanes)texel.w),
                                        is_behind & lanes_at_most(lanes_splat(0), texel.y));
        is_any_searched |= is_searched[tap];
        searches[tap] =
            (search){int_lanes_select(is_searched[tap], (int_lanes)texel.z, int_lanes_splat(0)),
                     int_lanes_select(is_searched[tap], (int_lanes)texel.w - (int)is_linear,
                                      int_lanes_splat(1))};
    }
    if (!mask_any(is_any_searched))
        return;
    const float *knots = (const float *)map->knots;
    narrow_searches(knots, keys, searches);
    EACH_TAP (tap)
        values[tap] =
            select3(is_searched[tap], read_knots(knots, searches[tap].first, keys[tap], is_linear),
                    values[tap]);
}

GN_INLINE lanes3 mix3(lanes3 a, lanes3 b, lanes t)
{
    return lanes3_step(a, lanes3_sub(b, a), t);
}

GN_INLINE lanes3 filter_map(const gn_deep_map *map, gn_map_point point, lane_mask wanted,
                            bool is_of_media)
{
    float last = map->frame.size - 2;
    lanes x = lanes_clamp(point.x - 0.5f, 0, last), y = lanes_clamp(point.y - 0.5f, 0, last);
    int_lanes column = lanes_to_int(x), row = lanes_to_int(y);
    x -= lanes_from_int(column);
    y -= lanes_from_int(row);
    lanes keys[TAPS]; /* on the receiver's plane, where that is nearer to the light */
    EACH_TAP (tap)
        keys[tap] = is_of_media ? point.z
                                : point.z + (tap & 1 ? point.right * (1 - x) : point.left * x) +
                                      (tap & 2 ? point.down * (1 - y) : point.up * y);
    lanes3 values[TAPS];
    read_texels(map, row * (int)map->frame.size + column, keys, wanted, is_of_media, values);
    return mix3(mix3(values[0], values[1], x), mix3(values[2], values[3], x), y);
}

/* A receiver with no normal may be on the first surface that the texels hold, or on the last. */
GN_INLINE gn_map_point bias(const gn_deep_map *map, gn_filtering filtering, gn_map_point point,
                            const receivers *r, lane_mask is_bare)
{
    gn_texel_array depths = map->depths;
    gn_map_point first = gn_map_bias(map->frame, filtering, depths, point, r->position, r->normal,
                                     is_bare, r->toward);
    if (!mask_any(is_bare))
        return gn_map_step_off_cliff(first, filtering.reach);
    depths.texels += depths.layer_length;
    gn_map_point last = gn_map_bias(map->frame, filtering, depths, point, r->position, r->normal,
                                    is_bare, r->toward);
    first.z = lanes_max(first.z, last.z);
    first.left = lanes_max(first.left, last.left);
    first.right = lanes_max(first.right, last.right);
    first.up = lanes_max(first.up, last.up);
    first.down = lanes_max(first.down, last.down);
    first.steepest = lanes_max(first.steepest, last.steepest);
    return gn_map_step_off_cliff(first, filtering.reach);
}

/* Multiplies `light` by what the maps let through, and gives the receivers that they can serve. */
GN_INLINE lane_mask attenuate(const gn_deep_lookup *lookup, const receivers *r, lane_mask wanted,
                              bool is_of_media, lanes3 *light)
{
    const gn_deep_maps *set = is_of_media ? &lookup->media : &lookup->surfaces;
    lane_mask left = wanted;
    for (const gn_deep_map *map = set->maps; map < set->maps + set->count && mask_any(left);
         map++) {
        gn_map_point point = gn_map_project(map->frame, r->position);
        lane_mask is_held = left & gn_map_holds(map->frame, point);
        if (!mask_any(is_held))
            continue;
        left = mask_without(left, is_held);
        if (!is_of_media)
            point = bias(map, lookup->filtering, point, r, r->is_bare & is_held);
        else if (map->frame.is_perspective)
            point.z = -gn_row_at(map->frame.w, r->position);
        lanes3 passed = filter_map(map, point, is_held, is_of_media);
        *light = select3(is_held, lanes3_multiply(*light, passed), *light);
    }
    return set->is_complete ? wanted : mask_without(wanted, left);
}

/* Gives the receivers that are left to trace. */
GN_INLINE gn_bits look_up_part(const gn_deep_lookup *lookup, gn_tile *tile, int packet, int part)
{
    receivers r = {.position = lanes3_load(tile->position[packet], part),
                   .normal = lanes3_load(tile->normal[packet], part)};
    r.toward = gn_toward_light(tile->query->emitter, r.position);
    r.is_bare = lanes_equal(lanes3_magnitude(r.normal), lanes_splat(0));
    lane_mask wanted = mask_from_bits(tile->wanted[packet], part);
    lane_mask faces = wanted & gn_map_is_facing(r.normal, r.toward);
    lanes3 light = grey(lanes_splat(1));
    lane_mask is_served = attenuate(lookup, &r, faces, false, &light);
    is_served = attenuate(lookup, &r, is_served, true, &light);

    float *visibility = tile->visibility[packet].at + part;
    lane_mask is_grey = lanes_equal(light.x, light.y) & lanes_equal(light.x, light.z);
    lane_mask is_tinted = mask_without(is_served, is_grey);
    gn_probe_keep(visibility, mask_without(wanted, faces), lanes_splat(0));
    gn_probe_keep(visibility, is_served & is_grey, light.x);
    if (mask_any(is_tinted))
        lanes3_store(gn_tile_tint(tile, packet), part,
                     select3(is_tinted, light, grey(lanes_splat(1))));
    return mask_to_bits(mask_without(faces, is_served), part);
}

static void look_up_tile(const void *lookup, gn_tile *tile, void *scratch)
{
    lookup_scratch *own = scratch;
    own->has_traced = !tile->starts_run && own->has_traced;
    GN_EACH_BIT (packet, tile->packets) {
        gn_bits left = 0;
        GN_EACH_PART (part)
            left |= look_up_part(lookup, tile, packet, part);
        tile->wanted[packet] = left;
        tile->packets &= ~((gn_bits)!left << packet);
    }
    if (!tile->packets)
        return;
    tile->starts_run = !own->has_traced;
    own->has_traced = true;
    gn_tile_kernel tracer = gn_hard_kernel();
    tracer.run(tracer.data, tile, own + 1);
}

gn_tile_kernel gn_deep_kernel(const gn_deep_lookup *lookup)
{
    return (gn_tile_kernel){look_up_tile, lookup,
                            sizeof(lookup_scratch) + gn_hard_kernel().scratch_size, .effort = 1};
}

gn_status GN_TIERED(gn_look_up_deep_maps)(const gn_query *query, const gn_deep_lookup *lookup)
{
    gn_tile_kernel kernel = gn_deep_kernel(lookup);
    return gn_each_tile(query, &kernel);
}
