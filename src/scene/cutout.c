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

static size_t wrap(int64_t texel, int64_t size, gn_wrap mode)
{
    if (texel >= 0 && texel < size)
        return (size_t)texel;
    if (mode == GN_WRAP_CLAMP)
        return texel < 0 ? 0 : (size_t)size - 1;
    int64_t period = mode == GN_WRAP_MIRROR ? 2 * size : size;
    texel = (texel % period + period) % period;
    return (size_t)(texel < size ? texel : period - 1 - texel);
}

/* Splits a position in texels into the texel at or before it and the fraction beyond. */
static int64_t split_position(float position, float *fraction)
{
    if (!(fabsf(position) < 0x1p40f))
        position = 0;
    int64_t texel = (int64_t)position;
    texel -= (float)texel > position;
    *fraction = position - (float)texel;
    return texel;
}

static float blend(float a, float b, float t)
{
    return a + (b - a) * t;
}

float gn_alpha_map_read(const gn_alpha_map *map, float u, float v)
{
    float to_centre = map->nearest ? 0 : 0.5f, across, down;
    int64_t x = split_position(u * (float)map->width - to_centre, &across);
    int64_t y = split_position(v * (float)map->height - to_centre, &down);
    size_t left = wrap(x, map->width, map->wrap_u);
    const uint8_t *upper = map->alpha + wrap(y, map->height, map->wrap_v) * map->width;
    if (map->nearest)
        return upper[left];
    size_t right = wrap(x + 1, map->width, map->wrap_u);
    const uint8_t *lower = map->alpha + wrap(y + 1, map->height, map->wrap_v) * map->width;
    return blend(blend(upper[left], upper[right], across), blend(lower[left], lower[right], across),
                 down);
}
