#include "cpu/lanes/raster/bin.h"

#include "cpu/lanes/beam.h"

/* Of the largest w in the world. Doubles still place a corner well that is cut there. */
#define LEAST_W_SHARE 0x1p-36

static double largest_w(const gn_projection *projection, const gn_world *world)
{
    const double *w = projection->w;
    return (fabs(w[0]) + fabs(w[1]) + fabs(w[2])) * gn_world_reach(world) + fabs(w[3]);
}

gn_bin_projection gn_bin_project(const gn_projection *projection, const double near_plane[4],
                                 const gn_world *world, size_t x, size_t y)
{
    gn_bin_projection moved = {
        .exact = *projection,
        .least_w = largest_w(projection, world) * LEAST_W_SHARE,
        .is_affine = true,
    };
    gn_projection *exact = &moved.exact;
    for (int i = 0; i < 4; i++) {
        exact->x[i] -= ((double)x + 0.5) * exact->w[i];
        exact->y[i] -= ((double)y + 0.5) * exact->w[i];
        moved.near_plane[i] = near_plane ? near_plane[i] : 0;
        moved.x[i] = (float)exact->x[i];
        moved.y[i] = (float)exact->y[i];
        moved.z[i] = (float)exact->z[i];
        moved.w[i] = (float)exact->w[i];
        moved.near[i] = (float)moved.near_plane[i];
        moved.rounding[i == 3] +=
            (fabsf(moved.x[i]) + fabsf(moved.y[i]) + GN_BIN_SIDE * fabsf(moved.w[i])) * 0x1p-21f;
        moved.is_affine &= exact->w[i] == (i == 3);
        moved.has_near |= moved.near_plane[i] != 0;
    }
    return moved;
}

void gn_bin_refresh(gn_bin *bin, int cell)
{
    bin->cell_least[cell / GN_GROUP].at[cell % GN_GROUP] =
        gn_gather_least(bin->nearness[cell], &bin->block_least[cell]);
    bin->is_stale[cell] = false;
}

/* Bits `first` to `last`. */
GN_INLINE gn_bits bits_between(int first, int last)
{
    return (2u << last) - (1u << first);
}

/* The blocks of a cell that meet a rectangle, which meets the cell. */
GN_INLINE gn_bits cell_blocks(gn_rect rect, int column, int row)
{
    int left = (rect.left >> 2) - 4 * column, right = (rect.right >> 2) - 4 * column;
    int top = (rect.top >> 2) - 4 * row, bottom = (rect.bottom >> 2) - 4 * row;
    return bits_between(left > 0 ? left : 0, right < 3 ? right : 3) * 0x1111u &
           bits_between(top > 0 ? 4 * top : 0, bottom < 3 ? 4 * bottom + 3 : 15);
}

/* The members of a group that are less than `value`. */
GN_INLINE gn_bits group_below(const gn_group *group, float value)
{
    gn_bits below = 0;
    GN_EACH_PART (part)
        below |= mask_to_bits(lanes_less(lanes_load(group->at + part), lanes_splat(value)), part);
    return below;
}

bool gn_bin_may_show(gn_bin *bin, gn_rect rect, float nearness)
{
    gn_bits columns = bits_between(rect.left / GN_CELL_SIDE, rect.right / GN_CELL_SIDE);
    for (int row = rect.top / GN_CELL_SIDE; row <= rect.bottom / GN_CELL_SIDE; row++)
        GN_EACH_BIT (column, columns & group_below(&bin->cell_least[row], nearness)) {
            int cell = row * GN_GROUP + column;
            if (bin->is_stale[cell])
                gn_bin_refresh(bin, cell);
            if (cell_blocks(rect, column, row) & group_below(&bin->block_least[cell], nearness))
                return true;
        }
    return false;
}
