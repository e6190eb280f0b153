/* What the two ways of tracing a height field's blocks share. */
#ifndef GN_CPU_LANES_KINDS_HEIGHTS_H
#define GN_CPU_LANES_KINDS_HEIGHTS_H

#include "cpu/lanes/sunbeam.h"
#include "scene/kinds/heights.h"

/* The column and row at which a leaf's block starts. */
GN_INLINE void gn_block_find_corner(const gn_height_field *field, uint32_t leaf, uint32_t corner[2])
{
    corner[0] = gn_leaf_first(leaf) % field->blocks_across * GN_BLOCK_SIDE;
    corner[1] = gn_leaf_first(leaf) / field->blocks_across * GN_BLOCK_SIDE;
}

/* For each square of that block: the heights at its first corner, in the next column, in the next
 * row, and in both. */
GN_INLINE void gn_block_load_corners(const gn_height_field *field, const uint32_t corner[2],
                                     gn_group heights[4])
{
    size_t length = field->row_length;
    const float *first = field->heights + corner[1] * length + corner[0];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        GN_EACH_PART (part)
            lanes_store(
                heights[i].at + part,
                lanes_load_quads((const char *)(first + (part / 4 + i / 2) * length + i % 2),
                                 length * sizeof(float)));
}

#define gn_heights_shade GN_TIERED(gn_heights_shade)
void gn_heights_shade(gn_sunbeam *beam, const gn_sunbeam_visit *visit);

#endif
