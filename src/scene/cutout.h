/* The alpha maps of cutouts. */
#ifndef GN_SCENE_CUTOUT_H
#define GN_SCENE_CUTOUT_H

#include "base/context.h"

#include <gnomon/scene.h>

/* A packed copy of a gn_cutout, shared by the shapes that use it. */
typedef struct gn_alpha_map {
    atomic_uint references;
    uint32_t width, height;
    float threshold; /* the least alpha, out of 255, at which there is a surface */
    gn_wrap wrap_u, wrap_v;
    bool blends, nearest;
    gn_resident *resident;
    uint8_t alpha[];
} gn_alpha_map;

gn_status gn_alpha_map_create(gn_context *context, const gn_cutout *cutout, gn_alpha_map **map);

/* Both accept NULL. */
gn_alpha_map *gn_alpha_map_retain(gn_alpha_map *map);
void gn_alpha_map_release(gn_context *context, gn_alpha_map *map);

#endif
