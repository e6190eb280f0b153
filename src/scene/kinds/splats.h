/* Turns the points of a cloud into splats that close its surface. */
#ifndef GN_SCENE_KINDS_SPLATS_H
#define GN_SCENE_KINDS_SPLATS_H

#include "scene/kinds/points.h"

/* Fills in the normals that are zero, the radii if they are `wanted`, and the depths. The splats
 * are in the order of `tree`, whose boxes hold at least their centres. */
gn_status gn_splats_fit(gn_context *context, const gn_tree *tree, gn_cloud *cloud, uint32_t count,
                        bool wants_radii);

#endif
