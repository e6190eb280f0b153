/* Which triangles of a shape meet at which edges. Vertices at the same position count as one, and
 * an edge may have any number of triangles, in either direction. */
#ifndef GN_SCENE_EDGES_H
#define GN_SCENE_EDGES_H

#include "scene/shape.h"

/* One triangle's part in an edge: its side from `corner` to the next. */
typedef struct gn_edge_use {
    uint32_t triangle : 27; /* in the tree's order */
    uint32_t corner : 2;
    uint32_t is_reversed : 1; /* it runs against the edge's own direction */
    uint32_t is_last : 1;
} gn_edge_use;

/* The uses of an edge follow each other, and edges that are near in the list are near in space. */
typedef struct gn_edges {
    float (*positions)[3]; /* of the shape's vertices */
    size_t use_count;
    gn_edge_use uses[];
} gn_edges;

/* The first call finds the edges, and the shape keeps them until its vertices change. Any number of
 * threads may call at once. */
gn_status gn_shape_edges(gn_context *context, gn_shape *shape, const gn_edges **edges);

#endif
