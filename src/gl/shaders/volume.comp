/* What comes before and after a counting pass. VARIANT 0 finds each receiver's nearness to the eye,
 * by the rules of cpu/lanes/volume.c, and counts as leftovers those that are off their pixels'
 * rays. VARIANT 1 turns the counts into results. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/receivers.glsl"

layout(local_size_x = TILE_SIZE) in;

layout(location = 0) uniform bool counts_sides;

bool is_facing(receiver r)
{
    return counts_sides || is_above_horizon(r, toward_light(r.position));
}

#if VARIANT == 0

layout(location = 1) uniform vec4 eye_and_tolerance; /* gn_volume_stray_tolerance */
layout(binding = IMAGE_TARGET, r32f) restrict writeonly uniform image2D nearness;

/* A point that was moved off its surface has left its pixel's ray. What counts is the place where
 * that ray meets the plane that the point was moved to. */
float nearness_of(receiver r)
{
    vec3 from_eye = r.position - eye_and_tolerance.xyz, offset = lens_offset(r.pixel);
    float depth = dot(from_eye, forward), pixel = length(down) * (is_perspective ? depth : 1.0);
    vec3 direction = is_perspective ? forward + offset : forward;
    vec3 aside = (is_perspective ? from_eye : from_eye - offset) - direction * depth;
    if (magnitude_of(aside) >
        2.0 * pixel + 16.0 * ROUNDING * magnitude_of(r.position) + eye_and_tolerance.w)
        atomicAdd(leftover_count, 1u);
    float cosine = -dot(r.normal, direction);
    float rise = cosine > 0.0 ? max(dot(r.normal, aside), 0.0) / max(cosine, 1.0 / 128.0) : 0.0;
    depth -= rise + 4.0 * ROUNDING * abs(depth) + pixel / 1024.0;
    return is_perspective ? 1.0 / max(depth, 1e-37) : -depth;
}

void main()
{
    receiver r;
    float found = -HUGE;
    if (read_receiver(gl_GlobalInvocationID.x, r))
        found = nearness_of(r);
    if (r.pixel.x != ABSENT)
        imageStore(nearness, ivec2(r.pixel), vec4(found));
}

#else

layout(location = 1) uniform int eye_column; /* of the count at the eye, or -1 if there is none */
layout(binding = UNIT_LAYERS) uniform sampler2D counts;

void main()
{
    receiver r;
    bool is_wanted = read_receiver(gl_GlobalInvocationID.x, r);
    if (r.pixel.x == ABSENT || !(is_wanted || counts_sides))
        return;
    float count = texelFetch(counts, ivec2(r.pixel), 0).x;
    if (eye_column >= 0)
        count += texelFetch(counts, ivec2(eye_column, 0), 0).x;
    /* Rounding may take an exit before its entry, and so leave a count a little below zero. */
    if (counts_sides)
        write_result(r, vec3(count));
    else
        add_term(r, float(is_facing(r) && count <= 0.0));
}

#endif
