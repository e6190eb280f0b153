/* Runs the shadow map kernels over a batch, as cpu/lanes/map/lookup.c does. VARIANT is a FILTER_,
 * and WIDTH the filter's if that is known, so that its loops unroll. */
#version 430 core
#extension GL_GOOGLE_include_directive : require
#include "gl/shaders/receivers.glsl"
#include "gl/shaders/slabs.glsl"
#include "kernels/map/contact.h"
#include "kernels/map/crease.h"
#include "kernels/map/prefiltered.h"

layout(local_size_x = TILE_SIZE) in;

/* lookup_block in gl/maps.c */
layout(std140, binding = BLOCK_PASS) uniform lookup_block {
    gn_map_frame frames[MOST_MAPS];
    gn_filtering filtering;
    ivec4 slots[MOST_MAPS]; /* each map's first layer in the three textures, and its top level */
    vec4 ranges[MOST_MAPS]; /* of their depths, in x and y */
    int map_count;
    int shown;    /* with FILTER_SHARE, the map whose share is asked for */
    bool is_blurred;
};

/* Roberts' sequence over the receivers' places in the whole set. */
float noise_of(receiver r)
{
    uvec2 place = window_corner + r.pixel;
    return float(place.x * 0xc13fa9a9u + place.y * 0x91e10da5u >> 8) / 16777216.0;
}

float filter_layers(gn_map_frame frame, slab layers, gn_map_point point)
{
    gn_footprint at = gn_footprint_at(frame, layers, point, filtering.width);
    float t = gn_map_distance(frame, point.x, point.y, point.z) - 4.0 * GN_MOMENT_ROUNDING;
#if VARIANT == FILTER_VARIANCE
    return gn_filter_variance(layers, at, t);
#elif VARIANT == FILTER_EXPONENTIAL
    return gn_filter_exponential(layers, at, t);
#elif VARIANT == FILTER_EVSM
    return gn_filter_evsm(layers, at, t);
#elif VARIANT == FILTER_CONVOLUTION
    return gn_filter_convolution(layers, at, t, filtering.terms);
#else
    return gn_filter_moment(layers, at, t);
#endif
}

float filter_depths(int map, gn_map_frame frame, gn_filtering settings, slab depths,
                    gn_map_point point, receiver r)
{
#if VARIANT == FILTER_CONTACT
    slab pyramid = slab(UNIT_PYRAMID, slots[map].y, 0, vec2(0.0));
    frame.nearest = gn_texel(pyramid, GN_NEAREST_LAYER, ivec2(0, slots[map].w * frame.cells));
    return gn_filter_contact(frame, settings, depths, pyramid, point, noise_of(r), true);
#elif VARIANT == FILTER_NEAREST
    return gn_filter_nearest(frame, depths, point);
#elif VARIANT == FILTER_POISSON
    return gn_filter_poisson(frame, settings, depths, point, noise_of(r));
#else
    return gn_filter_pcf(depths, gn_footprint_at(frame, depths, point, settings.width), point,
                         settings.width);
#endif
}

/* Negative if the receiver must be traced. */
float filter_map(int map, gn_map_point point, receiver r)
{
    gn_map_frame frame = frames[map];
    gn_filtering settings = filtering;
    settings.width = WIDTH > 0 ? WIDTH : settings.width;
    slab depths = slab(UNIT_DEPTHS, slots[map].x, int(frame.size), ranges[map].xy);
    point = gn_map_bias(frame, settings, depths, point, r.position, r.normal, is_bare(r),
                        toward_light(r.position));
    if (VARIANT != FILTER_CONTACT)
        point = gn_map_step_off_cliff(point, settings.reach);
#if VARIANT >= FILTER_VARIANCE
    slab layers = slab(UNIT_LAYERS, slots[map].z, depths.size, vec2(0.0));
    return gn_reduce_bleeding(filter_layers(frame, layers, point), settings.bleed);
#else
    float lit = filter_depths(map, frame, settings, depths, point, r);
    gn_footprint at = gn_footprint_at(frame, depths, point, 3);
    gn_texel_square square = gn_square_at(depths, at.corner);
    bool is_in_doubt = settings.follows_plane && lit > 0.0 && !is_bare(r) &&
                       gn_map_may_be_creased(settings, square, at, point) &&
                       gn_map_is_behind_crease(settings, square, at, point);
    return is_in_doubt ? -HUGE : lit;
#endif
}

void main()
{
    receiver r;
    if (!read_receiver(gl_GlobalInvocationID.x, r))
        return;
    if (VARIANT != FILTER_SHARE && !gn_map_is_facing(r.normal, toward_light(r.position))) {
        look_up_as(r, vec3(0.0));
        return;
    }
    float left = 1.0, sum = 0.0, total = 0.0;
    for (int map = 0; map < map_count && left > 0.0; map++) {
        float share = left * gn_map_fade(frames[map], r.position);
        if (share <= 0.0)
            continue;
        gn_map_point point = gn_map_project(frames[map], r.position);
        if (!gn_map_holds(frames[map], point) ||
            (is_blurred && gn_row_at(frames[map].distance, r.position) >= GN_FARTHEST_RECEIVER))
            continue;
#if VARIANT == FILTER_SHARE
        sum += map == shown ? share : 0.0;
#else
        sum += share * filter_map(map, point, r);
#endif
        total += share;
        left -= share;
    }
    if ((total > 0.0 && sum >= 0.0) || VARIANT == FILTER_SHARE)
        look_up_as(r, vec3(share_of(sum, total)));
    else
        leave_over(r);
    check_loops();
}
