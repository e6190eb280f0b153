/* Looks receivers up in deep maps, by the rules of cpu/lanes/deep/lookup.c. With VARIANT 1, one
 * that no map holds cannot be traced here, and is marked with a negative result. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/receivers.glsl"
#include "gl/shaders/slabs.glsl"
#include "kernels/map/receiver.h"

layout(local_size_x = TILE_SIZE) in;

/* deep_block in gl/deep.c. The maps of surfaces come first, and from MOST_MAPS those of media. */
layout(std140, binding = BLOCK_PASS) uniform deep_block {
    gn_map_frame frames[2 * MOST_MAPS];
    gn_filtering filtering;
    ivec4 addresses[2 * MOST_MAPS]; /* of texels, knots, and the two layers of depths */
    ivec2 map_counts;
    bvec2 are_complete;
};

/* A gn_deep_texel's function at a key. */
vec3 read_texel(int map, int index, float key, bool is_linear)
{
    uvec4 texel = words_at(addresses[map].x + index);
    vec2 last = uintBitsToFloat(texel.xy);
    bool is_behind = key < last.x;
    if (texel.w == 0u || (is_behind && last.y >= 0.0))
        return vec3(is_behind ? last.y : 1.0);

    int first = addresses[map].y + int(texel.z);
    for (int count = int(texel.w) - int(is_linear); count > 1; count -= count / 2)
        first += key < floats_at(first + count / 2).x ? count / 2 : 0;
    vec4 from = floats_at(first);
    if (!is_linear)
        return from.yzw;
    vec4 to = floats_at(first + 1);
    return from.yzw +
           (to.yzw - from.yzw) * clamp((from.x - key) / max(from.x - to.x, 1e-37), 0.0, 1.0);
}

vec3 filter_map(int map, gn_map_point point, bool is_of_media)
{
    vec2 place = clamp(vec2(point.x, point.y) - 0.5, 0.0, frames[map].size - 2.0);
    ivec2 corner = ivec2(place);
    place -= vec2(corner);
    vec3 taps[4];
    for (int tap = 0; tap < 4; tap++) {
        ivec2 offset = ivec2(tap & 1, tap >> 1), texel = corner + offset;
        float key = point.z +
                    (offset.x == 1 ? point.right * (1.0 - place.x) : point.left * place.x) +
                    (offset.y == 1 ? point.down * (1.0 - place.y) : point.up * place.y);
        taps[tap] = read_texel(map, texel.y * int(frames[map].size) + texel.x, key, is_of_media);
    }
    vec3 upper = taps[0] + (taps[1] - taps[0]) * place.x;
    return upper + (taps[2] + (taps[3] - taps[2]) * place.x - upper) * place.y;
}

gn_map_point bias_by(int map, int depths, gn_map_point point, receiver r)
{
    return gn_map_bias(frames[map], filtering,
                       slab(UNIT_POOL, depths, int(frames[map].size), vec2(0.0)), point, r.position,
                       r.normal, is_bare(r), toward_light(r.position));
}

/* A receiver with no normal may be on the first surface that the texels hold, or on the last. */
gn_map_point bias(int map, gn_map_point point, receiver r)
{
    gn_map_point most = point;
    most.z = -HUGE;
    for (int layer = 0; layer < (is_bare(r) ? 2 : 1); layer++) {
        gn_map_point biased = bias_by(map, addresses[map][2 + layer], point, r);
        most.z = max(most.z, biased.z);
        most.left = max(most.left, biased.left);
        most.right = max(most.right, biased.right);
        most.up = max(most.up, biased.up);
        most.down = max(most.down, biased.down);
        most.steepest = max(most.steepest, biased.steepest);
    }
    return gn_map_step_off_cliff(most, filtering.reach);
}

/* Multiplies `light` by what one set of maps lets through, and says whether they serve it. */
bool attenuate(receiver r, bool is_of_media, inout vec3 light)
{
    int set = int(is_of_media);
    for (int map = set * MOST_MAPS; map < set * MOST_MAPS + map_counts[set]; map++) {
        gn_map_point point = gn_map_project(frames[map], r.position);
        if (!gn_map_holds(frames[map], point))
            continue;
        if (!is_of_media)
            point = bias(map, point, r);
        else if (frames[map].is_perspective)
            point.z = -gn_row_at(frames[map].w, r.position);
        light *= filter_map(map, point, is_of_media);
        return true;
    }
    return are_complete[set];
}

void main()
{
    receiver r;
    if (!read_receiver(gl_GlobalInvocationID.x, r))
        return;
    vec3 light = vec3(gn_map_is_facing(r.normal, toward_light(r.position)));
    if (light.x == 0.0 || (attenuate(r, false, light) && attenuate(r, true, light))) {
        look_up_as(r, light);
        return;
    }
    leave_over(r);
    if (VARIANT == 1)
        write_result(r, vec3(-1.0));
}
