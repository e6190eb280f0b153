/* What is made from a map's depths, a thread a texel. VARIANT is a STEP_, and WIDTH here names
 * the filter. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/slabs.glsl"
#include "kernels/map/prefiltered.h"

layout(local_size_x = TILE_SIDE, local_size_y = TILE_SIDE) in;

layout(std140, binding = BLOCK_PASS) uniform map_block {
    gn_map_frame frame;
    gn_filtering filtering;
    vec2 range;
};
layout(std430, binding = STORAGE_SCRATCH) restrict writeonly buffer scratch_block {
    float copied[];
};
layout(binding = IMAGE_TARGET, r32f) restrict uniform image2DArray target;

/* gn_gl_step in gl/maps.c */
layout(location = 0) uniform ivec4 places[2];
#define extent places[0].xy
#define source_layer places[0].z
#define target_layer places[0].w
#define source_row places[1].x
#define target_row places[1].y
#define argument places[1].z
#define is_pyramid (places[1].w != 0)

ivec2 own;

void store(int layer, float value)
{
    imageStore(target, ivec3(own.x, target_row + own.y, target_layer + layer), vec4(value));
}

float load(int layer, ivec2 place)
{
    return imageLoad(target, ivec3(place.x, source_row + place.y, source_layer + layer)).x;
}

float depth_at(ivec2 place)
{
    return gn_texel(slab(UNIT_DEPTHS, source_layer, int(frame.size), range), 0, place);
}

#if VARIANT == STEP_RESOLVE

void make_texel()
{
    store(0, depth_at(own));
}

#elif VARIANT == STEP_CELLS

/* Texels past the map's right edge count as empty, as on the CPU. */
void make_texel()
{
    ivec2 first = own * GN_PYRAMID_CELL;
    float nearest = GN_EMPTY_TEXEL;
    float farthest = first.x + GN_PYRAMID_CELL > int(frame.size) ? GN_EMPTY_TEXEL : -GN_EMPTY_TEXEL;
    for (int y = 0; y < GN_PYRAMID_CELL; y++)
        for (int x = 0; x < GN_PYRAMID_CELL; x++) {
            float texel = depth_at(first + ivec2(x, y));
            nearest = max(nearest, texel);
            farthest = min(farthest, texel);
        }
    store(GN_NEAREST_LAYER, nearest);
    store(GN_FARTHEST_LAYER, farthest);
}

#elif VARIANT == STEP_WIDEN

/* Each cell takes in those `argument` to the right and down. */
void make_texel()
{
    ivec2 other = min(own + argument, extent - 1);
    for (int layer = 0; layer < 2; layer++) {
        vec4 cells = vec4(load(layer, own), load(layer, ivec2(other.x, own.y)),
                          load(layer, ivec2(own.x, other.y)), load(layer, other));
        store(layer, layer == GN_NEAREST_LAYER ? max(max(cells.x, cells.y), max(cells.z, cells.w))
                                               : min(min(cells.x, cells.y), min(cells.z, cells.w)));
    }
}

#elif VARIANT == STEP_COPY

void make_texel()
{
    ivec3 texel = ivec3(own.x, source_row + own.y, source_layer);
    copied[own.y * extent.x + own.x] =
        is_pyramid ? texelFetch(all_pyramids, texel, 0).x : depth_at(texel.xy);
}

#else

/* Across, layer `argument` is encoded from the depths; down, it is read back. */
float tap(int index)
{
#if VARIANT == STEP_BLUR_DOWN
    return load(0, own + ivec2(0, index));
#else
    ivec2 place = own + ivec2(index, 0);
    float t = gn_map_distance(frame, float(place.x) + 0.5, float(place.y) + 0.5, depth_at(place));
    return WIDTH == FILTER_EXPONENTIAL   ? gn_encode_exponential(t)
           : WIDTH == FILTER_EVSM        ? gn_encode_evsm(t, argument)
           : WIDTH == FILTER_CONVOLUTION ? gn_encode_convolution(t, argument)
                                         : gn_encode_power(t, argument);
#endif
}

/* An exponential map holds log2 of a mean of powers, with the greatest taken out. */
void make_texel()
{
    float sum = 0.0, greatest = -3e38, count = float(filtering.width);
    for (int i = 0; WIDTH == FILTER_EXPONENTIAL && i < filtering.width; i++)
        greatest = max(greatest, tap(i));
    for (int i = 0; i < filtering.width; i++)
        sum += WIDTH == FILTER_EXPONENTIAL ? lanes_exp2(max(tap(i) - greatest, -64.0)) : tap(i);
    store(0,
          WIDTH == FILTER_EXPONENTIAL ? greatest + lanes_log2(sum / count) : sum * (1.0 / count));
}

#endif

void main()
{
    own = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(own, extent)))
        make_texel();
}
