#include "cpu/lanes/alpha.h"

#include "base/lanes_fetch.h"
#include "base/lanes_ints.h"

/* From here on floats are whole numbers, and soon no longer fit in an int. */
#define FARTHEST_TEXEL 0x1p23f

/* The two texels that are blended along one side of a map. */
typedef struct span {
    int_lanes first, second;
    lanes share; /* of the second */
} span;

GN_INLINE lanes whole_below(lanes value)
{
    lanes whole = lanes_from_ints(__builtin_convertvector(value, int_lanes));
    return lanes_select(lanes_less(value, whole), whole - 1, whole);
}

GN_INLINE int_lanes wrap(lanes texel, float size, gn_wrap mode)
{
    if (mode != GN_WRAP_CLAMP) {
        float period = mode == GN_WRAP_MIRROR ? 2 * size : size;
        texel -= period * whole_below((texel + 0.5f) / period);
        texel = lanes_select(lanes_less(texel, lanes_splat(size)), texel, period - 1 - texel);
    }
    return int_lanes_nearest(lanes_min(lanes_max(texel, lanes_splat(0)), lanes_splat(size - 1)));
}

GN_INLINE span find_span(lanes coordinate, uint32_t size, gn_wrap mode, bool is_nearest,
                         gn_bits wanted)
{
    lanes position = coordinate * (float)size - (is_nearest ? 0 : 0.5f);
    position =
        lanes_min(lanes_max(position, lanes_splat(-FARTHEST_TEXEL)), lanes_splat(FARTHEST_TEXEL));
    lanes texel = whole_below(position), share = is_nearest ? lanes_splat(0) : position - texel;
    if (!(wanted & lanes_negative(lanes_either_negative(texel, (float)size - 2 - texel), 0)))
        return (span){int_lanes_nearest(texel), int_lanes_nearest(texel) + 1, share};
    return (span){wrap(texel, (float)size, mode), wrap(texel + 1, (float)size, mode), share};
}

/* Between the bytes that start at bit `first` and at the next. */
GN_INLINE lanes blend_bytes(int_lanes bytes, int first, lanes share)
{
    lanes from = lanes_from_ints(bytes >> first & 255);
    return from + (lanes_from_ints(bytes >> (first + 8) & 255) - from) * share;
}

lanes gn_alpha_at(const gn_shape *shape, uint32_t triangle, lanes u, lanes v, gn_bits wanted)
{
    const gn_alpha_map *map = shape->alpha_map;
    const uint32_t *corners = shape->indices[triangle];
    const float *a = shape->uvs[corners[0]], *b = shape->uvs[corners[1]];
    const float *c = shape->uvs[corners[2]];
    span across = find_span(a[0] + u * (b[0] - a[0]) + v * (c[0] - a[0]), map->width, map->wrap_u,
                            map->nearest, wanted);
    span down = find_span(a[1] + u * (b[1] - a[1]) + v * (c[1] - a[1]), map->height, map->wrap_v,
                          map->nearest, wanted);

    lane_indices left = lane_indices_from(across.first), right = lane_indices_from(across.second);
    lane_indices top = lane_indices_from(down.first), bottom = lane_indices_from(down.second);
    uint32_t texels[GN_LANES] = {0};
    GN_EACH_BIT (lane, wanted) {
        const uint8_t *upper = map->alpha + (size_t)top.at[lane] * map->width;
        const uint8_t *lower = map->alpha + (size_t)bottom.at[lane] * map->width;
        texels[lane] = upper[left.at[lane]] | upper[right.at[lane]] << 8 |
                       lower[left.at[lane]] << 16 | (uint32_t)lower[right.at[lane]] << 24;
    }
    lanes upper = blend_bytes(int_lanes_load(texels), 0, across.share);
    return upper + (blend_bytes(int_lanes_load(texels), 16, across.share) - upper) * down.share;
}
