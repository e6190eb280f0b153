/* Counts of what a scene's triangles are like, for jobs that give advice. */
#ifndef GN_SCENE_CENSUS_H
#define GN_SCENE_CENSUS_H

#include "base/context.h"

#include <gnomon/scene.h>

/* Welding the edges of more triangles than this would take seconds. */
#define GN_MOST_TRIANGLES_TO_WELD 4000000

typedef struct gn_census {
    uint64_t triangles; /* of every instance */

    /* Of each mesh once, with vertices at the same position as one. 0 past the limit above. */
    uint64_t edges;
    uint64_t open_edges;    /* that have one triangle */
    uint64_t tangled_edges; /* that have more than two, or two that face opposite ways */
} gn_census;

GN_SHARED gn_status gn_scene_census(const gn_scene *scene, gn_census *census);

#endif
