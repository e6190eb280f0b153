/* Four by four texels, read once for both PCF of width 3 and the test for creases. */
#ifndef GN_KERNELS_MAP_SQUARE_H
#define GN_KERNELS_MAP_SQUARE_H

#include "kernels/map/compare.h"

/* Its rows, from the top. */
GN_STRUCT(gn_texel_square)
{
    lanes4 a, b, c, d;
};

GN_KERNEL gn_texel_square gn_square_at(gn_texel_array depths, gn_place corner)
{
    gn_texel_square square;
#ifdef __STDC__
    lanes4 rows[4];
    lanes4_fetch_rows(depths.texels, depths.row_length, corner, rows);
    square = (gn_texel_square){rows[0], rows[1], rows[2], rows[3]};
#else
    square.a = gn_texels(depths, 0, corner, 0, 0);
    square.b = gn_texels(depths, 0, corner, 0, 1);
    square.c = gn_texels(depths, 0, corner, 0, 2);
    square.d = gn_texels(depths, 0, corner, 0, 3);
#endif
    return square;
}

/* gn_filter_pcf for a width of 3. */
GN_KERNEL lanes gn_filter_square(gn_texel_square square, gn_footprint at, gn_map_point point)
{
    gn_pcf_strip strip = gn_pcf_strip_at(at, point, 0, 3);
    strip = gn_pcf_add_row(strip, square.a, at, point, 0, 3);
    strip = gn_pcf_add_row(strip, square.b, at, point, 1, 3);
    strip = gn_pcf_add_row(strip, square.c, at, point, 2, 3);
    strip = gn_pcf_add_row(strip, square.d, at, point, 3, 3);
    return gn_pcf_mean(gn_pcf_strip_sum(strip, at, 0, 3), 3);
}

#endif
