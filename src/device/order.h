/* Finds neighbours among receivers that come in no useful order. */
#ifndef GN_DEVICE_ORDER_H
#define GN_DEVICE_ORDER_H

#include "scene/query.h"

/* A receiver's position, and its number within a run of receivers. */
typedef struct gn_spot {
    _Alignas(16) float xyz[3];
    uint32_t number;
} gn_spot;

/* Whether the receivers form an image in which neighbouring pixels are mostly close in space. A
 * list that is such an image, flattened, is given its rows back; the results stay the same. */
GN_SHARED bool gn_query_find_image(gn_query *query);

/* Sorts spots along a space-filling curve, with the holes last. There is room for twice `count`. */
GN_SHARED void gn_spots_sort(gn_spot *spots, size_t count);

/* The same for `count` receivers, from number `first` in row order. Those that face away
 * from a light of no size count as holes. */
GN_SHARED void gn_receivers_sort(const gn_query *query, size_t first, size_t count, gn_spot *spots);

#endif
