/* Hair as devices read it. Points stay in the caller's order, so that a segment is one index and
 * its neighbours along the strand are beside it. */
#ifndef GN_SCENE_KINDS_HAIR_H
#define GN_SCENE_KINDS_HAIR_H

#include "scene/shape.h"

typedef struct gn_knot {
    float centre[3], radius;
} gn_knot;

/* What a knot has in its strand, as a set. */
enum {
    GN_KNOT_HAS_PREVIOUS = 1,
    GN_KNOT_HAS_NEXT = 2
};

/* The `data` of a shape of GN_KIND_HAIR, whose items are segments. */
typedef struct gn_strands {
    gn_knot *knots;
    uint8_t *links;
    float *transmittances; /* at each knot; NULL if all is opaque */

    /* Each segment's first knot, in the tree's order. A whole group may be read from any place. */
    uint32_t *segments;
} gn_strands;

#endif
