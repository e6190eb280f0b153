#include "support/depth.h"

bool test_depth_is_bottom_up(gn_depth_convention convention)
{
    return convention == GN_DEPTH_OPENGL || convention == GN_DEPTH_OPENGL_REVERSED;
}

/* What the usual projection matrices give, from 0 at the near plane to 1 at the far one. */
static double projected_depth(const gn_camera *camera, double z)
{
    double n = camera->near_plane, f = camera->far_plane;
    if (camera->ortho > 0)
        return (z - n) / (f - n);
    return f > 0 ? f * (z - n) / (z * (f - n)) : 1 - n / z;
}

static double stored_depth(const gn_camera *camera, const test_probe *probe,
                           gn_depth_convention convention)
{
    bool is_hole = isnan(probe->position.x);
    if (convention == GN_DEPTH_LINEAR)
        return is_hole ? 0 : probe->depth;
    double depth = is_hole ? 1 : projected_depth(camera, probe->depth);
    bool is_reversed = convention == GN_DEPTH_REVERSED || convention == GN_DEPTH_OPENGL_REVERSED;
    return is_reversed ? 1 - depth : depth;
}

static void store(void *values, size_t index, gn_depth_format format, double depth)
{
    const double most = 0xffffff;
    switch (format) {
    case GN_DEPTH_FLOAT32:
        ((float *)values)[index] = (float)depth;
        break;
    case GN_DEPTH_UNORM16:
        ((uint16_t *)values)[index] = (uint16_t)round(depth * UINT16_MAX);
        break;
    case GN_DEPTH_UNORM24:
        ((uint32_t *)values)[index] = (uint32_t)round(depth * most) | 0xa5000000u;
        break;
    case GN_DEPTH_UNORM24_HIGH:
        ((uint32_t *)values)[index] = (uint32_t)round(depth * most) << 8 | 0xa5u;
        break;
    case GN_DEPTH_FLOAT32_FROM_24:
        ((float *)values)[index] = (float)(round(depth * most) / most);
        break;
    }
}

gn_depth_image test_depth_image(const test_probes *view, gn_depth_format format,
                                gn_depth_convention convention)
{
    void *values = test_array(test_probe_count(view), format == GN_DEPTH_UNORM16 ? 2 : 4);
    for (size_t y = 0; y < view->height; y++) {
        size_t row = test_depth_is_bottom_up(convention) ? view->height - 1 - y : y;
        for (size_t x = 0; x < view->width; x++)
            store(values, row * view->width + x, format,
                  stored_depth(&view->camera, &view->items[y * view->width + x], convention));
    }
    return (gn_depth_image){.values = values, .format = format, .convention = convention};
}
