/* Calls every kernel, so that none is left out of the compiled shader. */
#include "kernels/map/contact.h"
#include "kernels/map/crease.h"
#include "kernels/map/prefiltered.h"

float every_kernel(gn_map_frame frame, gn_filtering filtering, gn_texel_array depths,
                   gn_texel_array pyramid, gn_texel_array layers, vec3 position, vec3 normal, float noise)
{
    gn_map_point point = gn_map_project(frame, position);
    if (!gn_map_holds(frame, point))
        return 1.0;
    point = gn_map_bias(frame, filtering, depths, point, position, normal, normal == vec3(0.0),
                        -position);
    float sum = gn_filter_contact(frame, filtering, depths, pyramid, point, noise, true);

    point = gn_map_step_off_cliff(point, filtering.reach);
    gn_footprint at = gn_footprint_at(frame, depths, point, filtering.width);
    sum += gn_filter_nearest(frame, depths, point) +
           gn_filter_pcf(depths, at, point, filtering.width) +
           gn_filter_poisson(frame, filtering, depths, point, noise);
    gn_texel_square square = gn_square_at(depths, at.corner);
    sum += gn_filter_square(square, at, point);
    sum += float(gn_map_may_be_creased(filtering, square, at, point) &&
                 gn_map_is_behind_crease(filtering, square, at, point));

    float t = gn_map_distance(frame, point.x, point.y, point.z);
    sum += gn_filter_variance(layers, at, t) + gn_filter_exponential(layers, at, t) +
           gn_filter_evsm(layers, at, t) + gn_filter_convolution(layers, at, t, filtering.terms) +
           gn_filter_moment(layers, at, t) + lanes_log2(noise);
    return gn_map_fade(frame, position) * gn_reduce_bleeding(sum, filtering.bleed);
}
