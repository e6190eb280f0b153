/* Reads a batch of receivers, from a buffer or from the caller's textures, and writes their
 * results. Points are moved off their surfaces by the rules of cpu/lanes/receive.c. */
#ifndef RECEIVERS_GLSL
#define RECEIVERS_GLSL

#include "gl/shaders/pool.glsl"

/* gn_gl_settings in gl/batch.h, which describes the members. */
layout(std140, binding = BLOCK_QUERY) uniform query_block {
    vec3 light_centre;
    int light_shape;
    vec3 light_u;
    float light_radius;
    vec3 light_v;
    float cap_height;
    vec3 light_w;
    bool is_distant;
    vec3 cone_apex;
    bool has_cone;
    vec3 cone_axis;
    float cone_chord;

    vec3 eye;
    bool has_camera;
    vec3 forward;
    bool is_perspective;
    vec3 whole_corner;
    float near_plane;
    vec3 across;
    float far_plane;
    vec3 down;
    float depth_step;
    vec2 lens_corner;
    bool has_depths;
    bool far_is_one;

    vec3 coarse_shift;
    float tolerance;
    vec3 fine_shift;
    float world_magnitude;
    float contact_slack;
    float contact_range;
    int world;
    bool is_linear;

    bool has_normals;
    bool has_unsigned_normals;
    bool uses_textures;
    uint channels;
    uvec2 texture_corner;
    uvec2 batch_size;
    uvec2 window_corner;
    uvec2 first_place;

    uint row_length;
    uint first_sum;
    uint term;
    uint term_count;
    bool is_weighted;
    uint fan_size;
    uint pattern_count;
    uint receivers_a_group;
    uint most_rounds;
    uint most_turns;
    float light_reach;
    float term_weight;
    vec3 sky_up;
    bool is_sky;
};

/* gn_emitter_shape */
const int EMITTER_CAP = 1, EMITTER_SPHERE = 2, EMITTER_RECT = 4;

/* The column of a receiver that only pads a tile is ABSENT. */
struct given_receiver {
    vec3 position; /* or, in x, a depth image's value: 1 at the near plane, unless it is linear */
    uint column;
    vec3 normal;
    uint row;
};

const uint ABSENT = 0xffffffffu;

layout(std430, binding = STORAGE_RECEIVERS) restrict readonly buffer receivers_block {
    given_receiver given_receivers[];
};
layout(std430, binding = STORAGE_RESULTS) restrict writeonly buffer results_block {
    float results[];
};
layout(std430, binding = STORAGE_SUMS) restrict buffer sums_block {
    vec4 sums[]; /* the light that the terms so far gave, and could have; negative once settled */
};
layout(std430, binding = STORAGE_LEFTOVERS) restrict buffer leftovers_block {
    uint loops_were_cut;
    uint leftover_count;
    uint spans[3 * MOST_SPANS]; /* arguments of glDispatchComputeIndirect */
    uint leftovers[];
};

layout(binding = UNIT_POINTS) uniform sampler2D point_texture;
layout(binding = UNIT_NORMALS) uniform sampler2D normal_texture;
layout(binding = IMAGE_MASK) restrict writeonly uniform image2D mask;

const float ROUNDING = 1.0 / 4194304.0; /* 2^-22 */
const float HUGE = 3e38;

struct receiver {
    vec3 position; /* in the local frame, just off its surface */
    vec3 normal;   /* of unit length, or zero */
    uvec2 pixel;   /* in the batch */
    uint number;
};

/* A packet is 4 x 4 pixels, and packets follow a Z curve. */
uvec2 pixel_of(uint number)
{
    uint tile = number / TILE_SIZE, tiles_across = (batch_size.x + TILE_SIDE - 1u) / TILE_SIDE;
    return TILE_SIDE * uvec2(tile % tiles_across, tile / tiles_across) +
           uvec2((number & 3u) | (number >> 2 & 4u) | (number >> 3 & 8u),
                 (number >> 2 & 3u) | (number >> 3 & 4u) | (number >> 4 & 8u));
}

void write_result(receiver r, vec3 light)
{
    if (channels == 1u)
        light.x += (light.y - light.x + (light.z - light.x)) / 3.0;
    if (uses_textures) {
        imageStore(mask, ivec2(texture_corner + r.pixel), vec4(light, 1.0));
        return;
    }
    results[channels * r.number] = light.x;
    if (channels == 3u) {
        results[3u * r.number + 1u] = light.y;
        results[3u * r.number + 2u] = light.z;
    }
}

/* Gives a receiver its result, whatever terms are still to come. */
void settle(receiver r, vec3 light)
{
    write_result(r, light);
    if (term_count > 1u)
        sums[first_sum + r.number] = vec4(-1.0);
}

/* All of the whole is exactly 1, however a GPU rounds its quotients. */
float share_of(float part, float whole)
{
    return part <= 0.0 ? 0.0 : part >= whole ? 1.0 : part / whole;
}

bool is_bare(receiver r)
{
    return r.normal == vec3(0.0);
}

/* Under a sky, a receiver with no normal faces up. */
vec3 facing_of(receiver r)
{
    return is_sky && is_bare(r) ? sky_up : r.normal;
}

/* Adds the light that a term gives, and could give. A sky's terms are hard suns, which count by
 * their cosines, and its result is scaled as by gn_sky_open_share. */
void add_terms(receiver r, vec3 light, float whole)
{
    vec4 sum = vec4(light, whole);
    if (is_sky)
        sum *= term_weight * max(dot(facing_of(r), light_centre), 0.0);
    if (term > 0u)
        sum += sums[first_sum + r.number];
    if (term + 1u < term_count) {
        sums[first_sum + r.number] = sum;
        return;
    }
    light = vec3(share_of(sum.x, sum.w), share_of(sum.y, sum.w), share_of(sum.z, sum.w));
    if (is_sky && light_reach == 0.0)
        light *= clamp(0.5 + 0.5 * dot(facing_of(r), sky_up), 0.0, 1.0);
    write_result(r, is_sky && light_reach > 0.0 && sum.w == 0.0 ? vec3(1.0) : light);
}

void add_term(receiver r, float light)
{
    add_terms(r, vec3(light), 1.0);
}

/* A map gives all of a light at once, but only one direction of a sky. */
void look_up_as(receiver r, vec3 light)
{
    if (is_sky)
        add_terms(r, light, 1.0);
    else
        settle(r, light);
}

/* Hands a receiver on to lone.comp. */
void leave_over(receiver r)
{
    uint slot = atomicAdd(leftover_count, 1u), group = slot / receivers_a_group;
    leftovers[slot] = r.number;
    if (slot % receivers_a_group == 0u)
        atomicMax(spans[3u * (group / SPAN_GROUPS)], group % SPAN_GROUPS + 1u);
}

/* llvmpipe silently cuts all loops short once a shader has taken 65,535 turns of any. */
void check_loops()
{
#ifdef SOFTWARE
    uint turns = 0u;
    for (uint left = fan_size + 256u; left > 0u; left >>= 4)
        turns++;
    if (turns < 2u)
        loops_were_cut = 1u;
#endif
}

/* By their bits, since a compiler may assume that floats are numbers. */
bool is_below(vec3 a, float limit)
{
    return all(lessThan(floatBitsToUint(a) & 0x7fffffffu, uvec3(floatBitsToUint(limit))));
}

vec3 unit_or_zero(vec3 a)
{
    float square = dot(a, a);
    return is_below(a, 1e19) && square > 0.0 ? a * inversesqrt(square) : vec3(0.0);
}

/* The whole way to the light's centre, or a unit vector for a sun. */
vec3 toward_light(vec3 point)
{
    return is_distant ? light_centre : light_centre - point;
}

bool is_above_horizon(receiver r, vec3 direction)
{
    return dot(facing_of(r), direction) > 0.0 || facing_of(r) == vec3(0.0);
}

vec3 lens_offset(uvec2 pixel)
{
    vec2 place = vec2(pixel) + 0.5 + lens_corner;
    return whole_corner + across * place.x + down * place.y;
}

vec3 unproject(float value, uvec2 pixel)
{
    precise float nearness = value + depth_step + (far_is_one ? ROUNDING / 2.0 : value * ROUNDING);
    float depth = value;
    if (!is_linear)
        depth = is_perspective
                    ? 1.0 / (1.0 / far_plane + nearness * (1.0 / near_plane - 1.0 / far_plane))
                    : far_plane - nearness * (far_plane - near_plane);
    return eye + (lens_offset(pixel) * (is_perspective ? depth : 1.0) + forward * depth);
}

/* `size` is how large each coordinate was in the caller's floats. */
vec3 move_off_surface(receiver r, vec3 size)
{
    float rounding = (magnitude_of(r.position) + world_magnitude) * ROUNDING;
    vec3 point = r.position +
                 r.normal * (rounding + dot(abs(r.normal), size) * (ROUNDING / 4.0) + tolerance);
    if (!has_camera && !is_bare(r))
        return point;
    if (!has_camera)
        return point + (is_sky ? sky_up : unit_or_zero(toward_light(point))) *
                           (4.0 * rounding + tolerance);
    vec3 to_eye = is_perspective ? unit_or_zero(eye - point) : -forward;
    float margin = length(down) / 32.0 * (is_perspective ? dot(point - eye, forward) : 1.0);
    return point + to_eye * (4.0 * rounding + magnitude_of(size) * (ROUNDING / 2.0) + tolerance +
                             (has_depths || is_bare(r) ? margin : 0.0));
}

given_receiver fetch_receiver(uint number)
{
    if (!uses_textures)
        return given_receivers[number];
    uvec2 pixel = pixel_of(number);
    if (any(greaterThanEqual(pixel, batch_size)))
        return given_receiver(vec3(0.0), ABSENT, vec3(0.0), 0u);
    ivec2 texel = ivec2(texture_corner + pixel);
    vec3 position = texelFetch(point_texture, texel, 0).xyz, normal = vec3(0.0);
    if (has_depths)
        position = vec3(far_is_one ? 1.0 - position.x : position.x, 0.0, 0.0);
    if (has_normals)
        normal = texelFetch(normal_texture, texel, 0).xyz;
    return given_receiver(position, pixel.x, has_unsigned_normals ? 2.0 * normal - 1.0 : normal,
                          pixel.y);
}

/* Says whether the receiver needs a result. Holes, and points outside a spot's cone, get theirs. */
bool read_receiver(uint number, out receiver r)
{
    given_receiver given = fetch_receiver(number);
    r = receiver(vec3(0.0), unit_or_zero(given.normal), uvec2(given.column, given.row), number);
    if (given.column == ABSENT || (term > 0u && sums[first_sum + number].w < 0.0))
        return false;

    bool is_hole = !is_below(given.position, 1e15) || (has_depths && given.position.x <= 0.0);
    vec3 point = has_depths ? unproject(given.position.x, r.pixel) : given.position;
    is_hole = is_hole || !is_below(point, 1e15);
    precise vec3 local = point + coarse_shift + fine_shift;
    vec3 chord = unit_or_zero(cone_apex - local) + cone_axis;
    if (is_hole || (has_cone && dot(chord, chord) > cone_chord * cone_chord)) {
        settle(r, vec3(is_hole));
        return false;
    }
    r.position = local;
    r.position = move_off_surface(r, abs(point));
    return true;
}

#endif
