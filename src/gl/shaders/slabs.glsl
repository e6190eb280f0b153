/* All the maps of a shadow share three array textures. To the kernels, which are written for one
 * texture a map, each map's layers are handed as a slab. Include this before them. */
#ifndef SLABS_GLSL
#define SLABS_GLSL

#include "gl/shaders/pool.glsl"
#include "kernels/map/uniforms.h"

layout(binding = UNIT_DEPTHS) uniform sampler2DArray all_depths;
layout(binding = UNIT_PYRAMID) uniform sampler2DArray all_pyramids;
layout(binding = UNIT_LAYERS) uniform sampler2DArray all_layers;

struct slab {
    int unit;  /* always a constant, so the choice of texture costs nothing */
    int first; /* a layer; with UNIT_POOL, the address of square layers of floats */
    int size;
    vec2 range; /* of UNIT_DEPTHS: the nearness at a depth of 0, and from there to 1 */
};

#undef gn_texel_array
#define gn_texel_array slab

float gn_texel(slab image, int layer, ivec2 place)
{
    ivec3 texel = ivec3(min(place, image.size - 1), image.first + layer);
    if (image.unit == UNIT_POOL)
        return float_at(image.first, (layer * image.size + texel.y) * image.size + texel.x);
    if (image.unit == UNIT_PYRAMID)
        return texelFetch(all_pyramids, ivec3(place, texel.z), 0).x;
    if (image.unit == UNIT_LAYERS)
        return texelFetch(all_layers, texel, 0).x;
    float depth = texelFetch(all_depths, texel, 0).x;
    return depth > 0.0 ? image.range.x + depth * image.range.y : GN_EMPTY_TEXEL;
}

vec4 gn_texels(slab image, int layer, ivec2 place, int x, int y)
{
    place += ivec2(x, y);
    return vec4(gn_texel(image, layer, place), gn_texel(image, layer, place + ivec2(1, 0)),
                gn_texel(image, layer, place + ivec2(2, 0)),
                gn_texel(image, layer, place + ivec2(3, 0)));
}

#endif
