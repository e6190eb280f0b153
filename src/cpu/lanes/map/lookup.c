/* Runs the shadow map kernels over a query's receivers. A tile goes through one map at a time, and
 * is placed in it wholly before any of it is filtered: short loops let the processor overlap their
 * turns, and the texels are on their way by the time they are needed. A tile that is far from the
 * edge of any shadow is settled before all that, by vicinity.h. */
#include "cpu/lanes/map/vicinity.h"
#include "cpu/lanes/operations.h"
#include "cpu/lanes/tile.h"
#include "kernels/map/contact.h"
#include "kernels/map/crease.h"
#include "kernels/map/prefiltered.h"

/* A tile is worked on in vectors, numbered from 0, and a set of them has a bit for each. */
enum {
    VECTORS_A_PACKET = GN_GROUP / GN_LANES,
    VECTORS = GN_GROUP * VECTORS_A_PACKET
};

typedef struct vector_state {
    lanes left;       /* the share that no map has taken yet */
    lanes sum, total; /* of share x V, and of the shares; the total is negative if in doubt */
    lanes share;      /* of the current map */
    gn_map_point point;
    gn_footprint footprint; /* for the filters that have one, and then for the test for creases */
    lane_mask is_suspect;   /* of being behind a crease */
} vector_state;

/* A thread's scratch: this, then the tracer's. */
typedef struct lookup_scratch {
    _Alignas(64) vector_state vectors[VECTORS];
    ptrdiff_t trails[GN_MAX_MAPS]; /* see gn_judge_vicinity */
    bool has_traced;
} lookup_scratch;

GN_INLINE int packet_of(int vector)
{
    return vector / VECTORS_A_PACKET;
}

GN_INLINE int part_of(int vector)
{
    return vector % VECTORS_A_PACKET * GN_LANES;
}

GN_INLINE lane_mask is_positive(lanes a)
{
    return lanes_less(lanes_splat(0), a);
}

GN_INLINE lane_mask is_bare(lanes3 normal)
{
    return lanes_equal(lanes3_dot(normal, normal), lanes_splat(0));
}

/* Roberts' sequence over the receivers' places in the whole set: neighbours differ widely. */
GN_INLINE lanes make_noise(const gn_tile *tile, int packet, int part)
{
    typedef uint32_t words __attribute__((vector_size(sizeof(lanes))));
    words lane = (words)int_lanes_count() + (uint32_t)part;
    words x = (lane & 3) + (uint32_t)(tile->x + gn_tile_column(packet, 0));
    words y = (lane >> 2) + (uint32_t)(tile->y + gn_tile_row(packet, 0));
    GN_EACH_BIT (member, tile->spots ? lanes_of_part(tile->wanted[packet], part) : 0) {
        size_t column, row;
        gn_tile_locate(tile, packet, part + member, &column, &row);
        x[member] = (uint32_t)column;
        y[member] = (uint32_t)row;
    }
    if (tile->query->is_folded) {
        x += y * (uint32_t)tile->query->receivers.width;
        y = (words){0};
    }
    const gn_window *window = &tile->query->receivers.window;
    words phase = (x + (uint32_t)window->x) * 0xc13fa9a9u + (y + (uint32_t)window->y) * 0x91e10da5u;
    return lanes_from_int((int_lanes)(phase >> 8)) * 0x1p-24f;
}

GN_INLINE lanes filter_layers(const gn_map_lookup *lookup, const gn_drawn_map *map,
                              gn_map_point point, gn_footprint at, gn_map_filter filter)
{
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
GN_INLINE lanes filter_map(const gn_map_lookup *lookup, const gn_drawn_map *map,
                           const vector_state *state, lanes noise, gn_map_filter filter, int width)
{
    gn_map_point point = state->point;
    gn_filtering filtering = lookup->filtering;
    filtering.width = width ? width : filtering.width;
    switch (filter) {
    case GN_FILTER_NEAREST:
        return gn_filter_nearest(map->frame, map->depths, point);
    case GN_FILTER_PCF:
        return gn_filter_pcf(map->depths, state->footprint, point, filtering.width);
    case GN_FILTER_POISSON:
        return gn_filter_poisson(map->frame, filtering, map->depths, point, noise);
    case GN_FILTER_CONTACT:
        return gn_filter_contact(map->frame, filtering, map->depths, map->pyramid, point, noise,
                                 is_positive(state->share));
    default:
        return gn_reduce_bleeding(
            filter_layers(lookup, map, point, state->footprint, lookup->filter), filtering.bleed);
    }
}

/* What a map takes of the share that is `left`. The point is set unless that is nothing. */
GN_INLINE lanes take_share(gn_map_frame frame, lanes3 position, lanes left, bool is_prefiltered,
                           gn_map_point *point)
{
    lanes share = left * gn_map_fade(frame, position), zero = {0};
    if (!mask_any(lanes_less(zero, share)))
        return zero;
    *point = gn_map_project(frame, position);
    lane_mask is_held = gn_map_holds(frame, *point);
    if (is_prefiltered)
        is_held &= lanes_less(gn_row_at(frame.distance, position), zero + GN_FARTHEST_RECEIVER);
    return lanes_or_zero(is_held, share);
}

/* Darkens the receivers that face away, and leaves the others wanted. */
GN_INLINE void drop_turned_away(gn_tile *tile)
{
    const gn_emitter emitter = *tile->query->emitter;
    gn_bits packets = 0;
    GN_EACH_BIT (packet, tile->packets) {
        gn_bits facing = 0;
        GN_EACH_PART (part) {
            lanes3 normal = lanes3_load(tile->normal[packet], part);
            lanes3 toward = gn_toward_light(&emitter, lanes3_load(tile->position[packet], part));
            facing |= mask_to_bits(gn_map_is_facing(normal, toward), part);
        }
        gn_tile_darken(tile, packet, tile->wanted[packet] & ~facing);
        tile->wanted[packet] &= facing;
        packets |= (gn_bits)(tile->wanted[packet] != 0) << packet;
    }
    tile->packets = packets;
}

GN_INLINE bool takes_any_share(const gn_drawn_map *map, const gn_tile *tile)
{
    GN_EACH_BIT (packet, tile->packets)
        GN_EACH_PART (part) {
            gn_map_point point;
            lanes left = lanes_or_zero(mask_from_bits(tile->wanted[packet], part), lanes_splat(1));
            lanes3 position = lanes3_load(tile->position[packet], part);
            if (mask_any(is_positive(take_share(map->frame, position, left, false, &point))))
                return true;
        }
    return false;
}

/* Sets V if the first map that the tile meets shows it to be all lit or all dark. Otherwise gives
 * false, and the index of that map. */
static bool settle_tile(const gn_map_lookup *lookup, gn_tile *tile, lookup_scratch *scratch,
                        size_t *first)
{
    size_t i = 0;
    while (i + 1 < lookup->map_count && !takes_any_share(lookup->maps[i], tile))
        i++;
    *first = i;
    gn_vicinity vicinity = gn_judge_vicinity(lookup, lookup->maps[i], tile, &scratch->trails[i]);
    GN_EACH_BIT (packet, vicinity == GN_VICINITY_DARK ? tile->packets : 0)
        gn_tile_darken(tile, packet, tile->wanted[packet]);
    return vicinity != GN_VICINITY_UNSURE;
}

GN_INLINE bool may_settle(const gn_map_lookup *lookup, gn_map_filter filter)
{
    return !gn_filter_is_prefiltered(filter) && lookup->map_count &&
           lookup->filtering.follows_plane && lookup->filtering.normal_offset == 0;
}

/* Gives the vectors that have a wanted receiver. */
GN_INLINE uint64_t start_vectors(const gn_tile *tile, vector_state *restrict vectors)
{
    uint64_t open = 0;
    GN_EACH_BIT (packet, tile->packets)
        GN_EACH_PART (part) {
            int vector = packet * VECTORS_A_PACKET + part / GN_LANES;
            lanes zero = {0};
            vectors[vector].left =
                lanes_or_zero(mask_from_bits(tile->wanted[packet], part), zero + 1);
            vectors[vector].sum = vectors[vector].total = zero;
            open |= (uint64_t)part_has_any(tile->wanted[packet], part) << vector;
        }
    return open;
}

/* Asks for the rows of texels around a vector's last receiver. Its neighbours ask for the rest. */
GN_INLINE void prefetch_texels(gn_texel_array texels, float size, gn_map_point point)
{
    int x = (int)lanes_clamp(point.x, 0, size)[GN_LANES - 1],
        y = (int)lanes_clamp(point.y - 3, 0, size - 6)[GN_LANES - 1];
    const float *first = gn_texel_row(texels, 0, y) + x;
    for (int row = 0; row < 6; row++)
        __builtin_prefetch(first + row * texels.row_length);
}

/* Gives the vectors that have a share in the map. */
GN_INLINE uint64_t place_vectors(const gn_map_lookup *lookup, const gn_drawn_map *map,
                                 const gn_tile *tile, vector_state *restrict vectors, uint64_t open,
                                 gn_map_filter filter, int width)
{
    const gn_map_frame frame = map->frame; /* copies, so that the loop loads none of them again */
    const gn_filtering filtering = lookup->filtering;
    const gn_emitter emitter = *tile->query->emitter;
    const gn_texel_array texels = gn_filter_is_prefiltered(filter) ? map->layers : map->depths;
    uint64_t placed = 0;
    GN_EACH_BIT (vector, open) {
        lanes3 position = lanes3_load(tile->position[packet_of(vector)], part_of(vector));
        gn_map_point point = {0};
        lanes share = take_share(frame, position, vectors[vector].left,
                                 gn_filter_is_prefiltered(filter), &point);
        if (!mask_any(is_positive(share)))
            continue;
        prefetch_texels(texels, frame.size, point);
        lanes3 normal = lanes3_load(tile->normal[packet_of(vector)], part_of(vector));
        point =
            gn_map_bias(frame, filtering, map->depths, point, position, normal,
                        is_bare(normal) & is_positive(share), gn_toward_light(&emitter, position));
        if (filter != GN_FILTER_CONTACT)
            point = gn_map_step_off_cliff(point, filtering.reach);
        if (filter == GN_FILTER_PCF || gn_filter_is_prefiltered(filter))
            vectors[vector].footprint =
                gn_footprint_at(frame, texels, point, width ? width : filtering.width);
        vectors[vector].point = point;
        vectors[vector].share = share;
        placed |= (uint64_t)1 << vector;
    }
    return placed;
}

GN_INLINE void add_to_sum(vector_state *state, lanes value)
{
    state->sum = lanes_add_if(is_positive(state->share), state->sum, state->share * value);
    state->total += state->share;
    state->left -= state->share;
}

/* Marks the suspects of the `suspected` vectors as in doubt, if they are behind a crease. */
static void doubt_creases(const gn_map_lookup *lookup, const gn_drawn_map *map, const gn_tile *tile,
                          vector_state *restrict vectors, uint64_t suspected)
{
    GN_EACH_BIT (vector, suspected) {
        vector_state *state = &vectors[vector];
        gn_texel_square square = gn_square_at(map->depths, state->footprint.corner);
        lanes3 normal = lanes3_load(tile->normal[packet_of(vector)], part_of(vector));
        lane_mask is_in_doubt =
            mask_without(state->is_suspect, is_bare(normal)) &
            gn_map_is_behind_crease(lookup->filtering, square, state->footprint, state->point);
        state->total = lanes_select(is_in_doubt, lanes_splat(-2), state->total);
    }
}

/* Gives the vectors in which a lit receiver may be behind a crease. */
GN_INLINE uint64_t filter_squares(const gn_map_lookup *lookup, const gn_drawn_map *map,
                                  vector_state *restrict vectors, uint64_t placed)
{
    const gn_filtering filtering = lookup->filtering;
    const gn_texel_array depths = map->depths;
    uint64_t suspected = 0;
    GN_EACH_BIT (vector, placed) {
        vector_state *state = &vectors[vector];
        gn_texel_square square = gn_square_at(depths, state->footprint.corner);
        lane_mask may_be_creased =
            gn_map_may_be_creased(filtering, square, state->footprint, state->point);
        lanes value = gn_filter_square(square, state->footprint, state->point);
        state->is_suspect = may_be_creased & is_positive(lanes_min(state->share, value));
        suspected |= (uint64_t)mask_any(state->is_suspect) << vector;
        add_to_sum(state, value);
    }
    return suspected;
}

/* The same, for any filter. */
GN_INLINE uint64_t filter_vectors(const gn_map_lookup *lookup, const gn_drawn_map *map,
                                  const gn_tile *tile, vector_state *restrict vectors,
                                  uint64_t placed, gn_map_filter filter, int width)
{
    if (filter == GN_FILTER_PCF && width == 3)
        return filter_squares(lookup, map, vectors, placed);
    uint64_t lit = 0, suspected = 0;
    GN_EACH_BIT (vector, placed) {
        vector_state *state = &vectors[vector];
        lanes noise = {0};
        if (filter == GN_FILTER_POISSON || filter == GN_FILTER_CONTACT)
            noise = make_noise(tile, packet_of(vector), part_of(vector));
        lanes value = filter_map(lookup, map, state, noise, filter, width);
        add_to_sum(state, value);
        if (gn_filter_is_prefiltered(filter))
            continue;
        state->is_suspect = is_positive(state->share) & is_positive(value);
        state->footprint = gn_footprint_at(map->frame, map->depths, state->point, 3);
        lit |= (uint64_t)mask_any(state->is_suspect) << vector;
    }
    GN_EACH_BIT (vector, lookup->filtering.follows_plane ? lit : 0) {
        vector_state *state = &vectors[vector];
        state->is_suspect &= gn_map_may_be_creased(
            lookup->filtering, gn_square_at(map->depths, state->footprint.corner), state->footprint,
            state->point);
        suspected |= (uint64_t)mask_any(state->is_suspect) << vector;
    }
    return suspected;
}

/* Those of the `placed` vectors that have no share left. */
GN_INLINE uint64_t used_up(const vector_state *vectors, uint64_t placed)
{
    uint64_t done = 0;
    GN_EACH_BIT (vector, placed)
        done |= (uint64_t)!mask_any(is_positive(vectors[vector].left)) << vector;
    return done;
}

/* Sets V where some map held the receiver and none had a doubt, and leaves the others wanted. */
GN_INLINE void finish_vectors(gn_tile *tile, const vector_state *vectors, uint64_t started)
{
    memset(tile->wanted, 0, sizeof tile->wanted);
    tile->packets = 0;
    GN_EACH_BIT (vector, started) {
        const vector_state *state = &vectors[vector];
        int packet = packet_of(vector), part = part_of(vector);
        float *values = tile->visibility[packet].at + part;
        lane_mask is_held = is_positive(state->total);
        lanes_store(values, lanes_select(is_held, state->sum / state->total, lanes_load(values)));
        gn_bits unheld =
            mask_to_bits(mask_without(is_positive(state->left - state->total), is_held), part);
        tile->wanted[packet] |= unheld;
        tile->packets |= (gn_bits)(unheld != 0) << packet;
    }
}

GN_INLINE gn_tile_kernel tracer_of(const gn_map_lookup *lookup)
{
    return lookup->samples ? gn_soft_kernel(lookup->samples) : gn_hard_kernel();
}

GN_INLINE void filter_tile(const gn_map_lookup *lookup, size_t first, gn_tile *tile,
                           vector_state *vectors, gn_map_filter filter, int width)
{
    uint64_t started = start_vectors(tile, vectors), open = started;
    for (size_t i = first; i < lookup->map_count && open; i++) {
        const gn_drawn_map *map = lookup->maps[i];
        uint64_t placed = place_vectors(lookup, map, tile, vectors, open, filter, width);
        uint64_t suspected = filter_vectors(lookup, map, tile, vectors, placed, filter, width);
        if (suspected && lookup->filtering.follows_plane)
            doubt_creases(lookup, map, tile, vectors, suspected);
        if (i + 1 < lookup->map_count)
            open &= ~used_up(vectors, placed);
    }
    finish_vectors(tile, vectors, started);
}

GN_INLINE void look_up_tile(const gn_map_lookup *lookup, gn_tile *tile, lookup_scratch *scratch,
                            gn_map_filter filter, int width)
{
    if (tile->starts_run) {
        scratch->has_traced = false;
        memset(scratch->trails, 0, sizeof scratch->trails);
    }
    drop_turned_away(tile);
    size_t first = 0;
    if (!tile->packets ||
        (may_settle(lookup, filter) && settle_tile(lookup, tile, scratch, &first)))
        return;
    filter_tile(lookup, first, tile, scratch->vectors, filter, width);
    if (!tile->packets)
        return;
    tile->starts_run = !scratch->has_traced;
    scratch->has_traced = true;
    gn_tile_kernel tracer = tracer_of(lookup);
    tracer.run(tracer.data, tile, scratch + 1);
}

#define DEFINE_LOOK_UP(name, filter, width)                                                        \
    static void name(const void *lookup, gn_tile *tile, void *scratch)                             \
    {                                                                                              \
        look_up_tile(lookup, tile, scratch, filter, width);                                        \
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

gn_tile_kernel gn_map_kernel(const gn_map_lookup *lookup)
{
    gn_tile_kernel kernel = choose_kernel(lookup);
    kernel.data = lookup;
    kernel.scratch_size = sizeof(lookup_scratch) + tracer_of(lookup).scratch_size;
    return kernel;
}

gn_status GN_TIERED(gn_look_up_maps)(const gn_query *query, const gn_map_lookup *lookup)
{
    gn_tile_kernel kernel = gn_map_kernel(lookup);
    return gn_each_tile(query, &kernel);
}

typedef struct share_job {
    const gn_map_lookup *lookup;
    size_t shown; /* the map whose share is asked for */
} share_job;

static void share_tile(const void *data, gn_tile *tile, void *scratch)
{
    (void)scratch;
    const share_job *job = data;
    const gn_map_lookup *lookup = job->lookup;
    GN_EACH_BIT (packet, tile->packets)
        GN_EACH_PART (part) {
            lanes3 position = lanes3_load(tile->position[packet], part);
            lanes zero = {0}, left = zero + 1, shown = zero;
            for (size_t i = 0; i < lookup->map_count; i++) {
                gn_map_point point;
                lanes share = take_share(lookup->maps[i]->frame, position, left,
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
    share_job job = {.lookup = lookup, .shown = shown};
    return gn_each_tile(query, &(gn_tile_kernel){share_tile, .data = &job});
}
