/* The points nearest to one of a cloud's own. */
#ifndef GN_SCENE_KINDS_NEIGHBOURS_H
#define GN_SCENE_KINDS_NEIGHBOURS_H

#include "scene/tree.h"

/* Points in the order of a tree over them. A whole group may be read from any place in a row. */
typedef struct gn_point_rows {
    const gn_tree *tree;
    const float *x, *y, *z;
} gn_point_rows;

/* At different places, none of which is the point's own, and nearest first. */
typedef struct gn_neighbours {
    uint32_t count; /* a whole group, unless the cloud is small or the point is one of a pile */
    uint32_t at[GN_GROUP];
} gn_neighbours;

/* Finds the neighbours of each member of a leaf. */
void gn_neighbours_find(const gn_point_rows *points, uint32_t leaf, gn_neighbours found[GN_GROUP]);

#endif
