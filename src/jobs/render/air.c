/* A light's own shadow is tuned for the surfaces in view: it has many samples, or maps that cover
 * those surfaces and little of the air before them. */
#include "jobs/render/air.h"

enum {
    SAMPLES = 4
};

/* Degrees across, up to which a sun's penumbra is lost in a shaft. */
#define WIDEST_HARD_SUN 2.5

gn_status gn_air_lease(const gn_scene *scene, const gn_lighting *lighting, size_t light,
                       gn_lease *lease)
{
    if (lighting->lamps[light].is_blurred)
        return gn_lighting_lease(lighting, light, lease);
    gn_light source = lighting->lamps[light].light;
    gn_technique technique = lighting->technique;
    if (source.kind == GN_LIGHT_SUN && source.angle <= WIDEST_HARD_SUN)
        source.angle = 0;
    if (technique.kind == GN_TECHNIQUE_RAY) {
        technique.samples = (uint32_t)gn_size_min(technique.samples, SAMPLES);
    } else if (technique.kind == GN_TECHNIQUE_MAP && source.kind != GN_LIGHT_SKY) {
        technique.filter = GN_FILTER_BILINEAR;
        technique.warp = GN_WARP_NONE;
    } else {
        return gn_lighting_lease(lighting, light, lease);
    }
    GN_TRY(gn_shadow_create(scene, &source, &technique, &lease->own));
    lease->shadow = lease->own;
    return GN_OK;
}
