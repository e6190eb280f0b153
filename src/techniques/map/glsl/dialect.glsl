/* GLSL's own words for the kernels' maths, where the prelude keeps to what rounds alike in C. The
 * first declaration of a name hides later ones, so these hide those of the prelude. An #if lists
 * the filters that it is for. */

#define lanes_splat(a) (a)
#define lanes_clamp clamp
#define lanes_mix mix
#define lanes_exponent(a) ((floatBitsToInt(a) >> 23) - 127)
#define lanes_or_zero(mask, a) ((mask) ? (a) : 0.0)
#define lanes_add_if(mask, sum, a) ((sum) + ((mask) ? (a) : 0.0))
#define lanes_sine(turns) sin(GN_TURN * (turns))
#define lanes_cosine(turns) cos(GN_TURN * (turns))
#define gn_row_along(row, direction) dot((row).xyz, direction)
#define gn_row_at(row, point) dot(row, vec4(point, 1.0))
#define zero 0.0
#define one 1.0
#if exponential
#define lanes_exp2(a) exp2(min(a, 120.0))
#else
#define lanes_exp2 exp2
#endif

#define GN_TURN 6.2831853

/* From 0 to 1, by Roberts' sequence: neighbours differ widely. */
float gn_noise(vec2 pixel)
{
    uint phase = uint(pixel.x) * 0xc13fa9a9u + uint(pixel.y) * 0x91e10da5u;
    return float(phase >> 8) / 16777216.0;
}
