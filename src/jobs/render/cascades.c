/* Each map tints a pixel by its share in that pixel's V, so blends between cascades show too. */
#include "jobs/render/cascades.h"

#include "base/memory.h"

#include <gnomon/map.h>

/* Red, green, blue, yellow, magenta, cyan, orange and violet. */
static const gn_vec3 tints[GN_MAX_MAPS] = {
    {1, 0.15, 0.15}, {0.15, 1, 0.15}, {0.15, 0.3, 1},  {1, 1, 0.15},
    {1, 0.15, 1},    {0.15, 1, 1},    {1, 0.45, 0.05}, {0.45, 0.15, 1},
};

static const gn_vec3 traced_tint = {0.8, 0.8, 0.8};

/* Of a tint, in shadow. */
#define DIMMED 0.25

/* The first sun, since only suns have cascades, or else the first light. */
static size_t choose_light(const gn_lighting *lighting)
{
    for (size_t i = 0; i < lighting->count; i++)
        if (lighting->lamps[i].light.kind == GN_LIGHT_SUN)
            return i;
    return 0;
}

static gn_status tint(const gn_shadow *shadow, const gn_view *view, const gn_hit *hits,
                      float *values, float *pixels)
{
    gn_receivers receivers = gn_receivers_of_view(view, hits);
    size_t count = view->width * view->height;
    for (size_t i = 0; i < count; i++)
        gn_vec3_to_floats(traced_tint, pixels + 3 * i);
    for (size_t map = 0; map < gn_shadow_map_count(shadow); map++) {
        GN_TRY(gn_shadow_map_share(shadow, map, &receivers, values));
        gn_vec3 change = gn_vec3_sub(tints[map], traced_tint);
        for (size_t i = 0; i < count; i++)
            gn_vec3_to_floats(gn_vec3_step(gn_vec3_from_floats(pixels + 3 * i), change, values[i]),
                              pixels + 3 * i);
    }
    GN_TRY(gn_shadow_query(shadow, &receivers, values));
    for (size_t i = 0; i < count; i++) {
        double brightness = hits[i].mesh == GN_NONE ? 0 : DIMMED + (1 - DIMMED) * values[i];
        for (size_t k = 3 * i; k < 3 * i + 3; k++)
            pixels[k] = brightness > 0 ? (float)(brightness * pixels[k]) : 0;
    }
    return GN_OK;
}

gn_status gn_tint_by_map(const gn_lighting *lighting, const gn_view *view, const gn_hit *hits,
                         float *pixels)
{
    const gn_shadow *shadow = gn_lighting_shadow(lighting, choose_light(lighting));
    if (!shadow)
        return GN_ERROR_MEMORY;
    if (gn_shadow_map_count(shadow) == 0)
        return GN_FAIL(lighting->context, GN_ERROR_ARGUMENT,
                       "render: the cascades pass needs the technique 'map'");
    float *values = gn_allocate(lighting->context, view->width * view->height, sizeof *values);
    if (!values)
        return GN_ERROR_MEMORY;
    gn_status status = tint(shadow, view, hits, values, pixels);
    gn_release(lighting->context, values);
    return status;
}
