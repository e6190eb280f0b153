/* What a device is given to prepare shadow maps and to look receivers up in them. */
#ifndef GN_DEVICE_MAP_H
#define GN_DEVICE_MAP_H

#include "kernels/map/uniforms.h"
#include "scene/samples.h"

#include <gnomon/map.h>

/* Rows of `depths` and `layers` are padded to whole groups, and one more; those of `depths` with
 * empty texels. Textures that the filter does not need have no texels. */
typedef struct gn_drawn_map {
    gn_map_frame frame;
    gn_texel_array depths;
    gn_texel_array pyramid; /* as in kernels/map/contact.h */
    gn_texel_array layers;  /* as in kernels/map/prefiltered.h */
} gn_drawn_map;

typedef struct gn_map_lookup {
    const gn_drawn_map *maps[GN_MAX_MAPS]; /* each takes its share before the next */
    size_t map_count;
    gn_map_filter filter;
    gn_filtering filtering;

    /* Receivers that no map holds are traced: to these samples, or if NULL to the light's centre.
     */
    const gn_samples *samples;
} gn_map_lookup;

static inline bool gn_filter_is_prefiltered(gn_map_filter filter)
{
    return filter >= GN_FILTER_VARIANCE;
}

static inline int gn_filter_layer_count(gn_map_filter filter, int terms)
{
    const int counts[GN_FILTER_MOMENT + 1] = {[GN_FILTER_VARIANCE] = 2,
                                              [GN_FILTER_EXPONENTIAL] = 1,
                                              [GN_FILTER_EVSM] = 4,
                                              [GN_FILTER_CONVOLUTION] = 2 * terms,
                                              [GN_FILTER_MOMENT] = 4};
    return counts[filter];
}

static inline int gn_pyramid_level_count(int cells)
{
    return 33 - __builtin_clz((unsigned)cells); /* up to floor(log2(2 cells)) */
}

#endif
