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

    /* If set, the device holds all the texels, in this slot of what it made for a gn_map_room. */
    gn_resident *resident;
    size_t slot;
} gn_drawn_map;

typedef struct gn_map_room {
    size_t size, count;
    int layer_count; /* of each map */
    bool has_pyramid;
} gn_map_room;

/* Rows of a map's depths, or of the nearest cells of its pyramid, to be copied from the device. */
typedef struct gn_map_copy {
    bool is_of_pyramid;
    size_t first_row, row_count;
    float *texels; /* packed */
} gn_map_copy;

/* The structs of kernels/map/uniforms.h in GLSL's std140 layout. */
typedef struct gn_packed_frame {
    uint32_t words[72];
} gn_packed_frame;

typedef struct gn_packed_filtering {
    uint32_t words[12];
} gn_packed_filtering;

GN_SHARED gn_packed_frame gn_frame_pack(const gn_map_frame *f);
GN_SHARED gn_packed_filtering gn_filtering_pack(const gn_filtering *f);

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
