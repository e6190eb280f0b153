/* The rays from one receiver to a batch of samples on a light, as in cpu/lanes/fan.c. */
#ifndef FAN_GLSL
#define FAN_GLSL

#include "gl/shaders/receivers.glsl"

/* Sample by sample, so that neighbouring threads read neighbouring words whatever their patterns.
 */
layout(std430, binding = STORAGE_SAMPLES) restrict readonly buffer samples_block {
    vec2 samples[];
};

/* Of 64-bit numbers, each as its low and high word. */
uvec2 multiply_long(uvec2 a, uvec2 b)
{
    uint high, low;
    umulExtended(a.x, b.x, high, low);
    return uvec2(low, high + a.x * b.y + a.y * b.x);
}

uvec2 add_long(uvec2 a, uvec2 b)
{
    uint low = a.x + b.x;
    return uvec2(low, a.y + b.y + uint(low < a.x));
}

/* gn_samples_pattern of gn_query_place. */
uint pattern_of(receiver r)
{
    const uvec2 golden = uvec2(0x7f4a7c15u, 0x9e3779b9u);
    uvec2 place = add_long(first_place, multiply_long(uvec2(r.pixel.y, 0u), uvec2(row_length, 0u)));
    uvec2 hash = multiply_long(add_long(place, uvec2(r.pixel.x + 1u, 0u)), golden);
    hash ^= uvec2(hash.x >> 29 | hash.y << 3, hash.y >> 29);
    return multiply_long(hash, golden).y >> 26 & (pattern_count - 1u);
}

/* A light as one receiver sees it. A sample lies toward a combination of the three axes. */
struct fan {
    mat3 axes;        /* u, v and the way to the centre */
    float cap_height; /* above 0 for a sun or a sphere, whose axes have unit length */
    uint pattern;
};

bool is_inside_light(receiver r)
{
    return light_shape == EMITTER_SPHERE && length(toward_light(r.position)) <= light_radius;
}

fan fan_of(receiver r)
{
    vec3 centre = toward_light(r.position);
    if (light_shape != EMITTER_CAP && light_shape != EMITTER_SPHERE)
        return fan(mat3(light_u, light_v, centre), 0.0, pattern_of(r));
    vec3 axis = normalize(centre); /* its basis is that of gn_vec3_basis */
    vec3 u = normalize(cross(abs(axis.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(0.0, 0.0, -1.0), axis));
    float square = min(light_radius * light_radius / dot(centre, centre), 1.0);
    return fan(mat3(u, cross(axis, u), axis),
               is_distant ? cap_height : square / (1.0 + sqrt(1.0 - square)), pattern_of(r));
}

/* A sample's weights on the axes. A cap takes the disc's areas to solid angles. */
vec3 fan_weights(fan f, uint index)
{
    vec2 point = samples[index * pattern_count + f.pattern];
    float drop = dot(point, point) * f.cap_height;
    return vec3(point * (f.cap_height > 0.0 ? sqrt(f.cap_height * (2.0 - drop)) : 1.0), 1.0 - drop);
}

/* The whole way to a sample, or a unit vector for a sun. */
vec3 fan_direction(fan f, receiver r, uint index)
{
    vec3 weights = fan_weights(f, index), direction = f.axes * weights;
    if (light_shape != EMITTER_SPHERE)
        return direction;
    float away = length(toward_light(r.position));
    float miss_squared = away * away * dot(weights.xy, weights.xy);
    return direction *
           (away * weights.z - sqrt(max(light_radius * light_radius - miss_squared, 0.0)));
}

/* Adds the batch's term, given a bit for each sample that is seen. Weighted, a sample counts by the
 * irradiance that it would give, as in gn_fan_weigh. */
void add_fan(receiver r, uvec2 open)
{
    vec2 sum = vec2(bitCount(open.x) + bitCount(open.y), fan_size);
    if (is_weighted) {
        fan f = fan_of(r);
        float unit =
            1.0 / (magnitude_of(f.axes[0]) + magnitude_of(f.axes[1]) + magnitude_of(f.axes[2]));
        sum = vec2(0.0);
        for (uint i = 0u; i < fan_size; i++) {
            vec3 direction = f.axes * fan_weights(f, i) * unit;
            float square = dot(direction, direction) + 1e-12;
            float rise = is_bare(r) ? sqrt(square) : max(dot(r.normal, direction), 0.0);
            sum += rise / (square * square) * vec2(open[i / 32u] >> i % 32u & 1u, 1.0);
        }
    }
    add_terms(r, sum.xxx, sum.y);
}

#endif
