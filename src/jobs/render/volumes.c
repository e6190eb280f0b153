/* Counts the sides of shadow volumes in front of each pixel, and veils it by their number. */
#include "jobs/render/volumes.h"

#include "base/memory.h"
#include "jobs/holding.h"

#include <gnomon/volume.h>

static const float veil[3] = {1, 0.62f, 0.04f};

/* The veil tends to this opacity, and has half of it at so many layers. Unlike real glass, it still
 * tells fifty layers from a hundred. */
#define MOST_OPACITY 0.9f
#define HALF_LAYERS 6

static gn_status add_layers(const gn_lighting *lighting, const gn_receivers *receivers, float *sum)
{
    size_t count = receivers->width * receivers->height;
    float *layers = sum + count;
    for (size_t light = 0; light < lighting->count; light++) {
        gn_lease lease;
        GN_TRY(gn_lighting_lease(lighting, light, &lease));
        gn_status status = gn_volume_layers(lease.shadow, receivers, layers);
        gn_shadow_destroy(lease.own);
        GN_TRY(status);
        for (size_t i = 0; i < count; i++)
            sum[i] += layers[i];
    }
    return GN_OK;
}

gn_status gn_veil_by_volumes(const gn_lighting *lighting, const gn_view *view, const gn_hit *hits,
                             float *pixels)
{
    size_t count = view->width * view->height;
    float *layers = gn_allocate_zeroed(lighting->context, count, 2 * sizeof *layers);
    if (!layers)
        return GN_ERROR_MEMORY;
    gn_receivers receivers = gn_receivers_of_view(view, hits);
    gn_status status = add_layers(lighting, &receivers, layers);
    for (size_t i = 0; status == GN_OK && i < count; i++) {
        float opacity = MOST_OPACITY * layers[i] / (layers[i] + HALF_LAYERS);
        for (size_t k = 0; k < 3; k++)
            pixels[3 * i + k] += opacity * (veil[k] - pixels[3 * i + k]);
    }
    gn_release(lighting->context, layers);
    return status;
}
