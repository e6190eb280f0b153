/* A height field as devices read it. Its tree is a min/max pyramid that shrinks four times along
 * each axis from level to level, and a leaf's first item is the number of a block. */
#ifndef GN_SCENE_KINDS_HEIGHTS_H
#define GN_SCENE_KINDS_HEIGHTS_H

#include "scene/kinds/lattice.h"

/* 4 x 4 squares, which have 5 x 5 heights at their corners. A flat cell is the square that has the
 * cell's height at its first corner. */
typedef struct gn_height_block {
    float low, high; /* low > high if all are holes */
} gn_height_block;

typedef struct gn_height_field {
    gn_ruler rulers[2];
    uint32_t squares[2]; /* along each axis */
    uint32_t columns;    /* of the caller's raster */
    bool is_flat;

    gn_height_block *blocks;
    uint32_t blocks_across;

    float *heights; /* in the shape's coordinates, padded with holes to whole blocks */
    size_t row_length;
} gn_height_field;

#endif
