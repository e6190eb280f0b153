/* Splits a run of items in two by the surface area heuristic. */
#ifndef GN_SCENE_SPLIT_H
#define GN_SCENE_SPLIT_H

#include "scene/tree.h"

/* Reorders two or more items and returns how many form the first part, never none or all. */
GN_SHARED uint32_t gn_items_split(gn_item *items, uint32_t count, uint32_t leaf_size);

/* Moves to the front the few items that are large beside all of them together, and gives their
 * number. It is 0 if there are none, or too many to be an exception. */
uint32_t gn_items_split_off_large(gn_item *items, uint32_t count);

#endif
