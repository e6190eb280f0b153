#include "scene/cutout.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>

enum {
    MAX_SIDE = 1 << 16
};

gn_status gn_alpha_map_create(gn_context *context, const gn_cutout *cutout, gn_alpha_map **map)
{
    if (!cutout || !cutout->alpha || !cutout->width || !cutout->height || isnan(cutout->cutoff) ||
        (size_t)cutout->wrap_u > GN_WRAP_MIRROR || (size_t)cutout->wrap_v > GN_WRAP_MIRROR)
        return GN_FAIL(context, GN_ERROR_ARGUMENT,
                       "a cutout needs texels, a size, a cutoff and known wrap modes");
    if (cutout->width > MAX_SIDE || cutout->height > MAX_SIDE)
        return GN_FAIL(context, GN_ERROR_LIMIT,
                       "a cutout of %u x %u is past the limit of %d a side", cutout->width,
                       cutout->height, MAX_SIDE);

    size_t width = cutout->width, height = cutout->height;
    gn_alpha_map *made = gn_allocate(context, 1, sizeof *made + width * height);
    if (!made)
        return GN_ERROR_MEMORY;
    *made = (gn_alpha_map){.references = 1,
                           .width = cutout->width,
                           .height = cutout->height,
                           .threshold = cutout->blends ? FLT_MIN : cutout->cutoff * 255,
                           .blends = cutout->blends,
                           .wrap_u = cutout->wrap_u,
                           .wrap_v = cutout->wrap_v,
                           .nearest = cutout->nearest};
    size_t stride = cutout->stride ? cutout->stride : 1;
    size_t row_stride = cutout->row_stride ? cutout->row_stride : width * stride;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            made->alpha[y * width + x] = cutout->alpha[y * row_stride + x * stride];
    *map = made;
    return GN_OK;
}

gn_alpha_map *gn_alpha_map_retain(gn_alpha_map *map)
{
    if (map)
        atomic_fetch_add(&map->references, 1);
    return map;
}

void gn_alpha_map_release(gn_context *context, gn_alpha_map *map)
{
    if (!map || atomic_fetch_sub(&map->references, 1) != 1)
        return;
    gn_resident_drop(context, &map->resident);
    gn_release(context, map);
}
