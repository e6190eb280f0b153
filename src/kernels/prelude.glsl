/* What kernels are written on, in GLSL. prelude_c.h and base/lanes.h describe each name. */

#define GN_KERNEL
#define GN_STRUCT(name) struct name
#define GN_UNROLL

#define lanes float
#define int_lanes int
#define lane_mask bool
#define lanes3 vec3
#define lanes4 vec4
#define gn_row vec4
#define gn_place ivec2
#define gn_texel_array highp sampler2DArray

#define lanes_splat float
#define lanes_min min
#define lanes_max max
#define lanes_abs abs
#define lanes_sqrt sqrt
#define sqrtf sqrt
#define float_from_int float
#define lanes_to_int int
#define lanes_from_int float
#define lanes_to_bits floatBitsToInt
#define lanes_from_bits intBitsToFloat
#define lanes3_make vec3
#define lanes3_dot dot
#define lanes3_magnitude(a) max(max(abs((a).x), abs((a).y)), abs((a).z))

#define lanes_less(a, b) ((a) < (b))
#define lanes_at_most(a, b) ((a) <= (b))
#define lanes_select(mask, if_set, otherwise) ((mask) ? (if_set) : (otherwise))
#define lanes3_step(a, b, t) ((a) + (b) * (t))
#define mask_and(a, b) ((a) && (b))
#define mask_or(a, b) ((a) || (b))
#define mask_without(a, b) ((a) && !(b))
#define mask_any(a) (a)

#define gn_place_of(image, x, y) ivec2(x, y)

float gn_texel(gn_texel_array image, int layer, ivec2 place)
{
    return texelFetch(image, ivec3(min(place, textureSize(image, 0).xy - 1), layer), 0).x;
}

vec4 gn_texels(gn_texel_array image, int layer, ivec2 place, int x, int y)
{
    return vec4(gn_texel(image, layer, place + ivec2(x, y)),
                gn_texel(image, layer, place + ivec2(x + 1, y)),
                gn_texel(image, layer, place + ivec2(x + 2, y)),
                gn_texel(image, layer, place + ivec2(x + 3, y)));
}
