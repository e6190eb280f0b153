/* Filters that compare the receiver with each texel, and then average the answers (Reeves, Salesin
 * and Cook, 1987). Each gives V. */
#ifndef GN_KERNELS_MAP_COMPARE_H
#define GN_KERNELS_MAP_COMPARE_H

#include "kernels/map/receiver.h"

/* The square of texels under `width` x `width` bilinear taps. When the taps are merged, its columns
 * weigh 1 - x, 1, ..., 1, x and its rows likewise. */
GN_STRUCT(gn_footprint)
{
    gn_place corner;
    lanes x, y; /* multiples of 1/256, as in hardware, so that sums of weights are exact */
};

GN_KERNEL gn_footprint gn_footprint_at(gn_map_frame frame, gn_texel_array image, gn_map_point point,
                                       int width)
{
    float shift = 0.5f - 128.0f * float_from_int(width);
    float last = 256.0f * (frame.size - float_from_int(width)) - 1.0f;
    int_lanes x = lanes_to_int(lanes_clamp(point.x * 256.0f + shift, 0.0f, last));
    int_lanes y = lanes_to_int(lanes_clamp(point.y * 256.0f + shift, 0.0f, last));
    gn_footprint footprint;
    footprint.corner = gn_place_of(image, x >> 8, y >> 8);
    footprint.x = lanes_from_int(x & 255) * (1.0f / 256.0f);
    footprint.y = lanes_from_int(y & 255) * (1.0f / 256.0f);
    return footprint;
}

GN_KERNEL lanes gn_footprint_weight(int index, int width, lanes fraction)
{
    if (index == 0)
        return 1.0f - fraction;
    if (index == width)
        return fraction;
    return lanes_splat(index < width ? 1.0f : 0.0f);
}

/* The rise toward a column or row, given the slopes to lower and to higher ones. All but the middle
 * one lie on a known side of the receiver. */
GN_KERNEL lanes gn_footprint_rise(int index, int width, lanes fraction, lanes before, lanes after)
{
    float start = float_from_int(index) + 0.5f - 0.5f * float_from_int(width);
    if (2 * index < width)
        return before * (fraction - start);
    if (2 * index > width)
        return after * (start - fraction);
    return lanes_max(before * (fraction - start), after * (start - fraction));
}

/* Four columns of a footprint. */
GN_STRUCT(gn_pcf_strip)
{
    lanes4 surface; /* the receiver's nearness in each */
    lanes4 lit;     /* the weights of the rows in which it is lit, summed */
};

GN_KERNEL gn_pcf_strip gn_pcf_strip_at(gn_footprint at, gn_map_point point, int column, int width)
{
    gn_pcf_strip strip;
    strip.surface.x = point.z + gn_footprint_rise(column, width, at.x, point.left, point.right);
    strip.surface.y = point.z + gn_footprint_rise(column + 1, width, at.x, point.left, point.right);
    strip.surface.z = point.z + gn_footprint_rise(column + 2, width, at.x, point.left, point.right);
    strip.surface.w = point.z + gn_footprint_rise(column + 3, width, at.x, point.left, point.right);
    strip.lit.x = strip.lit.y = strip.lit.z = strip.lit.w = lanes_splat(0.0f);
    return strip;
}

GN_KERNEL gn_pcf_strip gn_pcf_add_row(gn_pcf_strip strip, lanes4 texels, gn_footprint at,
                                      gn_map_point point, int row, int width)
{
    lanes rise = gn_footprint_rise(row, width, at.y, point.up, point.down);
    lanes weight = gn_footprint_weight(row, width, at.y);
    lanes4 surface = strip.surface;
    strip.lit.x = lanes_add_if(lanes_at_most(texels.x, surface.x + rise), strip.lit.x, weight);
    strip.lit.y = lanes_add_if(lanes_at_most(texels.y, surface.y + rise), strip.lit.y, weight);
    strip.lit.z = lanes_add_if(lanes_at_most(texels.z, surface.z + rise), strip.lit.z, weight);
    strip.lit.w = lanes_add_if(lanes_at_most(texels.w, surface.w + rise), strip.lit.w, weight);
    return strip;
}

GN_KERNEL lanes gn_pcf_strip_sum(gn_pcf_strip strip, gn_footprint at, int column, int width)
{
    return strip.lit.x * gn_footprint_weight(column, width, at.x) +
           strip.lit.y * gn_footprint_weight(column + 1, width, at.x) +
           strip.lit.z * gn_footprint_weight(column + 2, width, at.x) +
           strip.lit.w * gn_footprint_weight(column + 3, width, at.x);
}

/* Rounded up, so that full light comes to 1. */
GN_KERNEL lanes gn_pcf_mean(lanes lit, int width)
{
    return lanes_min(lit * (1.0000002f / float_from_int(width * width)), lanes_splat(1.0f));
}

GN_KERNEL lanes gn_filter_pcf(gn_texel_array depths, gn_footprint at, gn_map_point point, int width)
{
    lanes lit = lanes_splat(0.0f);
    for (int column = 0; column <= width; column += 4) {
        gn_pcf_strip strip = gn_pcf_strip_at(at, point, column, width);
        GN_UNROLL
        for (int row = 0; row <= width; row++) {
            lanes4 texels = gn_texels(depths, 0, at.corner, column, row);
            strip = gn_pcf_add_row(strip, texels, at, point, row, width);
        }
        lit += gn_pcf_strip_sum(strip, at, column, width);
    }
    return gn_pcf_mean(lit, width);
}

/* One texel, at an offset from the receiver. */
GN_STRUCT(gn_tap)
{
    lanes gap;  /* its nearness less the receiver's */
    lanes rise; /* of the receiver's surface, as far as its centre */
};

GN_KERNEL gn_tap gn_tap_at(gn_map_frame frame, gn_texel_array depths, gn_map_point point, lanes x,
                           lanes y)
{
    int_lanes column = lanes_to_int(lanes_clamp(point.x + x, 0.0f, frame.size - 1.0f));
    int_lanes row = lanes_to_int(lanes_clamp(point.y + y, 0.0f, frame.size - 1.0f));
    lanes across = lanes_from_int(column) - (point.x - 0.5f),
          down = lanes_from_int(row) - (point.y - 0.5f);
    gn_tap tap;
    tap.gap = gn_texel(depths, 0, gn_place_of(depths, column, row)) - point.z;
    tap.rise = lanes_max(point.right * across, -point.left * across) +
               lanes_max(point.down * down, -point.up * down);
    return tap;
}

GN_KERNEL lanes gn_filter_nearest(gn_map_frame frame, gn_texel_array depths, gn_map_point point)
{
    gn_tap tap = gn_tap_at(frame, depths, point, lanes_splat(0.0f), lanes_splat(0.0f));
    return lanes_or_zero(lanes_at_most(tap.gap, tap.rise), lanes_splat(1.0f));
}

/* The unit disc or square, laid on the map: (s, t) goes to s a + t b, in texels. */
GN_STRUCT(gn_spread)
{
    lanes ax, ay, bx, by;
    bool is_square;
};

/* What the taps of a spread found. */
GN_STRUCT(gn_blockers)
{
    lanes count;
    lanes gap; /* their nearness less the receiver's, summed */
};

GN_KERNEL gn_blockers gn_blockers_add(gn_blockers blockers, gn_tap tap, lanes least_gap,
                                      lanes sure_gap)
{
    lane_mask blocks = lanes_less(lanes_min(lanes_max(tap.rise, least_gap), sure_gap), tap.gap);
    blockers.count = lanes_add_if(blocks, blockers.count, lanes_splat(1.0f));
    blockers.gap = lanes_add_if(blocks, blockers.gap, tap.gap);
    return blockers;
}

/* Taps in opposite pairs, so that an edge through the centre gives just a half. On the disc they
 * follow a sunflower spiral, a Poisson-disc set of any size, and on the square a golden lattice.
 * `noise`, from 0 to 1, turns or shifts the pattern, which trades bands for a fine grain.
 *
 * A blocker must be within the cone from the receiver that reaches the pattern's rim at `rim_gap`.
 * One beyond `sure_gap` counts however steeply the receiver's surface rises toward it. */
GN_KERNEL gn_blockers gn_find_blockers(gn_map_frame frame, gn_texel_array depths,
                                       gn_map_point point, gn_spread spread, int pairs, lanes noise,
                                       lanes rim_gap, lanes sure_gap)
{
    gn_blockers blockers;
    blockers.count = blockers.gap = lanes_splat(0.0f);
    lanes cosine = lanes_cosine(noise), sine = lanes_sine(noise);
    for (int pair = 0; pair < pairs; pair++) {
        float share = (float_from_int(pair) + 0.5f) / float_from_int(pairs);
        lanes radius = lanes_splat(sqrtf(share)), s = cosine * radius, t = sine * radius;
        if (spread.is_square) {
            lanes shifted = noise + 0.61803399f * float_from_int(pair);
            s = lanes_splat(share);
            t = 2.0f * (shifted - lanes_from_int(lanes_to_int(shifted))) - 1.0f;
            radius = lanes_max(s, lanes_abs(t));
        }
        lanes x = s * spread.ax + t * spread.bx, y = s * spread.ay + t * spread.by;
        blockers = gn_blockers_add(blockers, gn_tap_at(frame, depths, point, x, y),
                                   rim_gap * radius, sure_gap);
        blockers = gn_blockers_add(blockers, gn_tap_at(frame, depths, point, -x, -y),
                                   rim_gap * radius, sure_gap);

        /* Half the golden angle, since each pair covers two sides. */
        lanes turned = cosine * 0.36237489f - sine * 0.93203242f;
        sine = cosine * 0.93203242f + sine * 0.36237489f;
        cosine = turned;
    }
    return blockers;
}

GN_KERNEL lanes gn_filter_spread(gn_map_frame frame, gn_texel_array depths, gn_map_point point,
                                 gn_spread spread, int pairs, lanes noise, lanes sure_gap)
{
    lanes count =
        gn_find_blockers(frame, depths, point, spread, pairs, noise, lanes_splat(0.0f), sure_gap)
            .count;
    return 1.0f - count / float_from_int(2 * pairs);
}

GN_KERNEL lanes gn_filter_poisson(gn_map_frame frame, gn_filtering filtering, gn_texel_array depths,
                                  gn_map_point point, lanes noise)
{
    gn_spread disc;
    disc.ax = disc.by = lanes_splat(0.5f * float_from_int(filtering.width));
    disc.ay = disc.bx = lanes_splat(0.0f);
    disc.is_square = false;
    return gn_filter_spread(frame, depths, point, disc, filtering.pairs, noise,
                            lanes_splat(-GN_EMPTY_TEXEL));
}

#endif
