/* What a look-up in a shadow map needs to know, beside the texels.
 *
 * A map is a projective picture of the scene from the light. A point has map coordinates
 * (x, y, z) / w: its column and row in texels, and its nearness to the light. Planes stay planes in
 * them, whether the map is orthographic, a perspective or warped, so one look-up serves them all.
 */
#ifndef GN_KERNELS_MAP_UNIFORMS_H
#define GN_KERNELS_MAP_UNIFORMS_H

#include "kernels/prelude.h"

/* The nearness of a texel that holds nothing. It is finite, so that differences are numbers. */
#define GN_EMPTY_TEXEL (-1e18f)

/* Texels across a cell of the pyramid, and its layers. */
#define GN_PYRAMID_CELL 16
#define GN_NEAREST_LAYER 0
#define GN_FARTHEST_LAYER 1

GN_STRUCT(gn_map_frame)
{
    gn_row x, y, z, w;                /* from a point to its map coordinates */
    gn_row plain_w;                   /* w before the warp: 1, or the distance along the axis */
    gn_row along_x, along_y, along_z; /* columns of the inverse, which carry planes to the map */
    bool is_affine;                   /* w is 1 */
    bool is_perspective;              /* the light is not a sun */

    float size;             /* in texels */
    float border;           /* receivers nearer than this to the map's edge belong to another */
    float texel_x, texel_y; /* a texel's sides where w and plain_w are 1 */
    float rounding;         /* how far floats may misplace a surface */

    /* A cascade serves receivers fully where this is 1 or more, and not at all below 0. */
    gn_row fade;

    /* Prefiltered maps hold distance, scaled to [-1, 1]: `distance` of a point, which equals
     * `numerator` over `denominator` of its map coordinates. */
    gn_row distance, numerator, denominator;

    /* The light's three half-axes (in x, y and z of each) through the rows x, y and w. */
    gn_row spread_x, spread_y, spread_w;
    bool is_square;   /* the light is the parallelogram of its first two axes, not an ellipsoid */
    float widest_gap; /* in nearness, for which a penumbra grows in proportion to the gap */
    int cells;        /* across the pyramid */
    float nearest;    /* of all texels */
};

GN_STRUCT(gn_filtering)
{
    int width;   /* in texels */
    float reach; /* from a receiver to the farthest texel under it, and a little more */
    int pairs;   /* of taps, on a disc */
    int terms;   /* of the Fourier series */
    float bleed;

    /* How far a receiver is moved toward the light. */
    float constant_bias; /* a length */
    float texel_bias;    /* in sides of a texel */
    float slope_bias;    /* in what its surface rises over a texel */
    float steepest;      /* slope that is followed, in sides of a texel over a texel */
    bool follows_plane;  /* each tap is compared with the receiver's plane, where that is nearer */

    float normal_offset; /* in sides of a texel */
};

#endif
