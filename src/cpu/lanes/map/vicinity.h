/* Most tiles are nowhere near the edge of a shadow, and their receivers share most of their texels.
 * So the rectangle of texels under a tile is read once. If none rises above the tile's surface, the
 * filter would give 1 throughout and find no crease. If all are well above it, it would give 0. */
#ifndef GN_CPU_LANES_MAP_VICINITY_H
#define GN_CPU_LANES_MAP_VICINITY_H

#include "cpu/lanes/tile.h"
#include "device/map.h"

typedef enum gn_vicinity {
    GN_VICINITY_UNSURE,
    GN_VICINITY_LIT,
    GN_VICINITY_DARK
} gn_vicinity;

/* For a filter that compares depths, with the automatic bias and no offset along
 * the normal. The tile must have wanted receivers, all facing the light. It is sure only if the map
 * takes the whole share of each.
 *
 * `trail` is where the tile before lay in this map, or 0. The next is taken to be as far again. */
#define gn_judge_vicinity GN_TIERED(gn_judge_vicinity)
gn_vicinity gn_judge_vicinity(const gn_map_lookup *lookup, const gn_drawn_map *map,
                              const gn_tile *tile, ptrdiff_t *trail);

#endif
