/* Moves receivers into a tile, and results out of it. */
#ifndef GN_CPU_LANES_RECEIVE_H
#define GN_CPU_LANES_RECEIVE_H

#include "cpu/lanes/tile.h"

/* `present` says, for each packet, which lanes stand for a receiver. */
#define gn_tile_read GN_TIERED(gn_tile_read)
void gn_tile_read(gn_tile *tile, const gn_bits present[GN_GROUP]);

#define gn_tile_write GN_TIERED(gn_tile_write)
void gn_tile_write(const gn_tile *tile, const gn_bits present[GN_GROUP]);

#endif
