/* Runs a kernel over a query's receivers, a tile at a time, on all threads.
 *
 * A tile is 16 packets of 16 receivers that lie close together: 4 x 4 blocks of 4 x 4 pixels of an
 * image, or a run of a list that has been sorted in space. Reading every kind of receiver, holes,
 * a spot's cone and writing the results are dealt with here, for all techniques. */
#ifndef GN_CPU_LANES_TILE_H
#define GN_CPU_LANES_TILE_H

#include "base/parallel.h"
#include "device/order.h"
#include "scene/samples.h"

#define GN_TILE_SIDE 16

/* A leaf that blocked a ray, and often blocks those beside it too; or none, with no placement. */
typedef struct gn_blocker {
    const gn_placement *placement;
    uint32_t leaf;
} gn_blocker;

typedef struct gn_tile {
    gn_group position[GN_GROUP][3]; /* in the local frame, moved just off the surface */
    gn_group normal[GN_GROUP][3];   /* of unit length, or zero where there is none */

    /* The kernel sets this for the receivers in `wanted`, and leaves the others. It starts as 1. */
    gn_group visibility[GN_GROUP];
    gn_bits wanted[GN_GROUP];
    gn_group tint[GN_GROUP][3]; /* see gn_tile_tint */
    gn_bits tinted;
    gn_bits packets; /* those with a wanted receiver; in the others only `wanted` may be read */

    const gn_query *query;
    gn_bits present[GN_GROUP]; /* by packet, the lanes that stand for a receiver or a hole */
    size_t x, y;               /* of an image's tile: its first pixel */
    const gn_spot *spots;      /* of a sorted tile, else NULL; their numbers count from `first` */
    size_t first;
    bool starts_run; /* the scratch holds nothing from an earlier tile */
} gn_tile;

typedef struct gn_tile_kernel {
    void (*run)(const void *data, gn_tile *tile, void *scratch);
    const void *data;
    size_t scratch_size;
    uint32_t effort;     /* roughly, in hard shadow rays a receiver; keeps cancelling prompt */
    bool writes_results; /* it calls gn_tile_write itself, and runs for tiles of holes too */
} gn_tile_kernel;

/* The bytes of a kernel's scratch, so that what follows it is aligned. */
GN_INLINE size_t gn_kernel_room(gn_tile_kernel kernel)
{
    return gn_divide_up(kernel.scratch_size, sizeof(gn_group)) * sizeof(gn_group);
}

#define gn_each_tile GN_TIERED(gn_each_tile)
gn_status gn_each_tile(const gn_query *query, const gn_tile_kernel *kernel);

/* The shadow rays of gn_trace_hard and gn_trace_soft, for kernels that hand some receivers on. */
#define gn_hard_kernel GN_TIERED(gn_hard_kernel)
#define gn_soft_kernel GN_TIERED(gn_soft_kernel)
gn_tile_kernel gn_hard_kernel(void);
gn_tile_kernel gn_soft_kernel(const gn_samples *samples);

/* Those of gn_look_up_maps and gn_look_up_deep_maps. */
struct gn_map_lookup;
struct gn_deep_lookup;
#define gn_map_kernel GN_TIERED(gn_map_kernel)
#define gn_deep_kernel GN_TIERED(gn_deep_kernel)
gn_tile_kernel gn_map_kernel(const struct gn_map_lookup *lookup);
gn_tile_kernel gn_deep_kernel(const struct gn_deep_lookup *lookup);

/* What the hard kernel will try first, in its scratch. It is cleared when a run starts. */
#define gn_hard_blocker GN_TIERED(gn_hard_blocker)
gn_blocker *gn_hard_blocker(void *scratch);

/* Where a packet's lane lies in an image's tile. */
GN_INLINE size_t gn_tile_column(int packet, int lane)
{
    return (size_t)packet % 4 * 4 + (size_t)lane % 4;
}

GN_INLINE size_t gn_tile_row(int packet, int lane)
{
    return (size_t)packet / 4 * 4 + (size_t)lane / 4;
}

/* The pixel centres of one part of a packet, in a tile that starts at (x, y). */
GN_INLINE void gn_tile_pixels(size_t x, size_t y, int packet, int part, lanes *across, lanes *down)
{
    int_lanes lane = int_lanes_count() + part;
    *across =
        __builtin_convertvector(lane & 3, lanes) + ((float)(x + gn_tile_column(packet, 0)) + 0.5f);
    *down =
        __builtin_convertvector(lane >> 2, lanes) + ((float)(y + gn_tile_row(packet, 0)) + 0.5f);
}

/* A receiver's column and row in the query: for a spot of the tile's run, and for any lane. */
GN_INLINE void gn_tile_locate_spot(const gn_tile *tile, const gn_spot *spot, size_t *x, size_t *y)
{
    size_t index = tile->first + spot->number, width = tile->query->receivers.width;
    *y = index < width ? 0 : index / width;
    *x = index - *y * width;
}

GN_INLINE void gn_tile_locate(const gn_tile *tile, int packet, int lane, size_t *x, size_t *y)
{
    *x = tile->x + gn_tile_column(packet, lane);
    *y = tile->y + gn_tile_row(packet, lane);
    if (tile->spots)
        gn_tile_locate_spot(tile, &tile->spots[packet * GN_GROUP + lane], x, y);
}

/* A packet's red, green and blue, which start as 1 and multiply its visibility. */
GN_INLINE gn_group *gn_tile_tint(gn_tile *tile, int packet)
{
    if (!(tile->tinted >> packet & 1))
        GN_EACH_PART (part)
            lanes3_store(tile->tint[packet], part, lanes3_splat((float[]){1, 1, 1}));
    tile->tinted |= 1u << packet;
    return tile->tint[packet];
}

GN_INLINE void gn_tile_darken(gn_tile *tile, int packet, gn_bits receivers)
{
    float *values = tile->visibility[packet].at;
    GN_EACH_PART (part)
        lanes_store(values + part, lanes_select(mask_from_bits(receivers, part), lanes_splat(0),
                                                lanes_load(values + part)));
}

/* From points to the light's centre: the whole way, or a unit vector for a sun. */
GN_INLINE lanes3 gn_toward_light(const gn_emitter *emitter, lanes3 points)
{
    lanes3 centre = lanes3_splat(emitter->centre);
    return emitter->is_distant ? centre : lanes3_sub(centre, points);
}

/* Where a direction is above the horizon, as it always is for a receiver with no normal. */
GN_INLINE lane_mask gn_is_above_horizon(lanes3 normal, lanes3 direction)
{
    return lanes_less(lanes_splat(0), lanes3_dot(normal, direction)) |
           lanes_equal(lanes3_magnitude(normal), lanes_splat(0));
}

/* The normal or, for a receiver that has none, `otherwise`. */
GN_INLINE lanes3 gn_normal_or(lanes3 normal, lanes3 otherwise)
{
    lane_mask is_bare = lanes_equal(lanes3_magnitude(normal), lanes_splat(0));
    return lanes3_step(normal, otherwise, lanes_select(is_bare, lanes_splat(1), lanes_splat(0)));
}

/* Anything that has no length, or no finite one, becomes zero. */
GN_INLINE lanes3 gn_unit_or_zero(lanes3 a)
{
    lanes square = lanes3_dot(a, a), zero = {0};
    lane_mask is_usable = lanes_less(zero, square) & lanes_less(square, lanes_splat(INFINITY));
    a = lanes3_scale(a, 1 / lanes_sqrt(square));
    return (lanes3){lanes_select(is_usable, a.x, zero), lanes_select(is_usable, a.y, zero),
                    lanes_select(is_usable, a.z, zero)};
}

GN_INLINE lane_mask gn_is_in_cone(const gn_emitter *emitter, lanes3 point)
{
    lanes3 to_apex = gn_unit_or_zero(lanes3_sub(lanes3_splat(emitter->cone_apex), point));
    lanes3 chord = lanes3_add(to_apex, lanes3_splat(emitter->cone_axis));
    return lanes_at_most(lanes3_dot(chord, chord),
                         lanes_splat(emitter->cone_chord * emitter->cone_chord));
}

GN_INLINE lanes3 lanes3_from_vec3(gn_vec3 a)
{
    return lanes3_splat((float[]){(float)a.x, (float)a.y, (float)a.z});
}

/* gn_lens_ray for points of a picture: the offset that each looks through. */
GN_INLINE lanes3 gn_lens_offsets(const gn_lens *lens, lanes x, lanes y)
{
    lanes3 offset = lanes3_step(lanes3_from_vec3(lens->whole_corner),
                                lanes3_from_vec3(lens->across), x + (float)lens->left);
    return lanes3_step(offset, lanes3_from_vec3(lens->down), y + (float)lens->top);
}

#endif
