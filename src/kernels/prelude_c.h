/* What kernels are written on, in C. base/lanes.h has the arithmetic. */
#ifndef GN_KERNELS_PRELUDE_C_H
#define GN_KERNELS_PRELUDE_C_H

#include "base/lanes_fetch.h"

#define GN_KERNEL GN_INLINE
#define GN_STRUCT(name)                                                                            \
    typedef struct name name;                                                                      \
    struct name
#define GN_UNROLL _Pragma("GCC unroll 4")

typedef struct gn_row {
    float x, y, z, w;
} gn_row;

/* Layers of floats. Three floats past the end of any row may be read. */
typedef struct gn_texel_array {
    float *texels;
    int32_t row_length;
    size_t layer_length;
} gn_texel_array;

/* A texel's column and row. */
typedef lane_indices gn_place;

GN_INLINE gn_place gn_place_of(gn_texel_array image, int_lanes x, int_lanes y)
{
    return lane_indices_from(y * image.row_length + x);
}

GN_INLINE const float *gn_texel_row(gn_texel_array image, int layer, int y)
{
    return image.texels + (size_t)layer * image.layer_length + (ptrdiff_t)y * image.row_length;
}

GN_INLINE lanes gn_texel(gn_texel_array image, int layer, gn_place place)
{
    return lanes_fetch(gn_texel_row(image, layer, 0), place);
}

/* Four texels of a row, from `place` moved by (x, y). */
GN_INLINE lanes4 gn_texels(gn_texel_array image, int layer, gn_place place, int x, int y)
{
    return lanes4_fetch(gn_texel_row(image, layer, y) + x, place);
}

GN_INLINE lane_mask mask_and(lane_mask a, lane_mask b)
{
    return a & b;
}

GN_INLINE lane_mask mask_or(lane_mask a, lane_mask b)
{
    return a | b;
}

/* `a` and not `b`. */
GN_INLINE lane_mask mask_without(lane_mask a, lane_mask b)
{
    return a & (lane_mask)~b;
}

GN_INLINE bool mask_any(lane_mask a)
{
    return mask_to_bits(a, 0) != 0;
}

GN_INLINE float float_from_int(int a)
{
    return (float)a;
}

/* Rounds toward zero. */
GN_INLINE int_lanes lanes_to_int(lanes a)
{
    return __builtin_convertvector(a, int_lanes);
}

GN_INLINE lanes lanes_from_int(int_lanes a)
{
    return __builtin_convertvector(a, lanes);
}

GN_INLINE int_lanes lanes_to_bits(lanes a)
{
    return (int_lanes)a;
}

GN_INLINE lanes lanes_from_bits(int_lanes a)
{
    return (lanes)a;
}

GN_INLINE lanes3 lanes3_make(lanes x, lanes y, lanes z)
{
    return (lanes3){x, y, z};
}

#endif
