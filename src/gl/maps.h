/* The texels of a shadow's maps. */
#ifndef GN_GL_MAPS_H
#define GN_GL_MAPS_H

#include "device/map.h"
#include "gl/draw.h"

#include <gnomon/gl.h>

/* In the order of their texture units. */
typedef enum gn_gl_map_part {
    GN_GL_DEPTHS,
    GN_GL_PYRAMID,
    GN_GL_LAYERS,
    GN_GL_MAP_PARTS
} gn_gl_map_part;

/* Each part is one array texture for all the maps, or has no name if the filter does not need it.
 */
typedef struct gn_gl_maps {
    gn_resident resident;
    gn_gl_texture textures[GN_GL_MAP_PARTS];
    GLsizei layers_a_map[GN_GL_MAP_PARTS];
    gn_gl_range_of_depths ranges[GN_MAX_MAPS];

    /* Made when an engine asks for a map: its depths as nearness, and views of its other layers. */
    gn_gl_texture nearness[GN_MAX_MAPS];
    bool has_nearness[GN_MAX_MAPS];
    GLuint views[GN_MAX_MAPS][GN_GL_MAP_PARTS];
} gn_gl_maps;

static inline gn_gl_maps *gn_gl_maps_of(const gn_drawn_map *map)
{
    return (gn_gl_maps *)map->resident;
}

gn_status gn_gl_lend_map(gn_context *context, const gn_drawn_map *map, gn_gl_map *names);

#endif
