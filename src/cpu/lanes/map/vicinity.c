/* Receivers and texels are both measured from one plane, that of the tile's first receiver, so
 * that a flat surface is as easy to judge at any slope. */
#include "cpu/lanes/map/vicinity.h"

#include "kernels/map/contact.h"
#include "kernels/map/crease.h"

/* Reading more texels than this for a tile costs more than it is likely to save. */
#define MOST_TEXELS 4096

/* In sides of a texel: room for the rounding of these bounds, and of the filters' own sums. */
#define MARGIN 0.1f

typedef struct plane {
    float x, y, z;
    float across, down; /* its rise over a texel */
} plane;

/* Bounds over the receivers, lane by lane. */
typedef struct extent {
    lanes left, top, right, bottom, farthest;
    lanes ceiling; /* the height above the plane below which a texel does not affect a receiver */
    lanes floor;   /* the nearness above which a texel shades it */
    lanes tilt;    /* how far the ceiling drops with each texel away from the receiver */
    lanes slope;   /* and how far the floor rises */
} extent;

/* Where in the map they all lie. */
typedef struct area {
    float left, top, right, bottom;
} area;

typedef struct texel_rect {
    int x, y, columns, rows;
} texel_rect;

GN_INLINE float larger(float a, float b)
{
    return a > b ? a : b;
}

GN_INLINE float lanes_most(lanes a)
{
    return -lanes_least(-a);
}

GN_INLINE lanes rise_to(plane base, lanes x, lanes y)
{
    return (x - base.x) * base.across + (y - base.y) * base.down;
}

GN_INLINE gn_map_point place(gn_map_frame frame, const gn_tile *tile, int packet, int part)
{
    lanes3 position = lanes3_load(tile->position[packet], part);
    return gn_map_slope_from_normal(frame, gn_map_project(frame, position), position,
                                    lanes3_load(tile->normal[packet], part));
}

GN_INLINE plane first_plane(gn_map_frame frame, const gn_tile *tile)
{
    int packet = gn_bits_first(tile->packets), member = gn_bits_first(tile->wanted[packet]);
    int lane = member % GN_LANES;
    gn_map_point p = place(frame, tile, packet, member - lane);
    return (plane){p.x[lane], p.y[lane], p.z[lane], (p.right - p.left)[lane],
                   (p.down - p.up)[lane]};
}

GN_INLINE void lower(lanes *bound, lanes value, lane_mask wanted)
{
    *bound = lanes_select(wanted, lanes_min(*bound, value), *bound);
}

GN_INLINE void lift(lanes *bound, lanes value, lane_mask wanted)
{
    *bound = lanes_select(wanted, lanes_max(*bound, value), *bound);
}

/* Gives false if a receiver is not wholly the map's, or if its bias would be more than a move
 * toward the light: on a cliff, or with no normal, which makes its slopes NaN. */
GN_INLINE bool measure(gn_map_frame frame, gn_filtering filtering, const gn_tile *tile, plane base,
                       extent *found)
{
    const float harmless =
        (filtering.texel_bias < GN_LEAST_WALL_GAP ? filtering.texel_bias : GN_LEAST_WALL_GAP) -
        MARGIN;
    const lanes most = lanes_splat(INFINITY);
    extent bounds = {most, most, -most, -most, .farthest = most, .ceiling = most, .floor = -most};
    GN_EACH_BIT (packet, tile->packets)
        GN_EACH_PART (part) {
            lanes3 position = lanes3_load(tile->position[packet], part);
            gn_map_point p = place(frame, tile, packet, part);
            lanes unit = gn_map_scale_at(frame, p, position).nearness;
            lanes across = p.right - p.left, down = p.down - p.up;
            lanes slope = lanes_abs(across) + lanes_abs(down);
            lane_mask wanted = mask_from_bits(tile->wanted[packet], part);
            lane_mask is_plain = lanes_less(slope, filtering.steepest * unit) &
                                 lanes_at_most(lanes_splat(1), gn_row_at(frame.fade, position));
            if (!frame.is_affine)
                is_plain &= lanes_less(lanes_splat(0), p.inverse_w);
            if (mask_any(mask_without(wanted, is_plain)))
                return false;

            lanes tilt = lanes_abs(across - base.across) + lanes_abs(down - base.down);
            lanes height = p.z - base.z - rise_to(base, p.x, p.y);
            lanes bias = filtering.texel_bias * unit + filtering.slope_bias * slope;
            lower(&bounds.ceiling, height + harmless * unit, wanted);
            lift(&bounds.floor, p.z + bias + MARGIN * unit, wanted);
            lift(&bounds.tilt, tilt, wanted);
            lift(&bounds.slope, slope, wanted);
            lower(&bounds.farthest, p.z, wanted);
            lower(&bounds.left, p.x, wanted);
            lower(&bounds.top, p.y, wanted);
            lift(&bounds.right, p.x, wanted);
            lift(&bounds.bottom, p.y, wanted);
        }
    *found = bounds;
    return true;
}

/* How far from a receiver the filter `contact` may find a blocker, by the bounds that it uses
 * itself. Infinite if part of the light may be under a horizon. */
GN_INLINE float blocker_reach(const gn_drawn_map *map, const extent *bounds, area under)
{
    int_lanes corner = int_lanes_count();
    gn_map_point corners = {lanes_select(int_lanes_nonzero(corner & 1), lanes_splat(under.left),
                                         lanes_splat(under.right)),
                            lanes_select(int_lanes_nonzero(corner & 2), lanes_splat(under.top),
                                         lanes_splat(under.bottom)),
                            .z = {0}};
    float unit_reach = lanes_most(gn_spread_reach(gn_light_spread(map->frame, corners)));
    if (!(unit_reach * lanes_most(bounds->slope) < 1 - MARGIN))
        return INFINITY;

    gn_map_point middle = {.x = lanes_splat((under.left + under.right) / 2),
                           .y = lanes_splat((under.top + under.bottom) / 2)};
    lanes half = lanes_max(middle.x - under.left, middle.y - under.top);
    lanes nearest = lanes_splat(map->frame.nearest), reach;
    float farthest = lanes_least(bounds->farthest);
    for (int round = 0;; round++) {
        reach =
            lanes_clamp((nearest - farthest) * (unit_reach / GN_NEARLY), 0, map->frame.size) + 1;
        if (round == 2)
            return reach[0];
        gn_place cell = gn_pyramid_place(map->frame, map->pyramid, middle, half + reach);
        nearest = lanes_min(nearest, gn_texel(map->pyramid, GN_NEAREST_LAYER, cell));
    }
}

/* The texels within reach. Gives false if they are too many, or too near the map's edge. */
GN_INLINE bool find_texels(const gn_map_frame *frame, area under, float reach, texel_rect *rect)
{
    float first = frame->border + reach, last = frame->size - first;
    if (!(under.left >= first && under.top >= first && under.right + GN_GROUP <= last &&
          under.bottom <= last))
        return false;
    rect->x = (int)(under.left - reach + 0.5f);
    rect->y = (int)(under.top - reach + 0.5f);
    rect->columns = (int)(under.right + reach + 0.5f) - rect->x;
    rect->rows = (int)(under.bottom + reach + 0.5f) - rect->y;
    return (int64_t)(rect->columns + GN_GROUP) * rect->rows <= MOST_TEXELS;
}

GN_INLINE gn_vicinity read_texels(gn_texel_array depths, texel_rect rect, plane base,
                                  const extent *bounds, float reach, ptrdiff_t *trail)
{
    ptrdiff_t first = (ptrdiff_t)rect.y * depths.row_length + rect.x;
    size_t ahead = (size_t)(first - *trail) * sizeof(float);
    *trail = first;
    lanes ceiling = lanes_splat(lanes_least(bounds->ceiling - reach * bounds->tilt));
    lanes floor = lanes_splat(lanes_most(bounds->floor + reach * bounds->slope));
    bool is_lit = true, is_dark = true;
    for (int column = 0; column < rect.columns; column += GN_LANES) {
        lanes x = lanes_from_int(int_lanes_count() + column);
        lanes rise = rise_to(base, x + ((float)rect.x + 0.5f), lanes_splat((float)rect.y + 0.5f));
        lanes highest = lanes_splat(-INFINITY), lowest = lanes_splat(INFINITY);
        for (int row = 0; row < rect.rows; row++) {
            const float *texels = gn_texel_row(depths, 0, row) + first + column;
            gn_prefetch(texels, ahead);
            gn_prefetch(texels + GN_LANES - 1, ahead);
            highest = lanes_max(highest, lanes_load(texels) - base.z - rise);
            lowest = lanes_min(lowest, lanes_load(texels));
            rise += base.down;
        }
        lane_mask is_inside = lanes_less(x, lanes_splat((float)rect.columns));
        is_lit &= !mask_any(mask_without(is_inside, lanes_less(highest, ceiling)));
        is_dark &= !mask_any(mask_without(is_inside, lanes_less(floor, lowest)));
    }
    return is_lit ? GN_VICINITY_LIT : is_dark ? GN_VICINITY_DARK : GN_VICINITY_UNSURE;
}

GN_INLINE bool measure_from_first(const gn_map_lookup *lookup, gn_map_frame frame, bool is_affine,
                                  const gn_tile *tile, plane *base, extent *bounds)
{
    frame.is_affine = is_affine; /* a constant, for which the loop is compiled */
    *base = first_plane(frame, tile);
    return measure(frame, lookup->filtering, tile, *base, bounds);
}

gn_vicinity gn_judge_vicinity(const gn_map_lookup *lookup, const gn_drawn_map *map,
                              const gn_tile *tile, ptrdiff_t *trail)
{
    plane base;
    extent bounds;
    if (!(map->frame.is_affine
              ? measure_from_first(lookup, map->frame, true, tile, &base, &bounds)
              : measure_from_first(lookup, map->frame, false, tile, &base, &bounds)))
        return GN_VICINITY_UNSURE;
    area under = {lanes_least(bounds.left), lanes_least(bounds.top), lanes_most(bounds.right),
                  lanes_most(bounds.bottom)};
    float reach = larger(lookup->filtering.reach, GN_CREASE_REACH);
    if (lookup->filter == GN_FILTER_CONTACT)
        reach = larger(reach, blocker_reach(map, &bounds, under));
    texel_rect rect;
    if (!find_texels(&map->frame, under, reach, &rect))
        return GN_VICINITY_UNSURE;
    return read_texels(map->depths, rect, base, &bounds, reach, trail);
}
