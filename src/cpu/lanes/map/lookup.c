/* Runs the shadow map kernels over a query's receivers. */
#include "cpu/lanes/operations.h"
#include "cpu/lanes/tile.h"
#include "kernels/map/contact.h"
#include "kernels/map/prefiltered.h"

/* A surface that the light meets at less than this sine is edge-on in the map: it counts as
 * turned away, whichever way rounding has tipped it. */
#define GRAZING 0x1p-14f

typedef struct lookup_job {
    const gn_map_lookup *lookup;
    gn_tile_kernel tracer;
    size_t shown; /* the map whose share is asked for */
} lookup_job;

/* A thread's scratch: this, then the tracer's. */
typedef struct lookup_scratch {
    _Alignas(64) bool has_traced;
} lookup_scratch;

/* The receivers in one part of a packet. */
typedef struct receivers {
    lanes3 position, normal, toward;
    lane_mask is_bare;
    lanes noise;
} receivers;

/* Roberts' sequence over the receivers' places in the whole set: neighbours differ widely. */
GN_INLINE lanes make_noise(const gn_tile *tile, int packet, int part)
{
    typedef uint32_t words __attribute__((vector_size(sizeof(lanes))));
    words lane = (words)int_lanes_count() + (uint32_t)part;
    words x = (lane & 3) + (uint32_t)(tile->x + gn_tile_column(packet, 0));
    words y = (lane >> 2) + (uint32_t)(tile->y + gn_tile_row(packet, 0));
    GN_EACH_BIT (member, tile->spots ? tile->wanted[packet] >> part & ((1u << GN_LANES) - 1) : 0) {
        size_t column, row;
        gn_tile_locate(tile, packet, part + member, &column, &row);
        x[member] = (uint32_t)column;
        y[member] = (uint32_t)row;
    }
    const gn_window *window = &tile->query->receivers.window;
    words phase = (x + (uint32_t)window->x) * 0xc13fa9a9u + (y + (uint32_t)window->y) * 0x91e10da5u;
    return lanes_from_int((int_lanes)(phase >> 8)) * 0x1p-24f;
}

GN_INLINE lanes filter_layers(const gn_map_lookup *lookup, const gn_drawn_map *map,
                              gn_map_point point, gn_map_filter filter)
{
    gn_footprint at = gn_footprint_at(map->frame, map->layers, point, lookup->filtering.width);
    lanes t = gn_map_distance(map->frame, point.x, point.y, point.z) - 4 * GN_MOMENT_ROUNDING;
    switch (filter) {
    case GN_FILTER_VARIANCE:
        return gn_filter_variance(map->layers, at, t);
    case GN_FILTER_EXPONENTIAL:
        return gn_filter_exponential(map->layers, at, t);
    case GN_FILTER_EVSM:
        return gn_filter_evsm(map->layers, at, t);
    case GN_FILTER_CONVOLUTION:
        return gn_filter_convolution(map->layers, at, t, lookup->filtering.terms);
    default:
        return gn_filter_moment(map->layers, at, t);
    }
}

/* `width` is a constant where that lets loops unroll, and otherwise 0. */
GN_INLINE lanes filter_map(const gn_map_lookup *lookup, const gn_drawn_map *map, gn_map_point point,
                           lanes noise, lane_mask wanted, gn_map_filter filter, int width)
{
    gn_filtering filtering = lookup->filtering;
    filtering.width = width ? width : filtering.width;
    if (filter != GN_FILTER_CONTACT)
        point = gn_map_step_off_cliff(point, filtering.reach);
    switch (filter) {
    case GN_FILTER_NEAREST:
        return gn_filter_nearest(map->frame, map->depths, point);
    case GN_FILTER_PCF:
        return gn_filter_pcf(map->frame, map->depths, point, filtering.width);
    case GN_FILTER_POISSON:
        return gn_filter_poisson(map->frame, filtering, map->depths, point, noise);
    case GN_FILTER_CONTACT:
        return gn_filter_contact(map->frame, filtering, map->depths, map->pyramid, point, noise,
                                 wanted);
    default:
        return gn_reduce_bleeding(filter_layers(lookup, map, point, lookup->filter),
                                  filtering.bleed);
    }
}

/* What a map takes of the share that is `left`. The point is set unless that is nothing. */
GN_INLINE lanes take_share(const gn_drawn_map *map, lanes3 position, lanes left,
                           bool is_prefiltered, gn_map_point *point)
{
    lanes share = left * gn_map_fade(map->frame, position), zero = {0};
    if (!mask_any(lanes_less(zero, share)))
        return zero;
    *point = gn_map_project(map->frame, position);
    lane_mask is_held = gn_map_holds(map->frame, *point);
    if (is_prefiltered)
        is_held &=
            lanes_less(gn_row_at(map->frame.distance, position), zero + GN_FARTHEST_RECEIVER);
    return lanes_or_zero(is_held, share);
}

/* Sets V where some map holds a wanted receiver, and gives the mask of those. */
GN_INLINE lane_mask blend_maps(const gn_map_lookup *lookup, const receivers *r, lane_mask wanted,
                               gn_map_filter filter, int width, lanes *visibility)
{
    lanes zero = {0}, left = lanes_or_zero(wanted, zero + 1), sum = zero, total = zero;
    for (size_t i = 0; i < lookup->map_count; i++) {
        const gn_drawn_map *map = lookup->maps[i];
        gn_map_point point = {0};
        lanes share = take_share(map, r->position, left, gn_filter_is_prefiltered(filter), &point);
        lane_mask has_share = lanes_less(zero, share);
        if (!mask_any(has_share))
            continue;
        point = gn_map_bias(map->frame, lookup->filtering, map->depths, point, r->position,
                            r->normal, r->is_bare & has_share, r->toward);
        lanes value = filter_map(lookup, map, point, r->noise, has_share, filter, width);
        sum = lanes_add_if(has_share, sum, share * value);
        total += share;
        left -= share;
        if (!mask_any(lanes_less(zero, left)))
            break;
    }
    lane_mask is_held = lanes_less(zero, total);
    *visibility = lanes_select(is_held, sum / total, *visibility);
    return is_held;
}

/* Gives the receivers that are left to trace. */
GN_INLINE gn_bits look_up_packet(const gn_map_lookup *lookup, gn_tile *tile, int packet,
                                 gn_map_filter filter, int width)
{
    gn_bits unheld = 0;
    GN_EACH_PART (part) {
        receivers r = {.position = lanes3_load(tile->position[packet], part),
                       .normal = lanes3_load(tile->normal[packet], part)};
        r.toward = gn_toward_light(tile->query->emitter, r.position);
        r.is_bare = lanes_equal(lanes3_magnitude(r.normal), lanes_splat(0));
        lane_mask wanted = mask_from_bits(tile->wanted[packet], part);
        lane_mask faces_light = r.is_bare | lanes_less(lanes3_magnitude(r.toward) * GRAZING,
                                                       lanes3_dot(r.normal, r.toward));
        float *values = tile->visibility[packet].at + part;
        lanes visibility =
            lanes_select(mask_without(wanted, faces_light), lanes_splat(0), lanes_load(values));
        wanted &= faces_light;
        if (mask_any(wanted)) {
            if (filter == GN_FILTER_POISSON || filter == GN_FILTER_CONTACT)
                r.noise = make_noise(tile, packet, part);
            lane_mask is_held = blend_maps(lookup, &r, wanted, filter, width, &visibility);
            unheld |= mask_to_bits(mask_without(wanted, is_held), part);
        }
        lanes_store(values, visibility);
    }
    return unheld;
}

GN_INLINE void look_up_tile(const lookup_job *job, gn_tile *tile, lookup_scratch *scratch,
                            gn_map_filter filter, int width)
{
    if (tile->starts_run)
        scratch->has_traced = false;
    GN_EACH_BIT (packet, tile->packets) {
        tile->wanted[packet] = look_up_packet(job->lookup, tile, packet, filter, width);
        tile->packets &= ~((gn_bits)(tile->wanted[packet] == 0) << packet);
    }
    if (!tile->packets)
        return;
    tile->starts_run = !scratch->has_traced;
    scratch->has_traced = true;
    job->tracer.run(job->tracer.data, tile, scratch + 1);
}

#define DEFINE_LOOK_UP(name, filter, width)                                                        \
    static void name(const void *job, gn_tile *tile, void *scratch)                                \
    {                                                                                              \
        look_up_tile(job, tile, scratch, filter, width);                                           \
    }

DEFINE_LOOK_UP(look_up_nearest, GN_FILTER_NEAREST, 0)
DEFINE_LOOK_UP(look_up_bilinear, GN_FILTER_PCF, 1)
DEFINE_LOOK_UP(look_up_pcf_3, GN_FILTER_PCF, 3)
DEFINE_LOOK_UP(look_up_pcf, GN_FILTER_PCF, 0)
DEFINE_LOOK_UP(look_up_poisson, GN_FILTER_POISSON, 0)
DEFINE_LOOK_UP(look_up_contact_3, GN_FILTER_CONTACT, 3)
DEFINE_LOOK_UP(look_up_contact, GN_FILTER_CONTACT, 0)
DEFINE_LOOK_UP(look_up_prefiltered, GN_FILTER_VARIANCE, 0)

static gn_tile_kernel choose_kernel(const gn_map_lookup *lookup)
{
    uint32_t width = (uint32_t)lookup->filtering.width, pairs = (uint32_t)lookup->filtering.pairs;
    uint32_t area = width * width / 16;
    switch (lookup->filter) {
    case GN_FILTER_NEAREST:
        return (gn_tile_kernel){.run = look_up_nearest};
    case GN_FILTER_BILINEAR:
        return (gn_tile_kernel){.run = look_up_bilinear};
    case GN_FILTER_PCF:
        return (gn_tile_kernel){width == 3 ? look_up_pcf_3 : look_up_pcf, .effort = area};
    case GN_FILTER_POISSON:
        return (gn_tile_kernel){look_up_poisson, .effort = pairs / 4};
    case GN_FILTER_CONTACT:
        return (gn_tile_kernel){width == 3 ? look_up_contact_3 : look_up_contact,
                                .effort = area + pairs / 2};
    default:
        return (gn_tile_kernel){.run = look_up_prefiltered};
    }
}

gn_status GN_TIERED(gn_look_up_maps)(const gn_query *query, const gn_map_lookup *lookup)
{
    lookup_job job = {.lookup = lookup,
                      .tracer =
                          lookup->samples ? gn_soft_kernel(lookup->samples) : gn_hard_kernel()};
    gn_tile_kernel kernel = choose_kernel(lookup);
    kernel.data = &job;
    kernel.scratch_size = sizeof(lookup_scratch) + job.tracer.scratch_size;
    return gn_each_tile(query, &kernel);
}

static void share_tile(const void *data, gn_tile *tile, void *scratch)
{
    (void)scratch;
    const lookup_job *job = data;
    const gn_map_lookup *lookup = job->lookup;
    GN_EACH_BIT (packet, tile->packets)
        GN_EACH_PART (part) {
            lanes3 position = lanes3_load(tile->position[packet], part);
            lanes zero = {0}, left = zero + 1, shown = zero;
            for (size_t i = 0; i < lookup->map_count; i++) {
                gn_map_point point;
                lanes share = take_share(lookup->maps[i], position, left,
                                         gn_filter_is_prefiltered(lookup->filter), &point);
                shown = i == job->shown ? share : shown;
                left -= share;
            }
            float *values = tile->visibility[packet].at + part;
            shown = lanes_clamp(shown / (1 - left), 0, 1);
            lanes_store(values, lanes_select(mask_from_bits(tile->wanted[packet], part), shown,
                                             lanes_load(values)));
        }
}

gn_status GN_TIERED(gn_share_maps)(const gn_query *query, const gn_map_lookup *lookup, size_t shown)
{
    lookup_job job = {.lookup = lookup, .shown = shown};
    return gn_each_tile(query, &(gn_tile_kernel){share_tile, .data = &job});
}
