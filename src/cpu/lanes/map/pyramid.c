/* The nearest and the farthest texel in squares of a map, laid out as kernels/map/contact.h says.
 */
#include "base/maths.h"
#include "base/parallel.h"
#include "cpu/lanes/operations.h"
#include "kernels/map/contact.h"

static float *level_row(const gn_drawn_map *map, int layer, int level, int y)
{
    return (float *)gn_texel_row(map->pyramid, layer, level * map->frame.cells + y);
}

/* Single cells go where level 1 will be, which nothing needs until level 0 is made from them. */
static void reduce_cell_row(void *data, size_t index, void *scratch)
{
    (void)scratch;
    const gn_drawn_map *map = data;
    int y = (int)index, first = y * GN_PYRAMID_CELL;
    int end = (int)gn_size_min((index + 1) * GN_PYRAMID_CELL, (size_t)map->frame.size);
    for (int x = 0; x < map->frame.cells; x++) {
        lanes nearest = lanes_splat(-INFINITY), farthest = lanes_splat(INFINITY);
        for (int row = first; row < end; row++) {
            const float *texels = gn_texel_row(map->depths, 0, row) + x * GN_PYRAMID_CELL;
            __builtin_prefetch(texels + 4 * GN_PYRAMID_CELL);
            for (int part = 0; part < GN_PYRAMID_CELL; part += GN_LANES) {
                nearest = lanes_max(nearest, lanes_load(texels + part));
                farthest = lanes_min(farthest, lanes_load(texels + part));
            }
        }
        level_row(map, GN_NEAREST_LAYER, 1, y)[x] = -lanes_least(-nearest);
        level_row(map, GN_FARTHEST_LAYER, 1, y)[x] = lanes_least(farthest);
    }
}

GN_INLINE float extreme(int layer, float a, float b)
{
    return (layer == GN_NEAREST_LAYER ? a > b : a < b) ? a : b;
}

/* Each cell takes in those `step` to the right and down, or the last if they are past the edge. */
GN_INLINE void widen_level(const gn_drawn_map *map, int layer, int from, int to, int step)
{
    int cells = map->frame.cells, inside = cells > step ? cells - step : 0;
    for (int y = 0; y < cells; y++) {
        const float *upper = level_row(map, layer, from, y);
        const float *lower = level_row(map, layer, from, y < inside ? y + step : cells - 1);
        float *restrict target = level_row(map, layer, to, y);
        for (int x = 0; x < inside; x++)
            target[x] = extreme(layer, extreme(layer, upper[x], lower[x]),
                                extreme(layer, upper[x + step], lower[x + step]));
        float last = extreme(layer, upper[cells - 1], lower[cells - 1]);
        for (int x = inside; x < cells; x++)
            target[x] = extreme(layer, extreme(layer, upper[x], lower[x]), last);
    }
}

GN_INLINE void widen_levels(const gn_drawn_map *map, int layer)
{
    widen_level(map, layer, 1, 0, 1);
    for (int level = 1; level < gn_pyramid_level_count(map->frame.cells); level++)
        widen_level(map, layer, level - 1, level, 1 << (level - 1));
}

gn_status GN_TIERED(gn_build_pyramid)(gn_context *context, gn_drawn_map *map)
{
    int cells = map->frame.cells;
    GN_TRY(gn_parallel_for(context, &(gn_loop){reduce_cell_row, map, .count = (size_t)cells}));
    widen_levels(map, GN_NEAREST_LAYER);
    widen_levels(map, GN_FARTHEST_LAYER);
    map->frame.nearest = *level_row(map, GN_NEAREST_LAYER, gn_pyramid_level_count(cells) - 1, 0);
    return GN_OK;
}
