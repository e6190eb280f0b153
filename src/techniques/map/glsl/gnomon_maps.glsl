/* The way into the kernels for one point, from the maps and uniforms that the library makes. */

/* What a map takes of the share of a point that the maps before it have left. */
float gn_shadow_share(gn_map_frame frame, vec3 position)
{
#if prefiltered
    if (gn_row_at(frame.distance, position) >= GN_FARTHEST_RECEIVER)
        return 0.0;
#endif
    return gn_map_holds(frame, gn_map_project(frame, position)) ? gn_map_fade(frame, position) : 0.0;
}

/* The share of the light that reaches a point. The top of this text describes the inputs. */
float gn_shadow(gn_map_frame frame, gn_filtering filtering, gn_texel_array depths,
#if contact
                gn_texel_array pyramid,
#elif prefiltered
                gn_texel_array layers,
#endif
                vec3 position, vec3 normal, vec3 toward, vec2 pixel)
{
    if (!gn_map_is_facing(normal, toward))
        return 0.0;
    gn_map_point point = gn_map_project(frame, position);
    bool is_bare = normal == vec3(0.0);
    point = gn_map_bias(frame, filtering, depths, point, position, normal, is_bare, toward);
#if contact
    return gn_filter_contact(frame, filtering, depths, pyramid, point, gn_noise(pixel), true);
#else
    point = gn_map_step_off_cliff(point, filtering.reach);
#endif
#if nearest
    return gn_filter_nearest(frame, depths, point);
#elif bilinear pcf
    return gn_filter_pcf(depths, gn_footprint_at(frame, depths, point, $width), point, $width);
#elif poisson
    return gn_filter_poisson(frame, filtering, depths, point, gn_noise(pixel));
#elif prefiltered
    gn_footprint at = gn_footprint_at(frame, layers, point, filtering.width);
    float t = gn_map_distance(frame, point.x, point.y, point.z) - 4.0 * GN_MOMENT_ROUNDING;
#endif
#if convolution
    return gn_reduce_bleeding(gn_filter_convolution(layers, at, t, $terms), filtering.bleed);
#elif prefiltered
    return gn_reduce_bleeding(gn_filter_$filter(layers, at, t), filtering.bleed);
#endif
}
