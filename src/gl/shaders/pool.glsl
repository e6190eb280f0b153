/* Reads the scene from the pool: one buffer texture, which every stage may use. gl/world.c fills
 * it. */
#ifndef POOL_GLSL
#define POOL_GLSL

#include "gl/shaders/layout.h"

layout(binding = UNIT_POOL) uniform usamplerBuffer pool;

const uint NO_LINK = 0xffffffffu;

uvec4 words_at(int address)
{
    return texelFetch(pool, address);
}

vec4 floats_at(int address)
{
    return uintBitsToFloat(words_at(address));
}

/* One of an array of floats that starts at `address`. */
float float_at(int address, int index)
{
    return floats_at(address + (index >> 2))[index & 3];
}

/* Links are those of scene/tree.h. */
bool is_leaf(uint link)
{
    return link >= 0x80000000u;
}

int leaf_first(uint link)
{
    return int((link & 0x7fffffffu) >> 4);
}

int leaf_count(uint link)
{
    return int(link & 15u) + 1;
}

struct affine {
    vec4 x, y, z;
};

affine affine_at(int address)
{
    return affine(floats_at(address), floats_at(address + 1), floats_at(address + 2));
}

/* Rounds as gn_placement_move does, so that a corner lands alike in every triangle and device. */
vec3 place_point(affine m, vec3 p)
{
    precise vec3 placed = vec3(m.x.x * p.x + m.x.y * p.y + m.x.z * p.z + m.x.w,
                               m.y.x * p.x + m.y.y * p.y + m.y.z * p.z + m.y.w,
                               m.z.x * p.x + m.z.y * p.y + m.z.z * p.z + m.z.w);
    return placed;
}

struct tree {
    uint root;
    int nodes, items, shape;
};

tree tree_of(int placement)
{
    uvec4 words = words_at(placement + PLACEMENT_TREE);
    return tree(words.x, int(words.y), int(words.z), int(words.w));
}

float magnitude_of(vec3 a)
{
    return max(max(abs(a.x), abs(a.y)), abs(a.z));
}

/* As in scene/cutout.c. The modes are those of gn_wrap. */
int wrap_texel(int texel, int size, uint mode)
{
    if (mode == 1u)
        return clamp(texel, 0, size - 1);
    int period = mode == 2u ? 2 * size : size;
    texel = texel < 0 ? period - 1 - (-1 - texel) % period : texel % period;
    return texel < size ? texel : period - 1 - texel;
}

float alpha_texel(int map, uvec4 header, ivec2 texel)
{
    uint index = uint(wrap_texel(texel.y, int(header.y), header.w)) * header.x +
                 uint(wrap_texel(texel.x, int(header.x), header.z));
    uint word = words_at(map + ALPHA_HEADER + int(index >> 4))[index >> 2 & 3u];
    return float(word >> 8u * (index & 3u) & 255u);
}

bool passes_alpha_test(int map, vec2 uv)
{
    uvec4 header = words_at(map), test = words_at(map + 1);
    bool is_nearest = test.y != 0u;
    vec2 position = clamp(uv * vec2(header.xy) - (is_nearest ? 0.0 : 0.5), -1e9, 1e9);
    ivec2 texel = ivec2(floor(position));
    vec2 share = is_nearest ? vec2(0.0) : position - floor(position);
    vec2 left =
        vec2(alpha_texel(map, header, texel), alpha_texel(map, header, texel + ivec2(0, 1)));
    vec2 right =
        vec2(alpha_texel(map, header, texel + ivec2(1, 0)), alpha_texel(map, header, texel + 1));
    vec2 rows = left + (right - left) * share.x;
    return rows.x + (rows.y - rows.x) * share.y >= uintBitsToFloat(test.x);
}

/* Whether there is a surface at these weights of the second and third corners of the triangle at
 * `address`. */
bool is_solid_at(int placement, int address, vec2 weights)
{
#ifdef CUTOUTS
    ivec2 cutout = ivec2(words_at(placement + PLACEMENT_CUTOUT).xy);
    if (cutout.y != 0) {
        int first = address + cutout.y;
        vec2 a = floats_at(first).xy, b = floats_at(first + 1).xy, c = floats_at(first + 2).xy;
        return passes_alpha_test(cutout.x, a + weights.x * (b - a) + weights.y * (c - a));
    }
#endif
    return true;
}

#endif
