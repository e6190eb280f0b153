/* What a device is given to draw deep shadow maps and to look receivers up in them.
 *
 * A texel's function of depth is a list of knots, from the light onward. Each has a key, which
 * falls along the way, and the red, green and blue that are left there. In a map of media the key
 * is minus the distance along the light's axis, and the function is linear between knots. In a map
 * of surfaces the key is nearness, as in any shadow map, and the function steps at each knot. */
#ifndef GN_DEVICE_DEEP_H
#define GN_DEVICE_DEEP_H

#include "device/map.h"
#include "scene/camera.h"
#include "scene/world.h"

typedef quad gn_knot; /* key, red, green, blue */

/* Most receivers lie before or behind all that a texel holds, and read only this. */
typedef struct gn_deep_texel {
    float last_key;
    float last_value;      /* behind that, or -1 if it is not grey */
    uint32_t first, count; /* of its knots; with none, it is one step at `last_key` */
} gn_deep_texel;

#define GN_MAX_KNOTS (1u << 30)

typedef struct gn_deep_map {
    gn_map_frame frame;
    gn_deep_texel *texels;
    gn_knot *knots; /* the first two belong to no texel, and are 1 */
    size_t knot_count;
    gn_resident *resident;

    /* Of surfaces: the nearness of the first in each texel, then of the last in another layer.
     * They give a slope to receivers that have no normal. */
    gn_texel_array depths;
} gn_deep_map;

typedef struct gn_deep_pass {
    const gn_world *world;
    bool is_of_media; /* and blind to surfaces, or the other way round */
    gn_lens lens;     /* in the local frame, with a pixel for each sample */
    double eye_key;   /* that of a sun's lens at depth 0 */
    size_t size;      /* texels a side */
    size_t grid;      /* samples along a texel's side: 1, 2, 4 or 8 */
    float tolerance;
    gn_deep_map *map; /* has its frame, and room for all but its knots */
} gn_deep_pass;

/* The maps of surfaces or of media. A receiver is served by the first that holds it. */
typedef struct gn_deep_maps {
    gn_deep_map maps[GN_MAX_MAPS];
    size_t count;
    bool is_complete; /* a receiver that none holds is behind nothing; otherwise it is traced */
} gn_deep_maps;

typedef struct gn_deep_lookup {
    gn_deep_maps surfaces, media;
    gn_filtering filtering;
} gn_deep_lookup;

#endif
