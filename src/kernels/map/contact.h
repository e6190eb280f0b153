/* Percentage-closer soft shadows (Fernando, 2005): search for blockers, then filter over the light
 * as it appears at their mean depth.
 *
 * A ray from the receiver to a point s on the light crosses the nearness z + gap at an offset of
 * gap (s_x - x s_w, s_y - y s_w) texels, where s_x, s_y and s_w are s through the map's rows. A
 * pyramid of the nearest and farthest texels bounds the gap, which narrows the search and often
 * ends it. Level k of it is `cells` rows, in which a cell sums up 2^k + 1 cells right and down. */
#ifndef GN_KERNELS_MAP_CONTACT_H
#define GN_KERNELS_MAP_CONTACT_H

#include "kernels/map/compare.h"

/* Room for a caster that slopes, where a gap is compared with the bound or the mean of several. */
#define GN_NEARLY 0.85f

/* The light at a gap of 1. An ellipsoid's outline is the Cholesky factor of its axes' products. */
GN_KERNEL gn_spread gn_light_spread(gn_map_frame frame, gn_map_point point)
{
    gn_row to_x = frame.spread_x, to_y = frame.spread_y, to_w = frame.spread_w;
    lanes3 x = lanes3_make(to_x.x - point.x * to_w.x, to_x.y - point.x * to_w.y,
                           to_x.z - point.x * to_w.z);
    lanes3 y = lanes3_make(to_y.x - point.y * to_w.x, to_y.y - point.y * to_w.y,
                           to_y.z - point.y * to_w.z);
    gn_spread spread;
    spread.is_square = frame.is_square;
    if (frame.is_square) {
        spread.ax = x.x;
        spread.ay = y.x;
        spread.bx = x.y;
        spread.by = y.y;
        return spread;
    }
    spread.ax = lanes_sqrt(lanes3_dot(x, x));
    spread.ay = lanes3_dot(x, y) / lanes_max(spread.ax, lanes_splat(1e-30f));
    spread.bx = lanes_splat(0.0f);
    spread.by = lanes_sqrt(lanes_max(lanes3_dot(y, y) - spread.ay * spread.ay, spread.bx));
    return spread;
}

GN_KERNEL gn_spread gn_spread_scale(gn_spread spread, lanes factor)
{
    spread.ax *= factor;
    spread.ay *= factor;
    spread.bx *= factor;
    spread.by *= factor;
    return spread;
}

/* Half the side of a square that holds the spread. */
GN_KERNEL lanes gn_spread_reach(gn_spread spread)
{
    if (spread.is_square)
        return lanes_max(lanes_abs(spread.ax) + lanes_abs(spread.bx),
                         lanes_abs(spread.ay) + lanes_abs(spread.by));
    return lanes_max(spread.ax, lanes_sqrt(spread.ay * spread.ay + spread.by * spread.by));
}

/* A cell that sums up all texels within `reach` of the point. */
GN_KERNEL gn_place gn_pyramid_place(gn_map_frame frame, gn_texel_array pyramid, gn_map_point point,
                                    lanes reach)
{
    float cells = float_from_int(frame.cells), per_texel = 1.0f / float_from_int(GN_PYRAMID_CELL);
    int_lanes level = lanes_exponent(lanes_clamp(reach * (4.0f * per_texel), 1.0f, 2.0f * cells));
    int_lanes x = lanes_to_int(lanes_clamp((point.x - reach) * per_texel, 0.0f, cells - 1.0f));
    int_lanes y = lanes_to_int(lanes_clamp((point.y - reach) * per_texel, 0.0f, cells - 1.0f));
    return gn_place_of(pyramid, x, level * frame.cells + y);
}

/* The share of the light that is above the receiver's horizon, by a cubic for a disc's segment. */
GN_KERNEL lanes gn_share_above_horizon(gn_spread light, gn_map_point point)
{
    lanes across = point.right - point.left, down = point.down - point.up;
    lanes a = across * light.ax + down * light.ay, b = across * light.bx + down * light.by;
    lanes square = a * a + b * b, one = lanes_splat(1.0f);
    lane_mask dips = lanes_less(one, square);
    if (!mask_any(dips))
        return one;
    lanes height = 1.0f / lanes_sqrt(square); /* of its centre, in radii */
    return lanes_select(dips, 0.5f + height * (0.6366f - 0.1366f * height * height), one);
}

/* Finds the blockers, which are at most `gap` nearer than the receiver, and filters over the light
 * as it appears at their mean depth. V is 1 unless the question `is_open`. */
GN_KERNEL lanes gn_filter_penumbra(gn_map_frame frame, gn_filtering filtering,
                                   gn_texel_array depths, gn_map_point point, gn_spread light,
                                   lanes gap, lanes noise, lane_mask is_open)
{
    lanes unit_reach = gn_spread_reach(light), least_reach = lanes_splat(filtering.reach);
    lanes visibility = lanes_splat(1.0f);
    lane_mask is_soft = mask_and(is_open, lanes_less(least_reach, gap * unit_reach));
    if (mask_any(is_soft)) {
        gn_blockers found = gn_find_blockers(frame, depths, point, gn_spread_scale(light, gap),
                                             (filtering.pairs + 1) / 2, noise, gap * GN_NEARLY,
                                             lanes_splat(-GN_EMPTY_TEXEL));
        gap = lanes_min(found.gap / lanes_max(found.count, lanes_splat(1.0f)), gap);
        is_soft = mask_and(is_soft, lanes_less(least_reach, gap * unit_reach));
    }
    if (mask_any(is_soft)) {
        lanes soft = gn_filter_spread(frame, depths, point, gn_spread_scale(light, gap),
                                      filtering.pairs, noise, gap * GN_NEARLY);
        visibility = lanes_select(is_soft, soft, visibility);
    }

    /* A penumbra is never narrower than the filter that hides the texels. */
    lane_mask is_sharp = mask_without(is_open, is_soft);
    if (mask_any(is_sharp)) {
        point = gn_map_step_off_cliff(point, filtering.reach);
        gn_footprint at = gn_footprint_at(frame, depths, point, filtering.width);
        visibility =
            lanes_select(is_sharp, gn_filter_pcf(depths, at, point, filtering.width), visibility);
    }
    return visibility;
}

/* Lanes that are not `wanted` get any value. */
GN_KERNEL lanes gn_filter_contact(gn_map_frame frame, gn_filtering filtering, gn_texel_array depths,
                                  gn_texel_array pyramid, gn_map_point point, lanes noise,
                                  lane_mask wanted)
{
    gn_spread light = gn_light_spread(frame, point);
    lanes unit_reach = gn_spread_reach(light), zero = lanes_splat(0.0f);
    lanes least_reach = lanes_splat(filtering.reach);

    /* Blockers lie within the reach of the nearest of them, so each bound gives a tighter one. */
    lanes gap = lanes_min(frame.nearest - point.z, lanes_splat(frame.widest_gap)), reach = zero;
    gn_place cell;
    GN_UNROLL
    for (int round = 0; round < 2; round++) {
        reach = lanes_min(lanes_max(gap * unit_reach, 2.0f * least_reach), lanes_splat(frame.size));
        cell = gn_pyramid_place(frame, pyramid, point, reach);
        gap = lanes_min(gap, gn_texel(pyramid, GN_NEAREST_LAYER, cell) - point.z);
    }

    lane_mask is_dark = lanes_less(point.z + gn_map_slope(point) * (reach + 0.5f),
                                   gn_texel(pyramid, GN_FARTHEST_LAYER, cell));
    lane_mask is_open = mask_without(mask_and(wanted, lanes_less(zero, gap)), is_dark);
    lanes risen = gn_share_above_horizon(light, point);
    lanes visibility =
        gn_filter_penumbra(frame, filtering, depths, point, light, gap, noise, is_open);
    return lanes_min(lanes_select(is_dark, zero, visibility), risen);
}

#endif
